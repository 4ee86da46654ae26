// Checks every case of tests/families/ and compares the verdict with the comment above it.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>

#include "findings/protocol.hpp"
#include "support/catch.hpp"
#include "support/labs.hpp"
#include "support/support.hpp"

namespace synclab::test {
namespace {

void check_named_lines(const std::vector<std::string>& lines, const std::string& name,
                       const std::string& report) {
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (!lines[index].ends_with("// named by " + name)) continue;
    const std::string place = ".cu:" + std::to_string(index + 1);
    CHECK_THAT(report, contains(place + " ") || contains(place + "\n"));
  }
}

void check_family(const std::string& name) {
  const std::string file = "tests/families/" + name;
  int cases = 0;
  const std::vector<std::string> lines = split_lines(read_file(source_dir() / file));
  for (const std::string& line : lines) {
    if (!line.starts_with("// case ")) continue;
    const std::vector<std::string> words = split_words(line);
    const std::string argument = words[2].substr(0, words[2].size() - 1);
    const auto options =
        std::ranges::find_if(words, [](const std::string& word) { return word.starts_with("--"); });
    std::vector<std::string> command{"check", file, "--device", "virtual", "--jobs", "1"};
    command.insert(command.end(), options, words.end());
    command.insert(command.end(), {"--", argument});
    const RunResult result = run_synclab(command);

    INFO(line << "\n" << result.out << result.err);
    const std::string& verdict = words[3];
    const bool passes = verdict == "ok" || verdict == "clean" || verdict == "warning";
    CHECK_THAT(result.out, contains(passes ? "ok: no finding" : "verdict: " + verdict));
    if (verdict == "clean") CHECK_THAT(result.out, !contains("warning: "));
    if (options - words.begin() > 4) CHECK_THAT(result.out, contains("rule    " + words[4]));
    check_named_lines(lines, argument, result.out);
    ++cases;
  }
  CHECK(cases > 0);
}

}  // namespace

TEST_CASE("Endless waits are proved and waits that end are passed") { check_family("waits.cu"); }
TEST_CASE("Each missing piece of an ordering is named") { check_family("ordering.cu"); }
TEST_CASE("Old values and late writes show where nothing forbids them") {
  check_family("stale.cu");
}
TEST_CASE("Faults that need a few exact switches are found, and their repairs pass") {
  check_family("rare.cu");
}
TEST_CASE("The seed of an aimed schedule replays it") {
  const auto findings_with = [](std::vector<std::string> words) {
    words.insert(words.begin(), {"check", "tests/families/rare.cu", "--json"});
    words.insert(words.end(), {"--", "queue_published_out_of_turn"});
    return nlohmann::json::parse(run_synclab(words).out).at("findings");
  };
  const nlohmann::json findings = findings_with({"--schedules", "1", "--aimed", "256"});
  REQUIRE(findings.at(0).at("seed") >= checker::first_aimed_seed);
  CHECK(findings_with({"--seed", findings[0]["seed"].dump()}) == findings);
}
TEST_CASE("Each kind of fault is named") { check_family("faults.cu"); }
TEST_CASE("The host's accesses are ordered with the device's, or race") { check_family("host.cu"); }
TEST_CASE("Several GPUs have their own memory, streams and scope") { check_family("peers.cu"); }
TEST_CASE("Only its wait or its mbarrier orders an asynchronous copy") {
  check_family("copies.cu");
}
TEST_CASE("Uninitialized memory may be copied and not relied on") { check_family("unwritten.cu"); }
TEST_CASE("Reports name the cause, and warn of what is doubtful") { check_family("causes.cu"); }
TEST_CASE("The short cuts lose no race") { check_family("shortcuts.cu"); }
TEST_CASE("The tensor cores multiply, and their accesses can race") { check_family("matrices.cu"); }
TEST_CASE("PTX can be loaded as the program runs") { check_family("loaded.cu"); }
TEST_CASE("Kernels that launch children meet CUDA's limits") { check_family("children.cu"); }

TEST_CASE("Host code that cannot be instrumented is checked, and the report says so") {
  const std::string other_sanitizer =
      "--nvcc=-Xcompiler=-fsanitize=kernel-address,--param=asan-globals=0,--param=asan-stack=0,"
      "--param=asan-instrument-reads=0,--param=asan-instrument-writes=0";
  const RunResult result =
      run_synclab({"check", "tests/families/unwatched.cu", "--device", "virtual", other_sanitizer});
  CHECK_THAT(result.out, contains("rule    host-not-watched"));
  CHECK(result.status == 0);
}

TEST_CASE("There are one to eight GPUs") {
  for (const char* count : {"0", "9"}) {
    const RunResult result = run_synclab({"check", "tests/families/peers.cu", "--devices", count});
    CHECK_THAT(result.err, contains("--devices"));
    CHECK(result.status == 2);
  }
}

}  // namespace synclab::test
