#include "checker/detect/measures.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "checker/machine/task_graph.hpp"

namespace synclab::checker {

void Measures::count_host_synchronization() {
  if (!std::exchange(is_next_wait_excused_, false) && is_measuring_) ++host_synchronizations_;
}

void Measures::task_submitted(const Task& task, const Block* /*block*/, const Thread* /*thread*/) {
  tasks_.push_back({task.parent == TaskId{} ? is_measuring_ : is_measured(task.parent)});
  if (!is_measured(task.id)) return;

  if (const auto* launch = std::get_if<KernelLaunch>(&task.work)) {
    ++(task.is_from_device ? child_launches_ : launches_);
    cooperative_launches_ += launch->cooperative ? 1 : 0;
    dependent_launches_ += task.overlaps.empty() ? 0 : 1;
    tasks_.back().blocks_that_fit = limits_.blocks_that_fit(*launch);
  }
  if (const auto* operation = std::get_if<Operation>(&task.work)) {
    bytes_to_host_ += operation->bytes_to_host;
    bytes_from_host_ += operation->bytes_from_host;
  }
}

Measures::BufferReads& Measures::reads_of(const Allocation& allocation) {
  if (allocation.number >= buffers_.size()) buffers_.resize(allocation.number + 1);
  has_peers_ |= allocation.device != 0;
  BufferReads& reads = buffers_[allocation.number];
  if (reads.size == 0) reads = {allocation.name, allocation.size};
  return reads;
}

// So that a buffer that nobody read has a measure too.
void Measures::freed(const Allocation& allocation) { reads_of(allocation); }

void Measures::block_started(const Block& /*block*/) { blocks_.push_back(0); }

void Measures::accessed(const Access& access) {
  const Allocation* allocation = access.target.allocation;
  const Grid& grid = *access.block.grid;
  if (allocation == nullptr || !is_measured(grid.task)) return;
  // Strong reads and updates are left out, since polling is no work.
  if (!access.is_strong() || access.kind == AccessKind::write) ++blocks_[index_of(access.block.id)];
  if (allocation->is_on_host()) {
    (access.kind == AccessKind::read ? bytes_from_host_ : bytes_to_host_) += access.size;
  }
  if (access.kind != AccessKind::write) {
    BufferReads& reads = reads_of(*allocation);
    reads.bytes += access.size;
    if (!allocation->is_on_host() && allocation->device != grid.launch.device)
      reads.bytes_by_peers += access.size;
  }
  if (access.kind != AccessKind::read && access.is_strong() &&
      access.instruction.scope == Scope::system)
    ++system_signals_;
  if (access.kind != AccessKind::update || !access.changes_memory) return;
  ++atomic_updates_;
  if (allocation->address == grid.workspace && access.block.index == 0) ++grid_syncs_;
}

void Measures::fenced(const Block& block, const Thread& thread) {
  if (is_measured(block.grid->task) && thread.instruction().scope >= Scope::device) ++fences_;
}

void Measures::block_finished(const Block& block) {
  TaskWork& task = tasks_[index_of(block.grid->task)];
  if (task.is_measured) task.blocks.push_back(blocks_[index_of(block.id)]);
}

void Measures::add_shares(std::map<std::string, double>& values) const {
  double all_work = 0;
  double serial = 0;
  double busiest_of_all = 0;
  double filled = 0;
  for (const TaskWork& task : tasks_) {
    if (task.blocks.empty()) continue;
    const double work = std::accumulate(task.blocks.begin(), task.blocks.end(), 0.0);
    const std::uint64_t busiest = std::ranges::max(task.blocks);
    const std::uint64_t working =
        std::ranges::count_if(task.blocks, [&](std::uint64_t own) { return 4 * own >= busiest; });
    all_work += work;
    serial += static_cast<double>(busiest);
    busiest_of_all = std::max(busiest_of_all, static_cast<double>(busiest));
    filled += work * std::min(1.0, static_cast<double>(working) /
                                       static_cast<double>(task.blocks_that_fit));
  }
  // Where the device did nothing, nothing was shared.
  values["serial_share"] = all_work == 0 ? 1 : serial / all_work;
  values["block_share"] = all_work == 0 ? 1 : busiest_of_all / all_work;
  values["grid_fill"] = all_work == 0 ? 0 : filled / all_work;
}

std::map<std::string, double> Measures::values() const {
  std::map<std::string, double> values{{"launches", launches_},
                                       {"child_launches", child_launches_},
                                       {"cooperative_launches", cooperative_launches_},
                                       {"dependent_launches", dependent_launches_},
                                       {"grid_syncs", grid_syncs_},
                                       {"fences", fences_},
                                       {"atomic_updates", atomic_updates_},
                                       {"system_signals", system_signals_},
                                       {"host_synchronizations", host_synchronizations_},
                                       {"bytes_to_host", bytes_to_host_},
                                       {"bytes_from_host", bytes_from_host_}};
  add_shares(values);
  for (const BufferReads& reads : buffers_) {
    if (reads.name.empty() || reads.size == 0) continue;
    const auto size = static_cast<double>(reads.size);
    values["reads_of:" + reads.name] += static_cast<double>(reads.bytes) / size;
    if (has_peers_)
      values["peer_reads_of:" + reads.name] += static_cast<double>(reads.bytes_by_peers) / size;
  }
  return values;
}

}  // namespace synclab::checker
