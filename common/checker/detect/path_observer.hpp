// What the device knows of the critical path's model, which is built on its first use.
#pragma once

#include <memory>

#include "checker/detect/measures.hpp"
#include "checker/machine/names.hpp"
#include "findings/protocol.hpp"

namespace synclab::checker {

class PathObserver : public Observer {
 public:
  // What is measured from now on follows all that was measured before.
  virtual void begin() = 0;
  virtual void host_launch_refused() = 0;
  virtual void add_to(ScheduleResult& result) const = 0;
};

// Null in a runtime that lacks the model.
std::unique_ptr<PathObserver> model_critical_path(const Names& names, KernelLimits& limits,
                                                  const Measures& measures);

}  // namespace synclab::checker
