#include "checker/machine/child_launches.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "checker/machine/external_call.hpp"

namespace synclab::checker {
namespace {

constexpr std::uint64_t tail_stream = 3;
constexpr std::uint64_t fire_and_forget_stream = 4;

constexpr int success = 0;
constexpr int invalid_value = 1;
constexpr int too_many_pending = 69;
constexpr int invalid_handle = 400;

struct RequiredFlag {
  const char* kind;
  unsigned value;
  const char* name;
};
constexpr std::array required_flags{RequiredFlag{"Stream", 1, "cudaStreamNonBlocking"},
                                    RequiredFlag{"Event", 2, "cudaEventDisableTiming"}};

}  // namespace

std::shared_ptr<ChildLaunches> allow_child_launches(Executor& executor, TaskGraph& tasks,
                                                    KernelLimits& limits,
                                                    const Observers& observers,
                                                    const ChildLaunches::OnRefusal& on_refusal) {
  return std::make_shared<ChildLaunches>(executor, tasks, limits, observers, on_refusal);
}

ChildLaunches::ChildLaunches(Executor& executor, TaskGraph& tasks, KernelLimits& limits,
                             const Observers& observers, OnRefusal on_refusal)
    : executor_(executor),
      memory_(executor.addressing().memory()),
      tasks_(tasks),
      limits_(limits),
      observers_(observers),
      on_refusal_(std::move(on_refusal)),
      error_names_{{success, "cudaSuccess"},
                   {invalid_value, "cudaErrorInvalidValue"},
                   {2, "cudaErrorMemoryAllocation"},
                   {invalid_handle, "cudaErrorInvalidResourceHandle"}} {
  executor.define("__cudaCDP2GetParameterBufferV2",
                  [this](ExternalCall& call) { call.set_result(parameter_buffer(call)); });
  define("LaunchDeviceV2", [this](ExternalCall& call) { return launch(call); });
  define("MemcpyAsync", [this](ExternalCall& call) { return copy_or_fill(call, true); });
  define("MemsetAsync", [this](ExternalCall& call) { return copy_or_fill(call, false); });
  define_streams_and_events();
  define_errors();
}

void ChildLaunches::define(const std::string& name, std::function<int(ExternalCall&)> body) {
  const auto wrapped = [body = std::move(body)](ExternalCall& call) {
    const int code = body(call);
    if (code != success) call.thread.last_error = code;
    call.set_result(code);
  };
  executor_.define("__cudaCDP2" + name, wrapped);
  executor_.define("__cudaCDP2" + name + "_ptsz", wrapped);
}

void ChildLaunches::define_streams_and_events() {
  for (const RequiredFlag& flag : required_flags) {
    const std::string kind = flag.kind;
    define(kind + "CreateWithFlags", [this, flag](ExternalCall& call) {
      if ((call.argument<unsigned>(1) & flag.value) == 0) {
        on_refusal_({invalid_value,
                     Rule::bad_device_flags,
                     {.error = error_names_[invalid_value],
                      .limit = flag.name,
                      .kernel = call.block.grid->kernel->display_name}},
                    call.thread);
        return invalid_value;
      }
      orders_[next_handle_] = {};
      call.write(call.argument(0), next_handle_++);
      return success;
    });
    define(kind + "Destroy", [this](ExternalCall& call) {
      return orders_.erase(call.argument(0)) == 1 ? success : invalid_handle;
    });
  }
  define("EventRecord", [this](ExternalCall& call) {
    auto* event = order_of(call, call.argument(0));
    const auto* stream = order_of(call, call.argument(1));
    if (event == nullptr || stream == nullptr) return invalid_handle;
    *event = *stream;
    return success;
  });
  define("StreamWaitEvent", [this](ExternalCall& call) {
    auto* stream = order_of(call, call.argument(0));
    const auto* event = order_of(call, call.argument(1));
    if (event == nullptr || stream == nullptr || event == stream) return invalid_handle;
    stream->insert(stream->end(), event->begin(), event->end());
    return success;
  });
}

void ChildLaunches::define_errors() {
  executor_.define("__cudaCDP2GetLastError", [](ExternalCall& call) {
    call.set_result(std::exchange(call.thread.last_error, success));
  });
  executor_.define("__cudaCDP2PeekAtLastError",
                   [](ExternalCall& call) { call.set_result(call.thread.last_error); });
  for (const char* function : {"__cudaCDP2GetErrorName", "__cudaCDP2GetErrorString"}) {
    executor_.define(function, [this](ExternalCall& call) {
      const auto name = error_names_.find(call.argument<int>(0));
      call.set_result(text(name == error_names_.end() ? "unrecognized error code" : name->second));
    });
  }
}

Address ChildLaunches::text(const std::string& words) {
  Address& address = texts_[words];
  if (address == 0) {
    const Allocation& allocation = memory_.allocate(words.size() + 1, MemoryKind::pinned, {});
    std::memcpy(allocation.bytes, words.c_str(), words.size() + 1);
    address = allocation.address;
  }
  return address;
}

std::vector<TaskId>* ChildLaunches::order_of(ExternalCall& call, std::uint64_t handle) {
  if (handle < tail_stream) return &call.block.default_stream;
  const auto found = orders_.find(handle);
  return found == orders_.end() ? nullptr : &found->second;
}

Address ChildLaunches::parameter_buffer(ExternalCall& call) {
  const std::optional<FunctionId> id = executor_.program().function_at(call.argument(0));
  if (!id) executor_.faults().fault(call.block, call.thread, Rule::launch_of_nothing);
  const std::vector<Extent>& parameters = executor_.program().function(*id).parameters;
  const std::uint32_t size =
      parameters.empty() ? 1 : parameters.back().offset + parameters.back().size;

  Allocation& buffer = memory_.allocate(size, MemoryKind::device, {});
  buffer.name = "a child launch's parameters";
  buffer.device = call.block.grid->launch.device;
  prepared_[buffer.address] = {.kernel = *id,
                               .grid = call.argument<Dimensions>(1),
                               .block = call.argument<Dimensions>(2),
                               .dynamic_shared_bytes = call.argument<std::uint32_t>(3),
                               .sm_count = call.block.grid->launch.sm_count,
                               .device = buffer.device};
  return buffer.address;
}

int ChildLaunches::launch(ExternalCall& call) {
  auto prepared = prepared_.extract(call.argument(0));
  if (prepared.empty()) return invalid_value;
  KernelLaunch& child = prepared.mapped();
  Allocation& buffer = *memory_.find(prepared.key());
  child.parameters.assign(buffer.bytes, buffer.bytes + buffer.size);
  observers_.notify(&Observer::freed, buffer);
  memory_.free(buffer);

  const std::string& name = executor_.program().function(child.kernel).display_name;
  std::optional<Refusal> refusal = limits_.refusal(child);
  if (!refusal && tasks_.pending_child_launches() >= limits_.pending_launch_limit) {
    refusal = {too_many_pending,
               Rule::too_many_children,
               {.error = "cudaErrorLaunchPendingCountExceeded",
                .allowed = {limits_.pending_launch_limit, 1, 1},
                .kernel = name}};
  }
  if (refusal) {
    error_names_[refusal->code] = refusal->launch.error;
    on_refusal_(*refusal, call.thread);
    return refusal->code;
  }
  return submit(call, call.argument(1),
                {.work = std::move(child), .name = name, .is_kernel = true});
}

int ChildLaunches::copy_or_fill(ExternalCall& call, bool is_copy) {
  const std::uint64_t size = call.argument(2);
  if (size == 0) return success;
  const auto on_own_device = [&](Address address) {
    const Target target =
        executor_.addressing().resolve(call.block, {}, {Space::global, address}, size);
    return target.allocation != nullptr ? target.allocation->address + target.offset : 0;
  };
  const Address to = on_own_device(call.argument(0));
  const std::uint64_t source = is_copy ? on_own_device(call.argument(1)) : call.argument(1);
  const auto bytes_at = [this, size](Address address) {
    return executor_.addressing().resolve_global(address, size).bytes;
  };
  if (bytes_at(to) == nullptr || (is_copy && bytes_at(source) == nullptr)) return invalid_value;

  Operation operation{.name = is_copy ? "cudaMemcpyAsync" : "cudaMemsetAsync"};
  operation.writes = {{to, size}};
  if (is_copy) operation.reads = {{source, size}};
  operation.perform = [=, name = operation.name] {
    if (bytes_at(to) == nullptr || (is_copy && bytes_at(source) == nullptr)) {
      throw Stop{{Rule::device_copy_after_free, Detail{name}}};
    }
    if (is_copy) {
      std::memmove(bytes_at(to), bytes_at(source), size);
    } else {
      std::memset(bytes_at(to), static_cast<int>(source), size);
    }
  };
  const std::string name = operation.name;
  return submit(call, call.argument(is_copy ? 4 : 3), {.work = std::move(operation), .name = name});
}

int ChildLaunches::submit(ExternalCall& call, std::uint64_t stream, Task task) {
  std::vector<TaskId>* order = order_of(call, stream);
  if (order == nullptr && stream != tail_stream && stream != fire_and_forget_stream) {
    return invalid_handle;
  }
  task.parent = call.block.grid->task;
  task.is_from_device = true;
  task.is_tail = stream == tail_stream;
  if (order != nullptr) task.after = *order;

  const TaskId id = tasks_.add(std::move(task), &call.block, &call.thread);
  if (order != nullptr) *order = {id};
  ++executor_.counters().changes;
  return success;
}

}  // namespace synclab::checker
