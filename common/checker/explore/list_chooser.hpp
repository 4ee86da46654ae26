// Makes the picks of a list: a person's in the game, or those that replay a search's finding.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "checker/explore/sampled_chooser.hpp"
#include "checker/explore/stepper.hpp"

namespace synclab::checker {

class ListChooser final : public Chooser {
 public:
  // After the list a game stops and shows its board, and a replay goes on by the fair schedule. So
  // does a game after a race, since the program is then broken and only its result is of interest.
  ListChooser(const Request& request, Machine& machine, std::function<bool()> has_raced);

  void schedule(Machine& machine, const HostWait& wait) override;
  void order_threads(const Block& block, ThreadsAre state, std::span<ThreadIndex> threads) override;
  bool splits_warp(const Block& /*block*/) override { return false; }
  std::size_t choose_write(const Access& load, std::span<const ReadOption> options) override;
  bool lands_early(const Access& write) override;
  [[nodiscard]] ScheduleTraits traits() const override {
    return {.blocks = ScheduleTraits::BlockOrder::given, .stale_reads = true};
  }

  [[nodiscard]] const Board& board() const { return board_; }

 private:
  [[nodiscard]] bool is_choice(const Thread& thread) const;
  void make_next_pick();
  bool play_for_poll(const HostWait& wait);
  void settle();
  // Empty if the step is not allowed.
  std::vector<Parked> threads_for(const Pick& step);
  std::vector<Pick> legal_picks();
  void watch(const Access& access);
  [[noreturn]] void show_board();
  void show_blocks();
  std::uint64_t digest_of_state();

  const Request& request_;
  const std::vector<Pick>& picks_ = request_.picks;
  const bool is_game_ = request_.driver == Driver::game;
  Machine& machine_;
  const std::function<bool()> has_raced_;
  Stepper stepper_{machine_, [this](const Thread& thread) { return is_choice(thread); }};
  std::optional<SampledChooser> fair_;

  std::uint32_t age_ = 0;  // of the pick that is being made
  bool has_used_age_ = false;
  std::vector<std::pair<Address, Word>> watched_;
  std::uint64_t seen_by_host_ = 0;  // a digest of the device at each of the host's waits
  Board board_;
};

}  // namespace synclab::checker
