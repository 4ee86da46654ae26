#include "checker/explore/search_chooser.hpp"

#include <algorithm>
#include <utility>

#include "checker/machine/stop.hpp"

namespace synclab::checker {
namespace {

// A wait that counts its laps never comes back to a state.
constexpr std::size_t max_looks = 64;

// Any other access gets the latest value, and so conflicts with every write as a write does.
bool can_be_stale(const Access& access) {
  return access.instruction.opcode == Opcode::load && !access.target.is_reserved();
}

bool is_start(const Pick& pick) { return pick.kind == Pick::Kind::start; }

}  // namespace

SearchChooser::SearchChooser(const SearchRequest& request, Machine& machine, HappensBefore& order,
                             const StaleReads& stale_reads, SearchGaps& gaps)
    : request_(request),
      machine_(machine),
      stale_reads_(stale_reads),
      gaps_(gaps),
      updates_(order, request.ordered.updates),
      events_(order) {
  if (!request.is_reduced) return;
  machine.observers.add(updates_);
  machine.observers.add_for_accesses(updates_);
}

bool SearchChooser::is_choice(const Thread& thread) const {
  if (!request_.is_reduced) return true;
  if (thread.instruction().opcode == Opcode::fence) return request_.ordered.fences;
  return !updates_.commutes(thread);
}

SearchTrace SearchChooser::trace() const {
  SearchTrace trace = trace_;
  trace.every_step = stepper_.every_step();
  trace.newly_ordered = {
      {updates_.mistakes().begin(), updates_.mistakes().end()},
      request_.is_reduced && !request_.ordered.fences && stale_reads_.has_used_fence_order()};
  return trace;
}

// The host goes on as soon as it can, and copies are done as soon as they can be. Whatever would
// tell another order from that one is a race.
void SearchChooser::schedule(Machine& machine, const HostWait& wait) {
  if (!wait.is_blocking && !fair_) {
    gaps_.note(Rule::search_host);
    fair_.emplace(Policy{}, 1, machine.residency.resident_blocks());
  }
  if (fair_) return fair_->schedule(machine, wait);
  while (!wait.is_over()) {
    if (!stepper_.start_operation()) make_next_pick();
    settle();
  }
}

void SearchChooser::order_threads(const Block& block, ThreadsAre state,
                                  std::span<ThreadIndex> threads) {
  if (fair_) fair_->order_threads(block, state, threads);
}

void SearchChooser::settle() {
  if (!stepper_.settle() || events_.size() >= max_events) give_up();
}

void SearchChooser::give_up() {
  gaps_.note(Rule::search_too_long);
  stepper_.hold();
  throw Abandon{};
}

std::size_t SearchChooser::writes_that_wake(Parked parked) {
  const Access access = stepper_.next_access(parked);
  const EventOrder::WordEvents& events = events_.events_of(word_id(access.target));
  return can_be_stale(access) ? events.readable.size() : events.writes.size();
}

SearchChooser::Options SearchChooser::find_options() {
  Options options;
  const auto offer = [&](const Pick& mover, std::size_t writes) {
    const auto sleeper = asleep_.find(mover);
    const bool sleeps = sleeper != asleep_.end() && sleeper->second == writes;
    (sleeps ? options.movers.asleep : options.movers.awake).push_back(mover);
  };
  const auto note_enabler = [&](const Pick& mover) {
    if (!enablers_.contains(mover) && events_.size() > 0) enablers_[mover] = events_.size() - 1;
    enablers_.try_emplace(mover);
  };

  for (const Pick& start : stepper_.unstarted()) {
    note_enabler(start);
    if (stepper_.has_room(start)) {
      offer(start, 0);
    } else {
      options.lacks_room = true;
      asleep_.erase(start);
    }
  }
  // A thread that has gone round a lap moves no more. Where it goes on, the lap can be left out.
  for (const Parked parked : stepper_.parked_threads()) {
    if (stepper_.lap_of(parked) > 0) continue;
    const Pick mover = stepper_.pick_of(parked);
    options.threads[mover] = parked;
    note_enabler(mover);
    offer(mover, writes_that_wake(parked));
  }
  // The reduced search comes to the same hang in the branch where the starts are asleep.
  const std::vector<Parked> parked = stepper_.parked_threads();
  if (!request_.is_reduced && !parked.empty() && !options.movers.awake.empty() &&
      std::ranges::all_of(parked, [&](Parked one) { return stepper_.spins_in_vain(one); }))
    options.movers.awake.push_back({Pick::Kind::hold});
  return options;
}

// Starts come first and loads last, so that most waits are over before they begin.
Pick SearchChooser::choose(const Options& options) {
  const std::vector<Pick>& awake = options.movers.awake;
  const std::size_t position = events_.size();
  if (position < request_.prefix.size()) {
    const PrefixStep& step = request_.prefix[position];
    if (std::ranges::count(awake, step.pick.mover()) == 0) {
      gaps_.note(Rule::search_unrepeatable);
      throw Abandon{};
    }
    if (!request_.is_reduced) return step.pick;
    for (const Pick& mover : step.asleep) {
      const auto thread = options.threads.find(mover);
      asleep_[mover] = thread == options.threads.end() ? 0 : writes_that_wake(thread->second);
    }
    return step.pick;
  }
  if (awake.empty()) {
    look_for_hang();
    throw Abandon{};
  }
  const auto first = std::ranges::find_if(awake, [&](const Pick& mover) {
    return is_start(mover) || !can_be_stale(stepper_.next_access(options.threads.at(mover)));
  });
  return first != awake.end() ? *first : awake.front();
}

void SearchChooser::make_next_pick() {
  if (!updates_.mistakes().empty()) throw Abandon{};
  end_if_cycle();
  const Options options = find_options();
  const Pick pick = choose(options);
  trace_.picks.push_back(pick);
  if (!request_.is_reduced && is_past_prefix())
    branch_to_each(events_.size(), options.movers.awake);
  if (is_start(pick)) return start(pick, options);
  if (pick.kind == Pick::Kind::step) return step(pick, options);
  stepper_.hold();
  throw Abandon{};
}

void SearchChooser::branch_to_each(std::size_t position, const std::vector<Pick>& picks) {
  for (const Pick& pick : picks) trace_.branches.push_back({position, {pick}});
}

// A block that runs to its end with no choice holds nothing up and tells nothing, so it may as well
// go first. Any other may also start later, or never.
void SearchChooser::start(const Pick& pick, const Options& options) {
  const std::size_t position = events_.size();
  const std::size_t residents = machine_.residency.resident_blocks().size();
  events_.add_start(pick, options.movers, enablers_.at(pick));
  stepper_.start(pick);
  settle();
  const bool has_finished = machine_.residency.resident_blocks().size() == residents;
  if (has_finished || !is_past_prefix()) return;

  const std::vector<Pick>& awake = options.movers.awake;
  auto end = std::ranges::find_if_not(awake, is_start);
  if (end != awake.end()) end = options.lacks_room ? awake.end() : end + 1;
  branch_to_each(position, {awake.begin(), end});
}

void SearchChooser::step(const Pick& pick, const Options& options) {
  const Pick mover = pick.mover();
  const Parked parked = options.threads.at(mover);
  if (stepper_.looks_at_next_word(parked) == max_looks) give_up();
  const Access access = stepper_.next_access(parked);
  const bool is_load = can_be_stale(access);
  const std::size_t position = events_.size();
  const bool is_new = position + 1 >= request_.prefix.size();
  // When a block leaves makes a difference to those that wait for its room.
  if (options.lacks_room && is_past_prefix()) branch_to_each(position, options.movers.awake);
  trace_.has_loads_or_stores |= is_load || access.kind == AccessKind::write;

  making_ = {pick, word_id(access.target), is_new};
  const WordId word = making_->word;
  if (const auto sleeper = asleep_.extract(mover); sleeper && is_load)
    making_->newer_writes = writes_that_wake(parked) - sleeper.mapped();
  events_.add_access(mover, options.movers, enablers_.extract(mover).mapped(), access);
  stepper_.step(parked);

  if (is_load) {
    events_.finish_load(word, making_->places_back);
  } else {
    const bool is_readable = access.kind != AccessKind::read && !making_->has_landed_early;
    const std::vector<Branch> branches = events_.finish_write(word, is_readable);
    if (is_new) trace_.branches.insert(trace_.branches.end(), branches.begin(), branches.end());
  }
  making_.reset();
  if (access.target.bytes != nullptr && !is_load) {
    values_.try_emplace(word, access.value, 0).first->second.second =
        read_value(access.target.bytes, access.size);
  }

  const BlockId block = parked.block->id;
  settle();
  if (request_.is_reduced && machine_.residency.find(block) != nullptr &&
      stepper_.lap_of(parked) == 1)
    end_if_futile(pick, options);
}

std::size_t SearchChooser::choose_write(const Access& /*load*/,
                                        std::span<const ReadOption> options) {
  if (!making_) return 0;
  const std::uint32_t age = std::min<std::size_t>(making_->pick.age, options.size() - 1);
  for (std::uint32_t other = 1; making_->is_new && age == 0 && other < options.size(); ++other) {
    Pick pick = making_->pick;
    pick.age = other;
    if (options[other].places_back < making_->newer_writes)
      branch_to_each(events_.size() - 1, {pick});
  }
  making_->places_back = options[age].places_back;
  stepper_.note_stale_value(options[age].value);
  stepper_.note_age(age);
  return age;
}

// Where the two writes can run in the other order, that gives the same.
bool SearchChooser::lands_early(const Access& /*write*/) {
  if (!making_) return false;
  Pick early = making_->pick;
  early.age = 1;
  if (making_->is_new && (!request_.is_reduced || events_.must_follow_latest(making_->word)))
    branch_to_each(events_.size() - 1, {early});
  making_->has_landed_early = making_->pick == early;
  stepper_.note_age(making_->pick.age);
  return making_->has_landed_early;
}

// A look at one word that changed nothing is no step at all. Another mover goes first in its place,
// with this one asleep until the word is written.
void SearchChooser::end_if_futile(const Pick& pick, const Options& options) {
  const std::size_t position = events_.size() - 1;
  if (pick.age == 0) {
    Branch branch{position, {}};
    for (const Pick& mover : options.movers.awake) {
      const bool was_tried = position < request_.prefix.size() &&
                             std::ranges::count(request_.prefix[position].asleep, mover) != 0;
      if (mover != pick && !was_tried && !is_start(mover)) branch.any_of.push_back(mover);
    }
    if (branch.any_of.empty()) look_for_hang();
    if (!branch.any_of.empty()) trace_.branches.push_back(branch);
  }
  throw Abandon{};
}

// The device hangs if each thread that can run only spins. One that is asleep has yet to show that.
void SearchChooser::look_for_hang() {
  const std::vector<Parked> threads = stepper_.parked_threads();
  const std::uint64_t exits = machine_.executor.counters().exits;
  for (const Parked parked : threads) {
    if (stepper_.lap_of(parked) == 0) {
      stepper_.step(parked);
      settle();
    }
    if (machine_.executor.counters().exits != exits || !stepper_.spins_in_vain(parked)) return;
  }
  stepper_.hold();
}

// A state that comes round again adds nothing, but every mover on the way must get its turn.
void SearchChooser::end_if_cycle() {
  const std::uint64_t epoch = stepper_.epoch() + gaps_.plain_accesses();
  if (std::exchange(epoch_, epoch) != epoch) {
    states_.clear();
    values_.clear();
  }

  std::vector<std::uint64_t> state;
  for (const Parked parked : stepper_.parked_threads()) {
    const Stepper::ThreadState own = stepper_.state_of(*parked.thread);
    state.insert(state.end(), {own.size(), stepper_.lap_of(parked) > 0 ? 1U : 0U});
    state.insert(state.end(), own.begin(), own.end());
  }
  for (const auto& [word, values] : values_) {
    if (values.first != values.second)
      state.insert(state.end(), {index_of(word.owner), word.address, values.second});
  }
  const auto [earlier, is_new] = states_.try_emplace(std::move(state), events_.size());
  if (is_new || earlier->second == events_.size()) return;

  for (std::size_t position = earlier->second; position < events_.size(); ++position)
    branch_to_each(position, events_.movers_at(position).awake);
  trace_.has_cut_a_cycle = true;
  stepper_.hold();
  throw Abandon{};
}

}  // namespace synclab::checker
