#include "checker/explore/stepper.hpp"

#include <algorithm>

#include "checker/machine/semantics.hpp"

namespace synclab::checker {
namespace {

constexpr std::uint64_t longest_settling = 30'000'000;  // instructions
constexpr std::uint64_t timed_wait_nanoseconds = 10'000'000;
constexpr std::uint64_t hang_proof_effort = 20'000'000;

SpaceAddress address_of_access(const Thread& thread) {
  const Instruction& instruction = thread.instruction();
  return specialize(instruction.space, instruction.sources[0].read(thread.registers));
}

}  // namespace

Stepper::Mover& Stepper::mover_of(Parked parked) {
  std::vector<Mover>& movers = movers_[parked.block->id];
  movers.resize(parked.block->threads.size());
  return movers[parked.thread->index];
}

// A block can set another going, in its cluster or in a dependent launch.
bool Stepper::settle() {
  const Counters& counters = machine_.executor.counters();
  const std::uint64_t until_step = counters.steps + longest_settling;
  for (std::uint64_t before = unlimited; before != counters.steps;) {
    before = counters.steps;
    std::vector<BlockId> ids;
    for (const Block* block : machine_.residency.resident_blocks()) ids.push_back(block->id);
    for (const BlockId id : ids) {
      if (!settle_block(id, until_step)) return false;
    }
  }
  return true;
}

bool Stepper::settle_block(BlockId id, std::uint64_t until_step) {
  const Counters& counters = machine_.executor.counters();
  while (const Block* block = machine_.residency.find(id)) {
    const auto loose = std::ranges::find_if(block->runnable, [&](ThreadIndex index) {
      return !mover_of({block, &block->threads[index]}).is_parked;
    });
    if (loose == block->runnable.end()) return true;
    if (counters.steps > until_step) return false;

    const Parked next{block, &block->threads[*loose]};
    const Counters before = counters;
    if (!run(next, 0).was_preempted) {
      // A whole slice spent on the clock is a timed wait.
      if (counters.clock_reads > before.clock_reads + 1 && counters.hand_overs == before.hand_overs)
        machine_.make(PassTime{timed_wait_nanoseconds});
      continue;
    }
    if (is_choice_(*next.thread)) {
      park(next);
      continue;
    }
    // An update that changes nothing in this order may do so in another.
    if (next.thread->instruction().opcode != Opcode::fence) {
      mover_of(next).visits.clear();
      ++epoch_;
    }
    every_step_.push_back(pick_of(next));
    run(next, 1);
  }
  movers_.erase(id);
  return true;
}

Turn Stepper::run(Parked parked, std::uint64_t accesses) {
  const std::uint64_t signals = machine_.executor.counters().signals;
  const std::uint64_t hand_overs = machine_.executor.counters().hand_overs;
  Mover& mover = mover_of(parked);
  const Turn turn = machine_.make(Step{.block = parked.block->id,
                                       .max_accesses = accesses,
                                       .thread = parked.thread->index,
                                       .is_exact = true,
                                       .counts_plain = parks_at_plain_});
  const Counters& counters = machine_.executor.counters();
  if (turn.did_work || counters.signals != signals || counters.hand_overs != hand_overs)
    mover.visits.clear();
  return turn;
}

void Stepper::park(Parked parked) {
  Mover& mover = mover_of(parked);
  const auto earlier = std::ranges::find(mover.visits, state_of(*parked.thread), &Visit::state);
  mover.is_parked = true;
  mover.lap = mover.visits.end() - earlier;
  if (mover.lap > 0) mover.visits.erase(mover.visits.begin(), earlier);
}

void Stepper::step(Parked parked) {
  const Access access = next_access(parked);
  Mover& mover = mover_of(parked);
  if (mover.lap > 0) mover.visits.clear();
  mover.is_parked = false;
  mover.lap = 0;
  mover.visits.push_back({state_of(*parked.thread), address_of_access(*parked.thread),
                          access.target.bytes == nullptr ? 0U : access.instruction.bytes,
                          access.value});
  // Even a store of the same value ends a release sequence.
  if (access.kind == AccessKind::write) mover.visits.clear();

  stale_value_.reset();
  every_step_.push_back(pick_of(parked));
  run(parked, 1);
  if (stale_value_ && !mover.visits.empty()) mover.visits.back().value = *stale_value_;
}

std::size_t Stepper::looks_at_next_word(Parked parked) {
  const Address address = address_of_access(*parked.thread).address;
  return std::ranges::count_if(mover_of(parked).visits, [&](const Visit& visit) {
    return visit.size != 0 && visit.where.address == address;
  });
}

bool Stepper::spins_in_vain(Parked parked) {
  const auto is_current = [&](const Visit& visit) {
    if (visit.size == 0) return true;
    const Target target = resolve(*parked.block, visit.where, visit.size);
    return target.bytes != nullptr && read_value(target.bytes, visit.size) == visit.value;
  };
  return lap_of(parked) > 0 && std::ranges::all_of(mover_of(parked).visits, is_current);
}

Target Stepper::resolve(const Block& block, SpaceAddress where, unsigned size) {
  return machine_.executor.addressing().resolve(block, {}, where, size);
}

Access Stepper::next_access(Parked parked) {
  const Instruction& instruction = parked.thread->instruction();
  Access access{*parked.block,     *parked.thread,    instruction, {},
                instruction.bytes, AccessKind::update};
  if (instruction.opcode == Opcode::fence) return access;
  if (instruction.opcode == Opcode::store) access.kind = AccessKind::write;
  if (only_reads(instruction)) access.kind = AccessKind::read;
  access.target = resolve(*parked.block, address_of_access(*parked.thread), instruction.bytes);
  if (access.target.bytes != nullptr)
    access.value = read_value(access.target.bytes, instruction.bytes);
  return access;
}

Stepper::ThreadState Stepper::state_of(const Thread& thread) {
  ThreadState state;
  const auto add_frame = [&](const Function& function, std::uint32_t pc,
                             const Register* registers) {
    const Liveness& liveness = liveness_.try_emplace(&function, function).first->second;
    state.push_back(std::uint64_t{index_of(function.id)} << 32 | pc);
    for (std::uint32_t slot = frame_slot; slot < function.slot_count; ++slot) {
      if (slot != discard_slot && liveness.is_live(pc, slot)) state.push_back(registers[slot]);
    }
  };
  add_frame(*thread.function, thread.pc, thread.registers);
  for (const CallFrame& call : thread.calls)
    add_frame(*call.caller, call.caller_pc, call.caller_registers);
  for (const std::byte byte : thread.local) state.push_back(std::to_integer<std::uint64_t>(byte));
  return state;
}

std::vector<Parked> Stepper::parked_threads() {
  std::vector<Parked> threads;
  for (const Block* block : machine_.residency.resident_blocks()) {
    for (const Thread& thread : block->threads) {
      if (mover_of({block, &thread}).is_parked) threads.push_back({block, &thread});
    }
  }
  return threads;
}

std::uint32_t Stepper::launch_of(TaskId task) {
  while (tasks_numbered_ < machine_.tasks.size()) {
    const auto id = static_cast<TaskId>(++tasks_numbered_);
    if (machine_.tasks[id].is_kernel) launches_.push_back(id);
  }
  return static_cast<std::uint32_t>(std::ranges::lower_bound(launches_, task) - launches_.begin() +
                                    1);
}

Pick Stepper::pick_of(Parked parked) {
  return {Pick::Kind::step, launch_of(parked.block->grid->task), parked.block->index,
          parked.thread->index};
}

std::vector<Pick> Stepper::unstarted() {
  std::vector<Pick> picks;
  for (const TaskId id : machine_.tasks.ready()) {
    if (!machine_.tasks[id].is_kernel) continue;
    const Launch& launch = machine_.residency.launch_of(id);
    const Grid& grid = *launch.grid;
    const std::uint64_t end = grid.launch.cooperative ? 1 : launch.clusters;
    for (std::uint64_t cluster = launch.first_unstarted; cluster < end; ++cluster) {
      if (!launch.is_waiting(cluster)) continue;
      picks.push_back({Pick::Kind::start, launch_of(id),
                       flatten(block_position(grid, cluster, 0), grid.launch.grid)});
    }
  }
  return picks;
}

void Stepper::start(const Pick& pick) {
  const Grid& grid = *machine_.residency.launch_of(task_of(pick)).grid;
  Dimensions position = unflatten(pick.block, grid.launch.grid);
  for (std::size_t axis = 0; axis < position.size(); ++axis)
    position[axis] /= grid.cluster_size()[axis];
  every_step_.push_back(pick);
  ++epoch_;
  machine_.make(Start{task_of(pick), flatten(position, grid.cluster_count())});
}

bool Stepper::start_operation() {
  const std::set<TaskId>& ready = machine_.tasks.ready();
  const auto found =
      std::ranges::find_if(ready, [&](TaskId id) { return !machine_.tasks[id].is_kernel; });
  if (found == ready.end()) return false;
  ++epoch_;
  machine_.make(Start{*found});
  return true;
}

bool Stepper::may_hold() {
  return machine_.is_enabled(Starve{}) &&
         !(machine_.assumes_concurrent &&
           std::ranges::any_of(unstarted(), [&](const Pick& start) { return has_room(start); }));
}

void Stepper::hold() {
  if (!may_hold()) return;
  every_step_.push_back({Pick::Kind::hold});
  machine_.make(Starve{hang_proof_effort});
  every_step_.pop_back();
}

}  // namespace synclab::checker
