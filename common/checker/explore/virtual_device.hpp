// The virtual device as the runtime sees it: one schedule of one program, with every detector
// attached. It runs only while the host waits or polls. Any member may throw Stop.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "checker/explore/host_access.hpp"
#include "checker/machine/kernel_limits.hpp"
#include "checker/machine/memory.hpp"
#include "checker/machine/work.hpp"
#include "findings/protocol.hpp"

namespace synclab::checker {

// What the device needs from the host's side.
struct HostServices {
  // The program's own lines that led to a call, innermost first. Slow: only called for a finding.
  std::function<std::vector<StackFrame>(HostSite)> calls_to;
  std::function<void()> on_new_finding;
  Activity* activity = nullptr;  // to keep current, if any
  // cudaGraphSetConditional, from a kernel. Returns false for an unknown handle.
  std::function<bool(std::uint64_t handle, unsigned value)> set_conditional;
  // Between moves, so that other host threads can use their memory. These two may be empty.
  std::function<void()> let_other_threads_in;
  // Gives them a while to make `has_changed` true, and returns whether they did.
  std::function<bool(const std::function<bool()>& has_changed)> await_other_threads;
  Program* program = nullptr;  // what read_program gave, if it has been called; it is moved from
};

Program read_program(const Request& request);

class VirtualDevice {
 public:
  VirtualDevice(const Request& request, std::uint64_t seed, HostServices services);
  ~VirtualDevice();

  void add_modules(std::vector<std::string> ptx_texts, const std::string& resource_usage);

  Program& program();
  Memory& memory();
  KernelLimits& limits();
  HostThreads& host();

  // The launch must have passed KernelLimits::refusal. The task also follows all that the host
  // has waited for.
  TaskId submit(Submission submission);
  // Blocks the host until the tasks have finished, and orders what it does next after them.
  void wait(std::span<const TaskId> tasks, HostSite site);
  // The same for all the work of one GPU, or of all. `freeing_call` is named if it then hangs.
  void wait_for_all(HostSite site, std::optional<int> device = {},
                    const char* freeing_call = nullptr);
  // For a call that may block, and promises no order.
  void finish_unordered(std::span<const TaskId> tasks, HostSite site);
  // The host's tasks on that GPU that this thread's wait_for_all has yet to wait for.
  [[nodiscard]] std::vector<TaskId> outstanding(int device) const;
  // Runs the device a little. A true answer orders the host as `wait` does.
  bool poll(std::span<const TaskId> tasks);
  // Runs it a little for a host that polls memory. Returns whether work was held back.
  bool run_beside_host(bool makes_no_call);
  // For a host loop that ends only if memory changes. Throws Stop if it can prove that none will.
  void check_host_hang(const HostAccess& poll);
  void warn_of_poll(const HostAccess& poll);
  void warn_of_unwatched_host();
  // Grows whenever a thread or a task does anything that another could see.
  [[nodiscard]] std::uint64_t activity() const;
  [[nodiscard]] bool is_finished(TaskId task) const;  // orders nothing and runs nothing
  [[nodiscard]] bool is_idle() const;
  [[nodiscard]] std::uint64_t nanoseconds() const;
  void free(Allocation& allocation, HostSite site);
  // The same by the host, with no wait before it.
  void free_at_once(Allocation& allocation, HostSite site);

  // Notes a refused launch, which becomes the verdict if the program then fails.
  void note_refusal(const Refusal& refusal, HostSite site);
  void set_measuring(bool on);
  void count_host_synchronization();
  void excuse_next_wait();
  // A second host thread has made a call.
  void note_host_thread();
  // The program has exited with a failure, so results are worth some slow explanations.
  void note_failure();
  [[nodiscard]] bool schedule_is_fair() const;

  // Everything found so far; `stop` is the finding that ended the run, if one did.
  ScheduleResult result(const std::optional<Finding>& stop = std::nullopt);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace synclab::checker
