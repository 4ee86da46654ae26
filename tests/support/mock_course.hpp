// A one-lab course with a mock toolkit and a mock driver, for testing the command line quickly
// and with no GPU. Its programs are shell scripts: see mock/nvcc.
#pragma once

#include <cuda.h>

#include <filesystem>
#include <string>
#include <vector>

#include "findings/protocol.hpp"
#include "support/support.hpp"

namespace synclab::test {

class MockCourse {
 public:
  MockCourse() {
    write("labs/07-mock/lab.json", R"({"format": 1, "title": "Mock lab", "summary": "In short.",
      "why": "The reason.", "minutes": 5, "points": 10,
      "needs": {"compute_capability": 80, "toolkit": "12.4", "rdc": false},
      "finding": {"kinds": ["deadlock"], "rules": ["not-resident"]},
      "gpu": {"shows": "fails", "verdicts": ["deadlock"]}, "solution": "fix.cu",
      "kernels": [{"name": "kernel", "threads": 256}], "rules": []})");
    write_lab("trial deadlock; exit 1\n");
    write_solution("trial ok\n");
    write_result("default", {});
    options.directory = folder.path();
    options.environment = {{"SYNCLAB_COURSE", folder.path()},
                           {"SYNCLAB_WORK", folder / "work"},
                           {"SYNCLAB_CACHE", folder / "cache"},
                           {"CUDACXX", source_dir() / "tests/support/mock/nvcc"},
                           {"MOCK_TOOLKIT", std::to_string(CUDA_VERSION / 1000) + ".4"},
                           {"LD_LIBRARY_PATH", build_dir() / "tests/mock"}};
  }

  void write(const std::string& name, const std::string& text) const {
    write_file(folder / name, text);
  }
  void write_lab(const std::string& script) const { write("labs/07-mock/lab.cu", script); }
  void write_solution(const std::string& script) const {
    write("solutions/07-mock/fix.cu", script);
  }

  // What the checker's runtime would report for one seed, or for "default".
  void write_result(const std::string& seed, const checker::ScheduleResult& result) const {
    write("results/" + seed, checker::serialize(result));
  }

  void edit_description(const std::string& from, const std::string& to) const {
    std::string text = read_file(folder / "labs/07-mock/lab.json");
    write("labs/07-mock/lab.json", text.replace(text.find(from), from.size(), to));
  }

  void set(const std::string& variable, const std::string& value) {
    options.environment[variable] = value;
  }
  void remove_gpu() { set("MOCK_INIT", "100"); }

  [[nodiscard]] RunResult synclab(const std::vector<std::string>& arguments) const {
    return run_synclab(arguments, options);
  }

  // Runs a shell script in which "$0" is synclab.
  [[nodiscard]] RunResult shell(const std::string& script) const {
    return run_program({"bash", "-c", script, build_dir() / "bin/synclab"}, options);
  }

  [[nodiscard]] bool has(const std::string& name) const {
    return std::filesystem::exists(folder / name);
  }

  ScratchFolder folder;
  RunOptions options;
};

}  // namespace synclab::test
