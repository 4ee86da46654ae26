// The small program and runtime that ./synclab builds for a newcomer's first commands.
#include "support/catch.hpp"
#include "support/support.hpp"

namespace synclab::test {

TEST_CASE("The starter runs a lab, and names what it lacks") {
  const std::string starter = build_dir() / "bin/synclab-starter";
  if (!std::filesystem::exists(starter)) skip("only a unity build has a starter");
  const ScratchFolder folder;
  const RunOptions options{.environment = {{"NVCC_APPEND_FLAGS", SYNCLAB_COURSE_FLAGS},
                                           {"SYNCLAB_WORK", folder / "work"}}};

  const RunResult shown = run_program({starter, "run", "01", "--device", "virtual"}, options);
  CHECK(shown.status == 0);
  CHECK_THAT(shown.out, contains("deadlock: 32 blocks wait") && contains("ok: no finding in 16"));

  const RunResult checked = run_program({starter, "check", "01"}, options);
  CHECK(checked.status == 3);
  CHECK_THAT(checked.err, contains("this build lacks check"));
}

}  // namespace synclab::test
