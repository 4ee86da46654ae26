// The results of instructions that involve other threads or the launch, as pure functions, so that
// the executor and the hang provers agree on them.
#pragma once

#include <array>
#include <cstdint>

#include "checker/machine/state.hpp"

namespace synclab::checker {

bool is_clock(SpecialRegister which);
Register read_special(const Instruction& instruction, const Block& block, const Thread& thread,
                      int sms, std::uint64_t nanoseconds);

// What one lane brings to a warp collective, and what it takes away.
Register warp_contribution(const Instruction& instruction, const Register* registers);
struct WarpResult {
  Register value = 0;
  bool predicate = false;
};
WarpResult warp_result(const Instruction& instruction, const Register* registers, unsigned lane,
                       LaneMask members, const std::array<Register, warp_size>& contributions);

bool barrier_contribution(const Instruction& instruction, const Register* registers);
Register barrier_result(const Instruction& instruction, std::uint32_t yes, std::uint32_t total);

// An atomic or an mbarrier operation on a word that holds `old`.
struct WordEffect {
  std::uint64_t word;
  Register result;
};
WordEffect word_effect(const Instruction& instruction, const Register* registers,
                       std::uint64_t old);
WordEffect mbarrier_effect(MbarrierOp op, std::uint64_t old, std::uint64_t operand);
std::uint64_t expected_arrivals(std::uint64_t word);
std::uint64_t arrivals_due(std::uint64_t word);
// Negative if more have come than were expected.
std::int64_t bytes_due(std::uint64_t word);
// Takes two states of an mbarrier.
bool has_ended_phase(std::uint64_t old, std::uint64_t now);
bool only_reads(const Instruction& instruction);

}  // namespace synclab::checker
