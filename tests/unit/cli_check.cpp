// check, watch, hint and progress, with mock programs that stand in for the checker's runtime.
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/mock_course.hpp"

namespace synclab::test {
namespace {

using Json = nlohmann::json;
using Strings = std::vector<std::string>;

Finding race_between(int one, int other, Rule rule = Rule::unordered_blocks) {
  return {rule, Race{{.where = {"program.cu", one}}, {.where = {"program.cu", other}}}};
}

Finding deadlock(Rule rule = Rule::not_resident) {
  const BlockGroup waiting{.where = {"program.cu", 1},
                           .state = {BlockState::Kind::at_cluster_barrier},
                           .blocks = {0, 1}};
  const BlockGroup unstarted{.state = {BlockState::Kind::device_full, {}, 1, 2, "registers"},
                             .blocks = {2}};
  return {rule, Deadlock{2, 1, {waiting}, {unstarted}}};
}

struct CheckFixture : MockCourse {
  CheckFixture() { write("program.cu", "true # first line\n"); }

  [[nodiscard]] Json check(Strings arguments) const {
    arguments.insert(arguments.begin(), {"check", "--json", "--device", "virtual"});
    const RunResult result = synclab(arguments);
    INFO(result.err);
    Json report = Json::parse(result.out);
    report["status"] = result.status;
    return report;
  }

  // Such as "race unordered 1": the verdict, the first finding's rule and the exit status.
  [[nodiscard]] std::string outcome(const Strings& arguments) const {
    const Json report = check(arguments);
    const std::string rule = report["findings"].empty() ? "-" : report["findings"][0]["rule"];
    return report["verdict"].get<std::string>() + " " + rule + " " + report["status"].dump();
  }

  [[nodiscard]] std::string outcome_of(const std::string& script, Strings words = {}) const {
    write("program.cu", script);
    words.insert(words.begin(), "program.cu");
    return outcome(words);
  }

  [[nodiscard]] std::string progress() const {
    return Json::parse(synclab({"list", "--json"}).out)["labs"][0]["progress"];
  }
};

}  // namespace

TEST_CASE_METHOD(CheckFixture, "a program with no finding is ok and the report claims no more") {
  CHECK(outcome({"program.cu"}) == "ok - 0");
  CHECK(synclab({"check", "program.cu", "--schedules", "3"}).out ==
        "ok: no finding in 3 schedules\n");
}

TEST_CASE_METHOD(CheckFixture, "the report is the same on any number of cores") {
  write("program.cu", "[ $SYNCLAB_SCHEDULE != 2 ] || sleep 0.3");
  write_result("2", {.stopped = true, .findings = {deadlock()}});
  write_result("3", {.findings = {race_between(1, 2)}});
  const Json report = check({"program.cu", "--jobs", "8"});
  CHECK(report["verdict"] == "deadlock");
  CHECK(report["schedules"] == 2);
  CHECK(report["findings"].size() == 1);
  CHECK(report == check({"program.cu", "--jobs", "1"}));
}

TEST_CASE_METHOD(CheckFixture,
                 "aimed schedules follow where threads share a word, within a budget") {
  CHECK(check({"program.cu"})["aimed_schedules"] == 0);
  write_result("1", {.steps = 2'560'000, .sync_sites = {{{}, 1}}});
  CHECK(synclab({"check", "program.cu", "--device", "virtual"}).out ==
        "ok: no finding in 16 schedules and 10 aimed ones\n");
  CHECK(check({"program.cu", "--schedules", "15"})["aimed_schedules"] == 0);
  CHECK(check({"program.cu", "--aimed", "0"})["aimed_schedules"] == 0);
  CHECK(check({"program.cu", "--aimed", "12"})["aimed_schedules"] == 12);

  write_result("1000003", {.stopped = true, .findings = {deadlock()}});
  const Json report = check({"program.cu", "--jobs", "8"});
  CHECK(report["findings"][0]["seed"] == 1'000'003);
  CHECK(report["schedules"] == 16);
  CHECK(report["aimed_schedules"] == 3);
}

TEST_CASE_METHOD(CheckFixture, "all schedules are merged by precedence without repeats") {
  write_result("2", {.stopped = true, .findings = {deadlock()}});
  write_result("3", {.findings = {race_between(1, 2)}});
  write_result("4", {.findings = {race_between(2, 1)}});
  const Json report = check({"program.cu", "--all", "--schedules", "5"});
  CHECK(report["verdict"] == "race");
  CHECK(report["schedules"] == 5);
  REQUIRE(report["findings"].size() == 2);
  CHECK(report["findings"][0]["seed"] == 3);
  CHECK(check({"program.cu", "--seed", "4"})["findings"][0]["seed"] == 4);
}

TEST_CASE_METHOD(CheckFixture, "the text report quotes the line and says how to replay it") {
  write_result("1", {.stopped = true, .findings = {deadlock()}});
  const std::string text = synclab({"check", "program.cu", "-DN=1", "--sms", "2", "--", "a b"}).out;
  CHECK_THAT(text,
             contains("deadlock: 2 blocks wait for 1 block that cannot start\n"
                      "  --> program.cu:1  (waits here)\n"
                      "   | true # first line\n"
                      "  blocks 0-1   resident, at the cluster's barrier\n"
                      "  block 2      not started: 1 SM x 2 blocks are full (limit: registers)\n"
                      "  rule    not-resident\n"
                      "  why     CUDA promises no progress") &&
                 contains("\n  try     End the kernel") &&
                 contains("\n  order   as many blocks as fit, in order\n"));
  CHECK_THAT(text, contains(" check program.cu -DN=1 --sms 2 --seed 1 -- 'a b'\n"));
  CHECK_THAT(text, !contains("\x1b"));
}

TEST_CASE_METHOD(CheckFixture, "arguments and options reach the program") {
  const ScratchFolder kept;
  write("program.cu", fmt::format(R"(printf '%s|' "$@"; cp "$SYNCLAB_REQUEST" '{}')",
                                  (kept / "request").string()));
  const std::string output = check(
      {"program.cu", "--assume", "in-order", "--max-steps", "9", "--", "--json", "$x"})["output"];
  REQUIRE(output == "--json|$x|");
  const checker::Request request = checker::parse_request(read_file(kept / "request"));
  CHECK(request.assume_in_order);
  CHECK(request.max_steps == 9);
}

TEST_CASE_METHOD(CheckFixture, "however a program ends it gets a verdict") {
  CHECK(outcome_of("exit 4") == "wrong-result exit-status 1");
  CHECK(outcome_of("kill -SEGV $$") == "fault host-crash 1");
  CHECK(outcome_of("printf '\\377\\033'") == "ok - 0");
  CHECK(outcome_of("echo rubbish > \"$SYNCLAB_RESULT\"") == "undecided no-result 3");
  write_result("garbled", {.findings = {{Rule::not_resident, Race{}}}});
  CHECK(outcome_of("cp \"$SYNCLAB_COURSE/results/garbled\" \"$SYNCLAB_RESULT\"") ==
        "undecided no-result 3");
  CHECK(outcome_of("#error") == "compile-error nvcc 2");
  CHECK(check({"program.cu"})["findings"][0]["locations"][0]["line"] == 3);
}

TEST_CASE_METHOD(CheckFixture, "past a limit the answer is undecided and names the option") {
  const auto [script, option, value] = GENERATE(table<std::string, std::string, std::string>({
      {"sleep 1000", "--timeout", "0.2"},
      {"yes", "--max-output", "1"},
      {"x=$(head -c 20000000 /dev/zero | tr '\\0' x); sleep 1000", "--max-host-memory", "10"},
      {std::string(1100000, '#'), "--max-source", "1"},
  }));
  write("program.cu", script);
  const Json report = check({"program.cu", "--all", option, value});
  CHECK(report["verdict"] == "undecided");
  CHECK(report["status"] == 3);
  CHECK_THAT(report["findings"].dump(), contains(option));
}

TEST_CASE_METHOD(CheckFixture, "a race counts even if the program then hangs") {
  write_result("1", {.findings = {race_between(1, 2)}});
  CHECK(outcome_of("yes", {"--max-output", "1"}) == "race unordered 1");
}

TEST_CASE_METHOD(CheckFixture,
                 "a refused launch or a stale read counts only if the program then fails") {
  write_result("default", {.refused_launches = {{Rule::bad_grid, RefusedLaunch{"too-large"}}}});
  CHECK(outcome_of("true") == "ok - 0");
  CHECK(outcome_of("exit 1") == "launch-error too-large 1");
  write("program.cu", "trial wrong-result; exit 1");
  CHECK(check({"program.cu"})["findings"].size() == 2);
  write_result("default", {.stale_reads = {{Rule::stale_read, StaleRead{}}}});
  CHECK(outcome_of("true") == "ok - 0");
  CHECK(outcome_of("exit 1") == "wrong-result stale-read 1");
}

TEST_CASE_METHOD(CheckFixture, "UTF-16 and a missing file are named") {
  write("program.cu", std::string("\xFF\xFEt\0r\0u\0e\0", 10));
  CHECK_THAT(check({"program.cu"})["findings"].dump(), contains("UTF-16"));
  CHECK_THAT(synclab({"check", "none.cu"}).err, contains("there is no file none.cu"));
  CHECK_THAT(synclab({"check", "8"}).err, contains("there is no lab '8'"));
}

TEST_CASE_METHOD(CheckFixture, "the checker refuses a toolkit of another major version") {
  set("MOCK_TOOLKIT", "99.0");
  const RunResult result = synclab({"check", "program.cu"});
  CHECK(result.status == 3);
  CHECK_THAT(result.err, contains("is CUDA 99.0. Set CUDACXX"));
}

TEST_CASE_METHOD(CheckFixture, "a lab passes only if the harness verified it") {
  write("answer.cu", "\xEF\xBB\xBFtrial ok\r\n");
  CHECK(outcome({"7", "answer.cu"}) == "ok - 0");
  write("answer.cu", "echo ok; exit 0");
  CHECK(outcome({"7", "answer.cu"}) == "wrong-result unverified 1");
  write("answer.cu", "trial wrong-result mismatch");
  CHECK(outcome({"7", "answer.cu"}) == "wrong-result mismatch 1");
}

TEST_CASE_METHOD(CheckFixture, "a lab's rules are judged on the fair schedule") {
  write_lab("trial ok");
  edit_description(
      "\"rules\": []",
      R"("rules": [{"name": "one", "measure": "launches", "at_most": 1, "says": "Once."}])");
  write_result("default", {.measures = {{"launches", 2}}});
  CHECK(outcome({"7"}) == "wrong-result one 1");
  write_result("1", {.measures = {{"launches", 1}}});
  CHECK(outcome({"7"}) == "ok - 0");
  write_result("1", {});
  CHECK(outcome({"7"}) == "undecided unknown-measure 3");
}

TEST_CASE_METHOD(CheckFixture, "unordered volatile data is a warning but fails a lab") {
  write_lab("trial ok");
  write_result("default", {.warnings = {race_between(1, 2, Rule::volatile_data)}});
  CHECK(outcome({"program.cu"}) == "ok - 0");
  CHECK(check({"program.cu"})["warnings"].size() == 1);
  CHECK(outcome({"7"}) == "wrong-result volatile-data 1");
}

TEST_CASE_METHOD(CheckFixture, "only a program that passed a full check goes on to the GPU") {
  write("program.cu", "[ -n \"$SYNCLAB_SCHEDULE\" ] || { touch on-gpu; exit 1; }");
  CHECK(synclab({"check", "program.cu", "--seed", "1"}).status == 0);
  CHECK(synclab({"check", "program.cu", "--seed", "1", "--device", "gpu"}).status == 2);
  write_result("5", {.stopped = true, .findings = {deadlock()}});
  CHECK(synclab({"check", "program.cu", "--device", "gpu"}).status == 1);
  CHECK_FALSE(has("on-gpu"));

  write_result("5", {});
  const Json report = Json::parse(synclab({"check", "program.cu", "--json"}).out);
  CHECK(report["device"] == "gpu");
  CHECK(report["verdict"] == "wrong-result");
  remove_gpu();
  CHECK(synclab({"check", "program.cu"}).status == 0);
  CHECK(synclab({"check", "program.cu", "--device", "gpu"}).status == 3);
}

TEST_CASE_METHOD(CheckFixture, "run falls back on the checker and wants the stated finding") {
  remove_gpu();
  write_lab("cp \"$SYNCLAB_COURSE/results/fault\" \"$SYNCLAB_RESULT\"");
  write_result("fault", {.stopped = true, .findings = {deadlock()}});
  const RunResult result = synclab({"run", "7"});
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("virtual device") && contains("deadlock: 2 blocks wait"));
  write_result("fault", {.stopped = true, .findings = {deadlock(Rule::never_signalled)}});
  CHECK(synclab({"run", "7"}).status == 1);
}

TEST_CASE_METHOD(CheckFixture, "progress follows the learner's copy") {
  write("solutions/07-mock/debrief.md", "");
  CHECK(progress() == "new");
  write("work/07-mock/lab.cu", "trial ok");
  CHECK(synclab({"check", "7", "--seed", "1"}).status == 0);
  CHECK(progress() == "started");
  CHECK_THAT(synclab({"check", "7"}).out, contains("solutions/07-mock/debrief.md"));
  CHECK(progress() == "passed");
  write("work/07-mock/lab.cu", "exit 1");
  CHECK(progress() == "started");
}

TEST_CASE_METHOD(CheckFixture, "starting afresh keeps every old file") {
  for (const char* text : {"first", "second"}) {
    write("work/07-mock/lab.cu", text);
    CHECK(synclab({"start", "7", "--fresh"}).status == 0);
  }
  CHECK(read_file(folder / "work/07-mock/backup-1.cu") == "first");
  CHECK(read_file(folder / "work/07-mock/backup-2.cu") == "second");
  CHECK(read_file(folder / "work/07-mock/lab.cu") == read_file(folder / "labs/07-mock/lab.cu"));
}

TEST_CASE_METHOD(CheckFixture, "hints come one at a time") {
  write("docs/course/07-mock.md",
        "<details><summary>Hint 1</summary>\r\n\r\nNudge.\r\n</details>\r\n"
        "<details><summary>Hint 2</summary>Shove.</details>");
  CHECK_THAT(synclab({"hint", "7"}).out, contains("Hint 1 of 2\n  Nudge.\n") && !contains("Shove"));
  CHECK_THAT(synclab({"hint", "7"}).out, contains("Shove.") && !contains("Nudge"));
  CHECK_THAT(synclab({"hint", "7"}).out, contains("Nudge.") && contains("Shove."));
}

TEST_CASE_METHOD(CheckFixture, "watch checks again on a save and moves on to the next lab") {
  write("labs/08-next/lab.json", read_file(folder / "labs/07-mock/lab.json"));
  write("labs/08-next/lab.cu", "trial ok");
  const RunResult result = shell(R"(timeout 100 "$0" watch > log &
      until grep -q 'to check again' log || ! kill -0 $!; do sleep 0.02; done
      echo 'trial ok' > work/07-mock/lab.cu; wait $! && cat log)");
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("deadlock: mock trial") && contains("passed lab 07") &&
                             contains("passed lab 08"));
}

}  // namespace synclab::test
