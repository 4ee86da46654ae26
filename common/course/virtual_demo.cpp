// Shows a lab's demos on the virtual device, and compares what the checker found with lab.json.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "course/demo.hpp"
#include "course/hints.hpp"
#include "support/text.hpp"

namespace synclab {
namespace {

bool shows_stated_fault(const Lab& lab, const Report& report) {
  return is_listed(lab.finding_kinds, verdict_word(report.verdict)) &&
         std::ranges::any_of(report.findings, [&](const Finding& finding) {
           return lab.finding_rules.empty() || is_listed(lab.finding_rules, finding.name());
         });
}

class VirtualDemoDevice final : public DemoDevice {
 public:
  explicit VirtualDemoDevice(DemoSettings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] std::string name() const override {
    const int devices = settings_.lab.needs.gpu.devices;
    return fmt::format("the checker's virtual device (sm_90, {}{} SMs)",
                       devices > 1 ? fmt::format("{} GPUs of ", devices) : "",
                       settings_.judging.device.sm_count);
  }

  void prepare(const std::filesystem::path& file) const override {
    compile_for_checker(settings_.paths, settings_.compiler,
                        lab_sources(settings_.paths, settings_.lab, file));
  }

  DemoResult run(const Demo& demo) override {
    Lab lab = settings_.lab;
    lab.sizes.clear();
    lab.goals.clear();
    JudgeSettings judging = settings_.judging;
    judging.arguments = demo.arguments;
    judging.device.timeline = settings_.timeline;
    if (demo.role == DemoRole::prelude) {
      // A prelude shows what luck looks like, and is no answer to the lab.
      judging.seed = checker::fair_seed;
      lab.rules.clear();
    }
    Report report = judge_answer(settings_.paths, settings_.compiler,
                                 lab_sources(settings_.paths, lab, demo.file), lab, judging);

    report.critical_path.clear();

    std::vector<std::string> words = settings_.options;
    words.insert(words.begin(), {lab.id, display_path(demo.file)});
    DemoResult result = assess(demo.role, report);
    result.text = format_text(report, lab_style(settings_.paths, lab, words));
    if (settings_.timeline) result.drawn = drawn_schedule(report, demo.title, demo.file);
    return result;
  }

 private:
  [[nodiscard]] DemoResult assess(DemoRole role, const Report& report) const {
    const Lab& lab = settings_.lab;
    if (role == DemoRole::fault) {
      if (shows_stated_fault(lab, report)) return {true, "", ""};
      const std::string rules =
          lab.finding_rules.empty() ? "" : " (" + join(lab.finding_rules, " or ") + ")";
      return {false, "",
              fmt::format("The lesson expects {}{}.", join(lab.finding_kinds, " or "), rules)};
    }
    if (role == DemoRole::solution) {
      return {report.verdict == Verdict::ok, "",
              report.verdict == Verdict::ok ? "" : "The lesson expects this to pass."};
    }
    // The checker sees a race even on a schedule that gives the right result.
    if (std::ranges::all_of(report.findings, [](const Finding& finding) {
          return finding.verdict() == Verdict::race;
        })) {
      return {true, "",
              "That was one friendly schedule, like that of an idle GPU. CUDA allows others."};
    }
    return {false, "", "The lesson expects this run to give the right result."};
  }

  DemoSettings settings_;
};

}  // namespace

std::unique_ptr<DemoDevice> make_virtual_demo_device(const DemoSettings& settings) {
  return std::make_unique<VirtualDemoDevice>(settings);
}

}  // namespace synclab
