// Stands in for the device's extras in the runtime that ./synclab builds first, which only runs the
// labs of the first week. Where the extras are linked, they replace these weak definitions.
#include <cstdlib>

#include "checker/detect/path_observer.hpp"
#include "checker/detect/timeline_observer.hpp"
#include "checker/explore/pick_follower.hpp"
#include "checker/machine/child_launches.hpp"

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

// `run` shows no critical path.
[[gnu::weak]] std::unique_ptr<PathObserver> model_critical_path(const Names& /*names*/,
                                                                KernelLimits& /*limits*/,
                                                                const Measures& /*measures*/) {
  return nullptr;
}

// No lab of the first week launches a kernel from a kernel.
[[gnu::weak]] std::shared_ptr<ChildLaunches> allow_child_launches(
    Executor& /*executor*/, TaskGraph& /*tasks*/, KernelLimits& /*limits*/,
    const Observers& /*observers*/, const ChildLaunches::OnRefusal& /*on_refusal*/) {
  return nullptr;
}

}  // namespace synclab::checker
