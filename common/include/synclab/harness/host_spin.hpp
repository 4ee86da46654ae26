// The way in which a lab's host code waits for a word in memory. As with spin_until, the wait has a
// deadline beside a GPU and none in the checker, so that a hang can be proved there.
#pragma once

#include <chrono>
#include <string>

#include <synclab/harness/outcome.hpp>
#include <synclab/harness/virtual_device.hpp>

namespace synclab {
namespace detail {

inline std::chrono::milliseconds host_deadline{500};

}  // namespace detail

// Calls `done` until it returns true, or ends the trial at the deadline. It adds no memory ordering
// and makes no CUDA call.
template <class Condition>
void host_spin_until(Condition done, [[maybe_unused]] const char* file = __builtin_FILE(),
                     [[maybe_unused]] int line = __builtin_LINE()) {
  if constexpr (virtual_device::active) {
    // Without a statement that it must keep, the compiler deletes a wait on a plain load.
    while (!done()) asm volatile("");
  } else {
    const auto deadline = std::chrono::steady_clock::now() + detail::host_deadline;
    while (std::chrono::steady_clock::now() < deadline) {
      if (done()) return;
    }
    // This thread may have had no core for most of that time.
    if (done()) return;
    throw Outcome{"deadlock", "deadline",
                  "the host gave up after " + std::to_string(detail::host_deadline.count()) +
                      " ms, at " + file + ":" + std::to_string(line),
                  file, line};
  }
}

}  // namespace synclab
