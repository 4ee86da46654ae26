// Every free choice is a move: a second chooser that has only the list of moves repeats a run.
#include "driver/judge.hpp"
#include "report/wording.hpp"
#include "support/catch.hpp"
#include "support/labs.hpp"
#include "support/support.hpp"

namespace synclab::test {
namespace {

using checker::Move;

Report run_case(const std::string& file, const std::string& name, std::uint64_t seed,
                const std::vector<Move>& moves) {
  const Paths paths = find_paths(build_dir() / "bin/synclab");
  JudgeSettings settings;
  settings.seed = seed;
  settings.arguments = {name};
  settings.device.record_moves = true;
  settings.device.moves = moves;
  return judge(paths, {find_toolkit(), BuildCache(paths.cache)},
               {.files = {source_dir() / file}, .include_folders = {paths.include}}, settings);
}

// The moves, and all that a report says of them.
std::string moves_and_findings(const Report& report) {
  std::string story =
      checker::serialize(checker::ScheduleResult{.moves = report.moves}) + report.output;
  for (const auto* findings : {&report.findings, &report.warnings}) {
    for (const Finding& finding : *findings) story += "\n" + word(finding).message;
  }
  return story;
}

}  // namespace

TEST_CASE("A list of moves replays a run, whatever the seed") {
  std::set<std::size_t> kinds;
  for (const std::string file : {"tests/families/stale.cu", "tests/families/ordering.cu",
                                 "tests/families/waits.cu", "tests/families/copies.cu"}) {
    for (const std::string& line : split_lines(read_file(source_dir() / file))) {
      if (!line.starts_with("// case ")) continue;
      const std::string name = split_words(line)[2].substr(0, split_words(line)[2].size() - 1);
      for (const std::uint64_t seed : {7, 10}) {
        const Report sampled = run_case(file, name, seed, {});
        CAPTURE(file, name, seed);
        REQUIRE_FALSE(sampled.moves.empty());
        CHECK(moves_and_findings(run_case(file, name, 1000, sampled.moves)) ==
              moves_and_findings(sampled));
        for (const Move& move : sampled.moves) kinds.insert(move.index());
      }
    }
  }
  CHECK(kinds.size() == std::variant_size_v<Move>);
}

TEST_CASE("A list of moves replays a run in which single threads took the steps") {
  const std::string file = "tests/families/stale.cu";
  for (std::uint64_t offset = 0; offset < 8; ++offset) {
    const Report aimed = run_case(file, "fence_then_store", checker::first_aimed_seed + offset, {});
    REQUIRE_FALSE(aimed.moves.empty());
    CHECK(moves_and_findings(run_case(file, "fence_then_store", 1000, aimed.moves)) ==
          moves_and_findings(aimed));
  }
}

TEST_CASE("A move that is not enabled is refused") {
  using checker::BlockId;
  const Move move = GENERATE(Move{checker::Step{BlockId{1}}}, Move{checker::ResumeHost{}},
                             Move{checker::Start{checker::TaskId{1}, 2}});
  const Report report = run_case("tests/rules/examples.cu", "unordered", 1, {move});
  REQUIRE(report.verdict == Verdict::undecided);
  CHECK_THAT(word(report.findings[0]).message, contains("move 1 is missing or not enabled"));
}

}  // namespace synclab::test
