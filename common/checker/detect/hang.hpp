// What a prover knows about threads that can never finish.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "checker/detect/abstract_thread.hpp"

namespace synclab::checker {

struct WatchedWord {
  Target target;
  unsigned size;
  MaybeValue value;  // none if it keeps changing
  std::uint32_t line;
  bool is_strong;
  bool is_mbarrier = false;

  [[nodiscard]] bool has_changed() const { return read_value(target.bytes, size) != value; }
};

// The word that `reader` is reading with its current instruction.
inline WatchedWord watched_by(const AbstractThread& reader, const Names& names,
                              const Target& target, unsigned size, MaybeValue value) {
  const Instruction& read = reader.instruction();
  return {target,
          size,
          value,
          reader.line(names),
          read.order != Order::weak,
          read.opcode == Opcode::mbarrier};
}

struct StuckThread {
  const Block* block;
  const Thread* thread;
  bool loops = false;  // otherwise it stands at a barrier for ever
  std::uint32_t loop_line = 0;
  std::vector<WatchedWord> words = {};

  void note_read(const WatchedWord& word) {
    constexpr std::size_t max_words = 8;
    const bool is_new = std::ranges::none_of(
        words, [&](const WatchedWord& seen) { return seen.target.bytes == word.target.bytes; });
    if (is_new && (words.size() < max_words || (word.is_strong && words.size() < 2 * max_words))) {
      words.push_back(word);
    }
  }
};

struct Hang {
  std::vector<StuckThread> threads;  // every live thread, block by block
  bool is_livelock = false;
  bool changes_memory = true;
};

inline std::vector<StuckThread> live_threads(const std::vector<const Block*>& blocks) {
  std::vector<StuckThread> threads;
  for (const Block* block : blocks) {
    for (const Thread& thread : block->threads) {
      if (thread.state != ThreadState::exited) threads.push_back({block, &thread});
    }
  }
  return threads;
}

}  // namespace synclab::checker
