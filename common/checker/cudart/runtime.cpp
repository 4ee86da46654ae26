#include "checker/cudart/runtime.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <malloc.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <mutex>
#include <thread>

#include "checker/cudart/exchange.hpp"
#include "checker/cudart/host_accesses.hpp"
#include "checker/cudart/host_lock.hpp"
#include "checker/cudart/host_watch.hpp"
#include "checker/machine/stop.hpp"
#include "support/fork_server.hpp"

namespace synclab::checker {
namespace {

// None of these is ever destroyed: the program's own destructors still call the runtime.
Runtime* instance = nullptr;
Program* shared_program = nullptr;
const Block* main_thread = nullptr;
std::mutex call_lock;
StateLock state_lock;

enum class Running : std::uint8_t { program, runtime, host_function };
thread_local Running running = Running::program;
thread_local bool is_observing_host_function = false;

// Gives a variable a value until the end of the scope.
template <class T>
class ScopedValue {
 public:
  ScopedValue(T& variable, T value) : variable_(variable), old_(std::exchange(variable, value)) {}
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ~ScopedValue() { variable_ = old_; }

 private:
  T& variable_;
  T old_;
};

// How long another thread gets to end a kernel's wait. Past it the verdict is only `undecided`.
constexpr std::chrono::seconds patience_with_threads{2};

Runtime& started_runtime() {
  if (instance != nullptr) return *instance;
  instance = new Runtime(read_request(), read_seed());
  main_thread = instance->device.host().current();
  return *instance;
}

[[noreturn]] void stop_run(const Finding& finding) {
  std::cout.flush();
  std::fflush(nullptr);
  write_result(instance != nullptr ? instance->device.result(finding)
                                   : ScheduleResult{.stopped = true, .findings = {finding}});
  _exit(1);
}

[[noreturn]] void abandon_run() {
  ScheduleResult result = instance->device.result();
  result.is_abandoned = true;
  write_result(std::move(result));
  _exit(1);
}

[[noreturn]] void stop_at_call(Rule rule, const std::string& text) {
  stop_run({rule, Detail{text, instance != nullptr ? instance->sites.locate(instance->site())
                                                   : Location{}}});
}

// Runs `body` with the state open to other threads.
template <class Body>
void without_state(const Body& body) {
  const Block* own = instance->device.host().current();
  update_watch(*instance);
  state_lock.unlock();
  body();
  state_lock.lock();
  instance->device.host().switch_to(own);
}

void let_other_threads_in() {
  if (!host_watch.has_threads.load(std::memory_order_relaxed)) return;
  const Block* own = instance->device.host().current();
  update_watch(*instance);
  state_lock.yield();
  instance->device.host().switch_to(own);
}

bool await_other_threads(const std::function<bool()>& has_changed) {
  const auto end = std::chrono::steady_clock::now() + patience_with_threads;
  while (has_other_threads() && !has_changed() && std::chrono::steady_clock::now() < end)
    without_state([] { std::this_thread::sleep_for(std::chrono::microseconds(100)); });
  return has_changed();
}

// The device proves a deadlock on the assumption that the host does nothing more.
Finding allowing_for_threads(Finding finding) {
  const bool awaits_signal =
      finding.rule == Rule::never_signalled || finding.rule == Rule::livelock ||
      finding.rule == Rule::hangs_behind_free || finding.rule == Rule::hangs_with_room;
  if (awaits_signal && has_other_threads()) finding.rule = Rule::host_threads;
  return finding;
}

template <class Body>
cudaError_t run_call(const Body& body) {
  try {
    Runtime& runtime = started_runtime();
    runtime.device.host().switch_to(own_host_thread != nullptr ? own_host_thread : main_thread);
    body(runtime);
    return cudaSuccess;
  } catch (const ApiError& error) {
    return error.code;
  } catch (const Stop& stop) {
    stop_run(allowing_for_threads(stop.finding));
  } catch (const Abandon&) {
    abandon_run();
  } catch (const Unsupported& missing) {
    stop_at_call(Rule::unmodelled_call, missing.what);
  } catch (const PtxError& error) {
    stop_at_call(Rule::bad_ptx, error.what());
  } catch (const std::bad_alloc&) {
    stop_run(Rule::checker_out_of_memory);
  } catch (const std::exception& error) {
    stop_at_call(Rule::internal_error, error.what());
  }
}

void finish() {
  const auto drain = [](Runtime& runtime) {
    runtime.is_exiting = true;
    runtime.device.wait_for_all(HostSite{});
    if (runtime.shares_memory && !runtime.is_instrumented())
      runtime.device.warn_of_unwatched_host();
    write_result(runtime.device.result());
  };
  // A host function that calls exit() leaves the device in the middle of a step.
  if (running != Running::program) {
    write_result(instance->device.result());
  } else {
    enter(drain);
  }
}

// exit() destroys the main thread's thread_local objects before any static one, so the device
// drains while everything that it uses still exists.
struct Drain {
  ~Drain() { finish(); }
};

bool was_called_while_exiting = false;

void explain_failure(int status, void* /*nothing*/) {
  if (status == 0 || instance == nullptr) return;
  observe([](Runtime& runtime) {
    runtime.device.note_failure();
    write_result(runtime.device.result());
  });
}

// Each block that starts or ends would otherwise take pages from the system or give them back.
void keep_freed_memory() {
  constexpr int most_bytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, most_bytes);
  mallopt(M_TRIM_THRESHOLD, 2 * most_bytes);
  mallopt(M_TOP_PAD, 4 << 20);
}

// Does once what every schedule would do alike.
bool prepare_for_copies() {
  if (has_other_threads()) return false;
  void* frame = nullptr;
  backtrace(&frame, 1);  // which loads the unwinder
  try {
    shared_program = new Program(read_program(read_request()));
  } catch (const std::exception&) {
    return true;  // each copy fails in the same way, and reports it
  }
  return true;
}

__attribute__((constructor)) void on_load() {
  stop_preloading();
  keep_freed_memory();
  serve_forks(prepare_for_copies);
  on_exit(explain_failure, nullptr);
  thread_local const Drain drain;
  // As on a terminal, so that a crash or a limit does not take the program's last lines with it.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
}

// Static destructors may have made more calls, or another thread may have called exit().
__attribute__((destructor)) void on_unload() {
  if (instance == nullptr || !instance->is_exiting || was_called_while_exiting) finish();
}

}  // namespace

Runtime::Runtime(Request wanted, std::uint64_t seed)
    : request(std::move(wanted)),
      activity(activity_path()),
      sites(request.library_folders, request.scratch),
      device(request, seed,
             {.calls_to = [this](HostSite place) { return sites.calls_to(place); },
              .on_new_finding = [this] { write_result(device.result()); },
              .activity = activity.get(),
              .set_conditional =
                  [this](std::uint64_t condition, unsigned value) {
                    return graphs.set_condition(condition, value);
                  },
              .let_other_threads_in = let_other_threads_in,
              .await_other_threads = await_other_threads,
              .program = shared_program}),
      symbols(device),
      graphs(device),
      streams(device, graphs) {}

void Runtime::wait(std::span<const TaskId> tasks) {
  device.count_host_synchronization();
  device.wait(tasks, site());
}

void Runtime::wait_for_all() {
  streams.refuse_if_capturing();
  device.count_host_synchronization();
  device.wait_for_all(site(), current_device);
}

void Runtime::query(std::span<const TaskId> tasks) {
  device.count_host_synchronization();
  ++queries;
  require(device.poll(tasks), cudaErrorNotReady);
}

bool Runtime::is_instrumented() const {
  return host_watch.instrumented_files >= request.source_files;
}

Node Runtime::host_function(const char* name, std::function<void()> function) {
  Operation operation{.name = name, .is_host_function = true};
  // Once main has returned, the function's data may be gone.
  operation.perform = [this, call = std::move(function)] {
    if (is_exiting) return;
    const Block* caller = std::exchange(own_host_thread, device.host().current());
    without_state([&] {
      running = Running::host_function;
      call();
      running = Running::runtime;
    });
    device.host().flush();
    own_host_thread = caller;
  };
  return {cudaGraphNodeTypeHost, std::move(operation), {}, site()};
}

SYNCLAB_API void __wrap_abort() {
  explain_failure(EXIT_FAILURE, nullptr);
  std::abort();
}

// <assert.h> declares it only without NDEBUG.
extern "C" [[noreturn, gnu::visibility("default")]] void fail_assertion(
    const char* text, const char* file, unsigned line, const char* function) asm("__assert_fail");

SYNCLAB_API void __wrap___assert_fail(const char* text, const char* file, unsigned line,
                                      const char* function) {
  explain_failure(EXIT_FAILURE, nullptr);
  fail_assertion(text, file, line, function);
}

bool has_other_threads() {
  std::error_code ignored;
  const std::filesystem::directory_iterator threads("/proc/self/task", ignored);
  const auto in_parallel = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_in_parallel"));
  const bool is_pool_idle = in_parallel != nullptr && in_parallel() == 0;
  return std::distance(begin(threads), end(threads)) >
         1 + (is_pool_idle ? openmp_threads.load() : 0);
}

bool is_in_host_function() { return is_observing_host_function; }

std::unique_lock<std::mutex> try_to_become_caller() { return {call_lock, std::try_to_lock}; }

cudaError_t enter(void (*call)(const void* body, Runtime& runtime), const void* body) {
  if (running != Running::program) return cudaErrorNotPermitted;  // a host function called CUDA
  const ScopedValue inside(running, Running::runtime);
  const std::lock_guard caller(call_lock);
  const std::lock_guard state(state_lock);
  was_called_while_exiting = instance != nullptr && instance->is_exiting;
  const auto counted = [&](Runtime& runtime) {
    static const std::thread::id first_thread = std::this_thread::get_id();
    if (std::this_thread::get_id() != first_thread) runtime.device.note_host_thread();
    runtime.activity.set_state(Activity::State::in_cuda_call);
    ++runtime.calls;
    runtime.device.host().flush();
    call(body, runtime);
  };
  const cudaError_t code = run_call(counted);
  update_watch(*instance);
  instance->activity.set_state(instance->device.is_idle()
                                   ? Activity::State::in_host_code
                                   : Activity::State::in_host_code_with_work_queued);
  if (code != cudaSuccess && code != cudaErrorNotReady) last_error = code;
  return code;
}

bool observe(void (*call)(const void* body, Runtime& runtime), const void* body) {
  if (running == Running::runtime) return false;
  const ScopedValue kept_error(errno, errno);
  const ScopedValue function(is_observing_host_function, running == Running::host_function);
  const ScopedValue inside(running, Running::runtime);
  const std::lock_guard state(state_lock);
  run_call([&](Runtime& runtime) { call(body, runtime); });
  return true;
}

}  // namespace synclab::checker
