#include "checker/detect/race_findings.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

namespace synclab::checker {

bool RaceFindings::is_on_host(const PastAccess& access) const {
  return !access.is_operation() && order_.origin(access.block()).place == on_host;
}

bool RaceFindings::is_in_library(const PastAccess& access) const {
  return !access.is_operation() && !is_on_host(access) && names_.is_library(access.line);
}

ThreadName RaceFindings::name_of_host(BlockId thread) const {
  const BlockOrigin& origin = order_.origin(thread);
  const bool is_function = origin.kind == BlockOrigin::Kind::host_function;
  return {.thread = static_cast<std::uint32_t>(origin.index),
          .kind = is_function ? ThreadName::Kind::host_function : ThreadName::Kind::on_host};
}

RaceFindings::Key RaceFindings::key_of(Kind kind, const PastAccess& first,
                                       const PastAccess& second) const {
  const auto place = [&](const PastAccess& access) -> std::uint64_t {
    if (is_on_host(access)) return PastAccess::line_limit + access.line;
    if (!access.is_operation()) return access.line;
    return PastAccess::line_limit + index_of(tasks_[order_.task_of(access)].site);
  };
  return {kind, std::min(place(first), place(second)), std::max(place(first), place(second))};
}

AccessSite RaceFindings::site_of(const PastAccess& access, bool is_write) const {
  AccessSite site{.is_copy = access.is_operation()};
  if (is_write) site.kind = access.is_update ? AccessSite::Kind::update : AccessSite::Kind::write;
  if (access.is_strong()) {
    site.strength =
        access.is_volatile ? AccessSite::Strength::is_volatile : AccessSite::Strength::atomic;
  }
  if (is_on_host(access)) {
    site.who = name_of_host(access.block());
    site.where = names_.location(static_cast<HostSite>(access.line));
    return site;
  }

  const Task& task = tasks_[order_.task_of(access)];
  site.who.kernel = task.name;
  site.where = site.is_copy ? names_.location(task.site) : names_.location(access.line, task.site);
  if (site.is_copy) return site;

  const BlockOrigin& origin = order_.origin(access.block());
  site.who.block = origin.index;
  site.who.thread = access.warp * warp_size + std::countr_zero(access.lanes);
  site.who.device = names_.device(origin.place);
  if (access.is_in_flight() || origin.kind == BlockOrigin::Kind::copies)
    site.strength = AccessSite::Strength::asynchronous;
  return site;
}

Race RaceFindings::both_sides(const Conflict& conflict) const {
  // Of a group of lanes, name one that is not the later access's own thread.
  PastAccess past = conflict.past;
  const PastAccess& now = conflict.now;
  if (past.owner == now.owner && past.warp == now.warp && (past.lanes & ~now.lanes) != 0) {
    past.lanes &= ~now.lanes;
  }
  return {site_of(past, conflict.past_is_write), site_of(now, conflict.now_is_write),
          names_.word(conflict.target, conflict.size)};
}

Rule RaceFindings::diagnose_tasks(const Conflict& conflict) const {
  const Task& first = tasks_[order_.task_of(conflict.past)];
  const Task& second = tasks_[order_.task_of(conflict.now)];
  const auto is_child_of = [](const Task& child, const Task& parent) {
    return child.is_from_device && child.parent == parent.id;
  };
  const auto overlaps = [](const Task& later, const Task& earlier) {
    return std::ranges::count(later.overlaps, earlier.id) > 0;
  };

  if ((is_child_of(first, second) && !conflict.past_is_write) ||
      (is_child_of(second, first) && !conflict.now_is_write)) {
    return Rule::written_after_launch;
  }
  if (is_child_of(first, second) || is_child_of(second, first)) return Rule::child_not_awaited;
  if (overlaps(first, second) || overlaps(second, first)) return Rule::prerequisite_not_awaited;
  const bool is_one_gpu =
      order_.origin(conflict.past.block()).place == order_.origin(conflict.now.block()).place;
  return first.is_kernel && second.is_kernel && !is_one_gpu ? Rule::peer_order : Rule::stream_order;
}

Rule RaceFindings::rule_for(Gap gap, const Conflict& conflict) const {
  const BlockId first = conflict.past.block();
  const BlockId second = conflict.now.block();
  if (gap == Gap::narrow_scope) {
    const bool is_one_gpu = order_.origin(first).place == order_.origin(second).place;
    return is_one_gpu ? Rule::narrow_scope : Rule::narrow_system_scope;
  }
  if (gap == Gap::missing_release)
    return first == second ? Rule::missing_release_in_block : Rule::missing_release;
  return gap == Gap::missing_acquire ? Rule::missing_acquire : Rule::missing_barrier;
}

// Nothing unless a signal has passed straight from the first side's block to the second's.
std::optional<Rule> RaceFindings::diagnose_signals(const Conflict& conflict) {
  if (conflict.block == nullptr) return std::nullopt;
  const Gap gap = order_.explain(conflict.past, *conflict.block);
  return gap == Gap::unknown ? std::nullopt : std::optional(rule_for(gap, conflict));
}

Rule RaceFindings::diagnose(const Conflict& conflict, Race& race) {
  if (conflict.past.is_strong() && conflict.now.is_strong())
    return rule_for(Gap::narrow_scope, conflict);
  const std::optional<Rule> direct = diagnose_signals(conflict);
  const bool is_copy = race.first.strength == AccessSite::Strength::asynchronous;
  if (is_copy && direct != Rule::missing_barrier &&
      order_.task_of(conflict.past) == order_.task_of(conflict.now))
    return Rule::copy_in_flight;
  if (direct) return *direct;

  if (conflict.block != nullptr && !conflict.past.is_operation()) {
    if (const auto step = hand_overs_.first_failure(conflict.past, conflict.block->id)) {
      if (step->access.bytes != 0) {
        const AccessSite site = site_of(step->access, false);
        race.link = {site.where, site.who, step->is_acquire};
      }
      return rule_for(step->gap, conflict);
    }
  }
  if (is_on_host(conflict.past) || is_on_host(conflict.now)) return Rule::host_not_ordered;
  if (order_.task_of(conflict.past) != order_.task_of(conflict.now))
    return diagnose_tasks(conflict);
  if (conflict.past.is_strong() || conflict.now.is_strong()) return Rule::half_atomic;
  return conflict.past.owner == conflict.now.owner ? Rule::unordered_threads
                                                   : Rule::unordered_blocks;
}

// Where a kernel's name and line do not tell the reader which launch is meant.
void RaceFindings::name_launches(const Conflict& conflict, Race& race) const {
  if (is_on_host(conflict.past) || is_on_host(conflict.now)) return;
  const Task& first = tasks_[order_.task_of(conflict.past)];
  const Task& second = tasks_[order_.task_of(conflict.now)];
  const bool are_alike = first.id != second.id && first.name == second.name;
  const auto name_launch = [&](const PastAccess& side, const Task& task, AccessSite& site) {
    if (!side.is_operation() && (are_alike || is_in_library(side)))
      site.launched_at = names_.location(task.site);
  };
  name_launch(conflict.past, first, race.first);
  name_launch(conflict.now, second, race.second);

  race.is_in_cooperative_grid = first.id == second.id && conflict.block != nullptr &&
                                conflict.block->grid->launch.cooperative;

  const bool is_one_call =
      first.id == second.id || (!second.overlaps.empty() && second.overlaps.back() == first.id);
  race.is_inside_library =
      is_one_call && is_in_library(conflict.past) && is_in_library(conflict.now);
}

bool RaceFindings::is_new_race(const Conflict& conflict) {
  on_conflict();
  return races_.size() - library_races_ <
             (request_.finds_all_races ? max_of_all_races : max_races) &&
         reported_.insert(key_of(Kind::race, conflict.past, conflict.now)).second;
}

bool RaceFindings::add_race(Finding finding, const Conflict& conflict) {
  if (!request_.suppressions.empty()) {
    const Suppression own = suppression_for(std::get<Race>(finding.evidence));
    for (const Suppression& entry : request_.suppressions) {
      if (!entry.covers(own)) continue;
      suppressed_.push_back(std::move(finding));
      return false;
    }
  }
  if (finding.is_race_inside_library()) {
    if (library_races_ >= max_races && !request_.finds_all_races) return false;
    ++library_races_;
  }
  on_race_(races_.emplace_back(std::move(finding)), conflict);
  return true;
}

Finding RaceFindings::describe_race(const Conflict& conflict) {
  Race race = both_sides(conflict);
  name_launches(conflict, race);
  const Rule rule = diagnose(conflict, race);
  return {rule, std::move(race)};
}

void RaceFindings::read_only_load(const Conflict& conflict) {
  if (!is_new_race(conflict)) return;
  const bool is_own = order_.task_of(conflict.past) == order_.task_of(conflict.now);
  const Rule rule = is_own ? Rule::read_only_load : Rule::read_only_load_overlaps;
  Race race = both_sides(conflict);
  name_launches(conflict, race);
  add_race({rule, std::move(race)}, conflict);
}

void RaceFindings::race(const Conflict& conflict) {
  const bool is_between_host_threads =
      order_.task_of(conflict.past) == host_task && order_.task_of(conflict.now) == host_task;
  if (is_between_host_threads) return;

  const Key key = key_of(Kind::race, conflict.past, conflict.now);
  const bool is_within_block = conflict.past.owner == conflict.now.owner;
  if (is_new_race(conflict)) {
    const bool is_added = add_race(describe_race(conflict), conflict);
    if (is_added && is_within_block) within_a_block_[key] = races_.size() - 1;
    return;
  }

  // Advice for one block would not fix the same two lines in different ones.
  const auto earlier = is_within_block ? within_a_block_.end() : within_a_block_.find(key);
  if (earlier == within_a_block_.end()) return;
  on_race_(races_[earlier->second] = describe_race(conflict), conflict);
  within_a_block_.erase(earlier);
}

void RaceFindings::same_value(const Conflict& conflict) {
  on_conflict();
  if (warnings_.size() == max_races) return;
  if (!reported_.insert(key_of(Kind::same_value, conflict.past, conflict.now)).second) return;
  warnings_.emplace_back(Rule::same_value, both_sides(conflict));
}

void RaceFindings::pageable_race(const Conflict& conflict) {
  if (!is_new_race(conflict)) return;
  Race race = both_sides(conflict);
  race.word = {{Buffer::Kind::pageable}};
  add_race({Rule::pageable_not_awaited, std::move(race)}, conflict);
}

void RaceFindings::missing_proxy_fence(const Conflict& conflict) {
  if (!conflict.now_is_write) {
    if (is_new_race(conflict))
      add_race({Rule::missing_proxy_fence, both_sides(conflict)}, conflict);
  } else if (warnings_.size() < max_races &&
             reported_.insert(key_of(Kind::proxy, conflict.past, conflict.now)).second) {
    warnings_.emplace_back(Rule::overwrite_without_proxy_fence, both_sides(conflict));
  }
}

// On a line that has a true race, equal values are mere luck.
std::vector<Finding> RaceFindings::warnings() const {
  const auto is_same_line = [](const Location& one, const Location& other) {
    return one.line == other.line && one.file == other.file;
  };
  const auto has_race = [&](const AccessSite& side) {
    return std::ranges::any_of(races_, [&](const Finding& finding) {
      const Race& race = std::get<Race>(finding.evidence);
      return is_same_line(race.first.where, side.where) ||
             is_same_line(race.second.where, side.where);
    });
  };
  std::vector<Finding> kept;
  for (const Finding& warning : warnings_) {
    const Race& race = std::get<Race>(warning.evidence);
    if (warning.rule != Rule::same_value || !(has_race(race.first) || has_race(race.second)))
      kept.push_back(warning);
  }
  add_volatile_conflicts(kept);
  return kept;
}

}  // namespace synclab::checker
