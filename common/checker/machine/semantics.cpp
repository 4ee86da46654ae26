#include "checker/machine/semantics.hpp"

#include <bit>

#include "checker/machine/addressing.hpp"

namespace synclab::checker {
namespace {

using Contributions = std::array<Register, warp_size>;

WarpResult shuffle(const Instruction& instruction, const Register* registers, int lane,
                   LaneMask members, const Contributions& values) {
  const auto operand = static_cast<int>(instruction.sources[2].read(registers) % warp_size);
  const std::uint64_t control = instruction.sources[3].read(registers);
  const auto segment = static_cast<int>((control >> 8) % warp_size);
  const int first = lane & segment;
  const int bound = first | (static_cast<int>(control % warp_size) & ~segment);

  const auto op = static_cast<WarpOp>(instruction.variant);
  int source = first | (operand & ~segment);
  if (op == WarpOp::shuffle_up) source = lane - operand;
  if (op == WarpOp::shuffle_down) source = lane + operand;
  if (op == WarpOp::shuffle_butterfly) source = lane ^ operand;

  const bool in_range = op == WarpOp::shuffle_up ? source >= bound : source <= bound;
  if (!in_range) return {values[lane], false};
  // PTX leaves the value of a lane that takes no part undefined.
  return {(members >> source & 1) != 0 ? values[source] : 0, true};
}

LaneMask lanes_holding(Register value, LaneMask members, const Contributions& values) {
  LaneMask found = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (values[lane] == value) found |= 1U << lane;
  }
  return found & members;
}

Register reduce(Update fold, LaneMask members, const Contributions& values) {
  Register total = values[std::countr_zero(members)];
  for (members &= members - 1; members != 0; members &= members - 1) {
    total = fold(total, values[std::countr_zero(members)], 0);
  }
  return total;
}

// PTX keeps an mbarrier's layout opaque. Ours has three counts of 20 bits and the phase's low bits.
struct Mbarrier {
  static constexpr std::uint64_t field = (1U << 20) - 1;
  std::uint64_t pending;
  std::uint64_t expected;
  std::uint64_t bytes_due;
  std::uint64_t phase;

  explicit Mbarrier(std::uint64_t word)
      : pending(word & field),
        expected(word >> 20 & field),
        bytes_due(word >> 40 & field),
        phase(word >> 60) {}
  [[nodiscard]] std::uint64_t word() const {
    return (pending & field) | (expected & field) << 20 | (bytes_due & field) << 40 | phase << 60;
  }
};

}  // namespace

WordEffect mbarrier_effect(MbarrierOp op, std::uint64_t old, std::uint64_t operand) {
  Mbarrier barrier(old);
  switch (op) {
    case MbarrierOp::init:
      barrier.pending = barrier.expected = operand;
      barrier.bytes_due = barrier.phase = 0;
      return {barrier.word(), 0};
    case MbarrierOp::invalidate:
      return {0, 0};
    case MbarrierOp::test:
      return {old, barrier.phase != Mbarrier(operand).phase};
    case MbarrierOp::test_parity:
      return {old, barrier.phase % 2 != operand % 2};
    case MbarrierOp::expect_bytes:
      barrier.bytes_due += operand;
      break;
    case MbarrierOp::complete_bytes:
      barrier.bytes_due -= operand;
      break;
    case MbarrierOp::arrive_drop:
      barrier.expected -= operand;
      [[fallthrough]];
    case MbarrierOp::arrive:
      barrier.pending -= operand;
  }
  if (barrier.pending == 0 && (barrier.bytes_due & Mbarrier::field) == 0) {
    barrier.pending = barrier.expected;
    ++barrier.phase;
  }
  return {barrier.word(), old};
}

std::uint64_t expected_arrivals(std::uint64_t word) { return Mbarrier(word).expected; }
std::uint64_t arrivals_due(std::uint64_t word) { return Mbarrier(word).pending; }

std::int64_t bytes_due(std::uint64_t word) {
  constexpr std::int64_t range = Mbarrier::field + 1;
  const auto due = static_cast<std::int64_t>(Mbarrier(word).bytes_due);
  return due < range / 2 ? due : due - range;
}

bool has_ended_phase(std::uint64_t old, std::uint64_t now) {
  return Mbarrier(old).phase != Mbarrier(now).phase;
}

bool is_clock(SpecialRegister which) {
  return which == SpecialRegister::clock || which == SpecialRegister::clock_low ||
         which == SpecialRegister::clock_high;
}

Register read_special(const Instruction& instruction, const Block& block, const Thread& thread,
                      int sms, std::uint64_t nanoseconds) {
  using enum SpecialRegister;
  const Grid& grid = *block.grid;
  const std::size_t axis = instruction.index % 3;
  const LaneMask own = 1U << thread.lane();
  switch (static_cast<SpecialRegister>(instruction.variant)) {
      // clang-format off
    case thread_index: return unflatten(thread.index, grid.launch.block)[axis];
    case block_size: return grid.launch.block[axis];
    case block_index: return block.position[axis];
    case grid_size: return grid.launch.grid[axis];
    case lane: return thread.lane();
    case warp: return thread.warp();
    case warp_count: return 64;
    case sm: return block.sm % sms;
    case sm_count: return sms;
    case grid_id: return index_of(grid.task);
    case lanemask_eq: return own;
    case lanemask_le: return own | (own - 1);
    case lanemask_lt: return own - 1;
    case lanemask_ge: return ~(own - 1);
    case lanemask_gt: return ~(own | (own - 1));
    case clock: return nanoseconds;
    case clock_low: return truncate(nanoseconds, 4);
    case clock_high: return nanoseconds >> 32;
    case dynamic_shared_size: return grid.launch.dynamic_shared_bytes;
    case total_shared_size: return grid.shared_bytes - reserved_shared_bytes;
    case is_explicit_cluster: return grid.launch.cluster[0] != 0;
    case cluster_index: return block.position[axis] / grid.cluster_size()[axis];
    case cluster_count: return grid.cluster_count()[axis];
    case index_in_cluster: return block.position[axis] % grid.cluster_size()[axis];
    case cluster_size: return grid.cluster_size()[axis];
    case rank_in_cluster: return block.rank;
    case blocks_in_cluster: return volume(grid.cluster_size());
    case environment: break;
      // clang-format on
  }
  // Cooperative Groups finds its workspace in environment registers 1 and 2.
  if (instruction.index == 1) return grid.workspace >> 32;
  return instruction.index == 2 ? truncate(grid.workspace, 4) : 0;
}

Register warp_contribution(const Instruction& instruction, const Register* registers) {
  return instruction.sources[1].read(registers);
}

WarpResult warp_result(const Instruction& instruction, const Register* registers, unsigned lane,
                       LaneMask members, const Contributions& contributions) {
  const auto holding = [&](Register value) { return lanes_holding(value, members, contributions); };
  switch (static_cast<WarpOp>(instruction.variant)) {
    case WarpOp::sync:
      return {};
    case WarpOp::vote_all:
      return {holding(0) == 0};
    case WarpOp::vote_any:
      return {holding(0) != members};
    case WarpOp::vote_uniform:
      return {holding(contributions[lane]) == members};
    case WarpOp::ballot:
      return {members & ~holding(0)};
    case WarpOp::match_any:
      return {holding(contributions[lane])};
    case WarpOp::match_all:
      return holding(contributions[lane]) == members ? WarpResult{members, true} : WarpResult{};
    case WarpOp::reduce:
      return {reduce(instruction.update, members, contributions)};
    case WarpOp::elect: {
      const auto leader = static_cast<unsigned>(std::countr_zero(members));
      return {leader, leader == lane};
    }
    default:
      return shuffle(instruction, registers, static_cast<int>(lane), members, contributions);
  }
}

bool barrier_contribution(const Instruction& instruction, const Register* registers) {
  return instruction.sources[2].read(registers) != 0;
}

Register barrier_result(const Instruction& instruction, std::uint32_t yes, std::uint32_t total) {
  const auto op = static_cast<BarrierOp>(instruction.variant);
  if (op == BarrierOp::all) return yes == total;
  return op == BarrierOp::any ? Register{yes > 0} : yes;
}

WordEffect word_effect(const Instruction& instruction, const Register* registers,
                       std::uint64_t old) {
  const std::uint64_t first = instruction.sources[1].read(registers);
  if (instruction.opcode == Opcode::mbarrier) {
    return mbarrier_effect(static_cast<MbarrierOp>(instruction.variant), old, first);
  }
  return {instruction.update(old, first, instruction.sources[2].read(registers)), old};
}

bool only_reads(const Instruction& instruction) {
  return instruction.opcode == Opcode::load || (instruction.opcode == Opcode::mbarrier &&
                                                instruction.variant >= index_of(MbarrierOp::test));
}

}  // namespace synclab::checker
