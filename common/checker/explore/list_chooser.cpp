#include "checker/explore/list_chooser.hpp"

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <utility>

#include "checker/machine/stop.hpp"

namespace synclab::checker {
namespace {

constexpr std::size_t max_shown_words = 8;

void mix(std::uint64_t& digest, std::uint64_t value) { digest = Random(digest ^ value).next(); }

template <class Item>
void mix(std::uint64_t& digest, std::span<Item> items) {
  const std::string_view bytes(reinterpret_cast<const char*>(items.data()), items.size_bytes());
  mix(digest, std::hash<std::string_view>{}(bytes));
}

}  // namespace

ListChooser::ListChooser(const Request& request, Machine& machine, std::function<bool()> has_raced)
    : request_(request), machine_(machine), has_raced_(std::move(has_raced)) {}

// A player is spared the fences, and the records that a lab's helpers keep.
bool ListChooser::is_choice(const Thread& thread) const {
  const Instruction& instruction = thread.instruction();
  if (!is_game_) return true;
  if (instruction.opcode == Opcode::fence) return false;
  return instruction.destinations[0] != discard_slot ||
         std::filesystem::path(machine_.names.without_stack(thread.line()).file).filename() !=
             request_.helper_file;
}

void ListChooser::schedule(Machine& machine, const HostWait& wait) {
  while (!fair_ && wait.is_blocking && !wait.is_over()) {
    if (stepper_.start_operation()) {
      settle();
    } else if (is_game_ ? !has_raced_() : board_.picks_made < picks_.size()) {
      make_next_pick();
    } else {
      break;
    }
  }
  const bool is_played = is_game_ && !fair_ && !wait.is_blocking && play_for_poll(wait);
  if (is_game_) seen_by_host_ = digest_of_state();
  if (is_played || (!fair_ && wait.is_blocking && wait.is_over())) return;
  if (!fair_) fair_.emplace(Policy{}, 1, machine.residency.resident_blocks());
  fair_->schedule(machine, wait);
}

// A host that queries or polls looks again after each move. Returns false if the player has no say.
bool ListChooser::play_for_poll(const HostWait& wait) {
  if (has_raced_()) return false;
  if (wait.is_over() || machine_.tasks.unfinished().empty()) return true;
  if (stepper_.start_operation()) {
    settle();
    return true;
  }
  const auto is_progress = [](const Pick& pick) { return pick.kind != Pick::Kind::hold; };
  if (std::ranges::none_of(legal_picks(), is_progress)) return false;
  make_next_pick();
  return true;
}

void ListChooser::order_threads(const Block& block, ThreadsAre state,
                                std::span<ThreadIndex> threads) {
  if (fair_) fair_->order_threads(block, state, threads);
}

void ListChooser::settle() {
  if (stepper_.settle()) return;
  stepper_.hold();
  throw Stop{{Rule::search_too_long}};
}

void ListChooser::make_next_pick() {
  if (board_.picks_made == picks_.size()) show_board();
  const Pick& pick = picks_[board_.picks_made];
  const std::vector<Parked> threads = threads_for(pick);
  if (threads.empty() && std::ranges::count(legal_picks(), pick.mover()) == 0) show_board();

  board_.variants = {};
  age_ = pick.age;
  has_used_age_ = age_ == 0;
  ++board_.picks_made;
  if (pick.kind == Pick::Kind::start) stepper_.start(pick);
  if (pick.kind == Pick::Kind::hold) stepper_.hold();
  for (const Parked parked : threads) {
    watch(stepper_.next_access(parked));
    stepper_.step(parked);
  }
  settle();
  age_ = 0;
  if (has_used_age_) return;
  --board_.picks_made;
  show_board();
}

std::vector<Parked> ListChooser::threads_for(const Pick& step) {
  std::vector<Parked> threads;
  for (const Parked parked : stepper_.parked_threads()) {
    Pick own = stepper_.pick_of(parked);
    if (step.thread == every_thread) own.thread = every_thread;
    if (own != step.mover() || stepper_.spins_in_vain(parked)) continue;
    if (threads.empty() || &parked.thread->instruction() == &threads[0].thread->instruction())
      threads.push_back(parked);
  }
  return threads;
}

std::vector<Pick> ListChooser::legal_picks() {
  std::vector<Pick> picks;
  for (const Parked parked : stepper_.parked_threads()) {
    Pick pick = stepper_.pick_of(parked);
    pick.thread = every_thread;
    if (!stepper_.spins_in_vain(parked) && (picks.empty() || picks.back() != pick))
      picks.push_back(pick);
  }
  if (picks.empty() && stepper_.may_hold()) picks.push_back({Pick::Kind::hold});
  for (const Pick& start : stepper_.unstarted()) {
    if (stepper_.has_room(start)) picks.push_back(start);
  }
  std::ranges::sort(picks);
  return picks;
}

std::size_t ListChooser::choose_write(const Access& load, std::span<const ReadOption> options) {
  if (fair_) return 0;
  Variants& variants = board_.variants;
  if (!load.is_strong()) {
    variants.has_stale_data = true;
    has_used_age_ |= age_ == stale_age;
    return age_ == stale_age ? options.size() - 1 : 0;
  }
  if (variants.old_values.empty()) {
    variants.word = machine_.names.word(load.target, load.size);
    for (const ReadOption& option : options.subspan(1)) variants.old_values.push_back(option.value);
  }
  if (age_ >= options.size()) return 0;
  has_used_age_ = true;
  stepper_.note_stale_value(options[age_].value);
  return age_;
}

bool ListChooser::lands_early(const Access& write) {
  if (fair_) return false;
  board_.variants.word = machine_.names.word(write.target, write.size);
  board_.variants.can_land_early = true;
  has_used_age_ |= age_ == 1;
  return age_ == 1;
}

void ListChooser::watch(const Access& access) {
  const Allocation* allocation = access.target.allocation;
  if (allocation == nullptr || allocation->kind != MemoryKind::device) return;
  const Address address = allocation->address + access.target.offset;
  if (std::ranges::count(watched_, address, &std::pair<Address, Word>::first) != 0) return;
  if (watched_.size() == max_shown_words) watched_.erase(watched_.begin());
  watched_.emplace_back(address, machine_.names.word(access.target, access.size));
}

void ListChooser::show_board() {
  board_.is_shown = true;
  board_.picks = legal_picks();
  board_.digest = digest_of_state();
  show_blocks();
  for (const Parked parked : stepper_.parked_threads()) watch(stepper_.next_access(parked));
  std::ranges::sort(watched_, {}, &std::pair<Address, Word>::first);
  for (const auto& [address, word] : watched_) {
    const Target target = machine_.executor.addressing().resolve_global(address, word.size);
    if (target.bytes != nullptr)
      board_.words.push_back({word, read_value(target.bytes, word.size)});
  }
  throw Abandon{};
}

void ListChooser::show_blocks() {
  using State = BoardBlock::State;
  const std::vector<Parked> parked = stepper_.parked_threads();
  for (const Block* block : machine_.residency.resident_blocks()) {
    const Pick step{Pick::Kind::step, stepper_.launch_of(block->grid->task), block->index};
    BoardBlock shown{step.launch, step.block, block->grid->kernel->display_name, State::blocked,
                     block->sm};
    const Thread* thread = &*std::ranges::find_if(
        block->threads, [](const Thread& one) { return one.state != ThreadState::exited; });
    if (const auto spinner = std::ranges::find(parked, block, &Parked::block);
        spinner != parked.end()) {
      shown.state = State::spinning;
      thread = spinner->thread;
    }
    if (const std::vector<Parked> movers = threads_for(step); !movers.empty()) {
      shown.state = State::running;
      thread = movers[0].thread;
    }
    shown.where = machine_.names.without_stack(thread->line());
    board_.blocks.push_back(shown);
  }
  for (const Pick& start : stepper_.unstarted()) {
    const Launch& launch = machine_.residency.launch_of(stepper_.task_of(start));
    BoardBlock shown{start.launch, start.block, launch.grid->kernel->display_name,
                     stepper_.has_room(start) ? State::can_start : State::lacks_room};
    shown.group = volume(launch.grid->launch.cooperative ? launch.grid->launch.grid
                                                         : launch.grid->cluster_size());
    board_.blocks.push_back(shown);
  }
}

std::uint64_t ListChooser::digest_of_state() {
  std::uint64_t digest = seen_by_host_;
  machine_.memory.for_each_live([&](const Allocation& allocation) {
    mix(digest, std::span(allocation.bytes, allocation.size));
  });
  for (const TaskId task : machine_.tasks.unfinished()) mix(digest, index_of(task));
  for (const Pick& start : stepper_.unstarted())
    mix(digest, std::uint64_t{start.launch} << 32 ^ start.block);

  // A sum, since the order in which the blocks started makes no difference.
  std::uint64_t blocks = 0;
  for (const Block* block : machine_.residency.resident_blocks()) {
    std::uint64_t own = index_of(block->grid->task) << 32 ^ block->index;
    mix(own, block->sm);
    mix(own, std::span(block->shared));
    for (const Thread& thread : block->threads) {
      const bool spins = stepper_.spins_in_vain({block, &thread});
      mix(own, index_of(thread.state) * 2 + (spins ? 1 : 0));
      if (thread.state == ThreadState::exited) continue;
      const Stepper::ThreadState state = stepper_.state_of(thread);
      mix(own, std::span(state));
    }
    blocks += own;
  }
  mix(digest, blocks);
  return digest;
}

}  // namespace synclab::checker
