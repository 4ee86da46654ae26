// Runs the device one synchronizing access at a time, for the choosers that follow picks.
//
// Between picks every thread is parked just before such an access or a fence.sc, or waits at a
// barrier. What it does in between is its own business unless the program races, and the race
// detector sees to that.
//
// A thread spins if it comes back to the same place with the same live registers and has changed
// nothing on the way. That is exact, unlike PollDetector's guess.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "checker/machine/machine.hpp"
#include "checker/ptx/liveness.hpp"
#include "findings/picks.hpp"

namespace synclab::checker {

struct Parked {
  const Block* block = nullptr;
  const Thread* thread = nullptr;
};

class Stepper {
 public:
  using ThreadState = std::vector<std::uint64_t>;
  // Whether the thread's next access is a choice. The stepper makes the others unasked.
  using IsChoice = std::function<bool(const Thread& thread)>;

  Stepper(Machine& machine, IsChoice is_choice, bool parks_at_plain = false)
      : machine_(machine), is_choice_(std::move(is_choice)), parks_at_plain_(parks_at_plain) {}

  // Runs until every thread is parked or waits. Returns false if that takes too long.
  bool settle();
  // Does one copy or other task that is no kernel, if one is ready.
  bool start_operation();
  void start(const Pick& pick);
  // Makes the access, and leaves the thread for `settle`.
  void step(Parked parked);

  [[nodiscard]] std::vector<Parked> parked_threads();
  // The clusters that have not started, of the kernels that are ready.
  [[nodiscard]] std::vector<Pick> unstarted();
  [[nodiscard]] bool has_room(const Pick& start) {
    return machine_.residency.has_room(task_of(start));
  }
  [[nodiscard]] Pick pick_of(Parked parked);
  [[nodiscard]] std::uint32_t launch_of(TaskId task);
  [[nodiscard]] TaskId task_of(const Pick& pick) const { return launches_.at(pick.launch - 1); }
  // The access that the thread is about to make. Its target is empty for a fence or a bad address.
  [[nodiscard]] Access next_access(Parked parked);
  [[nodiscard]] ThreadState state_of(const Thread& thread);

  // How many accesses its last lap had, or 0 if it does not spin.
  [[nodiscard]] std::size_t lap_of(Parked parked) { return mover_of(parked).lap; }
  // How often it has looked at its next word since it last changed anything.
  [[nodiscard]] std::size_t looks_at_next_word(Parked parked);
  // Whether it spins, and every word of its lap still holds what it read.
  [[nodiscard]] bool spins_in_vain(Parked parked);
  // The chooser says so when the load of this step does not get the latest value.
  void note_stale_value(std::uint64_t value) { stale_value_ = value; }

  [[nodiscard]] const std::vector<Pick>& every_step() const { return every_step_; }
  // For the step that is being made.
  void note_age(std::uint32_t age) { every_step_.back().age = age; }
  // Whether the resident blocks may be left to themselves, with nothing more started.
  [[nodiscard]] bool may_hold();
  // If so, throws Stop where they are proved to run for ever.
  void hold();
  // Grows with each start, barrier, exit or update that was no choice.
  [[nodiscard]] std::uint64_t epoch() const {
    return epoch_ + machine_.executor.counters().hand_overs;
  }

 private:
  struct Visit {
    ThreadState state;
    SpaceAddress where;
    unsigned size = 0;
    std::uint64_t value = 0;
  };

  struct Mover {
    bool is_parked = false;
    std::size_t lap = 0;
    std::vector<Visit> visits;  // since it last changed anything
  };

  Mover& mover_of(Parked parked);
  bool settle_block(BlockId id, std::uint64_t until_step);
  Turn run(Parked parked, std::uint64_t accesses);
  void park(Parked parked);
  Target resolve(const Block& block, SpaceAddress where, unsigned size);

  Machine& machine_;
  IsChoice is_choice_;
  bool parks_at_plain_;
  std::map<BlockId, std::vector<Mover>> movers_;
  std::map<const Function*, Liveness> liveness_;
  std::vector<TaskId> launches_;
  std::size_t tasks_numbered_ = 0;
  std::uint64_t epoch_ = 0;
  std::optional<std::uint64_t> stale_value_;
  std::vector<Pick> every_step_;
};

}  // namespace synclab::checker
