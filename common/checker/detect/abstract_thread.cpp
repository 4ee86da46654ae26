#include "checker/detect/abstract_thread.hpp"

#include <algorithm>
#include <span>

#include "checker/machine/calling_convention.hpp"
#include "checker/machine/semantics.hpp"

namespace synclab::checker {
namespace {

constexpr std::size_t deepest_call = 64;

template <class Value>
bool forget_differences(std::vector<Value>& values, std::vector<std::uint8_t>& known,
                        const std::vector<Value>& others,
                        const std::vector<std::uint8_t>& others_known) {
  bool forgot = false;
  for (std::size_t i = 0; i < std::min(values.size(), others.size()); ++i) {
    if (known[i] == 0 || (others_known[i] != 0 && values[i] == others[i])) continue;
    known[i] = 0;
    values[i] = Value{};
    forgot = true;
  }
  return forgot;
}

}  // namespace

AbstractThread::AbstractThread(const Block& block, const Thread& thread)
    : block_(&block), thread_(&thread), local_(thread.local), local_known_(local_.size(), 1) {
  const auto add_frame = [&](const Function* function, std::uint32_t pc, const Register* values) {
    frames_.push_back({function, pc, std::vector<Register>(values, values + function->slot_count),
                       std::vector<std::uint8_t>(function->slot_count, 1)});
    frames_.back().values[discard_slot] = 0;
  };
  for (const CallFrame& call : thread.calls) {
    add_frame(call.caller, call.caller_pc, call.caller_registers);
  }
  add_frame(thread.function, thread.pc, thread.registers);
}

bool AbstractThread::knows_all_sources() const {
  return std::ranges::all_of(instruction().sources, [this](const Operand& operand) {
    return frames_.back().known[operand.slot] != 0;
  });
}

void AbstractThread::set(Slot slot, MaybeValue value) {
  if (slot == discard_slot) return;
  frames_.back().values[slot] = value.value_or(0);
  frames_.back().known[slot] = value ? 1 : 0;
}

void AbstractThread::decide_guard(bool runs) {
  set(instruction().guard, runs ? 1 - instruction().skip_when : instruction().skip_when);
}

void AbstractThread::pass(MaybeValue first, MaybeValue second) {
  set(instruction().destinations[0], first);
  set(instruction().destinations[1], second);
  ++frames_.back().pc;
}

Advance AbstractThread::jump(std::uint32_t target) {
  const bool is_backward = target <= pc();
  frames_.back().pc = target;
  return is_backward ? Advance::looped : Advance::went_on;
}

void AbstractThread::compute(const Instruction& instruction) {
  if (knows_all_sources()) {
    Frame& frame = frames_.back();
    instruction.compute(instruction, frame.values.data());
    for (const Slot slot : instruction.destinations) frame.known[slot] = 1;
    frame.values[discard_slot] = 0;
    return;
  }

  MaybeValue result;
  const MaybeValue first = source(0);
  const MaybeValue second = source(1);
  if (instruction.logic == Logic::conjunction && (first == 0U || second == 0U)) result = 0;
  if (instruction.logic == Logic::disjunction && (first == 1U || second == 1U)) result = 1;
  if (instruction.logic == Logic::selection) {
    const MaybeValue choice = source(2);
    // The instruction itself computes the result, from whichever operands decide it.
    const bool is_decided =
        choice ? (*choice != 0 ? first : second).has_value() : first.has_value() && first == second;
    if (is_decided) {
      instruction.compute(instruction, frames_.back().values.data());
      result = registers()[instruction.destinations[0]];
    }
  }
  for (const Slot slot : instruction.destinations) set(slot, std::nullopt);
  set(instruction.destinations[0], result);
}

MaybeValue AbstractThread::read(AbstractMemory& memory, Space space, const Target& target,
                                unsigned size) const {
  if (!target.is_private()) return memory.read(target, size);
  if (space == Space::local &&
      std::ranges::count(std::span(local_known_).subspan(target.offset, size), 0) > 0) {
    return std::nullopt;
  }
  return read_value(target.bytes, size);
}

bool AbstractThread::write(AbstractMemory& memory, Space space, const Target& target, unsigned size,
                           MaybeValue value) {
  if (value) value = truncate(*value, size);
  if (!target.is_private()) return memory.write(target, size, value);
  if (space != Space::local) return false;
  write_value(target.bytes, size, value.value_or(0));
  std::fill_n(local_known_.data() + target.offset, size, value ? 1 : 0);
  return true;
}

Advance AbstractThread::access(Executor& executor, AbstractMemory& memory,
                               const Instruction& instruction) {
  const MaybeValue address = source(0);
  if (!address) {
    if (!only_reads(instruction)) return Advance::escapes;
    for (const Slot slot : instruction.destinations) set(slot, std::nullopt);
    return Advance::went_on;
  }

  const unsigned size = instruction.bytes;
  const SpaceAddress where = specialize(instruction.space, *address);
  Target target = executor.addressing().resolve(*block_, local_, where,
                                                std::uint64_t{size} * instruction.elements);
  if (target.bytes == nullptr || *address % size != 0) return Advance::escapes;

  for (std::size_t element = 0; element < instruction.elements; ++element) {
    MaybeValue result;
    if (instruction.opcode == Opcode::store) {
      if (!write(memory, where.space, target, size, source(element + 1))) return Advance::escapes;
    } else if (const MaybeValue old = read(memory, where.space, target, size);
               instruction.opcode == Opcode::load) {
      if (old) result = extend_loaded(instruction, *old);
    } else {
      MaybeValue word;
      if (instruction.opcode == Opcode::atomic) result = old;
      if (old && knows_all_sources()) {
        const WordEffect effect = word_effect(instruction, registers(), *old);
        word = effect.word;
        result = effect.result;
      }
      if (!only_reads(instruction) && !write(memory, where.space, target, size, word)) {
        return Advance::escapes;
      }
    }
    set(instruction.destinations[element], result);
    target.bytes += size;
    target.offset += size;
  }
  return Advance::went_on;
}

Advance AbstractThread::call(Executor& executor, const Instruction& instruction) {
  const Function& caller = *frames_.back().function;
  const Call& site = caller.calls[instruction.index];
  std::optional<FunctionId> id = site.callee;
  if (const MaybeValue address = source(0); !id && address) {
    id = executor.program().function_at(*address);
  }
  if (!id || frames_.size() == deepest_call) return Advance::escapes;

  const Function& callee = executor.program().function(*id);
  const Register own_frame = registers()[frame_slot];
  if (callee.is_external) {
    // Printing is the one library call that changes nothing on the device.
    if (callee.name != "vprintf") return Advance::escapes;
    std::fill_n(local_known_.data() + own_frame + site.result.offset, site.result.size, 0);
    ++frames_.back().pc;
    return Advance::went_on;
  }
  if (callee.parameters.size() != site.arguments.size()) return Advance::escapes;

  const Register frame = callee_frame(caller, registers());
  local_.resize(frame + callee.frame_bytes, fresh_byte);
  local_known_.resize(local_.size(), 1);
  pass_arguments(std::span(local_), site, own_frame, callee, frame);
  pass_arguments(std::span(local_known_), site, own_frame, callee, frame);
  frames_.push_back({&callee, 0, std::vector<Register>(callee.slot_count),
                     std::vector<std::uint8_t>(callee.slot_count, 1)});
  set(frame_slot, frame);
  return Advance::went_on;
}

void AbstractThread::return_to_caller() {
  const Function& callee = *frames_.back().function;
  const Register frame = registers()[frame_slot];
  frames_.pop_back();
  const Call& site = frames_.back().function->calls[instruction().index];
  pass_result(std::span(local_), site, registers()[frame_slot], callee, frame);
  pass_result(std::span(local_known_), site, registers()[frame_slot], callee, frame);
  local_.resize(frame);
  local_known_.resize(frame);
}

Advance AbstractThread::step(Executor& executor, AbstractMemory& memory) {
  const Instruction& now = instruction();
  if (frames_.back().known[now.guard] == 0) return Advance::unknown_guard;

  switch (now.runs(registers()) ? now.opcode : Opcode::nothing) {
    case Opcode::compute:
      compute(now);
      break;
    case Opcode::special:
      set(now.destinations[0], is_clock(static_cast<SpecialRegister>(now.variant))
                                   ? MaybeValue{}
                                   : read_special(now, *block_, *thread_, executor.sm_count(), 0));
      break;
    case Opcode::active_mask:  // a lane may always run alone, so a hang that follows is a real one
      set(now.destinations[0], 1U << thread_->lane());
      break;
    case Opcode::load:
    case Opcode::store:
    case Opcode::atomic:
    case Opcode::mbarrier:
      if (access(executor, memory, now) == Advance::escapes) return Advance::escapes;
      break;
    case Opcode::fence:
    case Opcode::proxy_fence:
    case Opcode::copy_group:  // every copy lands before a proof
    case Opcode::sleep:
    case Opcode::nothing:
      break;
    case Opcode::launch_dependents:
      if (!block_->has_triggered) return Advance::escapes;
      break;
    case Opcode::branch:
      return jump(now.index);
    case Opcode::branch_table: {
      const auto& targets = frames_.back().function->branch_tables[now.index];
      const MaybeValue choice = source(0);
      return choice && *choice < targets.size() ? jump(targets[*choice]) : Advance::escapes;
    }
    case Opcode::call:
      return call(executor, now);
    case Opcode::return_from:
      if (frames_.size() == 1) return Advance::escapes;
      return_to_caller();
      break;
    case Opcode::barrier:
    case Opcode::warp:
    case Opcode::cluster_arrive:
    case Opcode::cluster_wait:
    case Opcode::wait_for_prerequisites:
      return Advance::rendezvous;
    default:
      return Advance::escapes;
  }
  ++frames_.back().pc;
  return Advance::went_on;
}

bool AbstractThread::widen(const AbstractThread& other) {
  bool forgot = forget_differences(local_, local_known_, other.local_, other.local_known_);
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    forgot |= forget_differences(frames_[i].values, frames_[i].known, other.frames_[i].values,
                                 other.frames_[i].known);
  }
  return forgot;
}

std::uint32_t AbstractThread::line(const Names& names) const {
  std::uint32_t line = 0;
  for (const Frame& frame : frames_) {
    // As in a thread's own stack, recursion adds no frames.
    const Frame& first = *std::ranges::find(frames_, frame.function, &Frame::function);
    if (&frame == &first || &frame == &frames_.back())
      line = names.line_within(frame.function->code[frame.pc].line, line);
  }
  return line;
}

std::vector<const Instruction*> AbstractThread::place() const {
  std::vector<const Instruction*> calls;
  calls.reserve(frames_.size());
  for (const Frame& frame : frames_) calls.push_back(&frame.function->code[frame.pc]);
  return calls;
}

void AbstractThread::serialize(std::vector<std::uint64_t>& words) const {
  words.push_back(frames_.size());
  for (const Frame& frame : frames_) {
    words.push_back(std::uint64_t{index_of(frame.function->id)} << 32 | frame.pc);
    words.insert(words.end(), frame.values.begin(), frame.values.end());
    for (std::size_t slot = 0; slot < frame.known.size(); ++slot) {
      if (frame.known[slot] == 0) words.push_back(slot);
    }
    words.push_back(0);  // slot 0 is always known, so this ends the list
  }
  for (std::size_t i = 0; i < local_.size(); ++i) {
    words.push_back(local_known_[i] != 0 ? static_cast<std::uint64_t>(local_[i]) : 256);
  }
}

}  // namespace synclab::checker
