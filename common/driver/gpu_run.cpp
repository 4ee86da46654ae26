#include "driver/gpu_run.hpp"

#include <fmt/core.h>

#include "support/files.hpp"

namespace synclab {

GpuChoice choose_gpu(const GpuSearch& search, const Toolkit& toolkit, GpuNeeds needs) {
  const auto refuse = [](const std::string& why) { return GpuChoice{{}, 0, why}; };
  if (!search.gpu) return refuse(search.why_none);
  const Gpu& gpu = *search.gpu;
  if (gpu.compute_capability < needs.compute_capability) {
    return refuse(fmt::format("this lab needs sm_{} or newer, and the {} is sm_{}",
                              needs.compute_capability, gpu.name, gpu.compute_capability));
  }
  if (1 + gpu.peers < needs.devices) {
    return refuse(fmt::format("this lab needs {} GPUs with peer access, and the {} has {}",
                              needs.devices, gpu.name,
                              gpu.peers == 0 ? "no peer" : fmt::format("only {}", gpu.peers)));
  }

  const int version = toolkit_version(toolkit);
  if (version / 1000 > search.driver_version / 1000) {
    return refuse(fmt::format(
        "the toolkit (CUDA {}) is newer than the driver (CUDA {}); update the driver, or set "
        "CUDACXX to an older nvcc",
        format_cuda_version(version), format_cuda_version(search.driver_version)));
  }
  const int architecture = best_architecture(toolkit, gpu.compute_capability);
  if (architecture == 0) {
    return refuse(fmt::format("the {} (sm_{}) is too old for CUDA {}", gpu.name,
                              gpu.compute_capability, format_cuda_version(version)));
  }
  return {gpu, architecture, ""};
}

GpuRun run_on_gpu(const Compiler& compiler, const GpuProgram& program,
                  const std::vector<std::string>& arguments, const ProcessLimits& limits) {
  const TemporaryFolder folder(compiler.cache.scratch());
  const fs::path record = folder.path() / "record";
  Invocation invocation{{program.executable}, {{"SYNCLAB_RECORD", record}}, {}, limits};
  invocation.arguments.insert(invocation.arguments.end(), arguments.begin(), arguments.end());
  return {run_process(invocation), read_harness_record(record)};
}

}  // namespace synclab
