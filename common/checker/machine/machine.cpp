#include "checker/machine/machine.hpp"

#include <algorithm>
#include <utility>

namespace synclab::checker {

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
