// Writes down when each block started, waited and finished. Time is counted in turns.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "checker/detect/access_times.hpp"
#include "checker/detect/timeline_observer.hpp"
#include "checker/detect/wait_causes.hpp"
#include "findings/timeline_limits.hpp"

namespace synclab::checker {

class TimelineRecorder final : public TimelineObserver {
 public:
  TimelineRecorder(Executor& executor, const Names& names, int sm_count);

  void note_race(const Finding& finding, const Conflict& conflict) override;
  void note_deadlock(const std::vector<Wait>& waits, const Machine& machine) override;
  [[nodiscard]] const Timeline& timeline() const override { return timeline_; }

  void accessed(const Access& access) override;
  void task_submitted(const Task& task, const Block* block, const Thread* thread) override;
  void task_started(const Task& task) override;
  void freed(const Allocation& /*allocation*/) override { causes_.forget_all(); }
  void block_started(const Block& block) override;
  void block_ran(const Block& block, const Thread* poller, bool did_work) override;
  void block_finished(const Block& block) override;

 private:
  struct Track {
    int row = -1;         // in Timeline::blocks; -1 past the limit
    int wait_event = -1;  // while it waits
    Target polled = {};   // its latest strong read
    unsigned polled_size = 0;
    std::vector<Word> awaited = {};  // none if its loop cannot be followed
  };

  int add_event(TimelineEvent event);
  int add_block(const std::string& kernel, TaskId task, std::uint64_t index, int sm);
  [[nodiscard]] int row_of(const PastAccess& past_access) const;
  int add_state(BlockState state);
  [[nodiscard]] Moment now() const { return {turn_, static_cast<int>(timeline_.events.size())}; }
  [[nodiscard]] Moment moment_of(const Conflict& conflict) const;
  void begin_wait(Track& track, const Thread& poller);
  void end_wait(Track& track);
  void add_needs(BlockId waiter, int since, const std::vector<WaitCauses::Write>& needed);

  const Names& names_;
  Timeline timeline_;
  std::uint64_t turn_ = 0;
  std::size_t room_ = max_timeline_blocks;
  std::vector<Track> tracks_{1};            // by the block's id
  std::vector<std::uint64_t> launches_{0};  // by the task's id: kernels submitted so far
  std::unordered_map<std::uint32_t, Moment> copy_starts_;  // by the task's id
  AccessTimes access_times_;
  WaitCauses causes_;
  std::size_t need_count_ = 0;
};

}  // namespace synclab::checker
