#include "checker/detect/hang_finding.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "checker/machine/semantics.hpp"

namespace synclab::checker {
namespace {

constexpr std::uint64_t max_blocks_listed = 1U << 16;

// Flags say the most about a wait, then other global memory, then a loop, then a barrier.
int relevance(const WatchedWord& word) {
  if (word.is_strong) return word.value ? 5 : 4;
  return word.target.allocation != nullptr ? 3 : 2;
}

int relevance(const StuckThread& stuck) {
  int best = stuck.loops ? 1 : 0;
  if (!stuck.loops) return best;
  for (const WatchedWord& word : stuck.words) best = std::max(best, relevance(word));
  return best;
}

PolledWord polled(const WatchedWord& word, const Names& names) {
  using enum PolledWord::Value;
  const bool is_fresh = word.value == truncate(0xcdcd'cdcd'cdcd'cdcd, word.size);
  if (word.is_mbarrier && word.value && !is_fresh)
    return {names.word(word.target, word.size), mbarrier, arrivals_due(*word.value),
            bytes_due(*word.value)};
  const PolledWord::Value state = is_fresh ? never_set : steady;
  return {names.word(word.target, word.size), word.value ? state : changing,
          word.value.value_or(0)};
}

BlockState::Kind rendezvous_of(const Thread& thread) {
  switch (thread.state) {
    case ThreadState::at_warp_collective:
      return BlockState::Kind::at_warp_collective;
    case ThreadState::at_cluster_barrier:
      return BlockState::Kind::at_cluster_barrier;
    case ThreadState::at_prerequisites:
      return BlockState::Kind::at_prerequisites;
    default:
      return BlockState::Kind::at_barrier;
  }
}

Wait wait_of(const StuckThread& stuck, const Names& names) {
  const auto wait_at = [&](std::uint32_t line, BlockState::Kind kind) {
    return Wait{
        stuck.block, names.location(line, stuck.block->grid->site), {kind}, names.is_library(line)};
  };
  if (!stuck.loops) return wait_at(stuck.thread->line(), rendezvous_of(*stuck.thread));
  std::vector<WatchedWord> words = stuck.words;
  std::erase_if(words, [&](const WatchedWord& word) { return relevance(word) < relevance(stuck); });
  if (words.empty()) return wait_at(stuck.loop_line, BlockState::Kind::empty_loop);

  // The order must not depend on where in its loop the thread happened to be.
  std::ranges::sort(words, {}, [](const WatchedWord& word) {
    return std::pair(word.target.allocation ? word.target.allocation->number + 1 : 0,
                     word.target.offset);
  });
  Wait wait = wait_at(words.front().line, BlockState::Kind::polling);
  for (const WatchedWord& word : words) wait.state.words.push_back(polled(word, names));
  return wait;
}

// Sorts blocks into groups by their kernel and line.
class Grouping {
 public:
  BlockGroup& add(const BlockGroup& wanted, TaskId launch) {
    auto group = std::ranges::find_if(groups_, [&](const BlockGroup& other) {
      return other.kernel == wanted.kernel && other.where == wanted.where;
    });
    if (group == groups_.end()) group = groups_.insert(group, wanted);
    group->states_differ |= !wanted.where.file.empty() && group->state != wanted.state;
    if (counted_.emplace(group - groups_.begin(), launch).second) ++group->launches;
    return *group;
  }

  std::vector<BlockGroup> take() { return std::move(groups_); }

 private:
  std::vector<BlockGroup> groups_;
  std::set<std::pair<std::ptrdiff_t, TaskId>> counted_;
};

void add_unstarted(Machine& machine, Deadlock& deadlock) {
  const bool is_withheld = machine.residency.can_start_anything();
  Grouping unstarted;
  for (const TaskId id : machine.tasks.ready()) {
    const Task& task = machine.tasks[id];
    if (!task.is_kernel) {
      unstarted.add({task.name, {}, {BlockState::Kind::held_back}}, id);
      continue;
    }
    const Launch& launch = machine.residency.launch_of(id);
    const BlockState full{BlockState::Kind::device_full,
                          {},
                          launch.sm_count,
                          launch.occupancy.blocks_per_sm,
                          launch.occupancy.limit};
    BlockGroup& group = unstarted.add(
        {task.name, {}, is_withheld ? BlockState{BlockState::Kind::held_back} : full}, id);
    deadlock.unstarted_blocks +=
        (launch.clusters - launch.clusters_started()) * volume(launch.grid->cluster_size());
    const auto blocks = machine.residency.unstarted_blocks(id, max_blocks_listed);
    group.blocks.insert(group.blocks.end(), blocks.begin(), blocks.end());
  }
  deadlock.absent = unstarted.take();
}

// Where everything has started, a block that has left is the likeliest cause.
std::vector<BlockGroup> find_exited(const Machine& machine) {
  std::set<std::pair<TaskId, std::uint64_t>> resident;
  for (const Block* block : machine.residency.resident_blocks())
    resident.emplace(block->grid->task, block->index);
  Grouping exited;
  for (const auto& [id, launch] : machine.residency.launches()) {
    const std::uint64_t blocks = volume(launch.grid->launch.grid);
    for (std::uint64_t index = 0; index < std::min(blocks, max_blocks_listed); ++index) {
      if (resident.contains({id, index})) continue;
      exited.add({machine.tasks[id].name, {}, {BlockState::Kind::exited}}, id)
          .blocks.push_back(index);
    }
  }
  return exited.take();
}

std::vector<BlockGroup> find_queued(const TaskGraph& tasks) {
  Grouping queued;
  for (const TaskId id : tasks.unfinished()) {
    const Task& task = tasks[id];
    if (task.state == TaskState::blocked && task.is_kernel)
      queued.add({task.name, {}, {BlockState::Kind::queued}}, id);
  }
  return queued.take();
}

}  // namespace

std::vector<Wait> summarize_waits(const Hang& hang, const Names& names) {
  std::vector<Wait> waits;
  for (auto first = hang.threads.begin(); first != hang.threads.end();) {
    const std::span block(first, first->block->live_threads);
    first += first->block->live_threads;

    int best = 0;
    for (const StuckThread& stuck : block) best = std::max(best, relevance(stuck));
    std::set<std::uint32_t> lines;
    for (const StuckThread& stuck : block) {
      const std::uint32_t line = stuck.loops ? stuck.loop_line : stuck.thread->line();
      if (relevance(stuck) == best && lines.insert(line).second) {
        waits.push_back(wait_of(stuck, names));
      }
    }
  }
  std::ranges::stable_sort(waits, {}, [](const Wait& wait) {
    const bool is_at_barrier = wait.state.kind > BlockState::Kind::empty_loop;
    return std::tuple(is_at_barrier, wait.block->grid->task, wait.block->index);
  });
  return waits;
}

Deadlock gather_deadlock(const std::vector<Wait>& waits, Machine& machine) {
  Grouping waiting;
  std::set<BlockId> blocks;
  std::set<TaskId> involved = machine.tasks.ready();
  for (const Wait& wait : waits) {
    const Grid& grid = *wait.block->grid;
    waiting.add({grid.kernel->display_name, wait.location, wait.state}, grid.task)
        .blocks.push_back(wait.block->index);
    blocks.insert(wait.block->id);
    involved.insert(grid.task);
  }

  Deadlock deadlock{.waiting_blocks = blocks.size(), .waiting = waiting.take()};
  if (machine.tasks.ready().empty()) {
    deadlock.absent = find_exited(machine);
    deadlock.queued = find_queued(machine.tasks);
  } else {
    add_unstarted(machine, deadlock);
  }
  deadlock.is_inside_library = !waits.empty() && std::ranges::all_of(waits, &Wait::is_in_library);
  deadlock.spans_launches = involved.size() > 1 || !deadlock.queued.empty();
  return deadlock;
}

std::vector<WatchedWord> words_on_host(const Hang& hang) {
  std::vector<WatchedWord> words;
  std::set<const std::byte*> seen;
  for (const StuckThread& stuck : hang.threads) {
    for (const WatchedWord& word : stuck.words) {
      const Allocation* allocation = word.target.allocation;
      if (word.value && allocation != nullptr && allocation->is_on_host() &&
          seen.insert(word.target.bytes).second)
        words.push_back(word);
    }
  }
  return words;
}

Rule diagnose_hang(const Hang& hang, Machine& machine) {
  if (machine.tasks.ready().empty())
    return hang.is_livelock ? Rule::livelock : Rule::never_signalled;
  const bool is_usual =
      machine.residency.has_started_in_order() && !machine.residency.can_start_anything();
  return is_usual ? Rule::not_resident : Rule::unpromised_progress;
}

}  // namespace synclab::checker
