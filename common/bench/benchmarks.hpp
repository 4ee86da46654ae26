// Builds the programs in programs/ for this GPU, and runs them one at a time.
#pragma once

#include <string>
#include <vector>

#include "bench/figures.hpp"
#include "driver/paths.hpp"

namespace synclab {

inline constexpr const char* benchmark_names =
    "grid-barrier, stencil, scan, task-graph, smith-waterman, megakernel or split-k";

// With no names it runs them all. A program that fails adds no figure, and does not keep the others
// from running.
Figures run_benchmarks(const Paths& paths, const std::vector<std::string>& names);

}  // namespace synclab
