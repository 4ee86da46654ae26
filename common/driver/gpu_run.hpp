// Runs a program on the real GPU.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/compiler.hpp"
#include "driver/gpu.hpp"
#include "driver/harness_record.hpp"

namespace synclab {

// The GPU, if the driver, the toolkit and the card itself allow a program to use it.
struct GpuChoice {
  std::optional<Gpu> gpu;
  int architecture = 0;  // to compile for
  std::string why_none;
};

GpuChoice choose_gpu(const GpuSearch& search, const Toolkit& toolkit, GpuNeeds needs = {});

struct GpuRun {
  ProcessResult process;
  HarnessRecord record;
};

// The time limit is a backstop: labs' waits give up by themselves long before it.
GpuRun run_on_gpu(const Compiler& compiler, const GpuProgram& program,
                  const std::vector<std::string>& arguments, const ProcessLimits& limits);

}  // namespace synclab
