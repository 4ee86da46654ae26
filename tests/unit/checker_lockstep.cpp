// Running a converged warp as one changes nothing that a run reports, on random programs.
#include <cstdlib>
#include <map>

#include "driver/judge.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"
#include "support/text.hpp"

namespace synclab::test {
namespace {

Report run_program(int program, std::uint64_t seed, bool runs_warps_as_one) {
  JudgeSettings settings;
  settings.seed = seed;
  settings.arguments = {std::to_string(program)};
  settings.device.record_moves = settings.device.measure_all = true;
  settings.device.runs_warps_as_one = runs_warps_as_one;
  static const Paths paths = find_paths(build_dir() / "bin/synclab");
  static const Compiler compiler{find_toolkit(), BuildCache(paths.cache)};
  return judge(paths, compiler,
               {.files = {source_dir() / "tests/search/random_warps.cu"},
                .include_folders = {paths.include}},
               settings);
}

std::string story_of(const Report& report) {
  return format_json(report) + report.output +
         checker::serialize(checker::ScheduleResult{.moves = report.moves});
}

}  // namespace

TEST_CASE("A warp that runs as one gives the moves, results and findings of its lanes one by one") {
  const int programs = parse_integer(environment("SYNCLAB_PROGRAMS")).value_or(60);
  std::map<Verdict, int> verdicts;
  for (int program = 1; program <= programs; ++program) {
    for (const int seed : {1, 2 + program % 15}) {
      const Report plain = run_program(program, seed, false);
      CAPTURE(program, seed);
      CHECK(story_of(run_program(program, seed, true)) == story_of(plain));
      ++verdicts[plain.verdict];
    }
  }
  WARN(verdicts[Verdict::ok] << " runs passed, " << verdicts[Verdict::race] << " raced and "
                             << verdicts[Verdict::fault] << " faulted");
  CHECK(verdicts[Verdict::ok] >= programs / 2);
  CHECK(verdicts[Verdict::race] >= programs / 4);
  CHECK(verdicts[Verdict::fault] > 0);
}

}  // namespace synclab::test
