// `--html` on a mock GPU, and the reading of a GPU's record. tests/browser opens the page itself.
#include <nlohmann/json.hpp>
#include <tuple>

#include "driver/gpu_timeline.hpp"
#include "support/catch.hpp"
#include "support/mock_course.hpp"

namespace synclab::test {
namespace {

// Block 0 waits, in two threads; block 1 finishes; block 2 starts only after the wait gave up.
const std::string deadlock_record =
    R"({"event":"block","kernel":"k","grid":9,"block":0,"sm":0,"begin":100,"end":900,"late":0}
{"event":"block","kernel":"k","grid":9,"block":1,"sm":5,"begin":110,"end":150,"late":0}
{"event":"block","kernel":"k","grid":9,"block":2,"sm":0,"begin":910,"end":920,"late":1}
{"event":"wait","file":"a.cu","line":7,"grid":9,"block":0,"begin":130,"end":905}
{"event":"wait","file":"a.cu","line":7,"grid":9,"block":0,"begin":120,"end":900}
{"event":"block","kernel":"cut sho
)";

// A mock program that writes the record only when it is asked for a timeline.
std::string recording(const std::string& rest) {
  return "case \"$*\" in *'--timeline 1'*) cat >> \"$SYNCLAB_RECORD\" << 'END'\n" +
         deadlock_record + "END\nesac\n" + rest;
}

nlohmann::json runs_in(const std::filesystem::path& page) {
  const std::string html = read_file(page);
  const auto begin = html.find('{', html.find("<script id=\"data\""));
  return nlohmann::json::parse(html.substr(begin, html.find('<', begin) - begin)).at("runs");
}

}  // namespace

TEST_CASE("a GPU's deadlock is drawn up to the first wait that gave up") {
  using Kind = synclab::TimelineEventKind;
  const synclab::Timeline timeline = synclab::gpu_timeline(deadlock_record, 4);
  CHECK(timeline.sm_count == 6);
  REQUIRE(timeline.blocks.size() == 3);
  CHECK(timeline.blocks[2].sm == -1);

  std::vector<std::tuple<int, Kind, int>> events;
  events.reserve(timeline.events.size());
  for (const auto& event : timeline.events)
    events.emplace_back(event.time, event.kind, event.block);
  CHECK(events == decltype(events){{0, Kind::start, 0},
                                   {10, Kind::start, 1},
                                   {20, Kind::wait, 0},
                                   {50, Kind::finish, 1},
                                   {800, Kind::stuck, 0}});
}

TEST_CASE_METHOD(MockCourse, "run --html draws each program that ran on the GPU") {
  write_lab(recording("trial deadlock; exit 1\n"));
  CHECK(synclab({"run", "7", "--html", "new folder/page.html"}).status == 0);
  const auto runs = runs_in(folder / "new folder/page.html");
  REQUIRE(runs.size() == 2);
  CHECK(runs[0]["findings"][0]["kind"] == "deadlock");
  CHECK(runs[0]["blocks"].size() == 3);
  CHECK(runs[1]["findings"].empty());
}

TEST_CASE_METHOD(MockCourse, "check --html draws the GPU's run too and keeps JSON clean") {
  write("answer.cu", recording("trial ok\n# \xE9 is not UTF-8\n"));
  const RunResult result = synclab({"check", "7", "answer.cu", "--json", "--html", "page.html"});
  CHECK(nlohmann::json::parse(result.out)["device"] == "gpu");
  const auto runs = runs_in(folder / "page.html");
  REQUIRE(runs.size() == 2);
  CHECK(runs[1]["unit"] == "ns");
  CHECK(runs[1]["blocks"].size() == 3);
}

TEST_CASE_METHOD(MockCourse, "the option --html refuses what it should not write") {
  write("mine.cu", "my work");
  const auto refusal = [&](const std::string& file, const std::string& repeat) {
    const RunResult result = synclab({"check", "7", "--html", file, "--repeat", repeat});
    CHECK(result.status == 2);
    return result.err;
  };
  CHECK_THAT(refusal("mine.cu", "1"), contains("would overwrite mine.cu"));
  CHECK(read_file(folder / "mine.cu") == "my work");
  CHECK_THAT(refusal("labs", "1"), contains("ordinary file"));
  CHECK_THAT(refusal("page.html", "2"), contains("drop --repeat"));
}

}  // namespace synclab::test
