#include "checker/detect/barrier_arrivals.hpp"

#include <bit>

#include "checker/machine/semantics.hpp"

namespace synclab::checker {

void BarrierArrivals::allow_mixed_places() {
  if (!std::exchange(allows_mixed_places_, true)) ++version_;
}

BarrierArrivals::Arrivals& BarrierArrivals::note(const AbstractThread& thread, unsigned kind,
                                                 MaybeValue brought) {
  const ThreadIndex index = thread.thread().index;
  if (reaching(thread.block(), kind).insert(index)) ++version_;

  Arrivals& here = by_instruction_[{thread.block().id, &thread.instruction()}];
  here.brought.resize(thread.block().threads.size());
  MaybeValue& known = here.brought[index];
  if (here.threads.insert(index)) {
    known = brought;
    here.yes += brought.value_or(0) != 0 ? 1 : 0;
    here.unknown += brought ? 0 : 1;
    ++version_;
  } else if (known && known != brought) {
    here.yes -= known != 0U ? 1 : 0;
    ++here.unknown;
    known.reset();
    ++version_;
  }
  return here;
}

BarrierArrivals::Outcome BarrierArrivals::arrive(AbstractThread& thread) {
  switch (thread.instruction().opcode) {
    case Opcode::barrier:
      return arrive_at_barrier(thread);
    case Opcode::warp:
      return arrive_at_collective(thread);
    case Opcode::cluster_wait:
      return arrive_at_cluster_wait(thread);
    case Opcode::cluster_arrive:
      note(thread, cluster_kind, 0);
      break;
    default:
      if (!thread.block().grid->prerequisites_finished) return Outcome::blocked;
  }
  thread.pass();
  return Outcome::passed;
}

BarrierArrivals::Outcome BarrierArrivals::arrive_at_barrier(AbstractThread& thread) {
  const MaybeValue named = thread.source(0);
  const MaybeValue count = thread.source(1);
  if (!named || !count) return Outcome::unknown;

  const Instruction& instruction = thread.instruction();
  const Block& block = thread.block();
  const unsigned number = *named % barrier_count;
  MaybeValue brought;
  if (thread.source(2)) brought = barrier_contribution(instruction, thread.registers());
  const Arrivals& here = note(thread, number, brought);

  if (instruction.variant == index_of(BarrierOp::arrive)) {
    if (arrivals_without_waiting_.emplace(block.id, number).second) ++version_;
    thread.pass();
    return Outcome::passed;
  }

  const Barrier& barrier = block.barriers[number];
  const std::size_t can_come = reaching(block, number).size();
  const bool can_open =
      can_come == block.live_threads || arrivals_without_waiting_.contains({block.id, number}) ||
      (*count != 0 && can_come + barrier.arrived - barrier.waiting.size() >= *count);
  if (!can_open) return Outcome::blocked;

  MaybeValue result;
  if (instruction.destination_count > 0 && here.threads.size() == block.live_threads &&
      *count == 0) {
    // The result is known if the unknown votes cannot change it.
    const Register low = barrier_result(instruction, here.yes, block.live_threads);
    if (low == barrier_result(instruction, here.yes + here.unknown, block.live_threads))
      result = low;
  } else if (instruction.destination_count > 0 && !allows_mixed_places_) {
    return Outcome::blocked;
  }
  thread.pass(result);
  return Outcome::passed;
}

BarrierArrivals::Outcome BarrierArrivals::arrive_at_collective(AbstractThread& thread) {
  const MaybeValue mask = thread.source(0);
  if (!mask) return Outcome::unknown;

  const Instruction& instruction = thread.instruction();
  MaybeValue brought;
  if (thread.source(1)) brought = warp_contribution(instruction, thread.registers());
  const Arrivals& here = note(thread, warp_kind, brought);

  const unsigned warp = thread.thread().warp();
  const LaneMask members = static_cast<LaneMask>(*mask) & thread.block().warps[warp].live;
  if ((members >> thread.thread().lane() & 1) == 0) return Outcome::unknown;

  // An unknown contribution is tried as all zeros and as all ones, which settles a shuffle from a
  // known lane and a vote that the known lanes decide.
  std::array<Register, warp_size> low{};
  std::array<Register, warp_size> high{};
  bool all_known = true;
  const Threads& anywhere = reaching(thread.block(), warp_kind);
  for (LaneMask lanes = members; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const auto index = static_cast<ThreadIndex>(warp * warp_size + lane);
    if (!(allows_mixed_places_ ? anywhere : here.threads).contains(index)) return Outcome::blocked;
    const MaybeValue& value = here.brought[index];
    low[lane] = value.value_or(0);
    high[lane] = value.value_or(~Register{0});
    all_known &= value.has_value();
  }

  const auto result_with = [&](const auto& values) {
    return warp_result(instruction, thread.registers(), thread.thread().lane(), members, values);
  };
  const auto op = static_cast<WarpOp>(instruction.variant);
  const bool extremes_decide = op <= WarpOp::vote_any || op == WarpOp::ballot;
  const WarpResult result = result_with(low);
  if (thread.source(2) && thread.source(3) &&
      (all_known || (extremes_decide && result.value == result_with(high).value))) {
    thread.pass(result.value, result.predicate);
  } else {
    thread.pass();
  }
  return Outcome::passed;
}

BarrierArrivals::Outcome BarrierArrivals::arrive_at_cluster_wait(AbstractThread& thread) {
  const Cluster& cluster = *thread.block().cluster;
  const bool may_have_passed_already =
      thread.thread().cluster_arrivals <= cluster.phase &&
      !reaching(thread.block(), cluster_kind).contains(thread.thread().index);

  std::size_t can_come = 0;
  for (const Block* block : cluster.blocks) {
    if (block != nullptr) can_come += reaching(*block, cluster_kind).size();
  }
  // A thread that has arrived and can arrive again counts twice, which errs towards passing.
  if (!may_have_passed_already && can_come + cluster.arrived < cluster.live_threads) {
    return Outcome::blocked;
  }
  thread.pass();
  return Outcome::passed;
}

}  // namespace synclab::checker
