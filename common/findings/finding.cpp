#include "findings/finding.hpp"

#include <utility>

namespace synclab {

Finding::Finding() = default;
Finding::Finding(const Finding& other) = default;
Finding::Finding(Finding&& other) noexcept = default;
Finding::~Finding() = default;

Finding& Finding::operator=(Finding other) noexcept {
  rule = other.rule;
  evidence = std::move(other.evidence);
  seed = other.seed;
  return *this;
}

template <class Kind>
Finding::Finding(Rule broken, Kind facts)
    : rule(broken), evidence(std::in_place_type<Kind>, std::move(facts)) {}

template Finding::Finding(Rule, Detail);
template Finding::Finding(Rule, Race);
template Finding::Finding(Rule, StaleRead);
template Finding::Finding(Rule, LostWrite);
template Finding::Finding(Rule, Deadlock);
template Finding::Finding(Rule, BadAccess);
template Finding::Finding(Rule, ThreadFault);
template Finding::Finding(Rule, RefusedLaunch);
template Finding::Finding(Rule, LimitReached);
template Finding::Finding(Rule, ProcessEnd);
template Finding::Finding(Rule, FailedTrial);
template Finding::Finding(Rule, BrokenLimit);
template Finding::Finding(Rule, LeftOver);
template Finding::Finding(Rule, UninitializedUse);
template Finding::Finding(Rule, DivergentBarrier);
template Finding::Finding(Rule, PolledLoop);

std::string Finding::name() const {
  if (const auto* launch = std::get_if<RefusedLaunch>(&evidence)) return launch->error;
  if (const auto* trial = std::get_if<FailedTrial>(&evidence)) return trial->rule;
  const auto* limit = std::get_if<BrokenLimit>(&evidence);
  return limit != nullptr && rule == Rule::lab_rule ? limit->name : std::string(name_of(rule));
}

Location location_of(const std::vector<StackFrame>& calls) {
  if (calls.empty()) return {};
  Location where{calls.front().file, calls.front().line};
  for (const StackFrame& call : calls) {
    std::vector<StackFrame>& stack = where.stack;
    if (!stack.empty() && stack.back().line == call.line && stack.back().file == call.file)
      stack.pop_back();
    stack.push_back(call);
  }
  return where;
}

bool Finding::is_race_inside_library() const {
  const auto* race = std::get_if<Race>(&evidence);
  return race != nullptr && race->is_inside_library;
}

Verdict Finding::verdict() const {
  const auto* trial = std::get_if<FailedTrial>(&evidence);
  return trial != nullptr ? trial->verdict : verdict_of(rule);
}

}  // namespace synclab
