// One turn of a block: which of its threads run, in what order and for how long.
#include <algorithm>

#include "checker/machine/machine.hpp"

namespace synclab::checker {
namespace {

// In instructions.
constexpr std::uint64_t thread_slice = 2048;
constexpr std::uint64_t short_turn_per_thread = 32;
constexpr std::uint64_t long_turn = 250'000;
constexpr std::uint64_t lone_turn = 16'000;

// A thread that has just run is last in the queue, so the search goes backwards.
void put_first(std::deque<ThreadIndex>& queue, ThreadIndex thread) {
  if (queue.front() == thread) return;
  queue.erase(std::find(queue.rbegin(), queue.rend(), thread).base() - 1);
  queue.push_front(thread);
}

}  // namespace

// A block that keeps to itself runs on even in a short turn, which is kinder to the processor's
// cache. One that seems to spin on a plain load would then keep the writer waiting for long.
Turn Machine::make(const Step& move) {
  choices.note(move);
  Block& block = *residency.find(move.block);
  executor.convergence().start_turn(block);
  block.has_run = true;

  const Counters& counters = executor.counters();
  const Counters before = counters;
  const std::uint64_t short_turn =
      short_turn_per_thread * std::max<std::size_t>(block.threads.size(), 8);
  const auto budget = [&] {
    if (!move.is_short) return long_turn;
    if (block.has_synchronized) return short_turn;
    return block.may_be_spinning ? lone_turn : long_turn;
  };
  executor.begin(move);

  if (move.thread != every_thread) put_first(block.runnable, move.thread);

  Turn turn;
  pollers_.clear();
  std::uint64_t spent_polling = 0;
  while (!block.runnable.empty() && !turn.was_preempted &&
         counters.steps - before.steps - spent_polling < budget()) {
    Thread& thread = block.threads[block.runnable.front()];
    block.runnable.pop_front();
    const std::uint64_t steps = counters.steps;
    const Pause pause = executor.run(block, thread, thread_slice);
    if (pause == Pause::polled) {
      pollers_.push_back(thread.index);
      spent_polling += counters.steps - steps;
    } else if (pause != Pause::handed_over) {
      block.runnable.push_back(thread.index);
      turn.was_preempted = pause == Pause::preempted;
    }
    if (block.runnable.empty()) executor.convergence().release_rearmost(block);
    if (move.thread != every_thread) break;
  }

  turn.has_more = !block.runnable.empty();
  turn.has_polled = !pollers_.empty();
  turn.only_polls = !turn.has_more && turn.has_polled;
  turn.did_work = counters.changes != before.changes || counters.exits != before.exits;
  block.may_be_spinning = block.runnable.size() == 1 && !turn.did_work && !turn.was_preempted;
  turn.has_finished = block.live_threads == 0;
  if (pollers_.size() > 1) choices.order_threads(block, ThreadsAre::polling, pollers_);
  block.runnable.insert(block.runnable.end(), pollers_.begin(), pollers_.end());
  observers.notify(&Observer::block_ran, block,
                   turn.only_polls ? &block.threads[pollers_.front()] : nullptr, turn.did_work);
  residency.update(block);
  check_budget();
  return turn;
}

}  // namespace synclab::checker
