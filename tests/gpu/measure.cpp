// Runs a lab's programs on the GPU, and judges what happened against its lab.json.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "gpu/verify.hpp"

namespace synclab::test {
namespace {

namespace fs = std::filesystem;

constexpr int fault_runs = 10;
constexpr int solution_runs = 100;
constexpr double longest_deadlock_report_us = 3e6;

Json spread(std::vector<double> values) {
  std::ranges::sort(values);
  const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  return {{"least", values.front()}, {"median", median}, {"most", values.back()}};
}

// One process runs all the trials, since starting CUDA takes longer than most of them. Only a
// fault, which leaves its context unusable, calls for another. The first process's result is
// returned.
RunResult run_trials(const fs::path& program, const std::vector<std::string>& arguments, int runs,
                     const fs::path& record) {
  write_file(record, "");
  std::vector<RunResult> results;
  for (int done = 0; done < runs;) {
    std::vector<std::string> command{program, "--seed", std::to_string(done + 1), "--repeat",
                                     std::to_string(runs - done)};
    command.insert(command.end(), arguments.begin(), arguments.end());
    results.push_back(run_with_backstop(command, {.environment = {{"SYNCLAB_RECORD", record}}}));

    const std::vector<Json> events = parse_lines(read_file(record));
    if (events.empty() || events.back().value("verdict", "") != "fault") break;
    const int last_seed = events.back().at("seed");
    if (last_seed == done) break;
    done = last_seed;
  }
  return results.front();
}

Json repeat(const fs::path& program, const std::vector<std::string>& arguments, int runs,
            const fs::path& output) {
  const ScratchFolder folder;
  const RunResult result = run_trials(program, arguments, runs, folder / "record");
  // The harness exits 3 when CUDA finds no device.
  if (result.status == 3) skip(result.err);
  write_file(output, without_source_dir(result.out + result.err));

  std::map<std::string, int> verdicts;
  std::vector<double> solve_times;
  std::vector<double> trial_times;
  std::map<std::string, std::vector<double>> notes;
  for (const Json& event : parse_lines(read_file(folder / "record"))) {
    if (event.at("event") == "trial") {
      ++verdicts[event.at("verdict")];
      solve_times.push_back(event.at("microseconds"));
      trial_times.push_back(event.at("trial_microseconds"));
    } else if (event.at("event") == "note" && event.at("value").is_number()) {
      const std::string name = event.at("name");
      const std::string unit = event.at("unit");
      notes[unit.empty() ? name : name + " (" + unit + ")"].push_back(event.at("value"));
    }
  }

  Json seen{{"runs", solve_times.size()}, {"verdicts", verdicts}, {"failures", Json::array()}};
  if (result.status > 1 || solve_times.empty()) {
    seen["failures"].push_back(fmt::format("it ended with status {}", result.status));
  }
  if (solve_times.empty()) return seen;
  seen["solve_us"] = spread(solve_times);
  seen["trial_us"] = spread(trial_times);
  for (const auto& [name, values] : notes) seen["notes"][name] = spread(values);
  return seen;
}

Json expect_to_pass(Json seen, int runs) {
  const int passed = seen.at("verdicts").value("ok", 0);
  if (passed != runs) seen["failures"].push_back(fmt::format("{} of {} runs passed", passed, runs));
  return seen;
}

}  // namespace

fs::path gpu_program(const Lab& lab, const std::string& name) {
  return build_dir() / "labs" / (lab.id + "-" + name);
}

RunResult run_with_backstop(std::vector<std::string> command, const RunOptions& options) {
  command.insert(command.begin(), {"timeout", "--kill-after=5", "60"});
  return run_program(command, options);
}

std::vector<Json> parse_lines(const std::string& text) {
  std::vector<Json> objects;
  for (const std::string& line : split_lines(text)) objects.push_back(Json::parse(line));
  return objects;
}

Json measure_fault(const Lab& lab, const fs::path& outputs) {
  const fs::path program = gpu_program(lab, "lab");
  Json seen = repeat(program, {}, fault_runs, outputs / (lab.id + "-lab.txt"));

  int shown = 0;
  for (const auto& [verdict, count] : seen.at("verdicts").items()) {
    if (is_one_of(verdict, lab.gpu_verdicts)) shown += count.get<int>();
  }
  const int passed = seen.at("verdicts").value("ok", 0);
  const int runs = seen.at("runs");
  const std::string verdicts = seen.at("verdicts").dump();
  if (lab.gpu_shows == "fails" && shown != fault_runs) {
    seen["failures"].push_back("the fault should show in every run: " + verdicts);
  } else if (lab.gpu_shows == "hides" && (2 * passed <= runs || shown + passed != runs)) {
    seen["failures"].push_back("the fault should usually hide: " + verdicts);
  } else if (lab.gpu_shows == "untried" && shown + passed != runs) {
    seen["failures"].push_back("the fault showed in another way: " + verdicts);
  }
  if (seen.at("verdicts").contains("deadlock") &&
      seen.at("trial_us").at("most") > longest_deadlock_report_us) {
    seen["failures"].push_back("a deadlock took more than 3 s to report");
  }

  for (std::size_t i = 0; i < lab.preludes.size(); ++i) {
    const std::string file = i == 0 ? "prelude" : fmt::format("prelude-{}", i + 1);
    Json prelude =
        repeat(program, lab.preludes[i], fault_runs, outputs / (lab.id + "-" + file + ".txt"));
    prelude["arguments"] = lab.preludes[i];
    seen[file] = expect_to_pass(prelude, fault_runs);
  }
  return seen;
}

Json measure_solution(const Lab& lab, const std::string& name, const fs::path& outputs) {
  const fs::path output = outputs / (lab.id + "-" + name + ".txt");
  return expect_to_pass(repeat(gpu_program(lab, name), {}, solution_runs, output), solution_runs);
}

Json measure_further_runs(const Lab& lab, const fs::path& outputs) {
  Json seen = Json::object();
  const std::string list = read_file(source_dir() / "tests/gpu/further_runs.txt");
  for (const std::string& line : split_lines(list)) {
    const std::vector<std::string> words = split_words(line);
    if (words.empty() || fs::path(words[0]).parent_path().filename() != lab.name) continue;
    const std::string name = fs::path(words[0]).stem();
    const std::string output = lab.id + "-" + name + (words.size() > 1 ? "-further.txt" : ".txt");
    seen[line] = expect_to_pass(repeat(gpu_program(lab, name), {words.begin() + 1, words.end()},
                                       solution_runs, outputs / output),
                                solution_runs);
  }
  return seen;
}

}  // namespace synclab::test
