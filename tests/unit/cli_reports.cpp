// What helps with a report on a real project: stacks, suppressions, SARIF and --launches.
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "support/text.hpp"

namespace synclab::test {

using nlohmann::json;

namespace {

constexpr const char* program = "tests/families/reports.cu";

RunResult check(std::vector<std::string> options, const std::string& name = "race") {
  options.insert(options.begin(), {"check", program});
  options.insert(options.end(), {"--", name});
  return run_synclab(options);
}

std::vector<std::string> frames_of(const json& location) {
  std::vector<std::string> frames;
  for (const json& frame : location.at("stack"))
    frames.push_back(frame.at("function").get<std::string>() + ":" + frame.at("line").dump());
  return frames;
}

struct Suppressions {
  ScratchFolder folder;
  std::string file = folder / "known.txt";
};

}  // namespace

TEST_CASE("each side of a race has its stack, through inlined and real calls") {
  const json locations = json::parse(check({"--json"}).out).at("findings").at(0).at("locations");
  CHECK(frames_of(locations.at(0)) == std::vector<std::string>{"put:4", "exchange:11"});
  CHECK(frames_of(locations.at(1)) ==
        std::vector<std::string>{"get:5", "get_twice:6", "exchange:13"});
  CHECK_THAT(check({}).out, contains("called from tests/families/reports.cu:13, in exchange\n"));
}

TEST_CASE_METHOD(Suppressions, "a suppressed race is counted, and no longer hides a hang") {
  CHECK_THAT(check({"--write-suppressions", file}, "hang").err, contains("added 1 race"));
  const RunResult hang = check({"--suppress", file}, "hang");
  CHECK_THAT(hang.out, contains("verdict: deadlock") && contains("suppressed: 1 race") &&
                           contains("--suppress"));
  CHECK(check({"--suppress", file}).status == 0);

  const json unused =
      json::parse(check({"--suppress", file, "--json"}, "clean").out).at("suppressions");
  CHECK(unused.at("suppressed") == 0);
  CHECK(unused.at("unused") == json::array({4}));
}

TEST_CASE_METHOD(Suppressions, "writing suppressions again keeps the user's comments") {
  check({"--write-suppressions", file});
  const std::string edited = read_file(file) + "# harmless, says Zoë\n";
  write_file(file, edited);
  CHECK_THAT(check({"--write-suppressions", file}).err, contains("added 0 races"));
  CHECK(read_file(file) == edited);
}

TEST_CASE_METHOD(Suppressions, "an entry outlasts edits elsewhere, and covers no other call") {
  check({"--write-suppressions", file});
  write_file(file, "\xEF\xBB\xBF" + replace_all(read_file(file), "\n", "\r\n"));
  const std::string source = read_file(source_dir() / program);
  const auto status_with = [&](const std::string& text) {
    write_file(folder / "reports.cu", text);
    return run_synclab({"check", folder / "reports.cu", "--suppress", file}).status;
  };
  CHECK(status_with("\n\n\n" + replace_all(source, "put(box, 1);", "put( box,1 );  // moved")) ==
        0);
  CHECK(status_with(replace_all(source, "put(box, 1);", "put(box, 1);\nput(box, 2);")) == 1);
}

TEST_CASE_METHOD(Suppressions, "a bad entry is an error with its line") {
  const auto [text, problem] = GENERATE(table<std::string, std::string>(
      {{"race\n  at a | b | c\n", ":1: a race needs two"},
       {"# one\nrace\n  at a | b\n", ":3: expected FILE"},
       {"\ndeadlock\n", ":2: a hang cannot be suppressed"},
       {"from a | b | c\n", ":1: an entry begins"},
       {"synclab suppressions 2\n", ":1: this synclab reads version 1"}}));
  write_file(file, text);
  for (const char* option : {"--suppress", "--write-suppressions"}) {
    const RunResult result = check({option, file});
    CHECK(result.status == 2);
    CHECK_THAT(result.err, contains("known.txt" + problem));
  }
  CHECK(read_file(file) == text);
}

TEST_CASE_METHOD(Suppressions, "a lab takes no suppressions") {
  write_file(file, "");
  const RunResult result = run_synclab({"check", "9", "--suppress", file});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("a lab takes no suppressions"));
}

TEST_CASE("SARIF has the finding's rule, its lines and their stacks") {
  const ScratchFolder folder;
  CHECK(check({"--sarif", folder / "race.sarif"}).status == 1);
  const json sarif = json::parse(read_file(folder / "race.sarif"));
  CHECK(sarif.at("version") == "2.1.0");
  const json& run = sarif.at("runs").at(0);
  const json& result = run.at("results").at(0);
  CHECK(result.at("ruleId") == run.at("/tool/driver/rules/0/id"_json_pointer));
  CHECK(result.at("level") == "error");
  const json& place = result.at("/locations/0/physicalLocation"_json_pointer);
  CHECK(place.at("artifactLocation").at("uri") == program);
  CHECK(place.at("region").at("startLine") == 4);
  CHECK(result.at("stacks").at(1).at("frames").size() == 3);

  CHECK(check({"--sarif", folder / "clean.sarif"}, "clean").status == 0);
  CHECK(json::parse(read_file(folder / "clean.sarif")).at("runs").at(0).at("results").empty());
}

TEST_CASE(
    "A check with --launches stops early, says how far it got, and never passes what it did not "
    "run") {
  const RunResult early = check({"--launches", "3"});
  CHECK(early.status == 3);
  CHECK_THAT(early.out, contains("stopped before launch 4, of exchange"));
  CHECK_THAT(check({"--launches", "4"}, "hang").out, contains("verdict: race"));
  CHECK(check({"--launches", "3"}, "clean").status == 0);
}

TEST_CASE("A hang at an mbarrier says what its phase lacks") {
  CHECK_THAT(
      run_synclab({"check", "tests/families/copies.cu", "--", "too_many_bytes_expected"}).out,
      contains(", an mbarrier whose phase lacks ") && contains(" bytes\n"));
}

TEST_CASE("A race between two GPUs is not told to use one stream") {
  CHECK_THAT(run_synclab({"check", "tests/families/peers.cu", "--devices", "2", "--",
                          "default_streams_are_apart"})
                 .out,
             contains("on different GPUs") && !contains("in one stream"));
}

}  // namespace synclab::test
