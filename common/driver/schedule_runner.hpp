// Runs a compiled program once on the virtual device, at one size, and says what it found.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "driver/judge.hpp"
#include "support/files.hpp"
#include "support/fork_server.hpp"

namespace synclab {

struct JudgedRun {
  ScheduleRun run;
  std::vector<Finding> findings;
};

class ScheduleRunner {
 public:
  using Moment = std::chrono::steady_clock::time_point;

  // settings.total_seconds count from `begin`.
  ScheduleRunner(const Paths& paths, const Compiler& compiler, const VirtualProgram& program,
                 const JudgeSettings& settings, Size size,
                 Moment begin = std::chrono::steady_clock::now());

  // Several threads may call it at once.
  [[nodiscard]] JudgedRun run(const checker::Request& request, std::uint64_t seed,
                              const std::function<bool()>& cancel = {}) const;
  // With no seed: the request's picks or search say what to do.
  [[nodiscard]] JudgedRun run(const checker::Request& request) const { return run(request, 0); }

  // For this program and size.
  [[nodiscard]] const checker::Request& request() const { return request_; }
  [[nodiscard]] const JudgeSettings& settings() const { return settings_; }
  [[nodiscard]] const Size& size() const { return size_; }
  [[nodiscard]] int jobs() const;

 private:
  // What one run at a time needs. It is kept for the next, since making it takes longer than many.
  struct Workplace {
    explicit Workplace(const fs::path& parent) : folder(parent) {}

    TemporaryFolder folder;
    ForkServer server;
  };

  [[nodiscard]] std::unique_ptr<Workplace> take_workplace() const;
  void put_back(std::unique_ptr<Workplace> place) const;
  [[nodiscard]] Invocation invocation_for(std::uint64_t seed, const fs::path& folder) const;
  [[nodiscard]] ScheduleRun run_once(checker::Request request, std::uint64_t seed,
                                     const std::function<bool()>& cancel) const;

  const Paths& paths_;
  const Sandbox& sandbox_;
  const VirtualProgram& program_;
  const JudgeSettings& settings_;
  const Size size_;
  const Moment begin_;
  const TemporaryFolder scratch_;
  checker::Request request_ = settings_.device;
  ProcessLimits limits_ = settings_.limits;
  mutable std::atomic<bool> has_raced_in_lockstep_ = false;  // it only saves the next first try
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Workplace>> idle_;
};

}  // namespace synclab
