// What the device knows of the timeline's recorder, which is built on its first use.
#pragma once

#include <memory>
#include <vector>

#include "checker/detect/hang_finding.hpp"
#include "checker/detect/race_findings.hpp"
#include "findings/timeline.hpp"

namespace synclab::checker {

class TimelineObserver : public Observer {
 public:
  virtual void note_race(const Finding& finding, const Conflict& conflict) = 0;
  virtual void note_deadlock(const std::vector<Wait>& waits, const Machine& machine) = 0;
  [[nodiscard]] virtual const Timeline& timeline() const = 0;
};

std::unique_ptr<TimelineObserver> record_timeline(Executor& executor, const Names& names,
                                                  int sm_count);

}  // namespace synclab::checker
