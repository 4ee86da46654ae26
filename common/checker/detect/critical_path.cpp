// The critical path through the host, the tasks and the room on the device.
#include "checker/detect/critical_path.hpp"

#include <optional>
#include <utility>

#include "checker/detect/costs.hpp"
#include "checker/machine/task_graph.hpp"

namespace synclab::checker {
namespace {

// Nothing for a mere marker, such as an event's record.
std::optional<PathPart::Kind> kind_of_work(const Task& task) {
  if (task.is_kernel) return PathPart::Kind::launches;
  const auto* operation = std::get_if<Operation>(&task.work);
  if (operation == nullptr || (operation->reads.empty() && operation->writes.empty()))
    return std::nullopt;
  return PathPart::Kind::copies;
}

}  // namespace

std::unique_ptr<PathObserver> model_critical_path(const Names& names, KernelLimits& limits,
                                                  const Measures& measures) {
  return std::make_unique<CriticalPath>(names, limits, measures);
}

void CriticalPath::add_to(ScheduleResult& result) const {
  result.measures["critical_path_us"] = longest_.nanoseconds / 1000;
  result.critical_path = steps_.parts(longest_, names_);
}

void CriticalPath::begin() {
  host_.join(longest_);
  awaited_ = {};
}

void CriticalPath::host_launch_refused() {
  if (measures_.is_measuring()) host_ = steps_.after(host_, {Kind::launches, cost::host_launch});
}

void CriticalPath::host_waited_for(TaskId task) {
  if (measures_.is_measuring()) awaited_.join(tasks_[index_of(task)].end);
}

void CriticalPath::freed(const Allocation& allocation) {
  if (!measures_.is_measuring() || allocation.site == HostSite{}) return;
  host_.join(longest_);
  host_ = steps_.after(host_, {Kind::allocations, cost::allocation});
  longest_ = host_;
}

Path CriticalPath::queue_from_host(const Task& task) {
  if (awaited_.nanoseconds > 0)
    host_.join(steps_.after(std::exchange(awaited_, {}), {Kind::host_waits, cost::host_wait}));
  if (task.is_graph_node) return host_;
  if (const std::optional<Kind> kind = kind_of_work(task)) {
    host_ = steps_.after(host_, {*kind, cost::host_launch});
  } else if (task.name == "cudaGraphLaunch") {
    host_ = steps_.after(host_, {Kind::launches, cost::host_launch, false});
  }
  return host_;
}

void CriticalPath::task_submitted(const Task& task, const Block* block, const Thread* thread) {
  TaskPaths& own = tasks_.emplace_back();
  if (!measures_.is_measured(task.id)) return;
  own.overlaps = task.overlaps;
  if (const auto* launch = std::get_if<KernelLaunch>(&task.work))
    own.room_per_block = 1.0 / static_cast<double>(limits_.blocks_that_fit(*launch));

  if (block != nullptr && thread != nullptr) {
    own.start = catch_up(*paths_of(*block), *thread).path;
  } else {
    own.start = task.parent == TaskId{} ? queue_from_host(task) : tasks_[index_of(task.parent)].end;
  }
}

void CriticalPath::task_started(const Task& task) {
  if (!measures_.is_measured(task.id)) return;
  TaskPaths& own = tasks_[index_of(task.id)];
  const double queued = own.start.nanoseconds;
  for (const TaskId earlier : task.after) own.start.join(tasks_[index_of(earlier)].end);
  for (const TaskId earlier : task.overlaps) own.start.join(tasks_[index_of(earlier)].triggered);
  if (task.is_tail) own.start.join(tasks_[index_of(task.parent)].end);

  if (const std::optional<Kind> kind = kind_of_work(task)) {
    const double gap = task.overlaps.empty() ? cost::task_gap : cost::dependent_gap;
    const bool was_counted =
        own.start.nanoseconds == queued && !task.is_graph_node && !task.is_from_device;
    own.start = steps_.after(
        own.start, {*kind, gap + (task.is_from_device ? cost::child_launch : 0), !was_counted});
  }
  own.end = own.start;
}

void CriticalPath::sequence_resumed(const Task& task) {
  if (!measures_.is_measured(task.id)) return;
  Path& end = tasks_[index_of(task.id)].end;
  end = steps_.after(end, {Kind::launches, cost::conditional_pass, false});
}

void CriticalPath::task_finished(const Task& task) {
  TaskPaths& own = tasks_[index_of(task.id)];
  for (const TaskId earlier : own.overlaps) own.end.join(tasks_[index_of(earlier)].end);
  if (!task.is_kernel) own.triggered = own.end;
  if (task.parent != TaskId{}) tasks_[index_of(task.parent)].end.join(own.end);
  longest_.join(own.end);
}

// The room that has been free for longest is taken first.
Path CriticalPath::take_room(double share) {
  constexpr double rounding = 1e-9;
  while (free_.share + rounding < share && !given_back_.empty()) {
    const Room room = given_back_.extract(given_back_.begin()).mapped();
    free_ = {room.since, free_.share + room.share};
  }
  free_.share -= share;
  return free_.since;
}

void CriticalPath::block_started(const Block& block) {
  std::unique_ptr<BlockPaths>& own = blocks_.emplace_back();
  if (!measures_.is_measured(block.grid->task)) return;
  TaskPaths& task = tasks_[index_of(block.grid->task)];
  task.start.nanoseconds += cost::block_start;
  Path start = task.start;
  start.join(take_room(task.room_per_block));
  own = std::make_unique<BlockPaths>();
  own->threads.resize(block.threads.size(), {start});
}

void CriticalPath::block_finished(const Block& block) {
  BlockPaths* own = paths_of(block);
  if (own == nullptr) return;
  const Path end = longest_of(*own, block);
  TaskPaths& task = tasks_[index_of(block.grid->task)];
  task.end.join(end);
  if (!own->has_triggered) task.triggered.join(end);
  given_back_.emplace(end.nanoseconds, Room{end, task.room_per_block});
  blocks_[index_of(block.id)].reset();
}

void CriticalPath::triggered_dependents(const Block& block, const Thread& thread) {
  BlockPaths* own = paths_of(block);
  if (own == nullptr) return;
  own->has_triggered = true;
  tasks_[index_of(block.grid->task)].triggered.join(catch_up(*own, thread).path);
}

void CriticalPath::saw_prerequisites_finish(const Block& block, const Thread& thread) {
  BlockPaths* own = paths_of(block);
  if (own == nullptr) return;
  Path& path = catch_up(*own, thread).path;
  for (const TaskId earlier : tasks_[index_of(block.grid->task)].overlaps) {
    const Path& end = tasks_[index_of(earlier)].end;
    if (end.nanoseconds + cost::dependent_gap > path.nanoseconds)
      path = steps_.after(end, {Kind::waiting, cost::dependent_gap, true, thread.line()});
  }
}

}  // namespace synclab::checker
