// A program for a ForkServer. Each run prints how many runs its memory has seen, and then does what
// the variable DO says. With an argument, it refuses to be copied.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

#include "support/fork_server.hpp"
#include "support/text.hpp"

namespace {

bool can_be_copied = true;
int runs = 0;

}  // namespace

int main(int argc, char** /*argv*/) {
  can_be_copied = argc == 1;
  std::puts("loaded");
  std::fflush(stdout);
  synclab::serve_forks([] { return can_be_copied; });

  const std::string task = synclab::environment("DO");
  std::printf("run %d\n", ++runs);
  std::fflush(stdout);
  if (task == "fail") return 3;
  if (task == "crash") std::raise(SIGSEGV);
  if (task == "hang") pause();
  if (task == "talk") std::puts(std::string(200'000, 'x').c_str());
  if (task == "grow") {
    const std::vector<char> memory(std::size_t{64} << 20, 'x');
    return pause() + memory.back();
  }
  if (task == "leave") {
    const pid_t child = fork();
    if (child == 0 && setsid() != 0) pause();
    std::printf("%d\n", child);
  }
}
