// `check --exhaustive` on the families of tiny programs, and the moves that it prints.
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/labs.hpp"
#include "support/support.hpp"
#include "support/text.hpp"

namespace synclab::test {
namespace {

using Words = std::vector<std::string>;

RunResult check(const std::string& family, const std::string& name, Words words) {
  words.insert(words.begin(), {"check", "tests/families/" + family, "--device", "virtual"});
  words.insert(words.end(), {"--", name});
  return run_synclab(words);
}

// With a single sampled schedule after it, so that what is found is the search's own.
nlohmann::json search(const std::string& family, const std::string& name, Words words = {}) {
  words.insert(words.end(), {"--exhaustive", "--schedules", "1", "--json"});
  return nlohmann::json::parse(check(family, name, words).out);
}

void search_family(const std::string& family, const Words& too_large = {}) {
  for (const std::string& line : split_lines(read_file(source_dir() / "tests/families" / family))) {
    if (!line.starts_with("// case ")) continue;
    const Words words = split_words(line);
    const std::string name = words[2].substr(0, words[2].size() - 1);
    if (is_one_of(name, too_large)) continue;
    const nlohmann::json report = search(family, name);
    INFO(line << "\n" << report.dump(1));
    CHECK(report.at("verdict") == words[3]);
    CHECK(report.at("explored").at("complete") == (words[3] == "ok"));
    if (words[3] == "ok" || words[3] == "undecided") continue;

    const std::string moves = join(report.at("moves").get<Words>(), ", ");
    const auto replayed =
        nlohmann::json::parse(check(family, name, {"--json", "--replay", moves + ","}).out);
    CHECK(replayed.at("findings").at(0).at("rule") == report.at("findings").at(0).at("rule"));
  }
}

}  // namespace

TEST_CASE("The search finds each rare fault, replays it, and proves its repair") {
  search_family("rare.cu", {"deque"});
}

TEST_CASE("The search is not called complete where it leaves a choice out") {
  search_family("unsearched.cu");
}

TEST_CASE("The search can assume that launched work starts") {
  const auto verdict = [](const std::string& name, const Words& more) {
    Words words{"--devices", "2"};
    words.insert(words.end(), more.begin(), more.end());
    return search("peers.cu", name, words).at("verdict");
  };
  CHECK(verdict("system_scope", {}) == "deadlock");
  CHECK(verdict("system_scope", {"--assume", "concurrent"}) == "ok");
  CHECK(verdict("device_scope_reader", {"--assume", "concurrent"}) == "race");
}

TEST_CASE("The search is the same on any number of cores") {
  const std::string name = GENERATE("tagged_stack", "seqlock_writer_unfenced");
  CHECK(search("rare.cu", name, {"--jobs", "1"}) == search("rare.cu", name, {"--jobs", "5"}));
}

TEST_CASE("A search that reaches its limit is undecided") {
  const nlohmann::json report = search("rare.cu", "deque", {"--max-runs", "10"});
  CHECK(report.at("verdict") == "undecided");
  CHECK(report.at("findings").at(0).at("rule") == "search-limit");
  CHECK(report.at("explored").at("complete") == false);
}

TEST_CASE("An interrupted search says how far it came") {
  REQUIRE(check("waits.cu", "lanes_take_turns", {"--seed", "1"}).status == 0);  // and is compiled
  const RunResult result = run_program({"timeout", "--signal=INT", "2", build_dir() / "bin/synclab",
                                        "check", "tests/families/waits.cu", "--exhaustive",
                                        "--max-runs", "1000000000", "--", "lanes_take_turns"},
                                       {source_dir()});
  CHECK_THAT(result.err, contains("interrupted; explored"));
}

TEST_CASE("A replay refuses a move that is unknown or not allowed") {
  RunResult result = check("rare.cu", "seqlock", {"--replay", "start 1.0, leap 1.0"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("'leap 1.0' is no move"));
  result = check("rare.cu", "seqlock", {"--replay", "start 1.0, start 1.0"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("move 2, `start 1.0`, is not allowed") && contains("step 1.1"));
}

}  // namespace synclab::test
