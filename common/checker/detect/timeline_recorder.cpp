#include "checker/detect/timeline_recorder.hpp"

#include <functional>
#include <utility>

namespace synclab::checker {

TimelineRecorder::TimelineRecorder(Executor& executor, const Names& names, int sm_count)
    : names_(names), causes_(executor, std::bind_front(&TimelineRecorder::add_needs, this)) {
  timeline_.sm_count = sm_count;
  timeline_.time_unit = "turns";
}

int TimelineRecorder::add_event(TimelineEvent event) {
  const bool is_finding = event.kind >= TimelineEventKind::race;
  if (!is_finding && (event.block < 0 || timeline_.events.size() >= max_timeline_events)) {
    timeline_.truncated = true;
    return -1;
  }
  event.time = turn_;
  timeline_.events.push_back(std::move(event));
  return static_cast<int>(timeline_.events.size()) - 1;
}

int TimelineRecorder::add_block(const std::string& kernel, TaskId task, std::uint64_t index,
                                int sm) {
  if (room_ == 0) {
    timeline_.truncated = true;
    return -1;
  }
  --room_;
  timeline_.blocks.push_back({kernel, launches_[index_of(task)], index, sm});
  return static_cast<int>(timeline_.blocks.size()) - 1;
}

int TimelineRecorder::row_of(const PastAccess& past_access) const {
  return past_access.is_operation() || is_agent(past_access.block())
             ? -1
             : tracks_[past_access.owner].row;
}

// Blocks that wait together mostly wait alike.
int TimelineRecorder::add_state(BlockState state) {
  if (timeline_.states.empty() || timeline_.states.back() != state)
    timeline_.states.push_back(std::move(state));
  return static_cast<int>(timeline_.states.size()) - 1;
}

void TimelineRecorder::task_submitted(const Task& task, const Block* /*block*/,
                                      const Thread* /*thread*/) {
  launches_.push_back(launches_.back() + (task.is_kernel ? 1 : 0));
}

void TimelineRecorder::block_started(const Block& block) {
  const Function& kernel = *block.grid->kernel;
  const int row = add_block(kernel.display_name, block.grid->task, block.index, block.sm);
  tracks_.push_back({row});
  add_event({.kind = TimelineEventKind::start,
             .block = row,
             .location = names_.without_stack(kernel.code.front().line)});
}

void TimelineRecorder::task_started(const Task& task) {
  if (task.is_kernel) return;
  copy_starts_[static_cast<std::uint32_t>(task.id)] = now();
  // It may write what a block polls.
  causes_.forget_all();
}

void TimelineRecorder::accessed(const Access& access) {
  access_times_.note(access.block.id, access.thread.warp(),
                     access.thread.line_of(access.instruction), access.target.bytes, access.size,
                     now());
  if (access.changes_memory) return causes_.note_write(access.target);
  if (!access.is_strong() || access.kind == AccessKind::write ||
      access.target.allocation == nullptr)
    return;
  Track& track = tracks_[index_of(access.block.id)];
  track.polled = access.target;
  track.polled_size = access.size;
}

void TimelineRecorder::begin_wait(Track& track, const Thread& poller) {
  // Unless it is suspended, the poller has already moved past the instruction that read.
  const std::uint32_t line =
      poller.line_of(poller.function->code[poller.pc - (poller.is_suspended ? 0 : 1)]);
  track.wait_event = add_event({.kind = TimelineEventKind::wait,
                                .block = track.row,
                                .location = names_.without_stack(line)});
  if (track.wait_event < 0 || track.polled.bytes == nullptr) return;
  BlockState state{BlockState::Kind::polling};
  for (const Word& word : track.awaited) state.words.push_back({word});
  if (state.words.empty()) state.words.push_back({names_.word(track.polled, track.polled_size)});
  timeline_.events[track.wait_event].detail = add_state(state);
}

void TimelineRecorder::end_wait(Track& track) {
  if (track.wait_event < 0) return;
  const Location location = timeline_.events[std::exchange(track.wait_event, -1)].location;
  add_event({.kind = TimelineEventKind::resume, .block = track.row, .location = location});
}

void TimelineRecorder::add_needs(BlockId waiter, int since,
                                 const std::vector<WaitCauses::Write>& needed) {
  const int wait = tracks_[index_of(waiter)].wait_event;
  if (wait < 0) return;
  need_count_ += needed.size();
  if (need_count_ > max_timeline_needs) {
    timeline_.truncated = true;
    return;
  }
  for (const auto& [block, mark] : needed)
    timeline_.events[wait].needs.push_back({tracks_[index_of(block)].row, since, mark});
}

void TimelineRecorder::block_ran(const Block& block, const Thread* poller, bool did_work) {
  Track& track = tracks_[index_of(block.id)];
  if (did_work || poller == nullptr) causes_.forget(block.id);
  if (did_work) end_wait(track);
  causes_.end_turn({block.id, now().events_before});
  ++turn_;
  const bool is_opaque = track.wait_event >= 0 && track.awaited.empty();
  const bool is_recorded = track.row >= 0 && timeline_.events.size() < max_timeline_events;
  if (poller == nullptr || is_opaque || !is_recorded || causes_.is_watched(block.id)) return;

  std::vector<Word> awaited;
  for (const WatchedWord& word : causes_.watch(block, *poller, now().events_before))
    awaited.push_back(names_.word(word.target, word.size));
  // With no work between them, two waits differ only in what they poll.
  if (!awaited.empty() && awaited != track.awaited) end_wait(track);
  if (track.wait_event >= 0) return;
  track.awaited = awaited;
  begin_wait(track, *poller);
}

void TimelineRecorder::block_finished(const Block& block) {
  Track& track = tracks_[index_of(block.id)];
  causes_.forget(block.id);
  end_wait(track);
  add_event({.kind = TimelineEventKind::finish, .block = track.row});
}

Moment TimelineRecorder::moment_of(const Conflict& conflict) const {
  if (conflict.past.is_operation()) {
    const auto start = copy_starts_.find(conflict.past.owner);
    return start != copy_starts_.end() ? start->second : now();
  }
  const Target& target = conflict.target;
  const std::byte* const bytes =
      target.bytes != nullptr ? target.bytes : target.allocation->bytes + target.offset;
  return access_times_.find(conflict.past, bytes, conflict.size).value_or(Moment{});
}

void TimelineRecorder::note_race(const Finding& finding, const Conflict& conflict) {
  add_event({.kind = TimelineEventKind::race,
             .block = row_of(conflict.now),
             .detail = static_cast<int>(timeline_.races.size()),
             .other_block = row_of(conflict.past),
             .other_moment = moment_of(conflict)});
  timeline_.races.push_back(finding);
}

void TimelineRecorder::note_deadlock(const std::vector<Wait>& waits, const Machine& machine) {
  room_ = max_timeline_blocks;
  for (const TaskId id : machine.tasks.ready()) {
    for (const std::uint64_t index : machine.residency.unstarted_blocks(id, room_ + 1)) {
      add_block(machine.tasks[id].name, id, index, -1);
    }
  }
  for (const Wait& wait : waits) {
    add_event({.kind = TimelineEventKind::stuck,
               .block = tracks_[index_of(wait.block->id)].row,
               .location = {wait.location.file, wait.location.line},
               .detail = add_state(wait.state)});
  }
}

std::unique_ptr<TimelineObserver> record_timeline(Executor& executor, const Names& names,
                                                  int sm_count) {
  return std::make_unique<TimelineRecorder>(executor, names, sm_count);
}

}  // namespace synclab::checker
