// The small program and runtime that ./synclab builds for a newcomer's first commands.
#include "support/catch.hpp"
#include "support/support.hpp"

namespace synclab::test {
namespace {

std::string starter() {
  const std::string program = build_dir() / "bin/synclab-starter";
  if (!std::filesystem::exists(program)) skip("only a unity build has a starter");
  return program;
}

// The program and the targets that ./synclab would build in a new checkout.
std::string first_build_for(std::vector<std::string> words) {
  const ScratchFolder folder;
  std::filesystem::copy(source_dir() / "synclab", folder / "synclab");
  write_file(folder / "common/scripts/setup.sh",
             "build=$root/build\nbuild_if_stale() { echo \"$*\" && exit; }\n");
  words.insert(words.begin(), folder / "synclab");
  return run_program(words, {.environment = {{"SYNCLAB_COURSE", ""}}}).out;
}

}  // namespace

// tests/package/from_scratch.sh runs the rest of the first week.
TEST_CASE("The starter runs the first lab") {
  const ScratchFolder folder;
  const RunOptions options{.environment = {{"SYNCLAB_WORK", folder / "work"}}};
  const RunResult shown = run_program({starter(), "run", "01", "--device", "virtual"}, options);
  CHECK(shown.status == 0);
  CHECK_THAT(shown.out, contains("deadlock: 32 blocks wait") && contains("ok: no finding in 16"));
}

TEST_CASE("The starter names what it lacks") {
  const RunResult checked = run_program({starter(), "check", "01"});
  CHECK(checked.status == 3);
  CHECK_THAT(checked.err, contains("this build lacks check"));
}

TEST_CASE("The entry script builds the starter only for what the starter can do") {
  const std::string tools = "synclab-starter synclab_starter\n";
  const std::string small = "synclab-starter synclab_starter synclab_starter_runtime\n";
  const std::string whole = "synclab-learner synclab_learner synclab_runtime\n";
  CHECK(first_build_for({"list"}) == tools);
  CHECK(first_build_for({"run", "--help"}) == tools);
  CHECK(first_build_for({"check", "--help"}) == "synclab-learner synclab_learner\n");
  for (const char* lab : {"1", "01", "01-global-barrier", "04"})
    CHECK(first_build_for({"run", lab}) == small);
  for (const char* lab : {"05", "14", "27", "labs/27-split-k", "01-global-barrier/../27-split-k"})
    CHECK(first_build_for({"run", lab}) == whole);
  CHECK(first_build_for({"run", "01", "--html", "x.html"}) == whole);
  CHECK(first_build_for({"check", "01"}) == whole);
}

}  // namespace synclab::test
