// One run of a lab on fresh inputs, and the main function that repeats it.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <synclab/harness/check.cuh>
#include <synclab/harness/compare.hpp>
#include <synclab/harness/host_spin.hpp>
#include <synclab/harness/log_reader.cuh>
#include <synclab/harness/options.hpp>
#include <synclab/harness/outcome.hpp>
#include <synclab/harness/peers.cuh>
#include <synclab/harness/random.hpp>
#include <synclab/harness/ranges.hpp>
#include <synclab/harness/record.hpp>
#include <synclab/harness/virtual_device.hpp>

namespace synclab {

class Trial {
 public:
  Trial(const Options& options, std::uint64_t seed) : options_(options), random_(seed) {}

  Random& random() { return random_; }
  [[nodiscard]] int option(const std::string& name) const { return options_[name]; }

  // For a problem on the first `count` GPUs. It enables peer access, and solve() then watches them
  // all, with GPU 0 current before and after.
  void use_gpus(int count) {
    detail::connect_peers(count);
    gpus_ = count;
  }

  // Runs the code under test on an idle device, waits for all that it launched, and ends the
  // trial if a wait gave up.
  template <class Solve>
  void solve(Solve code_under_test) {
    run(code_under_test, true);
  }

  // The same for a further run that tests a goal. It adds nothing to the measures or the time.
  template <class Solve>
  void probe(Solve code_under_test) {
    run(code_under_test, false);
  }

  // Ends the trial unless `actual` matches. A trial passes only if it compared something.
  template <class T>
  void compare(const std::string& name, const std::vector<T>& actual,
               const std::vector<T>& expected, Tolerance tolerance = {}) {
    const std::string mismatches = describe_mismatches(name, actual, expected, tolerance);
    require(mismatches.empty(), "mismatch", mismatches);
    compared_ += actual.size();
  }

  // Ends the trial if one of the lab's own rules was broken.
  static void require(bool kept, const std::string& rule, const std::string& message) {
    if (!kept) throw Outcome{"wrong-result", rule, message};
  }

  // Records a figure that the lesson talks about, and prints it the first time.
  static void note(const std::string& name, double value, const std::string& unit) {
    static std::set<std::string> printed;
    if (printed.insert(name).second)
      std::printf("%s: %.6g %s\n", name.c_str(), value, unit.c_str());
    detail::Record("note").add("name", name).add("value", value).add("unit", unit).write();
  }

  // Gives the lab's rules and goals a measure of the problem's own.
  static void measure(const std::string& name, double value) {
    detail::Record("measure").add("name", name).add("value", value).write();
  }

  [[nodiscard]] std::size_t compared() const { return compared_; }
  [[nodiscard]] double microseconds() const { return solve_time_.count(); }

 private:
  template <class Solve>
  void run(Solve code_under_test, bool is_measured) {
    const std::uint64_t deadline = std::uint64_t{1'000'000} * option("deadline-ms");
    detail::host_deadline = std::chrono::milliseconds(option("deadline-ms"));
    on_each_gpu([&](int /*gpu*/) {
      detail::reset_log(deadline);
      SYNCLAB_CHECK(cudaDeviceSynchronize());
    });

    const auto begin = std::chrono::steady_clock::now();
    virtual_device::set_measuring(is_measured);
    code_under_test();
    virtual_device::set_measuring(false);
    // <<<>>> returns nothing, so a refused launch shows only here. CUDA 13 gives a bad shape the
    // same code as any bad argument.
    const cudaError_t unchecked = cudaGetLastError();
    if (unchecked == cudaErrorInvalidValue) {
      throw Outcome{"launch-error", cudaGetErrorName(unchecked),
                    "cudaErrorInvalidValue: CUDA refused a launch, or another unchecked call"};
    }
    SYNCLAB_CHECK(unchecked);
    on_each_gpu([](int /*gpu*/) { SYNCLAB_CHECK(cudaDeviceSynchronize()); });
    if (is_measured) solve_time_ += std::chrono::steady_clock::now() - begin;

    // Each GPU has a clock of its own, so a timeline shows only the first.
    const bool wants_timeline = is_measured && option("timeline") != 0;
    on_each_gpu([&](int gpu) { detail::examine_log(wants_timeline && gpu == 0, deadline); });
  }

  // Ends with GPU 0.
  template <class Step>
  void on_each_gpu(Step step) const {
    for (int gpu = gpus_ - 1; gpu >= 0; --gpu) {
      if (gpus_ > 1) SYNCLAB_CHECK(cudaSetDevice(gpu));
      step(gpu);
    }
  }

  const Options& options_;
  Random random_;
  int gpus_ = 1;
  std::size_t compared_ = 0;
  std::chrono::duration<double, std::micro> solve_time_{};
};

namespace detail {

inline bool is_refused_launch(cudaError_t code) {
  return code == cudaErrorCooperativeLaunchTooLarge || code == cudaErrorInvalidConfiguration ||
         code == cudaErrorLaunchOutOfResources || code == cudaErrorInvalidClusterSize ||
         code == cudaErrorLaunchPendingCountExceeded;
}

template <class Body>
Outcome run_trial(Trial& trial, Body body) {
  try {
    body(trial);
    Trial::require(trial.compared() > 0, "unverified", "the program compared no result");
    return {"ok", "",
            count_of(trial.compared(), "value matches", "values match") + " the CPU reference"};
  } catch (const Outcome& outcome) {
    return outcome;
  } catch (const CudaError& error) {
    cudaGetLastError();  // or the next trial would fail for it too
    return {is_refused_launch(error.code()) ? "launch-error" : "fault",
            cudaGetErrorName(error.code()), error.what(), error.file(), error.line()};
  }
}

template <class Body>
int run_all_trials(const Options& options, Body body) {
  const int repeat = options["repeat"];
  int failed = 0;
  for (int index = 0; index < repeat; ++index) {
    const std::uint64_t seed = static_cast<std::uint64_t>(options["seed"]) + index;
    Trial trial(options, seed);
    const auto begin = std::chrono::steady_clock::now();
    const Outcome outcome = run_trial(trial, body);
    const std::chrono::duration<double, std::micro> whole =
        std::chrono::steady_clock::now() - begin;

    const bool is_first_failure = outcome.verdict != "ok" && ++failed == 1;
    if (is_first_failure || repeat == 1) {
      std::printf("%s: %s\n", outcome.verdict.c_str(), outcome.message.c_str());
    }
    Record("trial")
        .add("seed", seed)
        .add("verdict", outcome.verdict)
        .add("rule", outcome.rule)
        .add("message", outcome.message)
        .add("file", outcome.file)
        .add("line", outcome.line)
        .add("microseconds", trial.microseconds())
        .add("trial_microseconds", whole.count())
        .write();
    // A fault leaves the context unusable, so later trials would say nothing.
    if (outcome.verdict == "fault") return 1;
  }
  if (repeat > 1) std::printf("%d of %d runs passed\n", repeat - failed, repeat);
  return failed == 0 ? 0 : 1;
}

}  // namespace detail

// A lab's main function. `body` takes a Trial; `defaults` declares the problem's own options.
// Returns 0 if every trial passed, 1 if one failed, 2 for a wrong call and 3 with no GPU.
template <class Body>
int run_trials(int argc, char** argv, Body body,
               std::initializer_list<Options::Default> defaults = {}) {
  try {
    const Options options(argc, argv, defaults);
    int devices = 0;
    if (const cudaError_t code = cudaGetDeviceCount(&devices); code != cudaSuccess)
      throw NoGpu(cudaGetErrorString(code));
    return detail::run_all_trials(options, body);
  } catch (const NoGpu& lack) {
    std::fprintf(stderr, "no usable GPU: %s\n", lack.what());
    return 3;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    if (dynamic_cast<const BadOption*>(&error) != nullptr)
      detail::Record("bad-option").add("message", error.what()).write();
    return 2;
  }
}

}  // namespace synclab
