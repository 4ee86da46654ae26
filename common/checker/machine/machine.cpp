#include "checker/machine/machine.hpp"

#include <algorithm>
#include <utility>

namespace synclab::checker {
namespace {

// In instructions.
constexpr std::uint64_t thread_slice = 2048;
constexpr std::uint64_t short_turn_per_thread = 32;
constexpr std::uint64_t long_turn = 250'000;

// A thread that has just run is last in the queue, so the search goes backwards.
void put_first(std::deque<ThreadIndex>& queue, ThreadIndex thread) {
  if (queue.front() == thread) return;
  queue.erase(std::find(queue.rbegin(), queue.rend(), thread).base() - 1);
  queue.push_front(thread);
}

}  // namespace

Machine::Machine(Program code, const std::string& resource_usage, const Request& request,
                 Names::CallsTo calls_to)
    : program(std::move(code)),
      memory(program.variables(), request.max_memory_bytes, request.device_count),
      limits(program, resource_usage, request.sm_count, request.max_blocks_per_sm),
      names(program, memory, std::move(calls_to)),
      executor(program, memory, observers, names, choices, request.sm_count),
      tasks(observers),
      residency(tasks, executor, limits, observers, choices, request.max_resident_threads),
      assumes_concurrent(request.assume_concurrent),
      max_steps_(request.max_steps) {
  choices.set_recording(request.record_moves);
}

void Machine::add_modules(std::vector<std::string> ptx_texts, const std::string& resource_usage) {
  const std::size_t known = program.variables().size();
  program.add_modules(std::move(ptx_texts));
  memory.add_variables(std::span(program.variables()).subspan(known));
  limits.add_usage(resource_usage);
}

void Machine::run(Chooser& chooser, const HostWait& wait) {
  choices.use(chooser);
  wait_ = &wait;
  chooser.schedule(*this, wait);
  choices.note(ResumeHost{});
}

bool Machine::can_start(const Start& move) {
  if (!tasks.ready().contains(move.task) || !residency.has_room(move.task)) return false;
  if (!tasks[move.task].is_kernel) return move.cluster == 0;
  const Launch& launch = residency.launch_of(move.task);
  return launch.grid->launch.cooperative ? move.cluster == 0 : launch.is_waiting(move.cluster);
}

bool Machine::is_enabled(const Move& move) {
  if (const auto* start = std::get_if<Start>(&move)) return can_start(*start);
  if (const auto* step = std::get_if<Step>(&move)) {
    const Block* block = residency.find(step->block);
    if (block == nullptr || block->runnable.empty()) return false;
    return step->thread == every_thread || std::ranges::count(block->runnable, step->thread) != 0;
  }
  const bool host_must_wait = wait_->is_blocking && !wait_->is_over();
  if (std::holds_alternative<ResumeHost>(move)) return !host_must_wait;
  // A host that waits is owed progress by something.
  if (std::holds_alternative<Starve>(move))
    return host_must_wait && (residency.resident_threads() > 0 || !residency.can_start_anything());
  return std::holds_alternative<PassTime>(move);
}

std::vector<Move> Machine::enabled_moves(std::size_t limit) {
  std::vector<Move> moves;
  const auto offer = [&](const Move& move) {
    if (is_enabled(move)) moves.push_back(move);
  };
  for (const TaskId id : tasks.ready()) {
    if (!residency.has_room(id)) continue;
    const std::uint64_t clusters = tasks[id].is_kernel ? residency.launch_of(id).clusters : 1;
    for (std::uint64_t cluster = 0; cluster < clusters && moves.size() < limit; ++cluster)
      offer(Start{id, cluster});
  }
  for (const Block* block : residency.resident_blocks()) offer(Step{block->id});
  offer(PassTime{});
  offer(Starve{});
  offer(ResumeHost{});
  return moves;
}

void Machine::make(const Start& move) {
  choices.note(move);
  residency.start(move);
  check_budget();
}

// A block that keeps to itself runs on even in a short turn, which is kinder to the processor's
// cache.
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
    return move.is_short && block.has_synchronized ? short_turn : long_turn;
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
  turn.has_finished = block.live_threads == 0;
  if (pollers_.size() > 1) choices.order_threads(block, ThreadsAre::polling, pollers_);
  block.runnable.insert(block.runnable.end(), pollers_.begin(), pollers_.end());
  observers.notify(&Observer::block_ran, block,
                   turn.only_polls ? &block.threads[pollers_.front()] : nullptr, turn.did_work);
  residency.update(block);
  check_budget();
  return turn;
}

void Machine::make(const PassTime& move) {
  choices.note(move);
  executor.advance_clock(move.nanoseconds);
}

void Machine::make(const Starve& move) {
  choices.note(move);
  if (executor.copies().land_all()) return;
  const HangCheck check = check_for_hang;  // which may put another in its own place
  check(move.effort, *wait_);
}

void Machine::abandon_after(std::uint64_t steps) {
  last_step_ = std::min(last_step_, executor.counters().steps + steps);
}

void Machine::check_budget() {
  if (executor.counters().steps > last_step_) throw Abandon{};
  if (executor.counters().steps <= max_steps_) return;
  LimitReached reached{max_steps_};
  for (const Block* block : residency.resident_blocks()) {
    if (block->runnable.empty()) continue;
    reached.where = names.location(block->threads[block->runnable.front()]);
    break;
  }
  throw Stop{{Rule::step_limit, std::move(reached)}};
}

}  // namespace synclab::checker
