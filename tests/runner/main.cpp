// Judges one file of the course or of the checker's tests, through the built command line. CMake
// finds the files and makes a test of each, so that they run side by side and can be picked by lab.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>

#include "support/all_answers.hpp"
#include "support/labs.hpp"
#include "support/quotes.hpp"
#include "support/support.hpp"

namespace synclab::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

constexpr const char* usage = R"(Usage: test-runner KIND FILE, with FILE relative to the checkout
  lab        the checker gives the verdict and the rule that its lab.json names
  solution   the checker passes it; the one that lab.json names also meets every goal
  dodge      the checker passes it, and it misses the goals of its first line: // expect: misses NAME
  near-miss  the checker rejects it as its first line says: // expect: VERDICT [RULE]
  report     the checker's verdict is the folder's name, and its report is in FILE.expected
  page       the code and output that it quotes are current
  join       prints the path of a header that adds every answer to the lab's own file
  show       prints the report on an answer that the tests keep; options for `check` may follow
  play       the same for `play`
)";

// The words after `marker` on one of the first lines of a file.
Words directive(const fs::path& file, const std::string& marker) {
  for (const std::string& line : split_lines(read_file(source_dir() / file))) {
    const std::size_t at = line.find(marker);
    if (at != std::string::npos) return split_words(line.substr(at + marker.size()));
    if (line.find("//") == std::string::npos) break;
  }
  return {};
}

// The learner's own files must neither change a result nor be touched.
RunResult run_as_newcomer(const Words& arguments, Environment environment = {}) {
  const ScratchFolder work;
  environment["SYNCLAB_WORK"] = work / "work";
  return run_synclab(arguments, {.environment = environment});
}

int exit_status_of(const std::string& verdict) {
  if (verdict == "ok") return 0;
  if (verdict == "compile-error") return 2;
  return verdict == "unsupported" || verdict == "undecided" ? 3 : 1;
}

Words missed_goals(const nlohmann::json& report) {
  Words names;
  for (const auto& goal : report.at("goals")) {
    if (goal.at("met") == false) names.push_back(goal.at("name"));
  }
  return names;
}

struct Expected {
  Words verdicts;
  Words rules = {};                  // with none, any rule will do
  std::optional<Words> missed = {};  // all the goals that it must miss, in order
};

bool expect(Words arguments, const Expected& expected, const Environment& environment = {}) {
  const auto& [verdicts, rules, missed] = expected;
  // CTest fills the cores, and a second job would only run schedules that a finding makes needless.
  arguments.insert(arguments.begin(), {"check", "--json", "--jobs", "1"});
  const RunResult result = run_as_newcomer(arguments, environment);
  const auto report = nlohmann::json::parse(result.out, nullptr, false);
  if (report.is_object()) {
    const std::string verdict = report.at("verdict");
    bool has_rule = rules.empty();
    for (const auto& finding : report.at("findings")) {
      has_rule |= finding.at("kind") == verdict && is_one_of(finding.at("rule"), rules);
    }
    if (is_one_of(verdict, verdicts) && has_rule && result.status == exit_status_of(verdict)) {
      if (!missed || *missed == missed_goals(report)) return true;
      fmt::print("expected it to miss [{}], but its goals are:\n{}\n", fmt::join(*missed, " "),
                 report.at("goals").dump(2));
      return false;
    }
  }
  fmt::print("expected {} {}, but `synclab {}` exited with {} and said:\n{}{}",
             fmt::join(verdicts, " or "), fmt::join(rules, " or "), fmt::join(arguments, " "),
             result.status, result.out, result.err);
  return false;
}

Lab lab_of(const fs::path& file) {
  Lab lab = find_lab(file.parent_path().filename().string().substr(0, 2));
  if (!lab.toolkit_is_recent_enough) skip(lab.name + " needs a newer CUDA toolkit");
  return lab;
}

fs::path own_file(const Lab& lab) { return fs::path("labs") / lab.name / "lab.cu"; }

bool expect_of_answer(const fs::path& file, const Expected& expected) {
  const Lab lab = lab_of(file);
  return expect({lab.id, own_file(lab)}, expected, environment_for(lab, file));
}

// For whoever writes a lab.
int show(const std::string& command, const fs::path& file, const Words& options) {
  const Lab lab = lab_of(file);
  Words arguments{command, lab.id, own_file(lab)};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const RunResult result = run_as_newcomer(arguments, environment_for(lab, file));
  fmt::print("{}", result.out);
  fmt::print(stderr, "{}", result.err);
  return result.status;
}

bool test_near_miss(const fs::path& file) {
  const Words expected = directive(file, "// expect:");
  const Words rejections{"deadlock", "race", "fault", "launch-error", "wrong-result"};
  if (expected.empty() || expected.size() > 2 || !is_one_of(expected[0], rejections)) {
    throw std::runtime_error(
        "line 1 must be `// expect: VERDICT [RULE]`, with a verdict that rejects");
  }
  return expect_of_answer(file, {{expected[0]}, {expected.begin() + 1, expected.end()}});
}

bool test_solution(const fs::path& file) {
  const Lab lab = lab_of(file);
  const auto described =
      nlohmann::json::parse(read_file(source_dir() / "labs" / lab.name / "lab.json"));
  const bool is_named = file == fs::path("solutions") / lab.name / described.value("solution", "");
  return expect_of_answer(file, {{"ok"}, {}, is_named ? std::optional(Words{}) : std::nullopt});
}

bool test_dodge(const fs::path& file) {
  const Words goals = directive(file, "// expect: misses");
  if (goals.empty()) throw std::runtime_error("line 1 must be `// expect: misses GOAL...`");
  return expect_of_answer(file, {{"ok"}, {}, goals});
}

// A comment at the top, `// check: --sms 2`, adds to the command line.
bool test_report(const fs::path& file) {
  Words arguments = directive(file, "// check:");
  arguments.insert(arguments.begin(), file);
  const std::string verdict = file.parent_path().filename();
  // A program that passes every schedule below need not be put through them all twice.
  Words for_json = arguments;
  if (verdict == "ok" && !is_one_of("--schedules", arguments))
    for_json.insert(for_json.begin(), {"--schedules", "2"});
  if (!expect(for_json, {{verdict}})) return false;

  arguments.insert(arguments.begin(), "check");
  const RunResult result = run_as_newcomer(arguments);
  const std::string& report = result.out;
  if (result.status != exit_status_of(verdict)) {
    fmt::print("expected {}, but it exited with {}:\n{}{}", verdict, result.status, report,
               result.err);
    return false;
  }
  const fs::path expected = (source_dir() / file).replace_extension(".expected");
  if (std::getenv("SYNCLAB_UPDATE_EXPECTED") != nullptr) write_file(expected, report);
  if (fs::exists(expected) && split_lines(read_file(expected)) == split_lines(report)) return true;

  const ScratchFolder folder;
  write_file(folder / "actual", report);
  fmt::print("{}If the new report is right: ./synclab test --checker --update-expected\n",
             run_program({"diff", "-uN", expected, folder / "actual"}).out);
  return false;
}

bool needs_answers(const Quote& quote) {
  return quote.source.find("solutions/") != std::string::npos ||
         quote.source.find("tests/") != std::string::npos ||
         (quote.is_output && quote.source.starts_with("run "));
}

// A check or a game of a lab shares its build with the lab's other tests.
RunResult run_quoted(const Words& command) {
  const bool checks_lab =
      command.size() > 1 && is_one_of(command[0], {"check", "play"}) && command[1].size() == 2;
  return run_as_newcomer(command,
                         checks_lab ? environment_for(find_lab(command[1]), "") : Environment{});
}

bool test_page(const fs::path& page) {
  bool current = true;
  std::map<std::string, std::string> outputs;
  for (const Quote& quote : find_quotes(read_file(source_dir() / page))) {
    if (is_handout() && needs_answers(quote)) {
      fmt::print("a handout cannot check line {}, which quotes {}\n", quote.line, quote.source);
      continue;
    }
    if (quote.is_output && !outputs.contains(quote.source)) {
      const RunResult result = run_quoted(split_words(quote.source));
      outputs[quote.source] = result.out + result.err;
    }
    const std::string source =
        quote.is_output ? outputs[quote.source] : read_file(source_dir() / quote.source);
    const std::string drifted = first_drifted_line(quote.lines, source);
    if (drifted.empty()) continue;
    current = false;
    fmt::print("{}:{}: `{}` does not have this line in its place:\n  {}\n", page.string(),
               quote.line, quote.source, drifted);
    if (quote.is_output) fmt::print("It now prints:\n{}\n", source);
  }
  return current;
}

bool test_file(const std::string& kind, const fs::path& file) {
  if (kind == "lab") {
    const Lab lab = lab_of(file);
    return expect_of_answer(file, {lab.kinds, lab.rules});
  }
  if (kind == "solution") return test_solution(file);
  if (kind == "dodge") return test_dodge(file);
  if (kind == "near-miss") return test_near_miss(file);
  if (kind == "join") return std::puts(all_answers_to(lab_of(file)).c_str()) >= 0;
  if (kind == "report") return test_report(file);
  if (kind == "page") return test_page(file);
  throw std::invalid_argument(usage);
}

}  // namespace
}  // namespace synclab::test

int main(int argc, char** argv) {
  try {
    const std::string kind = argc >= 3 ? argv[1] : "";
    if (kind == "show" || kind == "play")
      return synclab::test::show(kind == "show" ? "check" : kind, argv[2], {argv + 3, argv + argc});
    if (argc != 3) throw std::invalid_argument(synclab::test::usage);
    return synclab::test::test_file(argv[1], argv[2]) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
