// Shows a lab's demos on the GPU, and compares what happened with lab.json.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "course/demo.hpp"
#include "driver/gpu_timeline.hpp"
#include "driver/on_gpu.hpp"
#include "driver/schedule_run.hpp"
#include "support/text.hpp"

namespace synclab {
namespace {

class GpuDemoDevice final : public DemoDevice {
 public:
  GpuDemoDevice(DemoSettings settings, Gpu gpu, int architecture)
      : settings_(std::move(settings)), gpu_(std::move(gpu)), architecture_(architecture) {}

  [[nodiscard]] std::string name() const override {
    return fmt::format("{} (sm_{}, {} SMs)", gpu_.name, gpu_.compute_capability, gpu_.sms);
  }

  void prepare(const std::filesystem::path& file) const override { (void)compile(file); }

  DemoResult run(const Demo& demo) override {
    std::vector<std::string> arguments = demo.arguments;
    arguments.insert(arguments.end(), {"--repeat", std::to_string(settings_.repeat)});
    if (settings_.timeline) arguments.insert(arguments.end(), {"--timeline", "1"});
    const ProcessLimits limits = gpu_limits(settings_.judging, settings_.repeat);
    const GpuRun ran = run_on_gpu(settings_.compiler, compile(demo.file), arguments, limits);

    DemoResult result = assess(demo.role, ran, limits);
    result.text = shorten_paths(ran.process.output);
    if (settings_.timeline) {
      result.drawn = {demo.title, demo.file, name(), {}, gpu_timeline(ran.record.text, gpu_.sms)};
      if (const auto failure = failure_of(ran.process, ran.record, limits, settings_.repeat))
        result.drawn.findings = {*failure};
    }
    return result;
  }

 private:
  [[nodiscard]] GpuProgram compile(const std::filesystem::path& file) const {
    return compile_for_gpu(settings_.compiler, lab_sources(settings_.paths, settings_.lab, file),
                           architecture_);
  }

  [[nodiscard]] DemoResult assess(DemoRole role, const GpuRun& run,
                                  const ProcessLimits& limits) const {
    const std::vector<TrialRecord>& trials = run.record.trials;
    const std::string ending = "The program " + describe_ending(run.process, limits);
    if (run.process.ending == Ending::out_of_time)
      return {false, "", ending + "; --timeout raises it."};
    if (run.process.ending != Ending::exited) return {false, "", ending + "."};
    if (run.process.status == exit_no_answer && trials.empty()) {
      throw Error(std::string(trim(run.process.output)), exit_no_answer);
    }
    // After a fault the harness cannot go on to the other trials.
    if (trials.empty() ||
        (std::cmp_less(trials.size(), settings_.repeat) && trials.back().verdict != "fault")) {
      return {false, "", ending + " before the harness had verified its results."};
    }

    const auto failed = std::ranges::count_if(
        trials, [](const TrialRecord& trial) { return trial.verdict != "ok"; });
    if (role == DemoRole::fault) return assess_fault(trials, failed);
    if (failed != 0) return {false, "", "The lesson expects this run to pass."};
    if (!run.process.succeeded()) return {false, "", ending + "."};
    return {true, "", ""};
  }

  [[nodiscard]] DemoResult assess_fault(const std::vector<TrialRecord>& trials,
                                        std::ptrdiff_t failed) const {
    const Lab& lab = settings_.lab;
    for (const TrialRecord& trial : trials) {
      if (trial.verdict == "ok" || lab.gpu_verdicts.empty()) continue;
      if (std::ranges::find(lab.gpu_verdicts, trial.verdict) != lab.gpu_verdicts.end()) continue;
      return {false, "",
              fmt::format("The lesson expects {}, not {}.", join(lab.gpu_verdicts, " or "),
                          trial.verdict)};
    }
    if (may_hide(lab)) {
      const char* passed = lab.gpu_shows == GpuShows::hides
                               ? "It passed, as it usually does on a GPU. It is wrong all the same."
                               : "It passed. It is wrong all the same.";
      return {true, "", failed == 0 ? passed : ""};
    }
    if (std::cmp_equal(failed, trials.size())) return {true, "", ""};
    return {false, "",
            fmt::format(
                "The lesson expects every run to fail, and {} of {} did. It is wrong all the same.",
                failed, trials.size())};
  }

  DemoSettings settings_;
  Gpu gpu_;
  int architecture_;
};

}  // namespace

std::unique_ptr<DemoDevice> make_gpu_demo_device(const DemoSettings& settings,
                                                 const GpuChoice& choice) {
  if (!choice.gpu) throw Error("cannot use a GPU: " + choice.why_none, exit_no_answer);
  return std::make_unique<GpuDemoDevice>(settings, *choice.gpu, choice.architecture);
}

}  // namespace synclab
