// grade and handout. Most answers here are shell scripts, which the mock toolkit "compiles".
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "grading/escaping.hpp"
#include "grading/lab_names.hpp"
#include "support/catch.hpp"
#include "support/classroom.hpp"
#include "support/hash.hpp"
#include "support/labs.hpp"
#include "support/text.hpp"

namespace synclab::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Strings = std::vector<std::string>;

void need_sandbox() {
  const RunResult trial =
      run_program({"sh", "-c", "bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev true"});
  if (trial.status != 0) skip("bubblewrap cannot run here: " + trial.err);
}

}  // namespace

TEST_CASE("A file's lab is found however people spell it, and never guessed") {
  const std::vector<std::pair<std::string, std::set<int>>> cases{
      {"lab1.cu", {1}},
      {"Lab_01 (2).CU", {1}},
      {"01.cu", {1}},
      {"14 (2).cu", {14}},
      {"LAB-14-v2.cu", {14}},
      {"lab1-2.cu", {1}},
      {"cs2_lab14_2025-01-02.cu", {14}},
      {"14_v2.cu", {14}},
      {"student-02_14.cu", {14}},
      {"work/14-task-graph/lab.cu", {14}},
      {"Lab 2/answer.cu", {2}},
      {"week1/14.cu", {14}},
      {"1_2.cu", {1, 2}},
      {"lab 1 and 2.cu", {1, 2}},
      {"lab1_lab14.cu", {1, 14}},
      {"14-task-graph/kernel2.cu", {2, 14}},
      {"lab99_1.cu", {}},
      {"lab (2).cu", {}},
      {"114.cu", {}},
      {"99999999999999999999.cu", {}}};
  for (const auto& [file, labs] : cases) {
    INFO(file);
    CHECK(synclab::labs_named_by(file, "Student-02", {1, 2, 14}) == labs);
  }
}

TEST_CASE("Names and sources stay text in spreadsheets, XML and terminals") {
  CHECK(synclab::csv_field("élève 1") == "élève 1");
  for (const std::string formula : {"=1+1", "+1", "-1", "@A1", " =1"})
    CHECK(synclab::csv_field(formula) == "'" + formula);
  CHECK(synclab::csv_field("=A(\"x\",1)") == R"x("'=A(""x"",1)")x");
  CHECK(synclab::csv_field("a;=1") == "\"a;=1\"");
  CHECK(synclab::csv_field("\t=1\r\n") == R"(\x09=1\x0d\x0a)");
  CHECK(synclab::xml_text("<a b=\"&\">\x1b") == R"(&lt;a b=&quot;&amp;&quot;&gt;\x1b)");
  CHECK(synclab::printable("\xe9t\xc3") == R"(\xe9t\xc3)");
  CHECK(synclab::printable("\xed\xa0\x80\xef\xbf\xbf\xc0\xaf") ==
        R"(\xed\xa0\x80\xef\xbf\xbf\xc0\xaf)");
}

TEST_CASE_METHOD(Classroom, "grade gives points for verified answers alone, in every format") {
  hand_in("=right", right);
  hand_in("élève <1>", "\xEF\xBB\xBF" + synclab::replace_all(right, "\n", "\r\n"));
  write("class/whole handout/synclab", "");
  write("class/whole handout/labs/07-mock/lab.cu", "exit 1");
  write("class/whole handout/work/07-mock/backup-7.cu", "exit 1");
  write("class/whole handout/work/07-mock/lab.cu", right);
  hand_in("wrong", "printf '<b>\\033\\351'; trial wrong-result mismatch; exit 1");
  hand_in("early", "echo ok; exit 0");
  hand_in("empty", " \n");
  hand_in("broken", "#error\n");
  hand_in("utf16", std::string("\xFF\xFEt\0", 4));
  hand_in("huge", std::string((1 << 20) + 1, '#'));
  hand_in("two", right);
  write("class/two/Lab_07 (2).CU", right + "true\n");
  write("class/unnamed/answer.cu", right);
  fs::create_directories(folder / "class/linked");
  fs::create_symlink(folder / "solutions/07-mock/fix.cu", folder / "class/linked/lab7.cu");

  const RunResult result = grade();
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("To judge: 6, of which 4 distinct"));
  CHECK(read("out/grades.csv") ==
        "student,07,total\n'=right,10,10\nbroken,0,0\nearly,0,0\nempty,0,0\nhuge,0,0\n"
        "linked,0,0\ntwo,0,0\nunnamed,0,0\nutf16,0,0\nwhole handout,10,10\nwrong,0,0\n"
        "élève <1>,10,10\n");
  CHECK(outcome("early") == "wrong-result unverified");
  CHECK(outcome("broken") == "compile-error nvcc");
  CHECK(outcome("empty") == "empty");
  for (const char* line : {"two, lab 07: ambiguous", "Lab_07 (2).CU, lab7.cu", "UTF-16", "1 MiB",
                           "unnamed: answer.cu was passed over", "links are not followed"}) {
    CHECK_THAT(result.out, contains(line));
    CHECK_THAT(read("out/review.txt"), contains(line));
  }
  CHECK_THAT(read("out/junit.xml"),
             contains(R"(<testsuite name="élève &lt;1&gt;" tests="1" failures="0" errors="0">)"));
  CHECK_THAT(read("out/junit.xml"), contains("&lt;b&gt;"));
  CHECK_THAT(read("out/students/wrong/feedback.txt"), contains("wrong: 0 of 10 points"));
  const Json gradescope = Json::parse(read("out/students/=right/results.json"));
  CHECK(gradescope["score"] == 10);
  CHECK(gradescope["tests"][0]["status"] == "passed");
}

TEST_CASE_METHOD(Classroom, "grade resumes, and judges again only what has changed") {
  hand_in("a", right);
  hand_in("b", R"(cd "$SYNCLAB_COURSE"; [ -e resumed ] || { touch reached; sleep 60; })"
               "\n" +
                   right);
  const RunResult stopped = shell(R"("$0" grade class --out out --no-sandbox --jobs 1 &
    while [ ! -e reached ] && kill -0 $!; do sleep 0.05; done; kill $!; wait $!)");
  CHECK(stopped.status == 128 + 15);
  CHECK_FALSE(has("out/grades.csv"));

  write("resumed", "");
  CHECK_THAT(grade().out, contains("2 distinct and 1 judged before"));
  CHECK(outcome("b") == "ok");

  edit_description("\"points\": 10", "\"points\": 2.5");
  hand_in("b", "exit 1");
  CHECK_THAT(grade().out, contains("2 distinct and 1 judged before"));
  CHECK(read("out/grades.csv") == "student,07,total\na,2.5,2.5\nb,0,0\n");

  write("labs/07-mock/problem.cuh", "// new");
  CHECK_THAT(grade().out, contains("2 distinct and 0 judged before"));
}

TEST_CASE_METHOD(Classroom, "A stored mark serves only the source that earned it") {
  hand_in("a", right);
  succeed();
  hand_in("a", "exit 1");
  fs::copy_file(folder / ("out/judged/07-" + synclab::digest(right)),
                folder / ("out/judged/07-" + synclab::digest("exit 1")));
  succeed();
  CHECK(outcome("a") == "wrong-result exit-status");
}

TEST_CASE_METHOD(Classroom, "Shards give the grades of one run, and merge only if they belong") {
  hand_in("a", right);
  hand_in("b", "exit 1");
  hand_in("c", "");
  succeed();
  for (const std::string shard : {"1", "2"}) {
    succeed({"--no-sandbox", "--shard", shard + "/2"}, "part" + shard);
    succeed({"--no-sandbox", "--shard", shard + "/2"}, "shared");
  }
  CHECK(read("part2/grades.csv") == "student,07,total\nb,0,0\n");
  const auto merge = [&](Strings words) {
    words.insert(words.begin(), {"grade", "--merge", "--out", "merged"});
    return synclab(words);
  };
  CHECK(merge({"part2", "part1"}).status == 0);
  for (const std::string file : {"/grades.csv", "/junit.xml", "/students/b/feedback.txt"}) {
    CHECK(read("merged" + file) == read("out" + file));
    CHECK(read("shared" + file) == read("out" + file));
  }
  CHECK_THAT(merge({"part1"}).err, contains("missing: 2/2"));
  CHECK_THAT(merge({"part1", "part1"}).err, contains("given twice"));

  hand_in("c", right);
  succeed({"--no-sandbox", "--shard", "1/2"}, "shared");
  CHECK(outcome_in(folder / "shared", "b") == "absent");
  CHECK_THAT(merge({"shared", "part2"}).err, contains("other submissions"));
  write("part1/grades.json", R"({"schema": 2})");
  CHECK_THAT(merge({"part1", "part2"}).err, contains("schema 2"));
}

TEST_CASE_METHOD(Classroom, "grade refuses wrong calls, no sandbox, and a judge that is broken") {
  CHECK_THAT(grade().err, contains("there is no folder class"));
  hand_in("a", right);
  for (const char* shard : {"0/2", "3/2", "2", "a/b"}) CHECK(grade({"--shard", shard}).status == 2);
  CHECK_THAT(grade({"--labs", "7,8"}).err, contains("there is no lab '8'"));
  CHECK_THAT(grade({}, "class/a/out").err, contains("among the submissions"));

  write_lab("#error\n");
  CHECK_THAT(grade().err, contains("nothing was graded"));
  set("PATH", folder / "nothing");
  const RunResult refusal = grade({});
  CHECK(refusal.status == 3);
  CHECK_THAT(refusal.err, contains("--no-sandbox"));
  CHECK_FALSE(has("out/grades.csv"));
}

TEST_CASE_METHOD(Classroom, "In the sandbox an answer sees nothing of the course or of others") {
  need_sandbox();
  set("SECRET", "the-secret");
  write("solutions/07-mock/debrief.md", "the-secret");
  write("tests/course/07-mock/near.cu", "the-secret");
  hand_in("other", right);
  hand_in("curious", "course=" + synclab::shell_word(folder.path().string()) + R"sh(
    for name in solutions tests class out; do test -e "$course/$name" && exit 11; done
    grep -qs the-secret /proc/*/environ && exit 12
    test "$(grep -c : /proc/net/dev)" = 1 || exit 13
    for place in / /tmp /dev/shm /usr/lib "$(dirname "$0")"; do test -w "$place" && exit 14; done
    test -e "$(dirname "$0")/inputs" && exit 15
    test "$(find "$course/cache" -name program | wc -l)" = 1 || exit 16
    )sh" + right);
  const Finding pointing{Rule::unordered_blocks,
                         Race{{.where = {folder / "solutions/07-mock/debrief.md", 1}}}};
  hand_in("quoting", reporting({.findings = {pointing}}));

  succeed({});
  INFO(read("out/students/curious/feedback.txt"));
  CHECK(outcome("curious") == "ok");
  CHECK(outcome("quoting") == "race unordered");
  CHECK_THAT(read("out/grades.json"), !contains("the-secret"));
  succeed({"--no-sandbox"});
  CHECK_THAT(read("out/students/curious/feedback.txt"), contains("status 11"));
}

TEST_CASE_METHOD(Classroom, "Submissions stay hidden even if they lie inside the toolkit") {
  need_sandbox();
  const ScratchFolder toolkit;
  fs::copy(source_dir() / "tests/support/mock", toolkit / "bin");
  set("CUDACXX", toolkit / "bin/nvcc");
  write_file(toolkit / "lib/libcudadevrt.a", "");
  write_file(toolkit / "lib/class/a/7.cu",
             fmt::format("cd '{}/lib' && test -e libcudadevrt.a && test ! -e class/a || exit 1\n{}",
                         toolkit.path().string(), right));
  CHECK(synclab({"grade", toolkit / "lib/class", "--out", "out"}).status == 0);
  CHECK(outcome("a") == "ok");
}

TEST_CASE_METHOD(Classroom, "The sandbox finds compilers that hide behind scripts and links") {
  need_sandbox();
  const ScratchFolder opt;
  const auto script = [&](const std::string& name, const std::string& body) {
    write_file(opt / name, "#!/bin/sh\n" + body + "\n");
    fs::permissions(opt / name, fs::perms::owner_all);
  };
  const auto starts = [&](const std::string& name) {
    return fmt::format("{} \"$@\"", synclab::shell_word((opt / name).string()));
  };
  fs::create_directories(opt / "cuda-13");
  fs::copy(source_dir() / "tests/support/mock", opt / "cuda-13/bin");
  fs::create_directory_symlink("cuda-13", opt / "cuda");
  script("gcc-14/bin/gcc", R"(test "$1" != -v || echo "COLLECT_GCC=$0")");
  script("scripts/gcc", starts("gcc-14/bin/gcc"));
  fs::create_directory_symlink("scripts", opt / "current");
  for (const char* name : {"links", "alternatives"}) fs::create_directory(opt / name);
  fs::create_symlink(opt / "current/gcc", opt / "alternatives/gcc");
  fs::create_symlink("../alternatives/gcc", opt / "links/gcc");
  script("front/nvcc", fmt::format("test \"$NVCC_APPEND_FLAGS\" = -w && {} && {}",
                                   starts("links/gcc"), starts("cuda/bin/nvcc")));
  set("CUDACXX", opt / "front/nvcc");
  set("CUDAHOSTCXX", opt / "links/gcc");
  set("NVCC_APPEND_FLAGS", "-w");

  hand_in("a", right);
  succeed({});
  CHECK(outcome("a") == "ok");
}

TEST_CASE_METHOD(Classroom, "In the sandbox each limit stops its answer, and the batch goes on") {
  need_sandbox();
  hand_in("looping", "(while :; do :; done); true");
  hand_in("sleeping", "sleep 60");
  succeed({"--timeout", "0.5"});
  CHECK(outcome("looping") == "undecided time-limit");
  CHECK(outcome("sleeping") == "undecided time-limit");

  fs::remove_all(folder / "class");
  hand_in("crashing", "kill -SEGV $$");
  hand_in("forking", "for i in $(seq 40); do sleep 60 & done; wait");
  hand_in("greedy", "(head -c 200M /dev/zero; sleep 60) | tail -c 200M");
  hand_in("printing", "head -c 2M /dev/zero; sleep 60");
  hand_in("writing", "for i in 1 2; do head -c 40M /dev/zero > $i; done; sleep 60");
  hand_in("zero trouble", right);
  succeed({"--max-host-memory", "128"});
  CHECK(outcome("crashing") == "fault host-crash");
  CHECK(outcome("forking") == "undecided process-limit");
  CHECK(outcome("greedy") == "undecided host-memory-limit");
  CHECK(outcome("printing") == "undecided output-limit");
  CHECK(outcome("writing") == "undecided file-limit");
  CHECK(outcome("zero trouble") == "ok");
}

TEST_CASE("The real compiler and checker grade in the sandbox, where no answer can be included") {
  if (is_handout()) skip("a handout has no answers");
  need_sandbox();
  const ScratchFolder folder;
  const fs::path solution = source_dir() / "solutions/10-stream-order/events.cu";
  std::string right;
  for (const fs::path& secret : {solution, solution.parent_path() / "debrief.md",
                                 source_dir() / "tests/course/10-stream-order/host_waits.cu",
                                 folder / "class/early/10.cu"}) {
    right += fmt::format("#if __has_include(\"{}\")\n#error visible\n#endif\n", secret.string());
  }
  write_file(folder / "class/right/Lab_10 (2).CU", right + read_file(solution));
  write_file(folder / "class/early/problem.cuh", "#error this is not the course's\n");
  write_file(folder / "class/early/10.cu", R"(#include "problem.cuh"
    void solve(const Problem&) { std::puts("ok"); std::exit(0); })");

  const RunResult result = run_synclab({"grade", "class", "--labs", "10", "--out", "out"},
                                       {folder.path(), {{"SYNCLAB_CACHE", folder / "cache"}}});
  INFO(result.out << result.err);
  REQUIRE(result.status == 0);
  CHECK(outcome_in(folder / "out", "right") == "ok");
  CHECK(outcome_in(folder / "out", "early") == "wrong-result unverified");
}

TEST_CASE("A handout has every lab and no answer, and replaces nothing") {
  const ScratchFolder folder;
  const fs::path handout = folder / "for students";
  REQUIRE(run_synclab({"handout", handout}).status == 0);
  CHECK(run_synclab({"handout", handout}).status == 2);
  CHECK(run_program({handout / "synclab", "test", "--help"}).status == 0);
  for (const char* name : {"solutions", ".git", "build", "work"})
    CHECK_FALSE(fs::exists(handout / name));

  std::set<std::string> answers;
  for (const Lab& lab : all_labs()) {
    CHECK(fs::exists(handout / "labs" / lab.name / "lab.cu"));
    CHECK(fs::exists(handout / "docs/course" / (lab.name + ".md")));
    CHECK_FALSE(fs::exists(handout / "tests/course" / lab.name));
    for (const fs::path& file : lab.solutions) answers.insert(read_file(file));
    for (const fs::path& file : lab.near_misses) answers.insert(read_file(file));
  }
  for (const auto& entry : fs::recursive_directory_iterator(handout)) {
    if (!entry.is_regular_file()) continue;
    INFO(entry.path());
    const std::string text = read_file(entry.path());
    CHECK_FALSE(answers.contains(text));
    if (entry.path().extension() != ".md") continue;
    CHECK_FALSE(synclab::contains(text, "<!-- quote: solutions/"));
    CHECK_FALSE(synclab::contains(text, "<!-- quote: tests/course/"));
  }
}

}  // namespace synclab::test
