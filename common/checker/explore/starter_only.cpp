// Stands in for pick_follower.cpp in the runtime that ./synclab builds first.
#include <cstdlib>

#include "checker/explore/pick_follower.hpp"

namespace synclab::checker {

// The program that uses this runtime refuses a search, a replay and a game before it gets here.
std::unique_ptr<PickFollower> follow_picks(const Request& /*request*/, Machine& /*machine*/,
                                           HappensBefore& /*order*/,
                                           const StaleReads& /*stale_reads*/,
                                           const RaceFindings& /*findings*/) {
  std::abort();
}

}  // namespace synclab::checker
