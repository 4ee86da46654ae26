// A copy of a thread that can be run ahead without touching the device, with values that may be
// unknown. Both hang provers are built on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "checker/machine/executor.hpp"

namespace synclab::checker {

using MaybeValue = std::optional<std::uint64_t>;

// Global and shared memory as a prover sees it.
class AbstractMemory {
 public:
  virtual ~AbstractMemory() = default;
  virtual MaybeValue read(const Target& target, unsigned size) = 0;
  // Returns false if the prover cannot account for the write.
  virtual bool write(const Target& target, unsigned size, MaybeValue value) = 0;
};

enum class Advance : std::uint8_t {
  went_on,
  looped,         // it took a backward branch
  unknown_guard,  // nothing was done: decide the guard, one way in each of two copies
  rendezvous,     // nothing was done: it stands at an instruction that involves other threads
  escapes,        // it exits, or does something that the provers cannot follow
};

class AbstractThread {
 public:
  AbstractThread(const Block& block, const Thread& thread);

  Advance step(Executor& executor, AbstractMemory& memory);
  void decide_guard(bool runs);
  // Goes past a rendezvous with these results.
  void pass(MaybeValue first = std::nullopt, MaybeValue second = std::nullopt);
  // Forgets whatever differs from `other`, which stands at the same place. True if anything did.
  bool widen(const AbstractThread& other);

  [[nodiscard]] const Block& block() const { return *block_; }
  [[nodiscard]] const Thread& thread() const { return *thread_; }
  [[nodiscard]] std::uint32_t pc() const { return frames_.back().pc; }
  [[nodiscard]] const Instruction& instruction() const {
    return frames_.back().function->code[pc()];
  }
  [[nodiscard]] const Register* registers() const { return frames_.back().values.data(); }
  [[nodiscard]] MaybeValue source(std::size_t index) const {
    const Operand& operand = instruction().sources[index];
    return frames_.back().known[operand.slot] != 0 ? MaybeValue(operand.read(registers()))
                                                   : std::nullopt;
  }
  [[nodiscard]] bool knows_all_sources() const;
  // The innermost line that is not library code.
  [[nodiscard]] std::uint32_t line(const Names& names) const;
  // The same if its next step may close a loop, and else 0, which is quicker to find.
  [[nodiscard]] std::uint32_t line_of_branch(const Names& names) const {
    const Opcode opcode = instruction().opcode;
    return opcode == Opcode::branch || opcode == Opcode::branch_table ? line(names) : 0;
  }
  // The instruction that it stands at, and the calls that led there.
  [[nodiscard]] std::vector<const Instruction*> place() const;
  // Appends all of its state, so that equal states give equal words.
  void serialize(std::vector<std::uint64_t>& words) const;

 private:
  struct Frame {
    const Function* function;
    std::uint32_t pc;
    std::vector<Register> values;  // 0 where unknown
    std::vector<std::uint8_t> known;
  };

  void set(Slot slot, MaybeValue value);
  void compute(const Instruction& instruction);
  Advance access(Executor& executor, AbstractMemory& memory, const Instruction& instruction);
  MaybeValue read(AbstractMemory& memory, Space space, const Target& target, unsigned size) const;
  bool write(AbstractMemory& memory, Space space, const Target& target, unsigned size,
             MaybeValue value);
  Advance call(Executor& executor, const Instruction& instruction);
  void return_to_caller();
  Advance jump(std::uint32_t target);

  const Block* block_;
  const Thread* thread_;
  std::vector<Frame> frames_;
  std::vector<std::byte> local_;
  std::vector<std::uint8_t> local_known_;
};

}  // namespace synclab::checker
