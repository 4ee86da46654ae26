// The process that stands between synclab and a program. It adopts whatever the program forks,
// and kills all of it when the program ends, on SIGTERM, or when synclab dies in any way.
#pragma once

#include <sys/types.h>

#include <cstddef>

#include "support/process.hpp"

namespace synclab {

// Prepared before fork, because the child of a threaded process may not allocate.
struct SupervisorPlan {
  const char* program = nullptr;
  char* const* arguments = nullptr;
  char* const* environment = nullptr;
  const char* folder = nullptr;
  ProcessLimits limits;
  int output = -1;
  int errors = -1;
  int report = -1;   // gets a SupervisorReport; a first one if the program could not be started
  int channel = -1;  // if there is one, the program gets it as `channel_descriptor`
};

inline constexpr int channel_descriptor = 4;

struct SupervisorReport {
  int start_error = 0;
  int wait_status = 0;
  Ending stopped_for = Ending::exited;  // the limit that it broke, if any
  std::size_t peak_memory_bytes = 0;
};

// Returns what fork returns to the parent.
pid_t start_supervisor(const SupervisorPlan& plan);

// Makes a new process the leader of a group that dies with its parent.
void become_supervised();

// Keeps such a child within its limits until it ends, and kills all that it leaves behind. The
// caller is a subreaper that blocks SIGCHLD, and has no other children.
SupervisorReport watch_over(pid_t program, const ProcessLimits& limits);

}  // namespace synclab
