#include "checker/detect/stuck_proof.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "checker/detect/barrier_arrivals.hpp"

namespace synclab::checker {
namespace {

constexpr std::size_t max_unknown_bytes = 1U << 16;

class StuckProof : AbstractMemory {
 public:
  // The first `exact_laps` of each loop are kept apart, so that a short inner loop over several
  // flags keeps its counter.
  StuckProof(Executor& executor, const Names& names, unsigned exact_laps, std::uint64_t effort)
      : executor_(executor), names_(names), exact_laps_(exact_laps), effort_(effort) {}

  bool holds_for(std::vector<StuckThread>& threads) {
    // Threads that can run come first: if the proof fails, it is nearly always at one of them.
    std::vector<StuckThread*> order;
    order.reserve(threads.size());
    for (StuckThread& thread : threads) order.push_back(&thread);
    std::ranges::stable_partition(order, [](const StuckThread* stuck) {
      return stuck->thread->state == ThreadState::runnable;
    });

    for (;;) {
      const std::pair before{unknown_bytes_.size(), arrivals_.version()};
      for (StuckThread* thread : order) {
        if (!never_exits(*thread)) return false;
      }
      if (before.first == unknown_bytes_.size() && before.second == arrivals_.version()) {
        arrivals_.allow_mixed_places();
        if (before.second == arrivals_.version()) return true;
      }
    }
  }

  [[nodiscard]] bool changes_memory() const { return !unknown_bytes_.empty(); }

 private:
  struct Lap {
    std::size_t call_depth;
    std::uint32_t head;
    unsigned count;
  };

  struct Path {
    AbstractThread thread;
    std::vector<Lap> laps;  // the loops that it has gone round, outermost first
  };

  using LoopKey = std::tuple<std::vector<const Instruction*>, std::size_t, unsigned>;

  MaybeValue read(const Target& target, unsigned size) override {
    const auto unknown = unknown_bytes_.lower_bound(target.bytes);
    MaybeValue value;
    if (unknown == unknown_bytes_.end() || *unknown >= target.bytes + size) {
      value = read_value(target.bytes, size);
    }
    stuck_->note_read(watched_by(*running_, names_, target, size, value));
    return value;
  }

  bool write(const Target& target, unsigned size, MaybeValue value) override {
    if (value == read_value(target.bytes, size)) return true;
    for (unsigned byte = 0; byte < size; ++byte) unknown_bytes_.insert(target.bytes + byte);
    return unknown_bytes_.size() <= max_unknown_bytes;
  }

  // Returns false if an earlier visit to this loop covers the path.
  bool is_new_lap(Path& path, std::map<LoopKey, AbstractThread>& visits) const {
    auto place = path.thread.place();
    const std::pair here{place.size(), path.thread.pc()};
    const auto position = [](const Lap& lap) { return std::pair{lap.call_depth, lap.head}; };
    while (!path.laps.empty() && position(path.laps.back()) > here) path.laps.pop_back();
    if (path.laps.empty() || position(path.laps.back()) != here) {
      path.laps.push_back({here.first, here.second, 0});
    }
    unsigned& count = path.laps.back().count;
    count = std::min(count + 1, exact_laps_);

    const auto [visit, is_first] =
        visits.try_emplace({std::move(place), path.laps.size(), count}, path.thread);
    if (is_first) return true;
    if (!visit->second.widen(path.thread)) return false;
    path.thread = visit->second;
    return true;
  }

  bool never_exits(StuckThread& stuck) {
    stuck_ = &stuck;
    stuck.words.clear();
    std::map<LoopKey, AbstractThread> visits;
    std::vector<Path> paths;
    paths.push_back({{*stuck.block, *stuck.thread}, {}});

    while (!paths.empty()) {
      if (effort_-- == 0) return false;
      Path& path = paths.back();
      running_ = &path.thread;
      const std::uint32_t line = path.thread.line_of_branch(names_);
      switch (path.thread.step(executor_, *this)) {
        case Advance::went_on:
          break;
        case Advance::escapes:
          return false;
        case Advance::looped:
          stuck.loops = true;
          stuck.loop_line = line;
          if (!is_new_lap(path, visits)) paths.pop_back();
          break;
        case Advance::unknown_guard: {
          // Leaving a loop goes first, since that is how most proofs fail.
          const Instruction& guarded = path.thread.instruction();
          const bool leaves_if_run =
              guarded.opcode != Opcode::branch || guarded.index > path.thread.pc();
          Path other = path;
          path.thread.decide_guard(!leaves_if_run);
          other.thread.decide_guard(leaves_if_run);
          paths.push_back(std::move(other));
          break;
        }
        case Advance::rendezvous: {
          const BarrierArrivals::Outcome outcome = arrivals_.arrive(path.thread);
          if (outcome == BarrierArrivals::Outcome::unknown) return false;
          if (outcome == BarrierArrivals::Outcome::blocked) paths.pop_back();
        }
      }
    }
    return true;
  }

  Executor& executor_;
  const Names& names_;
  unsigned exact_laps_;
  std::uint64_t effort_;
  std::set<const std::byte*> unknown_bytes_;
  BarrierArrivals arrivals_;
  StuckThread* stuck_ = nullptr;
  const AbstractThread* running_ = nullptr;
};

}  // namespace

std::optional<Hang> prove_stuck(Executor& executor, const Names& names,
                                const std::vector<const Block*>& blocks, std::uint64_t effort) {
  for (const unsigned exact_laps : {1U, 80U}) {
    Hang hang{live_threads(blocks)};
    StuckProof proof(executor, names, exact_laps, effort);
    if (!proof.holds_for(hang.threads)) continue;
    hang.changes_memory = proof.changes_memory();
    return hang;
  }
  return std::nullopt;
}

}  // namespace synclab::checker
