#include "bench/benchmarks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "driver/gpu_run.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace synclab {
namespace {

struct Benchmark {
  std::string_view name;
  std::string_view file;
  bool rdc = false;
};

constexpr std::array<Benchmark, 9> all_benchmarks{{{"grid-barrier", "barriers.cu"},
                                                   {"grid-barrier", "launches.cu"},
                                                   {"grid-barrier", "tail_launches.cu", true},
                                                   {"stencil", "stencil.cu"},
                                                   {"scan", "scan.cu"},
                                                   {"task-graph", "task_graph.cu"},
                                                   {"smith-waterman", "smith_waterman.cu"},
                                                   {"megakernel", "megakernel.cu"},
                                                   {"split-k", "split_k.cu"}}};
constexpr ProcessLimits limits{.seconds = 600};

std::vector<Benchmark> choose_benchmarks(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(all_benchmarks, name, &Benchmark::name) == 0) {
      throw Error(fmt::format("there is no benchmark '{}'; choose {}", name, benchmark_names));
    }
  }
  std::vector<Benchmark> chosen(all_benchmarks.begin(), all_benchmarks.end());
  std::erase_if(chosen, [&](const Benchmark& benchmark) {
    return !names.empty() && std::ranges::count(names, benchmark.name) == 0;
  });
  return chosen;
}

}  // namespace

Figures run_benchmarks(const Paths& paths, const std::vector<std::string>& names) {
  const std::vector<Benchmark> benchmarks = choose_benchmarks(names);
  const GpuSearch search = find_gpu();
  const auto refuse = [](const std::string& why) {
    return Error("bench needs a GPU, since the checker models order and not speed: " + why,
                 exit_no_answer);
  };
  if (!search.gpu) throw refuse(search.why_none);
  const Compiler compiler{.toolkit = find_toolkit(), .cache = BuildCache(paths.cache)};
  const GpuChoice choice = choose_gpu(search, compiler.toolkit);
  if (!choice.gpu) throw refuse(choice.why_none);

  ProgressLine progress("compiling the benchmarks");
  std::vector<GpuProgram> programs(benchmarks.size());
  run_in_parallel(benchmarks.size(), core_count(), [&](std::size_t index) {
    const Sources sources{
        .files = {paths.course / "common/bench/programs" / benchmarks[index].file},
        .include_folders = {paths.include},
        .rdc = benchmarks[index].rdc};
    programs[index] = compile_for_gpu(compiler, sources, choice.architecture);
  });

  Figures figures{choice.gpu->name, format_cuda_version(toolkit_version(compiler.toolkit))};
  for (std::size_t index = 0; index < benchmarks.size(); ++index) {
    const std::string file(benchmarks[index].file);
    progress.update("timing " + file);
    const ProcessResult result = run_process(
        {.arguments = {programs[index].executable}, .limits = limits, .separate_errors = true});
    if (result.succeeded()) {
      const std::vector<Timing> timings = parse_timings(result.output, "the output of " + file);
      figures.timings.insert(figures.timings.end(), timings.begin(), timings.end());
    } else {
      figures.failures.push_back(
          fmt::format("{} {}: {}", file, describe_ending(result, limits), trim(result.errors)));
    }
  }
  return figures;
}

}  // namespace synclab
