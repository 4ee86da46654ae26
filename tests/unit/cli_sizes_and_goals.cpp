// A lab's sizes and goals, and what is held back from a learner, with mock programs.
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/mock_course.hpp"

namespace synclab::test {
namespace {

using Json = nlohmann::json;
using Strings = std::vector<std::string>;

constexpr const char* sizes_and_goals = R"(
  "rules": [{"name": "shared", "measure": "serial_share", "at_most": 0.5, "says": "Share it."}],
  "sizes": [{"name": "one tile", "arguments": ["--tiles", "1"], "waives": ["shared"]},
            {"name": "many tiles", "arguments": ["--tiles", "99"], "sms": 2}],
  "goals": [{"name": "one", "measure": "launches", "at_most": 1, "points": 2, "says": "Be brief."},
            {"name": "own", "measure": "fences", "per": "rounds", "unit": "fences a round",
             "at_most": 2, "points": 3, "says": "Be thrifty."}])";

constexpr const char* right_answer = R"(
  echo '{"event": "measure", "name": "rounds", "value": 4}' >> "$SYNCLAB_RECORD"
  trial ok
)";

struct SizedLab : MockCourse {
  SizedLab() {
    remove_gpu();
    edit_description(R"("rules": []})", std::string(sizes_and_goals) + "}");
    write("docs/course/07-mock.md", "<details><summary>Hint 1</summary>\nLook.\n</details>\n");
    measure(0.25);
    answer(right_answer);
  }

  void measure(double serial_share) const {
    write_result("default",
                 {.measures = {{"serial_share", serial_share}, {"launches", 4}, {"fences", 6}}});
  }
  void answer(const std::string& script) const { write("work/07-mock/lab.cu", script); }
  void show_a_race() const {
    const Race race{{.where = {"lab.cu", 1}}, {.where = {"lab.cu", 2}}};
    write_result("default", {.findings = {{Rule::unordered_blocks, race}}});
  }
  [[nodiscard]] Json report(Strings words = {}) const {
    words.insert(words.begin(), {"check", "7", "--json"});
    return Json::parse(synclab(words).out);
  }
};

}  // namespace

TEST_CASE_METHOD(SizedLab, "an answer is judged at every size") {
  CHECK_THAT(synclab({"check", "7"}).out, contains("ok: no finding in 32 schedules at 3 sizes"));
  const Json sizes = report()["sizes"];
  REQUIRE(sizes.size() == 3);
  CHECK(sizes[2] == Json::parse(R"({"name": "many tiles", "arguments": ["--tiles", "99"],
                                    "sms": 2, "schedules": 8, "aimed_schedules": 0})"));
}

TEST_CASE_METHOD(SizedLab, "a size gets few aimed schedules unless it asks for more") {
  write_result("1", {.measures = {{"serial_share", 0.25}}, .sync_sites = {{{}, 1}}});
  edit_description(R"("sms": 2)", R"("sms": 2, "aimed": 20)");
  const Json sizes = report()["sizes"];
  CHECK(sizes[0]["aimed_schedules"] == 8);
  CHECK(sizes[1]["aimed_schedules"] == 4);
  CHECK(sizes[2]["aimed_schedules"] == 20);
}

TEST_CASE_METHOD(SizedLab, "a failure names its size and its replay line repeats it") {
  answer(R"(if [ "${2-}" = 99 ]; then trial wrong-result mismatch; else trial ok; fi)");
  const RunResult result = synclab({"check", "7"});
  CHECK(result.status == 1);
  CHECK_THAT(result.out,
             contains("size    many tiles") && contains("check 07 --sms 2 --seed 1 -- --tiles 99"));

  const Json replayed = report({"--sms", "2", "--seed", "1", "--", "--tiles", "99"});
  CHECK(replayed["verdict"] == "wrong-result");
  CHECK(replayed["size"]["name"] == "many tiles");
  CHECK(report({"--seed", "1"})["verdict"] == "ok");
}

TEST_CASE_METHOD(SizedLab, "a rule holds at every size that does not waive it") {
  measure(0.75);
  CHECK_THAT(synclab({"check", "7"}).out,
             contains("75% of the work is done by each launch's busiest block; the rule is at most "
                      "50%") &&
                 !contains("serial_share"));
  CHECK(report({"--", "--tiles", "1"})["verdict"] == "ok");
  CHECK(report({"--sms", "2", "--", "--tiles", "99"})["verdict"] == "wrong-result");
}

TEST_CASE_METHOD(SizedLab, "a missed goal is shown with its figure and fails nothing") {
  const RunResult result = synclab({"check", "7"});
  CHECK(result.status == 0);
  CHECK_THAT(result.out,
             contains("goal missed: Be brief.\n  4 kernel launches; the goal is at most 1") &&
                 contains("goal met: Be thrifty.\n  1.5 fences a round; the goal is at most 2"));
  CHECK(report()["goals"][1] == Json::parse(R"({"name": "own", "says": "Be thrifty.", "met": true,
                                                "points": 3, "value": 1.5, "at_most": 2})"));
}

TEST_CASE_METHOD(SizedLab, "an answer that fails at any size meets no goal") {
  answer(std::string(R"([ "${2-}" != 99 ] || exit 1)") + right_answer);
  CHECK(report()["goals"][1]["met"] == false);
}

TEST_CASE_METHOD(SizedLab, "a wrong result is not also blamed for the measures that it cut off") {
  edit_description(R"("measure": "serial_share")", R"("measure": "rounds")");
  answer("trial wrong-result mismatch; exit 1");
  CHECK(report().at("findings").size() == 1);
  answer("trial ok");
  CHECK(report().at("findings").at(0).at("rule") == "unknown-measure");
}

TEST_CASE_METHOD(SizedLab, "list shows the goals that the passing copy met") {
  CHECK_THAT(synclab({"list"}).out, contains("0/2 goals"));
  CHECK_THAT(synclab({"check", "7"}).out, contains("goals    1 of 2 met"));
  CHECK_THAT(synclab({"list"}).out, contains("passed   1/2 goals"));
  const Json lab = Json::parse(synclab({"list", "--json"}).out)["labs"][0];
  CHECK(lab["kind"] == "fix");
  CHECK(lab["goals"][1]["met"] == true);
  answer("# edited");
  CHECK_THAT(synclab({"list"}).out, contains("started  0/2 goals"));
}

TEST_CASE_METHOD(SizedLab, "watch shows the goals") {
  CHECK_THAT(synclab({"watch"}).out, contains("goal     Be brief.") && contains("goal missed"));
}

TEST_CASE_METHOD(SizedLab, "grade awards the points of goals only when asked") {
  write("class/a/lab7.cu", right_answer);
  write("class/b/lab7.cu", "trial wrong-result");
  const Strings grade{"grade", "class", "--no-sandbox", "--out", "out"};
  REQUIRE(synclab(grade).status == 0);
  CHECK(read_file(folder / "out/grades.csv") == "student,07,total\na,10,10\nb,0,0\n");

  Strings with_goals = grade;
  with_goals.emplace_back("--goals");
  REQUIRE(synclab(with_goals).status == 0);
  CHECK(read_file(folder / "out/grades.csv") == "student,07,total\na,13,13\nb,0,0\n");
  CHECK_THAT(read_file(folder / "out/students/a/feedback.txt"), contains("13 of 15 points"));
  REQUIRE(synclab({"grade", "--merge", "out", "--out", "merged"}).status == 0);
  CHECK(read_file(folder / "merged/grades.csv") == read_file(folder / "out/grades.csv"));
}

TEST_CASE_METHOD(SizedLab, "a bad size or goal is refused by file and field") {
  const auto [from, to, field] = GENERATE(table<std::string, std::string, std::string>({
      {R"("sms": 2)", R"("sms": 0)", "sizes[1].sms"},
      {R"("sms": 2)", R"("sms": 2, "aimed": 257)", "sizes[1].aimed"},
      {R"("sms": 2)", R"("sm": 2)", "sizes[1].sm"},
      {R"(["--tiles", "1"])", R"("--tiles 1")", "sizes[0].arguments"},
      {R"("waives": ["shared"])", R"("waives": ["sharde"])", "sizes[0].waives[0]"},
      {R"("measure": "launches")", R"("measure": "lunches")", "goals[0].measure"},
      {R"("points": 2,)", "", "goals[0].points"},
      {R"("points": 2,)", R"("points": -2,)", "goals[0].points"},
      {R"("at_most": 1,)", "", "goals[0]"},
      {R"("name": "own")", R"("name": "one")", "goals[1].name"},
      {R"("rdc": false)", R"("devices": 9)", "needs.devices"},
      {R"("title")", R"("kind": "fixed", "title")", "kind"},
  }));
  edit_description(from, to);
  const RunResult result = synclab({"list"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("labs/07-mock/lab.json") && contains(field));
}

TEST_CASE_METHOD(SizedLab, "a size that the program does not take is the lab's fault") {
  answer(R"([ $# = 0 ] && trial ok && exit
            echo '{"event": "bad-option", "message": "unknown option"}' >> "$SYNCLAB_RECORD"; exit 2)");
  const RunResult result = synclab({"check", "7"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("lab.json: sizes[0].arguments: unknown option"));
}

TEST_CASE_METHOD(SizedLab, "a lab's report holds the remedy back until the hints are used") {
  const std::string remedy = "Write to a second buffer";
  show_a_race();
  CHECK_THAT(synclab({"check", "7"}).out, !contains(remedy) && contains("hint 07"));
  CHECK_THAT(synclab({"run", "7"}).out, !contains(remedy) && !contains("fix.cu"));
  CHECK_THAT(report()["findings"][0]["advice"].get<std::string>(), contains(remedy));
  write("own.cu", "true");
  CHECK_THAT(synclab({"check", "own.cu"}).out, contains(remedy));

  SECTION("by asking for them") { REQUIRE(synclab({"hint", "7"}).status == 0); }
  SECTION("or by passing") {
    measure(0.25);
    REQUIRE(synclab({"check", "7"}).status == 0);
    answer("trial ok # an experiment");
    show_a_race();
  }
  CHECK_THAT(synclab({"check", "7"}).out, contains(remedy));
  CHECK_THAT(synclab({"run", "7"}).out, contains(remedy) && contains("fix.cu"));
}

TEST_CASE_METHOD(SizedLab, "run shows only the verdict of a solution that is held back") {
  write_solution("echo occupancy of one_step; trial ok");
  const RunResult result = synclab({"run", "7", "--html", "page.html"});
  CHECK_THAT(result.out, contains("ok: no finding") && !contains("one_step"));
  CHECK_THAT(read_file(folder / "page.html"), !contains("one_step"));
}

}  // namespace synclab::test
