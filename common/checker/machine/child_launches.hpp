// The device runtime: kernels that launch kernels (CUDA Programming Guide, "CUDA Dynamic
// Parallelism").
//
// The default stream belongs to a block. A child is owed no start while its parent runs, which is
// the chooser's business. Launches past the pending limit fail with the code that the toolkit's
// header documents; a child counts as pending until it has finished.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "checker/machine/executor.hpp"
#include "checker/machine/kernel_limits.hpp"
#include "checker/machine/task_graph.hpp"

namespace synclab::checker {

class ChildLaunches {
 public:
  using OnRefusal = std::function<void(const Refusal&, const Thread&)>;

  ChildLaunches(Executor& executor, TaskGraph& tasks, KernelLimits& limits,
                const Observers& observers, OnRefusal on_refusal);

 private:
  // The body returns a cudaError_t.
  void define(const std::string& name, std::function<int(ExternalCall&)> body);
  void define_streams_and_events();
  void define_errors();
  Address parameter_buffer(ExternalCall& call);
  int launch(ExternalCall& call);
  int copy_or_fill(ExternalCall& call, bool is_copy);
  int submit(ExternalCall& call, std::uint64_t stream, Task task);
  std::vector<TaskId>* order_of(ExternalCall& call, std::uint64_t handle);
  Address text(const std::string& words);

  Executor& executor_;
  Memory& memory_;
  TaskGraph& tasks_;
  KernelLimits& limits_;
  const Observers& observers_;
  OnRefusal on_refusal_;
  std::map<Address, KernelLaunch> prepared_;  // by parameter buffer
  // For each named stream and event, the tasks that work after it must follow.
  std::map<std::uint64_t, std::vector<TaskId>> orders_;
  std::uint64_t next_handle_ = 0x100;
  std::map<int, std::string> error_names_;
  std::map<std::string, Address> texts_;
};

// Null in a runtime that lacks them, where a launch from a kernel is an unsupported call.
std::shared_ptr<ChildLaunches> allow_child_launches(Executor& executor, TaskGraph& tasks,
                                                    KernelLimits& limits,
                                                    const Observers& observers,
                                                    const ChildLaunches::OnRefusal& on_refusal);

}  // namespace synclab::checker
