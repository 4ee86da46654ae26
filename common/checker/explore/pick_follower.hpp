// The part of a run that follows picks: the search, a replay or the game. The virtual device sees
// only this header of it, so that the first build can leave it out.
#pragma once

#include <cstdint>
#include <memory>

namespace synclab {
enum class Rule : std::uint8_t;
}

namespace synclab::checker {

class Chooser;
class HappensBefore;
class Machine;
class RaceFindings;
class StaleReads;
struct Request;
struct ScheduleResult;

class PickFollower {
 public:
  virtual ~PickFollower() = default;

  virtual Chooser& chooser() = 0;
  // A choice that a search does not vary.
  virtual void note_gap(Rule /*rule*/) {}
  virtual void add_to(ScheduleResult& result) = 0;
};

// For any driver but a seed.
std::unique_ptr<PickFollower> follow_picks(const Request& request, Machine& machine,
                                           HappensBefore& order, const StaleReads& stale_reads,
                                           const RaceFindings& findings);

}  // namespace synclab::checker
