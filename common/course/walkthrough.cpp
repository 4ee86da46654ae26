#include "course/walkthrough.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "course/hints.hpp"
#include "support/parallel.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace synclab {
namespace {

struct PlannedDemo {
  Demo demo;
  DemoDevice* device = nullptr;
};

// `gpu` may be null. A fault that cannot be bounded is shown only in the checker, and one that
// hides on hardware is shown there as well.
std::vector<PlannedDemo> plan_demos(const Lab& lab, DemoDevice* gpu, DemoDevice* checker) {
  DemoDevice* const preferred = gpu != nullptr ? gpu : checker;
  DemoDevice* const for_faults = lab.gpu_shows == GpuShows::checker_only ? checker : preferred;
  std::vector<PlannedDemo> plan;
  plan.reserve(lab.preludes.size() + 3);
  for (const Prelude& prelude : lab.preludes) {
    plan.push_back({{DemoRole::prelude, prelude.title, lab.source, prelude.arguments}, for_faults});
  }
  plan.push_back({{DemoRole::fault, lab.fault_title, lab.source, {}}, for_faults});
  if (gpu != nullptr && may_hide(lab)) {
    plan.push_back({{DemoRole::fault, "What CUDA allows", lab.source, {}}, checker});
  }
  if (!lab.solutions.empty()) {
    plan.push_back(
        {{DemoRole::solution, "A solution", lab.shown_solution, {}, !may_see_remedy(lab)},
         preferred});
  }
  return plan;
}

void prepare_all(std::vector<PlannedDemo> plan) {
  const auto is_same_program = [](const PlannedDemo& one, const PlannedDemo& other) {
    return one.device == other.device && one.demo.file == other.demo.file;
  };
  plan.erase(std::unique(plan.begin(), plan.end(), is_same_program), plan.end());
  const ProgressLine progress("compiling");
  run_in_parallel(plan.size(), core_count(),
                  [&](std::size_t i) { plan[i].device->prepare(plan[i].demo.file); });
}

bool show(const PlannedDemo& planned, const DemoDevice& announced, std::vector<DrawnRun>& drawn) {
  const Demo& demo = planned.demo;
  fmt::print("\n{}: {}{}\n", bold(demo.title),
             demo.is_secret ? "which one is held back until you pass or use the hints"
                            : display_path(demo.file),
             planned.device == &announced ? "" : ", on " + planned.device->name());
  DemoResult result = [&] {
    const ProgressLine progress("running");
    return planned.device->run(demo);
  }();
  // Even the name of a kernel, in an occupancy table or on a timeline, can give the remedy away.
  if (demo.is_secret && !result.text.empty()) result.text = split(result.text).back();
  fmt::print("{}", indent(result.text));
  if (!result.remark.empty()) {
    fmt::print("  {}\n", result.as_the_lesson_says ? result.remark : red(result.remark));
  }
  if (!demo.is_secret) drawn.push_back(std::move(result.drawn));
  return result.as_the_lesson_says;
}

bool show_all(const Lab& lab, const std::vector<PlannedDemo>& plan, const DemoDevice& announced,
              std::vector<DrawnRun>& drawn) {
  bool as_the_lesson_says = true;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    as_the_lesson_says &= show(plan[i], announced, drawn);
    const bool fault_follows = i + 1 < plan.size() && plan[i + 1].demo.role == DemoRole::fault;
    if (plan[i].demo.role == DemoRole::fault && !fault_follows)
      fmt::print("\n{} {}\n", bold("Why:"), lab.why);
  }
  return as_the_lesson_says;
}

}  // namespace

bool walk_through(const Lab& lab, DemoDevice* gpu, DemoDevice& checker,
                  std::vector<DrawnRun>& drawn) {
  const std::vector<PlannedDemo> plan = plan_demos(lab, gpu, &checker);
  prepare_all(plan);
  return show_all(lab, plan, gpu != nullptr ? *gpu : checker, drawn);
}

}  // namespace synclab
