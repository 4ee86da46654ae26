#include "driver/schedule_runner.hpp"

#include <fmt/core.h>

#include <utility>

#include "report/terminal_style.hpp"
#include "report/wording.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace synclab {
namespace {

constexpr std::chrono::milliseconds between_looks{500};  // at how far a schedule has come

std::optional<checker::ScheduleResult> read_result(const fs::path& file) {
  if (!fs::is_regular_file(fs::symlink_status(file))) return std::nullopt;
  checker::ScheduleResult result = checker::parse_schedule_result(read_file(file));
  for (const auto* list : {&result.findings, &result.suppressed, &result.warnings,
                           &result.refused_launches, &result.stale_reads, &result.left_overs}) {
    for (const Finding& finding : *list) {
      word(finding);  // which throws if it is garbled
      if (finding.verdict() >= Verdict::ok) return std::nullopt;
    }
  }
  if (result.stopped && result.findings.empty()) return std::nullopt;
  return result;
}

std::optional<checker::Activity> read_activity(const fs::path& file) {
  checker::Activity activity;
  if (!fs::is_regular_file(fs::symlink_status(file)) || fs::file_size(file) != sizeof activity)
    return std::nullopt;
  read_file(file).copy(reinterpret_cast<char*>(&activity), sizeof activity);
  activity.kernel.back() = '\0';
  return activity;
}

std::string describe_activity(std::uint64_t seed, const checker::Activity& activity) {
  if (activity.blocks == 0) return fmt::format("schedule {}, before its first launch", seed);
  const bool is_running = activity.blocks_finished < activity.blocks;
  return fmt::format("schedule {}, launch {}: {}, {} of {} blocks done", seed,
                     activity.launches_finished + (is_running ? 1 : 0),
                     for_terminal(activity.kernel.data()), activity.blocks_finished,
                     activity.blocks);
}

}  // namespace

ScheduleRunner::ScheduleRunner(const Paths& paths, const Compiler& compiler,
                               const VirtualProgram& program, const JudgeSettings& settings,
                               Size size, Moment begin)
    : paths_(paths),
      sandbox_(compiler.sandbox),
      program_(program),
      settings_(settings),
      size_(std::move(size)),
      begin_(begin),
      scratch_(compiler.cache.scratch()) {
  if (settings.total_seconds > 0) limits_.seconds = settings.total_seconds;
  request_.sm_count = size_.sms;
  request_.ptx_files = program_.ptx_files;
  request_.source_files = program_.source_files;
  request_.resource_usage_file = program_.resource_usage_file;
  request_.library_folders = program_.library_folders;
  request_.nvcc = compiler.toolkit.nvcc;
  request_.scratch = scratch_.path();
  request_.finds_all_races = settings.all;
}

int ScheduleRunner::jobs() const { return settings_.jobs > 0 ? settings_.jobs : core_count(); }

Invocation ScheduleRunner::invocation_for(std::uint64_t seed, const fs::path& folder) const {
  Invocation invocation{{program_.executable}};
  invocation.arguments.insert(invocation.arguments.end(), size_.arguments.begin(),
                              size_.arguments.end());
  const std::string libraries = environment("LD_LIBRARY_PATH");
  invocation.environment = {
      {checker::request_variable, folder / "request"},
      {checker::seed_variable, std::to_string(seed)},
      {checker::result_variable, folder / "result"},
      {"SYNCLAB_RECORD", folder / "record"},
      {"LD_LIBRARY_PATH", paths_.libraries.string() + (libraries.empty() ? "" : ":" + libraries)}};
  if (program_.needs_preloading)
    invocation.environment["LD_PRELOAD"] = runtime_library + (" " + environment("LD_PRELOAD"));
  if (settings_.uses_harness)
    invocation.folder = folder;  // other programs may read files where the user is
  invocation.limits = limits_;
  if (settings_.total_seconds > 0) {
    invocation.limits.seconds -=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - begin_).count();
  }
  // Not the whole cache entry: it describes any file that a #line directive cares to name.
  invocation.reads = {program_.executable, paths_.libraries / runtime_library};
  invocation.reads.insert(invocation.reads.end(), program_.ptx_files.begin(),
                          program_.ptx_files.end());
  if (!program_.resource_usage_file.empty())
    invocation.reads.emplace_back(program_.resource_usage_file);
  invocation.writes = {folder};
  return sandbox_ ? sandbox_(invocation) : invocation;
}

std::unique_ptr<ScheduleRunner::Workplace> ScheduleRunner::take_workplace() const {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return std::make_unique<Workplace>(scratch_.path());
  std::unique_ptr<Workplace> place = std::move(idle_.back());
  idle_.pop_back();
  return place;
}

// Only if its folder can be emptied: no run may see what another left.
void ScheduleRunner::put_back(std::unique_ptr<Workplace> place) const {
  if (!place->server.is_running() || !clear_folder(place->folder.path())) return;
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(place));
}

ScheduleRun ScheduleRunner::run_once(checker::Request request, std::uint64_t seed,
                                     const std::function<bool()>& cancel) const {
  std::unique_ptr<Workplace> place = take_workplace();
  const fs::path& folder = place->folder.path();
  ScheduleRun run{seed};
  request.runs_warps_as_one &= !has_raced_in_lockstep_;
  write_file(folder / "request", checker::serialize(std::move(request)));
  const fs::path activity_file = folder / "result" += checker::activity_suffix;
  Moment next_look = std::chrono::steady_clock::now() + between_looks;
  run.process = place->server.run(invocation_for(seed, folder), [&] {
    if (settings_.progress && std::chrono::steady_clock::now() > next_look) {
      next_look = std::chrono::steady_clock::now() + between_looks;
      if (const auto activity = read_activity(activity_file))
        settings_.progress(describe_activity(seed, *activity));
    }
    return cancel && cancel();
  });
  try {
    run.record = read_harness_record(folder / "record");
    run.result = read_result(folder / "result");
    if (!run.process.succeeded()) run.activity = read_activity(activity_file);
  } catch (const std::exception&) {
    run.result.reset();  // the program can write anything there; having no result never passes
  }
  put_back(std::move(place));
  return run;
}

JudgedRun ScheduleRunner::run(const checker::Request& request, std::uint64_t seed,
                              const std::function<bool()>& cancel) const {
  ScheduleRun run = run_once(request, seed, cancel);
  if (run.result && run.result->raced_in_lockstep) {
    has_raced_in_lockstep_ = true;
    run = run_once(request, seed, cancel);
  }
  std::vector<Finding> findings = findings_of(run, limits_, settings_.uses_harness ? 1 : 0);
  if (run.result) run.result->measures.merge(run.record.measures);
  if (settings_.apply_rules) settings_.apply_rules(size_, run, findings);
  for (Finding& finding : findings) finding.seed = run.seed;
  run.process.output = program_output(run.process, run.record);
  return {std::move(run), std::move(findings)};
}

}  // namespace synclab
