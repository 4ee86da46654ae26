// Runs one program many times and loads it once. Loading takes longer than most runs of a search,
// so the program stops before its main function and forks a copy of itself for each run.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "support/child_process.hpp"

namespace synclab {

class ForkServer {
 public:
  // As run_process. From one call to the next, only the time limit and the values of the
  // environment may differ. A program that does not call serve_forks is started each time.
  ProcessResult run(Invocation invocation, const std::function<bool()>& cancel = {});
  [[nodiscard]] bool is_running() const { return server_ && server_->is_serving(); }

 private:
  std::optional<ChildProcess> server_;
  std::map<std::string, std::string> environment_;  // that it started with
};

// The program's side. It returns once in each copy, or at once if no ForkServer started it.
// `prepare` does what the copies can share, and returns false if the program cannot be copied.
void serve_forks(bool (*prepare)());

}  // namespace synclab
