// The tool behind verify.sh and behind CTest's GPU tests.
#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <utility>

#include "gpu/verify.hpp"
#include "support/text.hpp"

namespace synclab::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage = R"(Usage:
  gpu-verify test LAB PROGRAM   judge one program ("lab" or a solution), and keep nothing
  gpu-verify measure LAB        record how often each program passes, and its times
  gpu-verify inspect LAB        add what compute-sanitizer and the driver say
  gpu-verify judge LAB          add what the command line says; this needs no GPU
  gpu-verify tables             rewrite the tables of docs/measurements.md
  gpu-verify tables-match       fail if those tables differ from the records
)";

fs::path data_folder() { return source_dir() / "docs/data/gpu"; }
fs::path record_path(const Lab& lab) { return data_folder() / (lab.id + ".json"); }

std::vector<std::string> program_names(const Lab& lab) {
  std::vector<std::string> names{"lab"};
  for (const fs::path& solution : lab.solutions) names.push_back(solution.stem());
  return names;
}

// Nothing bounds the hang of a checker-only lab, so its faulty program never reaches a GPU.
bool may_launch(const Lab& lab, const std::string& name) {
  return name != "lab" || lab.gpu_shows != "checker-only";
}

// Skips unless the machine can run this lab.
Json describe_machine(const Lab& lab) {
  const RunResult gpus = run_program(
      {"nvidia-smi", "--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader"});
  const std::vector<std::string> gpu = split(gpus.out.substr(0, gpus.out.find('\n')), ',');
  if (gpus.status != 0 || gpu.size() != 3) skip("there is no GPU");
  const int architecture = std::stoi(replace_all(gpu[2], ".", ""));
  if (architecture < lab.compute_capability) {
    skip(fmt::format("{} needs sm_{}", lab.name, lab.compute_capability));
  }
  // The program itself finds out whether they have peer access.
  if (std::cmp_less(split_lines(gpus.out).size(), lab.devices))
    skip(fmt::format("{} needs {} GPUs", lab.name, lab.devices));
  if (!lab.toolkit_is_recent_enough) skip(lab.name + " needs a newer CUDA toolkit");
  if (!fs::exists(gpu_program(lab, "lab"))) skip("the labs were not built");
  return {{"gpu", gpu[0]},
          {"architecture", architecture},
          {"driver", std::string(trim(gpu[1]))},
          {"toolkit", SYNCLAB_TOOLKIT_VERSION}};
}

// Prints every failure in `seen`, however deep, and returns how many there were.
int report_failures(const std::string& where, const Json& seen) {
  if (!seen.is_object()) return 0;
  int count = 0;
  for (const auto& [key, value] : seen.items()) count += report_failures(where + " " + key, value);
  for (const Json& failure : seen.value("failures", Json::array())) {
    fmt::print("FAILED {}: {}\n", where, failure.get<std::string>());
    ++count;
  }
  return count;
}

Json measure(const Lab& lab, const std::string& name, const fs::path& outputs) {
  return name == "lab" ? measure_fault(lab, outputs) : measure_solution(lab, name, outputs);
}

bool has_kernels(const Lab& lab, const std::string& name) {
  return !lab.is_project || name != "lab";
}

int test_program(const Lab& lab, const std::string& name) {
  describe_machine(lab);
  Json seen = Json::object();
  if (has_kernels(lab, name)) seen["occupancy"] = sweep_occupancy(lab, name);
  if (may_launch(lab, name)) {
    const ScratchFolder outputs;
    seen["runs"] = measure(lab, name, outputs.path());
    for (const fs::path& file : files_in(outputs.path(), ".txt")) fmt::print("{}", read_file(file));
  }
  if (report_failures(lab.id + " " + name, seen) > 0) return 1;
  if (!may_launch(lab, name)) skip("this lab's faulty program runs only in the checker");
  return 0;
}

int save(const Lab& lab, const Json& record) {
  write_file(record_path(lab), record.dump(1) + "\n");
  return report_failures(lab.id, record) == 0 ? 0 : 1;
}

int measure_lab(const Lab& lab) {
  Json record{{"format", 1}, {"lab", lab.name}, {"machine", describe_machine(lab)}};
  for (const std::string& name : program_names(lab)) {
    record["programs"][name] = Json::object();
    if (may_launch(lab, name)) record["programs"][name]["runs"] = measure(lab, name, data_folder());
  }
  record["further"] = measure_further_runs(lab, data_folder());
  return save(lab, record);
}

// Such as "race (missing-acquire)".
std::string checker_verdict(const Lab& lab) {
  const fs::path file = source_dir() / "labs" / lab.name / "lab.cu";
  const Json report =
      Json::parse(run_synclab({"check", lab.id, file, "--json"}).out, nullptr, false);
  if (!report.is_object()) throw std::runtime_error("the checker gave no verdict on " + lab.name);
  std::string verdict = report.at("verdict");
  for (const Json& finding : report.at("findings")) {
    if (finding.at("kind") != verdict) continue;
    return fmt::format("{} ({})", verdict, finding.at("rule").get<std::string>());
  }
  return verdict;
}

int inspect_lab(const Lab& lab) {
  describe_machine(lab);
  Json record = Json::parse(read_file(record_path(lab)));
  for (const std::string& name : program_names(lab)) {
    Json& program = record["programs"][name];
    if (has_kernels(lab, name)) program["occupancy"] = sweep_occupancy(lab, name);
    if (name != "lab") {
      program["memcheck"] = sanitize_solution(lab, name);
    } else if (may_launch(lab, name)) {
      program["sanitizer"] = sanitize_fault(lab);
    }
  }
  return save(lab, record);
}

int judge_lab(const Lab& lab) {
  Json record = Json::parse(read_file(record_path(lab)));
  record["checker"] = checker_verdict(lab);
  if (has_kernels(lab, "lab")) {
    Json& faulty = record["programs"]["lab"];
    faulty["occupancy_command"] = compare_occupancy_command(
        lab, record.at("machine").at("architecture"), faulty.at("occupancy"));
  }
  return save(lab, record);
}

int update_tables(bool only_compare) {
  const fs::path path = source_dir() / "docs/measurements.md";
  const std::string page = read_file(path);
  const std::string current = with_current_tables(page, data_folder());
  if (current == page) return 0;
  if (only_compare) {
    fmt::print("docs/measurements.md differs from docs/data/gpu; run `gpu-verify tables`\n");
    return 1;
  }
  write_file(path, current);
  return 0;
}

int dispatch(const std::vector<std::string>& words) {
  const auto is = [&](const char* command, std::size_t arguments) {
    return words.size() == arguments + 1 && words[0] == command;
  };
  if (is("test", 2)) return test_program(find_lab(words[1]), words[2]);
  if (is("measure", 1)) return measure_lab(find_lab(words[1]));
  if (is("inspect", 1)) return inspect_lab(find_lab(words[1]));
  if (is("judge", 1)) return judge_lab(find_lab(words[1]));
  if (is("tables", 0)) return update_tables(false);
  if (is("tables-match", 0)) return update_tables(true);
  std::fputs(usage, stderr);
  return 2;
}

}  // namespace
}  // namespace synclab::test

int main(int argc, char** argv) {
  try {
    return synclab::test::dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "gpu-verify: {}\n", error.what());
    return 2;
  }
}
