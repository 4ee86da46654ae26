// The game in the terminal, on the labs whose lessons offer it.
#include <cstdlib>

#include "support/all_answers.hpp"
#include "support/catch.hpp"
#include "support/labs.hpp"
#include "support/mock_course.hpp"

namespace synclab::test {
namespace {

using Words = std::vector<std::string>;

// Compiled as the course's other tests compile it, with all its answers, so that they share the
// cache.
RunOptions as_in_the_course(const std::string& lab, const std::string& answer = "") {
  return {.environment = environment_for(find_lab(lab), answer)};
}

RunResult solve(const std::string& lab, const std::string& answer = "") {
  return run_synclab({"play", lab, "--solve"}, as_in_the_course(lab, answer));
}

RunResult play_moves(const std::string& lab, const std::string& moves) {
  const ScratchFolder folder;
  write_file(folder / "moves.txt", moves);
  return run_synclab({"play", lab, "--moves", folder / "moves.txt"}, as_in_the_course(lab));
}

RunResult type(const std::string& lab, const std::string& keys) {
  return run_program(
      {"bash", "-c", R"("$0" play "$1" <<< "$2")", build_dir() / "bin/synclab", lab, keys},
      as_in_the_course(lab));
}

Words labs_with_a_game() {
  Words ids;
  for (const auto& lesson : files_in(source_dir() / "docs/course", ".md")) {
    if (read_file(lesson).find("class=\"synclab-game\"") != std::string::npos)
      ids.push_back(lesson.filename().string().substr(0, 2));
  }
  return ids;
}

}  // namespace

TEST_CASE("The moves of --solve break each lab, and no moves do not") {
  const std::string lab = GENERATE(from_range(labs_with_a_game()));
  CAPTURE(lab);
  const RunResult solved = solve(lab);
  REQUIRE(solved.status == 0);
  const RunResult played = play_moves(lab, solved.out);
  CHECK(played.status == 0);
  CHECK_THAT(played.out, contains("You broke it") && contains("The missing promise"));
  CHECK(play_moves(lab, "").status == 1);
}

TEST_CASE("No moves break a solution") {
  if (is_handout()) skip("a handout has no answers");
  const Lab lab = find_lab(GENERATE(from_range(labs_with_a_game())));
  for (const auto& file : files_in(source_dir() / "solutions" / lab.name, ".cu")) {
    const RunResult result = solve(lab.id, file.lexically_relative(source_dir()));
    CAPTURE(file);
    CHECK(result.status == 1);
    CHECK_THAT(result.out + result.err, contains("No list of moves breaks it"));
  }
}

TEST_CASE("A file of moves may have comments, a byte order mark and CRLF") {
  CHECK(play_moves("13",
                   "\xEF\xBB\xBF# mine\r\nstart  1.1\r\n\r\nstep 1.1 # looks\r\nstep 1.1\r\nhold")
            .status == 0);
}

TEST_CASE("A bad move is refused with its line, the reason and the moves that are allowed") {
  const auto [moves, reason] = GENERATE(table<std::string, std::string>({
      {"start 1.0\n\njump 1.0", "'jump 1.0' is no move"},
      {"start 1.0\n\nstep 1.-1", "is no move"},
      {"start 1.0\n\nstep 1.1", "has not started"},
      {"start 1.0\n\nstart 1.0", "has started already"},
      {"start 1.0\n\nstart 9.0", "is not there"},
      {"start 1.0\n\nhold", "can still move"},
      {"start 1.0\n\nstep 1.0 old 1", "no such old value"},
      {"start 1.1\nstart 1.0\nstart 1.2", "has no room"},
  }));
  const RunResult result = play_moves("13", moves);
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("moves.txt:3: ") && contains(reason) && contains("Allowed: ") &&
                             contains("step 1.0"));
}

TEST_CASE("A player can undo, restart, ask for a hint and win") {
  const RunResult lost = type("13", "start 1.0\nstart 1.1\nstart 1.2\nu\nr\nh\nq");
  CHECK(lost.status == 1);
  CHECK_THAT(lost.out,
             contains("waits for room") && contains("has no room") && contains("Try `start 1.1`"));
  const RunResult won = type("13", "1\nu\n2\nstep 1.1\nstep 1.1\nhold");
  CHECK(won.status == 0);
  CHECK_THAT(won.out,
             contains("spins at lab.cu:") && contains("`chain[0]`") && contains("You broke it"));
}

TEST_CASE_METHOD(MockCourse, "A lab with no tiny size can be neither played nor searched") {
  const RunResult result =
      synclab(GENERATE(Words{"play", "7"}, Words{"check", "7", "--exhaustive"}));
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("lab.json has no `tiny`"));
}

TEST_CASE_METHOD(MockCourse, "A bad tiny size is refused by file and field") {
  edit_description(R"("rules": []})", R"("rules": [], "tiny": {"blocks_per_sm": 0}})");
  CHECK_THAT(synclab({"play", "7"}).err, contains("lab.json") && contains("tiny.blocks_per_sm"));
}

}  // namespace synclab::test
