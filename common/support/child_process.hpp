// A program that has been started under a supervisor, and its pipes. Destroying it kills it.
#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "support/descriptor.hpp"
#include "support/process.hpp"

namespace synclab {

class ChildProcess {
 public:
  // With a channel, it can take orders, and report on each as its supervisor does at its end.
  explicit ChildProcess(const Invocation& invocation, bool has_channel = false);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  void send(const std::string& order) const;
  // Until the next report, or until a limit of `invocation` is passed.
  ProcessResult wait(const Invocation& invocation, const std::function<bool()>& cancel);
  // Whether the last report came from the program, which is ready for another order.
  [[nodiscard]] bool is_serving() const { return is_serving_; }

 private:
  struct Pipe {
    void read_some();

    Descriptor reader;
    Descriptor writer;
    std::string text;
  };

  bool read_pipes(int milliseconds);
  std::optional<Ending> collect(const Invocation& invocation, const std::function<bool()>& cancel);

  std::array<Pipe, 4> pipes_;
  Pipe& output_ = pipes_[0];
  Pipe& errors_ = pipes_[1];
  Pipe& last_report_ = pipes_[2];
  Pipe& channel_ = pipes_[3];
  pid_t supervisor_ = -1;
  bool is_serving_ = false;
};

}  // namespace synclab
