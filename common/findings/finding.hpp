// What a check found, as plain data. Only report/ puts it into words.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "findings/evidence.hpp"
#include "findings/rule.hpp"

namespace synclab {

using Evidence = std::variant<Detail, Race, StaleRead, LostWrite, Deadlock, BadAccess, ThreadFault,
                              RefusedLaunch, LimitReached, ProcessEnd, FailedTrial, BrokenLimit,
                              LeftOver, UninitializedUse, DivergentBarrier, PolledLoop>;

struct Finding {
  // These are slow to compile, and so are compiled once.
  Finding();
  template <class Kind>
  Finding(Rule broken, Kind facts);
  Finding(Rule broken) : Finding(broken, Detail{}) {}
  Finding(const Finding& other);
  Finding(Finding&& other) noexcept;
  Finding& operator=(Finding other) noexcept;
  ~Finding();

  // The rule's, unless CUDA, the harness or a lab.json gives one of its own.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] bool is_race_inside_library() const;

  Rule rule = Rule::internal_error;
  Evidence evidence;
  std::uint64_t seed = 0;  // of the first schedule that showed it
};

}  // namespace synclab
