// The critical path of a run: the longest chain of steps that had to follow one another, with a
// cost for each from costs.hpp. A step follows its own thread's last one, the write that it read,
// everyone at a barrier, the tasks that its launch follows, and the block whose room it takes.
//
// It is a model. It knows latency, and the queue of updates at one word. Bandwidth and the
// host's own code are free. Repeated polls cost nothing, so it does not depend on how long the
// virtual device let a thread wait, but it does on who drew which ticket.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "checker/detect/path_observer.hpp"
#include "checker/detect/word_paths.hpp"

namespace synclab::checker {

class CriticalPath final : public PathObserver {
 public:
  CriticalPath(const Names& names, KernelLimits& limits, const Measures& measures)
      : names_(names), limits_(limits), measures_(measures) {}

  void begin() override;
  void host_launch_refused() override;
  void add_to(ScheduleResult& result) const override;

  // In critical_path.cpp
  void task_submitted(const Task& task, const Block* block, const Thread* thread) override;
  void task_started(const Task& task) override;
  void sequence_resumed(const Task& task) override;
  void task_finished(const Task& task) override;
  void host_waited_for(TaskId task) override;
  void freed(const Allocation& allocation) override;
  void block_started(const Block& block) override;
  void block_finished(const Block& block) override;
  void triggered_dependents(const Block& block, const Thread& thread) override;
  void saw_prerequisites_finish(const Block& block, const Thread& thread) override;

  // In thread_paths.cpp
  void accessed(const Access& access) override;
  void fenced(const Block& block, const Thread& thread) override;
  void block_barrier_opened(const Block& block) override;
  void warp_synchronized(const Block& block, unsigned warp, LaneMask lanes) override;
  void arrived_at_barrier(const Block& block, const Thread& thread, unsigned barrier) override;
  void barrier_opened(const Block& block, unsigned barrier) override;
  void arrived_at_cluster(const Block& block, const Thread& thread) override;
  void left_cluster_barrier(const Block& block, const Thread& thread) override;

 private:
  using Kind = PathPart::Kind;
  using Words = std::unordered_map<std::uint64_t, WordPaths>;

  struct Poll {
    const std::byte* word = nullptr;
    std::uint64_t steps = 0;
    Path before;
  };

  struct ThreadPath {
    Path path;
    std::uint64_t steps = 0;  // those that `path` includes
    Path unacquired;          // what its relaxed updates read; its next fence joins it
    std::vector<Poll> polls;  // since it last did any work
    bool has_fenced = false;  // likewise
  };

  struct BlockPaths {
    std::vector<ThreadPath> threads;
    Words shared;
    std::array<Path, barrier_count> barriers;
    bool has_triggered = false;
  };

  struct TaskPaths {
    Path start;
    Path triggered;
    Path end;  // so far, of its blocks and its children
    std::vector<TaskId> overlaps;
    double room_per_block = 0;  // as a share of the device
  };

  struct Room {
    Path since;
    double share = 0;
  };

  // Null if the block is not measured.
  BlockPaths* paths_of(const Block& block);
  // With the instructions that it has run since it was last looked at.
  static ThreadPath& catch_up(BlockPaths& block, const Thread& thread);
  static Path longest_of(BlockPaths& paths, const Block& block);
  static void rewind_repeated_poll(ThreadPath& own, const Access& access);
  void synchronize(BlockPaths& block, const Access& access);
  void queue_at(WordPaths& word, Path& path);
  void fence(ThreadPath& own, Scope scope);
  Path queue_from_host(const Task& task);
  Path take_room(double share);

  const Names& names_;
  KernelLimits& limits_;
  const Measures& measures_;
  PathSteps steps_;
  Path longest_;
  Path host_;
  Path awaited_;  // it costs the host nothing unless more work follows
  std::vector<TaskPaths> tasks_{1};
  std::vector<std::unique_ptr<BlockPaths>> blocks_{1};
  std::map<BlockId, Path> clusters_;
  Words global_;
  Room free_{{}, 1};
  std::multimap<double, Room> given_back_;  // by the time at which it was
};

}  // namespace synclab::checker
