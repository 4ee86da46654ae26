#include "checker/explore/more_room.hpp"

#include <algorithm>
#include <map>
#include <new>
#include <utility>

#include "checker/detect/stuck_proof.hpp"
#include "checker/explore/sampled_chooser.hpp"
#include "checker/machine/external_call.hpp"

namespace synclab::checker {
namespace {

constexpr std::uint64_t max_added_threads = 1U << 18;
constexpr std::uint64_t max_steps = 50'000'000;

std::uint64_t threads_of_ready_kernels(const TaskGraph& tasks) {
  std::uint64_t threads = 0;
  for (const TaskId id : tasks.ready()) {
    if (const auto* launch = std::get_if<KernelLaunch>(&tasks[id].work))
      threads += std::min(volume(launch->grid), max_added_threads) * volume(launch->block);
  }
  return threads;
}

// The blocks of a hang, and the values in global memory that keep them there.
class HungBlocks {
 public:
  HungBlocks(const Hang& hang, const Residency& residency)
      : residency_(residency), blocks_(residency.resident_blocks().size()) {
    for (const StuckThread& stuck : hang.threads) {
      last_block_ = std::max(last_block_, stuck.block->id);
      for (const WatchedWord& word : stuck.words) {
        if (word.value && word.target.allocation != nullptr) words_[word.target.bytes] = word;
      }
    }
  }

  [[nodiscard]] bool has_ended() const {
    const auto has_changed = [](const auto& entry) {
      const WatchedWord& word = entry.second;
      return word.target.allocation->bytes == nullptr || word.has_changed();
    };
    const auto was_there = [this](const Block* block) { return block->id <= last_block_; };
    return std::ranges::any_of(words_, has_changed) ||
           std::cmp_less(std::ranges::count_if(residency_.resident_blocks(), was_there), blocks_);
  }

 private:
  const Residency& residency_;
  std::size_t blocks_;
  BlockId last_block_{};
  std::map<const std::byte*, WatchedWord> words_;
};

}  // namespace

bool hangs_even_with_room(const Hang& hang, Machine& machine) {
  if (threads_of_ready_kernels(machine.tasks) > max_added_threads) return false;
  const HungBlocks hung(hang, machine.residency);
  const std::uint64_t& steps = machine.executor.counters().steps;
  const std::uint64_t last_step = steps + max_steps;

  machine.observers.clear();
  machine.choices.set_recording(false);
  machine.executor.set_memory_model(nullptr, false);
  machine.executor.define("vprintf", [](ExternalCall& call) { call.set_result(0); });
  machine.residency.lift_limits();
  bool is_stuck = false;
  machine.check_for_hang = [&](std::uint64_t effort, const HostWait& /*wait*/) {
    is_stuck =
        prove_stuck(machine.executor, machine.names, machine.residency.resident_blocks(), effort)
            .has_value();
  };
  try {
    SampledChooser fair(Policy{}, fair_seed, machine.residency.resident_blocks());
    machine.run(fair, {[&] { return is_stuck || steps > last_step || hung.has_ended(); }});
  } catch (const Stop&) {
    return false;  // a fault or a limit, which the real device never reached
  } catch (const std::bad_alloc&) {
    return false;
  }
  return is_stuck && machine.tasks.ready().empty() && !hung.has_ended();
}

}  // namespace synclab::checker
