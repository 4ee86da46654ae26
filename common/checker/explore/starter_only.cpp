// Stands in for the device's extras in the runtime that ./synclab builds first. The program that
// uses that runtime refuses what needs them before it gets here. Where the extras are linked, they
// replace these weak definitions.
#include <cstdlib>

#include "checker/detect/timeline_observer.hpp"
#include "checker/explore/pick_follower.hpp"

namespace synclab::checker {

[[gnu::weak]] std::unique_ptr<PickFollower> follow_picks(const Request& /*request*/,
                                                         Machine& /*machine*/,
                                                         HappensBefore& /*order*/,
                                                         const StaleReads& /*stale_reads*/,
                                                         const RaceFindings& /*findings*/) {
  std::abort();
}

[[gnu::weak]] std::unique_ptr<TimelineObserver> record_timeline(Executor& /*executor*/,
                                                                const Names& /*names*/,
                                                                int /*sm_count*/) {
  std::abort();
}

}  // namespace synclab::checker
