// The virtual GPU: its state, the moves that CUDA allows in that state, and what each move does.
// It makes no choice of its own. Threads of one warp are scheduled like any others, since CUDA
// promises no lockstep.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "checker/machine/chooser.hpp"
#include "checker/machine/residency.hpp"
#include "findings/protocol.hpp"

namespace synclab::checker {

// How a Step ended.
struct Turn {
  bool has_more = false;    // than to poll
  bool only_polls = false;  // every thread that can run reads what it read before
  bool has_polled = false;
  bool was_preempted = false;
  bool did_work = false;  // memory changed, or a thread exited
  bool has_finished = false;
};

class Machine {
 public:
  // It throws Stop if it can prove a deadlock in about `effort` steps.
  using HangCheck = std::function<void(std::uint64_t effort, const HostWait& wait)>;

  Machine(Program code, const std::string& resource_usage, const Request& request,
          Names::CallsTo calls_to);

  void add_modules(std::vector<std::string> ptx_texts, const std::string& resource_usage);

  // Lets the chooser make moves until it resumes the host.
  void run(Chooser& chooser, const HostWait& wait);

  // At most `limit` Starts are listed. A Step stands for those of any length, and PassTime and
  // Starve for those of any amount.
  std::vector<Move> enabled_moves(std::size_t limit = 64);
  bool is_enabled(const Move& move);

  // The move must be enabled. These throw Stop at a finding that ends the run.
  void make(const Start& move);
  Turn make(const Step& move);
  void make(const PassTime& move);
  void make(const Starve& move);

  // For a run that has its finding, and goes on only in case a better one follows.
  void abandon_after(std::uint64_t steps);

  Program program;
  Memory memory;
  KernelLimits limits;
  const Names names;
  Observers observers;
  Choices choices;
  Executor executor;
  TaskGraph tasks;
  Residency residency;
  const bool assumes_concurrent;  // work that fits does start
  HangCheck check_for_hang;       // what Starve calls

 private:
  bool can_start(const Start& move);
  void check_budget();

  std::uint64_t max_steps_;
  std::uint64_t last_step_ = unlimited;
  const HostWait* wait_ = nullptr;
  std::vector<ThreadIndex> pollers_;
};

}  // namespace synclab::checker
