#include "course/answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/text.hpp"

namespace synclab {
namespace {

// Whether the program did all its work, rightly or not.
bool has_computed(const ScheduleRun& run) {
  const auto is_computed = [](const TrialRecord& trial) {
    return trial.verdict == "ok" || trial.verdict == "wrong-result";
  };
  const std::vector<TrialRecord>& trials = run.record.trials;
  return !run.result->stopped && run.process.ending == Ending::exited && !trials.empty() &&
         std::all_of(trials.begin(), trials.end(), is_computed);
}

std::optional<double> figure_for(const Limit& limit,
                                 const std::map<std::string, double>& measures) {
  const auto measure = measures.find(limit.measure);
  if (measure == measures.end()) return std::nullopt;
  if (limit.per.empty()) return measure->second;
  const auto divisor = measures.find(limit.per);
  if (divisor == measures.end() || divisor->second == 0) return std::nullopt;
  return measure->second / divisor->second;
}

// By what it is and not by its name, since a replay gives only the arguments and the SMs.
const LabSize* listed_size(const Lab& lab, const Size& size) {
  const auto listed = std::ranges::find_if(lab.sizes, [&](const LabSize& one) {
    return one.size.arguments == size.arguments && one.size.sms == size.sms;
  });
  return listed == lab.sizes.end() ? nullptr : &*listed;
}

void add_broken_rules(const Lab& lab, const Size& size, const ScheduleRun& run,
                      std::vector<Finding>& findings) {
  // A trial ends at a wrong result, perhaps before it has recorded its own measures.
  const bool has_all_measures = run.record.trials.back().verdict == "ok";
  const LabSize* listed = listed_size(lab, size);
  for (const Limit& rule : lab.rules) {
    if (listed != nullptr && std::ranges::count(listed->waives, rule.name) != 0) continue;
    BrokenLimit broken{rule.name, rule.says, rule.measure, rule.unit};
    const std::optional<double> value = figure_for(rule, run.result->measures);
    if (!value) {
      if (has_all_measures) findings.emplace_back(Rule::unknown_measure, broken);
    } else if (!rule.is_kept_by(*value)) {
      broken.value = *value;
      const bool is_too_high = *value > rule.at_most.value_or(*value);
      broken.limit = (is_too_high ? rule.at_most : rule.at_least).value_or(0);
      findings.emplace_back(Rule::lab_rule, broken);
    }
  }
}

void add_goals(const Lab& lab, Report& report) {
  for (const Limit& goal : lab.goals) {
    report.goals.push_back(
        {goal, report.verdict == Verdict::ok ? figure_for(goal, report.measures) : std::nullopt});
  }
}

// The course teaches that `volatile` orders nothing, so in a lab that warning is a failure.
void promote_volatile_data(std::vector<Finding>& warnings, std::vector<Finding>& findings) {
  std::vector<Finding> others;
  for (Finding& warning : warnings) {
    const bool fails = warning.rule == Rule::volatile_data;
    if (fails) warning.rule = Rule::volatile_data_in_lab;
    (fails ? findings : others).push_back(std::move(warning));
  }
  warnings = std::move(others);
}

}  // namespace

Sources lab_sources(const Paths& paths, const Lab& lab, const std::filesystem::path& file) {
  return {{file}, {lab.folder, paths.include}, {}, true, lab.needs.rdc};
}

void require_toolkit(const Toolkit& toolkit, const Lab& lab) {
  const int version = toolkit_version(toolkit);
  if (version >= lab.needs.toolkit) return;
  throw Error(fmt::format("lab {} needs CUDA {} or newer, and {} is CUDA {}", lab.id,
                          format_cuda_version(lab.needs.toolkit), toolkit.nvcc.string(),
                          format_cuda_version(version)),
              exit_no_answer);
}

void give_lab_its_device(const Lab& lab, checker::Request& device) {
  device.device_count = std::max(device.device_count, lab.needs.gpu.devices);
  device.assume_concurrent |= lab.needs.concurrency;
}

Report judge_answer(const Paths& paths, const Compiler& compiler, const Sources& sources,
                    const Lab& lab, JudgeSettings settings) {
  give_lab_its_device(lab, settings.device);
  // A lab's rules ask for work on a scale that a shrunken device does not have.
  const bool is_tiny = settings.is_exhaustive ||
                       settings.device.max_blocks_per_sm != checker::Request{}.max_blocks_per_sm;
  const bool is_whole = settings.seed == 0 && !settings.picks && !is_tiny &&
                        settings.arguments.empty() &&
                        settings.device.sm_count == checker::Request{}.sm_count;
  if (is_whole) {
    for (const LabSize& listed : lab.sizes) settings.further_sizes.push_back(listed.size);
  }
  std::string bad_option;
  settings.uses_harness = true;
  settings.apply_rules = [&](const Size& size, ScheduleRun& run, std::vector<Finding>& findings) {
    if (run.seed == checker::fair_seed) bad_option = run.record.bad_option;
    if (!run.result) return;
    if (run.seed == checker::fair_seed && !is_tiny && has_computed(run))
      add_broken_rules(lab, size, run, findings);
    promote_volatile_data(run.result->warnings, findings);
  };

  Report report = judge(paths, compiler, sources, settings);
  const LabSize* listed = listed_size(lab, report.size);
  if (listed != nullptr && is_whole && !bad_option.empty()) {
    throw Error(fmt::format("cannot use {}: sizes[{}].arguments: {}",
                            display_path(lab.folder / "lab.json"), listed - lab.sizes.data(),
                            bad_option));
  }
  if (listed != nullptr && !is_whole) report.size.name = listed->size.name;
  if (is_whole) add_goals(lab, report);
  return report;
}

}  // namespace synclab
