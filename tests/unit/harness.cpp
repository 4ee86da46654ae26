// The parts of the harness that run on the host.
#include <algorithm>
#include <cstdlib>
#include <limits>

#include <synclab/harness/compare.hpp>
#include <synclab/harness/hang_report.hpp>
#include <synclab/harness/host_spin.hpp>
#include <synclab/harness/occupancy_model.hpp>
#include <synclab/harness/options.hpp>
#include <synclab/harness/random.hpp>
#include <synclab/harness/ranges.hpp>
#include <synclab/harness/record.hpp>

#include "support/catch.hpp"
#include "support/support.hpp"

namespace synclab::test {
namespace {

Options parse(std::vector<const char*> words) {
  words.insert(words.begin(), "lab");
  return {static_cast<int>(words.size()), words.data(), {{"tiles", 7}}};
}

constexpr SmLimits h100{90, 2048, 233'472, 232'448, 1024};

}  // namespace

TEST_CASE("A comparison counts every mismatch and shows the first three") {
  CHECK(describe_mismatches<int>("x", {1, 2, 3}, {1, 2, 3}).empty());
  CHECK(describe_mismatches<int>("x", {0, 9, 9, 9, 9}, {0, 1, 2, 3, 4}) ==
        "4 of 5 elements of `x` differ from the CPU reference\n"
        "  x[1] is 9, expected 1\n  x[2] is 9, expected 2\n  x[3] is 9, expected 3");
  CHECK(describe_mismatches<int>("x", {1}, {1, 2}) == "`x` has 1 elements, expected 2");
}

TEST_CASE("A mismatch in the last bit is shown with every digit") {
  CHECK_THAT(describe_mismatches<float>("x", {1.0000001F, 0.1F}, {1, 0.2F}),
             contains("x[0] is 1.00000012, expected 1\n  x[1] is 0.1, expected 0.2"));
}

TEST_CASE("A host's wait ends when its condition holds, or else at the deadline") {
  detail::host_deadline = std::chrono::milliseconds(10'000);
  int laps = 0;
  host_spin_until([&] { return ++laps == 3; });
  CHECK(laps == 3);

  detail::host_deadline = std::chrono::milliseconds(1);
  Outcome outcome;
  try {
    host_spin_until([] { return false; });
  } catch (const Outcome& thrown) {
    outcome = thrown;
  }
  CHECK(outcome.verdict == "deadlock");
  CHECK_THAT(outcome.message, contains("the host gave up after 1 ms") && contains("harness.cpp:"));
}

TEST_CASE("A tolerance is absolute plus relative, and a poisoned float is outside every one") {
  CHECK(describe_mismatches<float>("x", {101.4F}, {100}, {0.5, 0.01}).empty());
  CHECK_FALSE(describe_mismatches<float>("x", {101.6F}, {100}, {0.5, 0.01}).empty());
  const float poison = std::numeric_limits<float>::quiet_NaN();
  CHECK_FALSE(describe_mismatches<float>("x", {poison}, {0}, {1e30, 1e30}).empty());
}

TEST_CASE("An infinite reference matches itself and nothing else") {
  const float infinity = std::numeric_limits<float>::infinity();
  CHECK(describe_mismatches<float>("x", {infinity}, {infinity}).empty());
  CHECK_FALSE(describe_mismatches<float>("x", {1}, {infinity}, {0, 0.01}).empty());
  CHECK_FALSE(describe_mismatches<float>("x", {-infinity}, {infinity}, {0, 0.01}).empty());
}

TEST_CASE("Seeded numbers are SplitMix64's on every machine") {
  Random random(0);
  CHECK(random.next() == 0xe220a8397b1dcdafULL);
  CHECK(random.next() == 0x6e789e6aa1b965f4ULL);
}

TEST_CASE("Seeded inputs reach both ends of their range and stay inside it") {
  Random random(1);
  const std::vector<int> integers = random.integers(1000, -3, 3);
  CHECK(std::ranges::min(integers) == -3);
  CHECK(std::ranges::max(integers) == 3);
  const std::vector<float> reals = random.reals(1000, 2, 4);
  CHECK(std::ranges::min(reals) == Approx(2.01).margin(0.01));
  CHECK(std::ranges::max(reals) == Approx(3.99).margin(0.01));
}

TEST_CASE("Block numbers are shown as ranges") {
  CHECK(describe_numbers("block", {7}) == "block 7");
  CHECK(describe_numbers("block", {3, 1, 2, 2, 9}) == "blocks 1-3, 9");
  CHECK(describe_numbers("block", {0, 2, 4, 6, 8, 9}) == "blocks 0, 2, 4, 6 and 2 more");
}

TEST_CASE("A lab's options have defaults and refuse what they do not understand") {
  CHECK(parse({})["tiles"] == 7);
  CHECK(parse({"--tiles", "65", "--seed", "0"})["tiles"] == 65);
  CHECK_THROWS_WITH(parse({"--tile", "1"}), contains("unknown option --tile;"));
  CHECK_THROWS_WITH(parse({"--repeat", "0"}), contains("at least 1"));
  CHECK_THROWS_WITH(parse({"--tiles"}), contains("--tiles needs a whole number"));
  for (const char* value : {"-1", "1x", "", "99999999999"}) {
    CHECK_THROWS_WITH(parse({"--tiles", value}), contains("--tiles needs a whole number"));
  }
}

TEST_CASE("Occupancy names the resource that runs out") {
  const auto describe = [](KernelUsage kernel, int threads, std::size_t dynamic_shared_bytes) {
    const Occupancy occupancy = compute_occupancy(h100, kernel, threads, dynamic_shared_bytes);
    return std::to_string(occupancy.blocks_per_sm) + " " + occupancy.limit;
  };
  CHECK(describe({32, 0}, 256, 0) == "8 threads per SM");
  CHECK(describe({32, 0}, 32, 0) == "32 blocks per SM");
  CHECK(describe({33, 0}, 256, 0) == "6 registers");
  CHECK(describe({32, 0}, 256, 100'000) == "2 shared memory");
  CHECK(describe({32, 0}, 256, 232'449) == "0 shared memory");
}

TEST_CASE("A hang report names who waited where and who had not started") {
  detail::RunLog log;
  for (unsigned block = 0; block < 3; ++block) {
    log.blocks.push_back({.kernel = "steps", .grid = 5, .block = block, .late = block == 2});
    if (block < 2) log.waits.push_back({.file = "lab.cu", .line = 15, .grid = 5, .block = block});
  }
  CHECK(detail::describe_hang(log, 500'000'000) ==
        "a wait gave up after 500 ms, and the kernel returned by itself\n"
        "  blocks 0-1 of steps waited at lab.cu:15\n"
        "  block 2 of steps had not started");
  log.overflowed = true;
  CHECK_THAT(detail::describe_hang(log, 1), contains("the log was full"));
}

TEST_CASE("A record is one line of JSON, whatever its values") {
  const test::ScratchFolder folder;
  setenv("SYNCLAB_RECORD", (folder / "record").c_str(), 1);
  detail::Record("note").add("name", "a \"b\"\\\né").add("count", 3).write();
  detail::Record("note")
      .add("small", 2.5e-9)
      .add("lost", std::numeric_limits<double>::quiet_NaN())
      .write();
  unsetenv("SYNCLAB_RECORD");
  CHECK(test::read_file(folder / "record") ==
        R"({"event":"note","name":"a \u0022b\u0022\u005c\u000aé","count":3})"
        "\n"
        R"({"event":"note","small":2.5e-09,"lost":null})"
        "\n");
}

}  // namespace synclab::test
