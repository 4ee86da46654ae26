// Puts the checker's parts together: the machine, the memory model, the detectors and a chooser.
#include "checker/explore/virtual_device.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <utility>

#include "checker/detect/grid_barriers.hpp"
#include "checker/detect/measures.hpp"
#include "checker/detect/misuses.hpp"
#include "checker/detect/path_observer.hpp"
#include "checker/detect/race_detector.hpp"
#include "checker/detect/sync_sites.hpp"
#include "checker/detect/timeline_observer.hpp"
#include "checker/explore/aimed_chooser.hpp"
#include "checker/explore/hangs.hpp"
#include "checker/explore/host_side.hpp"
#include "checker/explore/launch_progress.hpp"
#include "checker/explore/pick_follower.hpp"
#include "checker/explore/replay_chooser.hpp"
#include "checker/explore/sampled_chooser.hpp"
#include "checker/machine/child_launches.hpp"
#include "checker/machine/device_library.hpp"
#include "checker/machine/external_call.hpp"
#include "checker/model/ptx_memory_model.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace synclab::checker {
namespace {

constexpr std::size_t max_refusals = 4;
// After a race, for the races near it. After a use of uninitialized memory, in case the write that
// it needed is racing with it.
constexpr std::uint64_t steps_after_finding = 20'000'000;

std::string read_compiler_output(const std::string& path) {
  try {
    return path.empty() ? "" : read_file(path, SIZE_MAX);
  } catch (const Error& error) {
    throw PtxError(error.what());
  }
}

std::unique_ptr<Chooser> chooser_for_seed(const Request& request, std::uint64_t seed) {
  if (!request.moves.empty()) return std::make_unique<ReplayChooser>(request.moves);
  if (seed >= first_aimed_seed) return std::make_unique<AimedChooser>(request.sync_sites, seed);
  return std::make_unique<SampledChooser>(choose_policy(seed, request), seed);
}

bool are_alike(const Refusal& refusal, const Finding& earlier) {
  const auto& launch = std::get<RefusedLaunch>(earlier.evidence);
  return refusal.rule == earlier.rule && refusal.launch.kernel == launch.kernel &&
         refusal.launch.given == launch.given && refusal.launch.allowed == launch.allowed;
}

std::string task_name(const Work& work, Program& program) {
  if (const auto* launch = std::get_if<KernelLaunch>(&work)) {
    return program.function(launch->kernel).display_name;
  }
  const auto* operation = std::get_if<Operation>(&work);
  return operation != nullptr ? operation->name : "a graph's conditional node";
}

}  // namespace

Program read_program(const Request& request) {
  std::vector<std::string> texts;
  texts.reserve(request.ptx_files.size());
  for (const std::string& path : request.ptx_files) texts.push_back(read_compiler_output(path));
  return {std::move(texts), request.library_folders};
}

struct VirtualDevice::Parts {
  Parts(Request wanted, std::uint64_t schedule, HostServices host_services)
      : request(std::move(wanted)), seed(schedule), services(std::move(host_services)) {
    Observers& observers = machine.observers;
    observers.add(order);
    observers.add(memory_model);
    observers.add(race_detector);
    observers.add_for_accesses(race_detector);
    observers.add(misuses);
    observers.add(host);
    observers.add(progress);
    if (seed == fair_seed) {
      observers.add(measures);
      observers.add(grid_barriers);
      critical_path = model_critical_path(machine.names, machine.limits, measures);
      if (critical_path) observers.add(*critical_path);
      if (request.find_sync_sites) observers.add_for_accesses(sync_sites);
    }
    if (request.timeline) {
      timeline =
          record_timeline(machine.executor, machine.names, request.sm_count * request.device_count);
      observers.add(*timeline);
      observers.add_for_accesses(*timeline);
    }

    if (is_exact) {
      picks = follow_picks(request, machine, order, memory_model.stale_reads(), findings);
      chooser = &picks->chooser();
    }
    machine.executor.allow_lockstep(request.runs_warps_as_one && !is_exact && !request.timeline);
    findings.on_conflict = [this] {
      raced_in_lockstep = machine.executor.has_run_ahead();
      if (raced_in_lockstep) throw Abandon{};
      machine.executor.allow_lockstep(false);
    };

    machine.executor.set_memory_model(&memory_model, has_stale_reads);
    machine.check_for_hang = [this](std::uint64_t effort, const HostWait& wait) {
      hangs.check(effort, wait);
    };
    machine.executor.define("cudaGraphSetConditional", [this](ExternalCall& call) {
      if (services.set_conditional(call.argument(0), call.argument<unsigned>(1))) return;
      machine.executor.faults().fault(call.block, call.thread, Rule::unknown_conditional);
    });
  }

  void note_refusal(Refusal refusal, const std::function<Location()>& locate) {
    const auto is_repeat = [&](const Finding& earlier) { return are_alike(refusal, earlier); };
    if (refusals.size() == max_refusals || std::ranges::any_of(refusals, is_repeat)) return;
    refusal.launch.where = locate();
    refusals.emplace_back(refusal.rule, std::move(refusal.launch));
    services.on_new_finding();
  }

  [[nodiscard]] ScheduleTraits traits() {
    ScheduleTraits traits = chooser->traits();
    traits.lanes_apart = machine.executor.convergence().has_split_a_warp();
    return traits;
  }

  // Each task is looked at until it has finished, and never again.
  void run(std::span<const TaskId> awaited, HostWait wait) {
    for (const TaskId id : awaited) machine.tasks.mark_needed(id);
    wait.is_over = [this, awaited]() mutable {
      if (services.let_other_threads_in) services.let_other_threads_in();
      while (!awaited.empty() && machine.tasks.is_finished(awaited.front()))
        awaited = awaited.subspan(1);
      return awaited.empty();
    };
    machine.run(*chooser, wait);
  }

  void order_host_after(std::span<const TaskId> finished) const {
    for (const TaskId id : finished) machine.observers.notify(&Observer::host_waited_for, id);
  }

  const Request request;
  const std::uint64_t seed;
  const HostServices services;
  const bool is_exact = request.driver != Driver::seed;
  const std::unique_ptr<Chooser> seeded = is_exact ? nullptr : chooser_for_seed(request, seed);
  const bool has_stale_reads = is_exact || seeded->traits().stale_reads;

  Machine machine{
      services.program != nullptr ? std::move(*services.program) : read_program(request),
      read_compiler_output(request.resource_usage_file), request, services.calls_to};
  DeviceLibrary library{machine.executor, machine.observers, machine.limits.device_heap_bytes};
  const std::shared_ptr<ChildLaunches> child_launches =
      allow_child_launches(machine.executor, machine.tasks, machine.limits, machine.observers,
                           [this](const Refusal& refusal, const Thread& thread) {
                             note_refusal(refusal, [&] { return machine.names.location(thread); });
                           });

  HappensBefore order;
  std::unique_ptr<TimelineObserver> timeline;
  RaceFindings findings{request, order, machine.tasks, machine.names,
                        [this](const Finding& finding, const Conflict& conflict) {
                          if (timeline) timeline->note_race(finding, conflict);
                          if (!request.finds_all_races && !finding.is_race_inside_library())
                            machine.abandon_after(steps_after_finding);
                          services.on_new_finding();
                        }};
  PtxMemoryModel memory_model{order, machine.choices, findings, has_stale_reads, is_exact};
  RaceDetector race_detector{machine.memory, order, findings};
  Misuses misuses{machine.names, [this] {
                    machine.abandon_after(steps_after_finding);
                    services.on_new_finding();
                  }};
  HostSide host{machine, order, memory_model, race_detector, findings};
  Measures measures{machine.limits};
  GridBarriers grid_barriers{order, measures};
  std::unique_ptr<PathObserver> critical_path;
  SyncSites sync_sites;
  std::unique_ptr<PickFollower> picks;
  Chooser* chooser = seeded.get();
  Activity unshown;
  LaunchProgress progress{services.activity != nullptr ? *services.activity : unshown,
                          machine.names, request.max_launches};
  Hangs hangs{machine,
              findings,
              {.traits = [this] { return traits(); },
               .on_hang =
                   [this](const std::vector<Wait>& waits) {
                     if (timeline) timeline->note_deadlock(waits, machine);
                   },
               .on_unproved_wait =
                   [this] {
                     if (picks) picks->note_gap(Rule::search_unproved_wait);
                   },
               .await_other_threads = services.await_other_threads}};
  std::vector<Finding> refusals;
  bool has_failed = false;
  bool raced_in_lockstep = false;
  std::array<std::vector<TaskId>, max_devices> submitted;  // by the host
  // How many of a GPU's a host thread has waited for with wait_for_all.
  std::map<std::pair<const Block*, int>, std::size_t> awaited_count;
};

VirtualDevice::VirtualDevice(const Request& request, std::uint64_t seed, HostServices services)
    : parts_(std::make_unique<Parts>(request, seed, std::move(services))) {
  if (request.measure_all) set_measuring(true);
}
VirtualDevice::~VirtualDevice() = default;

void VirtualDevice::add_modules(std::vector<std::string> ptx_texts,
                                const std::string& resource_usage) {
  parts_->machine.add_modules(std::move(ptx_texts), resource_usage);
}

Program& VirtualDevice::program() { return parts_->machine.program; }
Memory& VirtualDevice::memory() { return parts_->machine.memory; }
KernelLimits& VirtualDevice::limits() { return parts_->machine.limits; }
HostThreads& VirtualDevice::host() { return parts_->host; }

TaskId VirtualDevice::submit(Submission submission) {
  Task task{.work = std::move(submission.work),
            .after = std::move(submission.after),
            .site = submission.site,
            .parent = submission.parent,
            .is_graph_node = submission.is_graph_node};
  task.name = task_name(task.work, program());
  if (const auto* launch = std::get_if<KernelLaunch>(&task.work)) {
    task.is_kernel = true;
    task.overlaps = launch->overlaps;
  }
  const TaskId id = parts_->machine.tasks.add(std::move(task));
  if (submission.parent == TaskId{}) parts_->submitted.at(submission.device).push_back(id);
  return id;
}

void VirtualDevice::wait(std::span<const TaskId> tasks, HostSite site) {
  parts_->run(tasks, {.site = site});
  parts_->order_host_after(tasks);
}

void VirtualDevice::wait_for_all(HostSite site, std::optional<int> device,
                                 const char* freeing_call) {
  std::vector<TaskId> tasks;
  for (int each = 0; each < parts_->request.device_count; ++each) {
    if (device.value_or(each) != each) continue;
    std::ranges::copy(outstanding(each), std::back_inserter(tasks));
    parts_->awaited_count[{parts_->host.current(), each}] = parts_->submitted.at(each).size();
  }
  parts_->run(tasks, {.site = site, .freeing_call = freeing_call});
  parts_->order_host_after(tasks);
}

void VirtualDevice::finish_unordered(std::span<const TaskId> tasks, HostSite site) {
  parts_->run(tasks, {.site = site});
}

std::vector<TaskId> VirtualDevice::outstanding(int device) const {
  const std::vector<TaskId>& all = parts_->submitted.at(device);
  const std::size_t awaited = parts_->awaited_count[{parts_->host.current(), device}];
  return {all.begin() + static_cast<std::ptrdiff_t>(awaited), all.end()};
}

bool VirtualDevice::run_beside_host(bool makes_no_call) {
  Machine& machine = parts_->machine;
  if (is_idle()) return false;
  // A loop that is given the benefit of the doubt waits for everything.
  if (!makes_no_call) {
    for (const TaskId id : machine.tasks.unfinished()) machine.tasks.mark_needed(id);
  }
  machine.run(*parts_->chooser, {.is_over = [this] { return is_idle(); },
                                 .is_blocking = false,
                                 .makes_no_call = makes_no_call});
  return machine.residency.resident_threads() == 0 && machine.residency.can_start_anything();
}

void VirtualDevice::check_host_hang(const HostAccess& poll) { parts_->hangs.check(poll); }

void VirtualDevice::warn_of_poll(const HostAccess& poll) {
  parts_->host.warn({Rule::host_poll_unproved, PolledLoop{parts_->machine.names.location(poll.site),
                                                          parts_->hangs.polled_by(poll).word}});
}

void VirtualDevice::warn_of_unwatched_host() { parts_->host.warn(Rule::host_not_watched); }

std::uint64_t VirtualDevice::activity() const {
  const Counters& counters = parts_->machine.executor.counters();
  return counters.changes + counters.exits + parts_->machine.tasks.version();
}

bool VirtualDevice::poll(std::span<const TaskId> tasks) {
  Machine& machine = parts_->machine;
  const bool were_finished = machine.tasks.are_finished(tasks);
  parts_->run(tasks, {.is_blocking = false});
  if (!machine.tasks.are_finished(tasks)) return false;
  if (!were_finished && machine.choices.delays_completion()) return false;
  parts_->order_host_after(tasks);
  return true;
}

bool VirtualDevice::is_finished(TaskId task) const {
  return parts_->machine.tasks.is_finished(task);
}
bool VirtualDevice::is_idle() const { return parts_->machine.tasks.unfinished().empty(); }
std::uint64_t VirtualDevice::nanoseconds() const { return parts_->machine.executor.nanoseconds(); }

void VirtualDevice::free_at_once(Allocation& allocation, HostSite site) {
  parts_->host.claim(allocation, site);
  free(allocation, site);
}

void VirtualDevice::free(Allocation& allocation, HostSite site) {
  allocation.freed_at = site;
  parts_->machine.observers.notify(&Observer::freed, allocation);
  parts_->machine.memory.free(allocation);
}

void VirtualDevice::note_refusal(const Refusal& refusal, HostSite site) {
  if (parts_->critical_path) parts_->critical_path->host_launch_refused();
  parts_->note_refusal(refusal, [&] { return parts_->machine.names.location(site); });
}

void VirtualDevice::set_measuring(bool on) {
  parts_->measures.set_measuring(on);
  if (!schedule_is_fair()) return;
  parts_->machine.observers.add_for_accesses(parts_->measures);
  if (!parts_->critical_path) return;
  if (on) parts_->critical_path->begin();
  parts_->machine.observers.add_for_accesses(*parts_->critical_path);
}

void VirtualDevice::count_host_synchronization() { parts_->measures.count_host_synchronization(); }
void VirtualDevice::note_host_thread() {
  if (parts_->picks) parts_->picks->note_gap(Rule::search_host);
}
void VirtualDevice::note_failure() { parts_->has_failed = true; }
void VirtualDevice::excuse_next_wait() { parts_->measures.excuse_next_wait(); }
bool VirtualDevice::schedule_is_fair() const { return parts_->seed == fair_seed; }

ScheduleResult VirtualDevice::result(const std::optional<Finding>& stop) {
  ScheduleResult result{
      .schedule = parts_->traits(),
      .stopped = stop.has_value(),
      .findings = parts_->findings.races(),
      .suppressed = parts_->findings.suppressed(),
      .warnings = parts_->findings.warnings(),
      .refused_launches = parts_->refusals,
      .stale_reads = parts_->findings.stale_reads(),
      .left_overs = {},
      .measures = {},
      .critical_path = {},
      .steps = parts_->machine.executor.counters().steps + parts_->hangs.effort_spent(),
      .timeline = parts_->timeline ? parts_->timeline->timeline() : Timeline{},
      .moves = parts_->machine.choices.moves()};
  result.raced_in_lockstep = parts_->raced_in_lockstep;
  const auto append = [](std::vector<Finding>& list, const std::vector<Finding>& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  append(result.findings, parts_->misuses.faults(result.findings));
  append(result.warnings, parts_->misuses.warnings());
  append(result.warnings, parts_->host.warnings());
  if (stop || parts_->has_failed) {
    for (const LeftOver& left : parts_->findings.left_overs())
      result.left_overs.emplace_back(Rule::left_over, left);
  }
  if (stop) result.findings.push_back(*stop);
  if (parts_->picks) parts_->picks->add_to(result);
  if (schedule_is_fair()) {
    result.measures = parts_->measures.values();
    result.measures["grid_barriers"] = parts_->grid_barriers.count();
    if (parts_->critical_path) parts_->critical_path->add_to(result);
    result.sync_sites = parts_->sync_sites.sites();
  }
  for (auto* list : {&result.findings, &result.warnings, &result.refused_launches,
                     &result.stale_reads, &result.left_overs}) {
    for (Finding& finding : *list) finding.seed = parts_->seed;
  }
  return result;
}

}  // namespace synclab::checker
