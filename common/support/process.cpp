#include "support/process.hpp"

#include <unistd.h>

#include "support/child_process.hpp"
#include "support/text.hpp"

namespace synclab {

ProcessResult run_process(const Invocation& invocation, const std::function<bool()>& cancel) {
  return ChildProcess(invocation).wait(invocation, cancel);
}

std::filesystem::path find_program(const std::string& name) {
  const auto folders =
      contains(name, "/") ? std::vector<std::string>{""} : split(environment("PATH"), ':');
  for (const std::filesystem::path folder : folders) {
    const std::filesystem::path path = folder / name;
    if (access(path.c_str(), X_OK) == 0 && !std::filesystem::is_directory(path)) {
      return std::filesystem::absolute(path);
    }
  }
  return {};
}

}  // namespace synclab
