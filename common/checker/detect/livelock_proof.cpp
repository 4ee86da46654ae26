#include "checker/detect/livelock_proof.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>
#include <utility>

#include <synclab/harness/random.hpp>

namespace synclab::checker {
namespace {

// Bounds on memory: the words in the states that wait for a visit, and the states visited.
constexpr std::uint64_t max_pending_words = 1U << 20;
constexpr std::size_t max_states = 1U << 18;

// In steps. A state that does not fit in the processor's cache is far dearer to copy and to hash.
std::uint64_t cost_of_visit(std::size_t words) { return words < 1U << 14 ? words / 8 : words; }

// A state is remembered by 128 bits of hash, as model checkers commonly do.
using Fingerprint = std::pair<std::uint64_t, std::uint64_t>;

struct FirstHalf {
  std::size_t operator()(const Fingerprint& hash) const noexcept { return hash.first; }
};

Fingerprint fingerprint(const std::vector<std::uint64_t>& words) {
  const auto mix = [](Fingerprint& hash, std::uint64_t word) {
    hash = {Random(hash.first ^ word).next(), Random(hash.second + hash.first + word).next()};
  };
  // The processor works on these side by side.
  std::array<Fingerprint, 4> lanes{};
  for (std::size_t at = 0; at < words.size(); ++at) mix(lanes[at % lanes.size()], words[at]);
  Fingerprint hash{1, words.size()};
  for (const Fingerprint& lane : lanes) {
    mix(hash, lane.first);
    mix(hash, lane.second);
  }
  return hash;
}

struct State {
  std::vector<AbstractThread> threads;
  std::map<const std::byte*, std::byte> changed;  // where memory differs from the device's
};

class LivelockProof : AbstractMemory {
 public:
  LivelockProof(Executor& executor, const Names& names, std::vector<StuckThread>& threads,
                std::uint64_t effort)
      : executor_(executor), names_(names), stuck_(threads), effort_(effort) {}

  bool holds() {
    // Which words change is itself learned by searching, so search until that is settled.
    for (;;) {
      const std::size_t known = changing_.size();
      if (!search()) return false;
      if (changing_.size() == known) return true;
    }
  }

  [[nodiscard]] bool has_reached_an_exit() const { return has_reached_an_exit_; }

 private:
  MaybeValue read(const Target& target, unsigned size) override {
    std::array<std::byte, 8> bytes{};
    bool changes = false;
    for (unsigned i = 0; i < size; ++i) {
      const auto changed = state_->changed.find(target.bytes + i);
      bytes[i] = changed == state_->changed.end() ? target.bytes[i] : changed->second;
      changes |= changing_.contains(target.bytes + i);
    }
    const AbstractThread& reader = state_->threads[running_];
    const std::uint64_t value = read_value(bytes.data(), size);
    stuck_[running_].note_read(
        watched_by(reader, names_, target, size, changes ? MaybeValue{} : value));
    return value;
  }

  bool write(const Target& target, unsigned size, MaybeValue value) override {
    if (!value) return false;
    for (unsigned i = 0; i < size; ++i) {
      const auto byte = static_cast<std::byte>(*value >> (8 * i));
      if (byte == target.bytes[i]) {
        state_->changed.erase(target.bytes + i);
      } else {
        state_->changed[target.bytes + i] = byte;
        changing_.insert(target.bytes + i);
      }
    }
    return true;
  }

  bool spend(std::uint64_t steps) {
    const bool affordable = steps < effort_;
    effort_ = affordable ? effort_ - steps : 0;
    return affordable;
  }

  // Whether the order of this thread's next instruction against other threads' matters.
  bool is_at_choice(const AbstractThread& thread) {
    const Instruction& instruction = thread.instruction();
    const Opcode opcode = instruction.opcode;
    const bool is_access = opcode == Opcode::load || opcode == Opcode::store ||
                           opcode == Opcode::atomic || opcode == Opcode::mbarrier;
    if (!is_access || instruction.order == Order::weak) return false;
    const MaybeValue address = thread.source(0);
    if (!address) return false;

    const unsigned size = instruction.bytes * instruction.elements;
    const std::byte* bytes =
        executor_.addressing()
            .resolve(thread.block(), {}, specialize(instruction.space, *address), size)
            .bytes;
    const auto first = changing_.lower_bound(bytes);
    return bytes != nullptr && first != changing_.end() && *first < bytes + size;
  }

  Advance step(State& state, std::size_t index) {
    if (!spend(1)) return Advance::escapes;
    state_ = &state;
    running_ = index;
    const Opcode opcode = state.threads[index].instruction().opcode;
    const std::uint32_t line = state.threads[index].line_of_branch(names_);
    const Advance result = state.threads[index].step(executor_, *this);
    if (result == Advance::escapes)
      has_reached_an_exit_ = opcode == Opcode::exit || opcode == Opcode::return_from;
    if (result == Advance::looped) {
      stuck_[index].loops = true;
      stuck_[index].loop_line = line;
    }
    return result == Advance::unknown_guard ? Advance::escapes : result;
  }

  // Runs each thread to a choice, to a barrier or once round its loop, then opens full barriers.
  bool settle(State& state) {
    for (std::size_t first = 0; first < stuck_.size(); first += stuck_[first].block->live_threads) {
      const std::size_t end = first + stuck_[first].block->live_threads;
      std::size_t waiting = 0;
      for (std::size_t index = first; index < end; ++index) {
        const AbstractThread& thread = state.threads[index];
        Advance result = Advance::went_on;
        while (result == Advance::went_on && !is_at_choice(thread)) result = step(state, index);
        if (result == Advance::escapes) return false;
        if (result != Advance::rendezvous) continue;

        const Instruction& barrier = thread.instruction();
        const bool is_syncthreads = barrier.opcode == Opcode::barrier &&
                                    barrier.variant == index_of(BarrierOp::sync) &&
                                    thread.source(0) == 0U && thread.source(1) == 0U;
        if (!is_syncthreads) return false;
        ++waiting;
      }
      if (waiting < end - first) continue;
      for (std::size_t index = first; index < end; ++index) state.threads[index].pass();
    }
    return true;
  }

  bool search() {
    std::unordered_set<Fingerprint, FirstHalf> visited;
    std::vector<std::uint64_t> words;
    std::vector<State> pending;
    const auto visit = [&](State state) {
      if (!settle(state)) return false;
      words.clear();
      for (const AbstractThread& thread : state.threads) thread.serialize(words);
      for (const auto& [address, byte] : state.changed) {
        words.push_back(reinterpret_cast<std::uint64_t>(address) << 8 |
                        std::to_integer<unsigned>(byte));
      }
      if (visited.insert(fingerprint(words)).second) pending.push_back(std::move(state));
      return (pending.size() <= 1 || pending.size() * words.size() <= max_pending_words) &&
             visited.size() <= max_states && spend(cost_of_visit(words.size()));
    };

    State start;
    if (!spend(16 * stuck_.size())) return false;
    for (const StuckThread& stuck : stuck_) start.threads.emplace_back(*stuck.block, *stuck.thread);
    if (!visit(std::move(start))) return false;

    while (!pending.empty()) {
      State state = std::move(pending.back());
      pending.pop_back();
      for (std::size_t index = 0; index < state.threads.size(); ++index) {
        if (!is_at_choice(state.threads[index])) continue;
        State next = state;
        if (step(next, index) == Advance::escapes || !visit(std::move(next))) return false;
      }
      if (!visit(std::move(state))) return false;
    }
    return true;
  }

  Executor& executor_;
  const Names& names_;
  std::vector<StuckThread>& stuck_;
  std::uint64_t effort_;
  std::set<const std::byte*> changing_;
  State* state_ = nullptr;
  std::size_t running_ = 0;
  bool has_reached_an_exit_ = false;
};

}  // namespace

LivelockAnswer prove_livelock(Executor& executor, const Names& names,
                              const std::vector<const Block*>& blocks, std::uint64_t effort) {
  // Not even two states of so many registers would fit.
  std::uint64_t registers = 0;
  for (const Block* block : blocks)
    registers += std::uint64_t{block->live_threads} * block->grid->kernel->slot_count;
  if (2 * registers > max_pending_words) return {};

  Hang hang{live_threads(blocks), true};
  LivelockProof proof(executor, names, hang.threads, effort);
  if (proof.holds()) return {std::move(hang)};
  return {.can_exit = proof.has_reached_an_exit()};
}

}  // namespace synclab::checker
