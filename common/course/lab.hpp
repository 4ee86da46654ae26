// The labs, as their folders and lab.json files describe them. docs/formats.md has the fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "driver/gpu.hpp"
#include "driver/paths.hpp"
#include "report/report.hpp"

namespace synclab {

enum class GpuShows : std::uint8_t { fails, hides, untried, checker_only };

struct LabNeeds {
  GpuNeeds gpu;
  int toolkit = 0;  // 12040 for CUDA 12.4
  bool rdc = false;
  bool concurrency = false;  // its answers may take it that launched work which fits does start
};

struct Prelude {
  std::string title;
  std::vector<std::string> arguments;
};

struct LabKernel {
  std::string name;
  int threads = 0;
  std::size_t dynamic_shared_bytes = 0;
};

struct LabSize {
  Size size;
  std::vector<std::string> waives;  // the rules that make no sense at this size
};

// The size for the game and for the exhaustive search.
struct TinySize {
  std::vector<std::string> arguments;
  int sms = 0;
  int blocks_per_sm = 0;
};

struct Lab {
  std::string id;    // "01"
  std::string name;  // "01-global-barrier"
  std::string kind;  // "fix" or "build"
  std::string title;
  std::string summary;
  std::string why;
  int minutes = 0;
  double points = 0;
  LabNeeds needs;
  std::vector<std::string> finding_kinds;
  std::vector<std::string> finding_rules;
  GpuShows gpu_shows = GpuShows::fails;
  std::vector<std::string> gpu_verdicts;
  std::vector<Prelude> preludes;
  std::string fault_title;
  std::vector<LabKernel> kernels;
  std::vector<Limit> rules;
  std::vector<Limit> goals;
  std::vector<LabSize> sizes;
  std::optional<TinySize> tiny;

  std::filesystem::path folder;
  std::filesystem::path source;
  std::filesystem::path lesson;
  std::filesystem::path work_copy;  // where `start` puts it

  // A student's handout has none of these files.
  std::filesystem::path shown_solution;
  std::filesystem::path debrief;
  std::vector<std::filesystem::path> solutions;
};

// Whether the lab's faulty program may pass on a GPU.
inline bool may_hide(const Lab& lab) {
  return lab.gpu_shows == GpuShows::hides || lab.gpu_shows == GpuShows::untried;
}

// Throws Error if the lab has none.
const TinySize& tiny_size(const Lab& lab);

// In the order of their numbers.
std::vector<Lab> load_course(const Paths& paths);

// Takes `1`, `01`, `01-global-barrier` or the lab's path.
std::optional<Lab> try_find_lab(const Paths& paths, const std::string& spelling);

// As try_find_lab, but throws an Error that lists the labs.
Lab find_lab(const Paths& paths, const std::string& spelling);

}  // namespace synclab
