// What the benchmark programs share: verify, warm up, time, and print one JSON object a line.
// Each program also runs in the checker, on a small problem; there it verifies and times nothing.
#pragma once

#include <algorithm>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <synclab/harness/buffer.cuh>
#include <synclab/harness/check.cuh>
#include <synclab/harness/random.hpp>
#include <synclab/harness/stream.cuh>

namespace synclab::bench {

inline constexpr int timed_runs = 15;

template <class T>
constexpr T size_for(T gpu, T checker) {
  return virtual_device::active ? checker : gpu;
}

inline int sms() { return device_attribute(cudaDevAttrMultiProcessorCount); }

// A cooperative method is left out on a GPU that is too small for its grid.
template <class Kernel>
bool fits(Kernel kernel, int blocks, int threads) {
  int per_sm = 0;
  SYNCLAB_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel, threads, 0));
  return per_sm * sms() >= blocks;
}

// Of the code, which is built for the device. Clusters and dependent launch need it.
inline bool is_sm_90_or_later() {
#if defined(__CUDA_ARCH_LIST__)
  constexpr int compiled_for = std::min({__CUDA_ARCH_LIST__});
#else
  constexpr int compiled_for = 0;
#endif
  return compiled_for >= 900;
}

// Lets the next launch start, and waits for the one before. It does nothing in other launches.
__device__ inline void follow_previous_launch() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

// The same, but the next launch may start only when this one does its work. That keeps blocks of
// later launches from crowding into some SMs, and is faster for some kernels.
__device__ inline void follow_previous_launch_closely() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

// Has the address worked out by now. Left alone, the compiler puts that off until after the wait
// for the previous launch, where it counts.
template <class T>
__device__ T* settled(T* address) {
  if (address == nullptr) __trap();
  return address;
}

enum class Role : std::uint8_t {
  ours,
  baseline,  // the fastest of these is what ours is compared with
  other
};

// One problem, which several methods solve.
struct Case {
  std::string name;
  int blocks_per_sm = 0;           // 0 where each method chooses its own grid
  int steps = 1;                   // times are divided by this
  std::function<void()> prepare;   // poisons the outputs, in the default stream
  std::function<bool()> is_right;  // after a run
};

using Work = std::function<void()>;

// Every run is made in this stream, which waits for the default one.
inline cudaStream_t stream() {
  static const Stream owned;
  return owned;
}

// Verifies a first run, which also warms up, and the last timed one.
inline void measure(const Case& problem, const std::string& method, Role role, const Work& work) {
  const Event start;
  const Event stop;
  const auto run = [&] {
    problem.prepare();
    SYNCLAB_CHECK(cudaEventRecord(start, stream()));
    work();
    SYNCLAB_CHECK(cudaGetLastError());
    SYNCLAB_CHECK(cudaEventRecord(stop, stream()));
    SYNCLAB_CHECK(cudaEventSynchronize(stop));
    float milliseconds = 0;
    SYNCLAB_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds * 1e6 / problem.steps;
  };
  const auto verify = [&] {
    if (!problem.is_right()) throw std::runtime_error(problem.name + ": wrong result by " + method);
  };

  run();
  verify();
  if (virtual_device::active) return;

  run();
  std::vector<double> times(timed_runs);
  std::generate(times.begin(), times.end(), run);
  verify();

  std::sort(times.begin(), times.end());
  const char* const roles[] = {"ours", "baseline", "other"};
  std::printf(R"({"name": "%s", "blocks_per_sm": %d, "method": "%s", "role": "%s", )"
              R"("ns": %.1f, "least_ns": %.1f, "most_ns": %.1f})"
              "\n",
              problem.name.c_str(), problem.blocks_per_sm, method.c_str(),
              roles[static_cast<int>(role)], times[timed_runs / 2], times.front(), times.back());
}

template <class T>
void fill(const DeviceBuffer<T>& buffer, int byte) {
  SYNCLAB_CHECK(cudaMemsetAsync(buffer.data(), byte, buffer.bytes()));
}

// Takes over `graph`, and returns work that replays it.
inline Work replay(cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  const cudaError_t error = cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphDestroy(graph);
  SYNCLAB_CHECK(error);
  const std::shared_ptr<CUgraphExec_st> owned(executable, cudaGraphExecDestroy);
  return [owned] { SYNCLAB_CHECK(cudaGraphLaunch(owned.get(), stream())); };
}

inline Work as_graph(const Work& work) {
  cudaGraph_t graph = nullptr;
  SYNCLAB_CHECK(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
  work();
  SYNCLAB_CHECK(cudaStreamEndCapture(stream(), &graph));
  return replay(graph);
}

struct Launcher {
  bool is_dependent = false;
  bool is_cooperative = false;
  std::size_t shared_bytes = 0;

  [[nodiscard]] Launcher cooperatively() const { return {is_dependent, true}; }

  template <class... Parameters, class... Arguments>
  void operator()(void (*kernel)(Parameters...), int blocks, int threads,
                  Arguments&&... arguments) const {
    cudaLaunchAttribute attributes[2] = {};
    unsigned count = 0;
    if (is_dependent) {
      attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
      attributes[count++].val.programmaticStreamSerializationAllowed = 1;
    }
    if (is_cooperative) {
      attributes[count].id = cudaLaunchAttributeCooperative;
      attributes[count++].val.cooperative = 1;
    }
    const cudaLaunchConfig_t config{dim3(blocks), dim3(threads), shared_bytes,
                                    stream(),     attributes,    count};
    SYNCLAB_CHECK(cudaLaunchKernelEx(&config, kernel, std::forward<Arguments>(arguments)...));
  }
};

// Measures a chain of launches in each way of queueing it. Its kernels must call
// follow_previous_launch() before they touch what another one writes.
inline void measure_launches(const Case& problem, const std::string& method, Role role,
                             const std::function<void(Launcher)>& chain) {
  measure(problem, method + ", host loop", role, [&] { chain({}); });
  measure(problem, method + ", graph", role, as_graph([&] { chain({}); }));
  if (!is_sm_90_or_later()) return;
  measure(problem, method + ", graph with dependent launch", role,
          as_graph([&] { chain({true}); }));
}

// The same in a graph alone, with dependent launch where there is that.
inline void measure_fastest_launches(const Case& problem, const std::string& method, Role role,
                                     const std::function<void(Launcher)>& chain) {
  measure(problem, method, role, as_graph([&] { chain({is_sm_90_or_later()}); }));
}

inline int run_benchmark(void (*benchmark)()) {
  try {
    benchmark();
    return 0;
  } catch (const CudaError& error) {
    std::fprintf(stderr, "%s:%d: %s\n", error.file(), error.line(), error.what());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}

}  // namespace synclab::bench
