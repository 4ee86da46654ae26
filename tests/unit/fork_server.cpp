// A program that is loaded once, and forks a copy of itself for each run.
#include "support/fork_server.hpp"

#include <csignal>
#include <thread>

#include "support/catch.hpp"
#include "support/labs.hpp"
#include "support/support.hpp"

namespace synclab::test {
namespace {

Invocation doing(const std::string& task, ProcessLimits limits = {}) {
  return {{build_dir() / "tests/mock/forking"}, {{"DO", task}}, {}, limits};
}

}  // namespace

TEST_CASE("A fork server loads once, and no run sees the memory or the output of another") {
  ForkServer server;
  CHECK(server.run(doing("")).output == "loaded\nrun 1\n");
  CHECK(server.run(doing("talk")).output == "run 1\n" + std::string(200'000, 'x') + "\n");
  CHECK(server.run(doing("fail")).status == 3);
  const ProcessResult crashed = server.run(doing("crash"));
  CHECK(crashed.ending == Ending::signalled);
  CHECK(crashed.status == SIGSEGV);
  const ProcessResult last = server.run(doing(""));
  CHECK(last.succeeded());
  CHECK(last.output == "run 1\n");
}

TEST_CASE("A forked run is kept within its limits, and the next run works") {
  ForkServer server;
  const ProcessLimits limits{.output_bytes = 1000, .memory_bytes = 32 << 20};
  ProcessLimits brief = limits;
  brief.seconds = 0.2;
  CHECK(server.run(doing("grow", limits)).ending == Ending::too_much_memory);
  CHECK(server.run(doing("hang", brief)).ending == Ending::out_of_time);
  CHECK(server.run(doing("talk", limits)).ending == Ending::too_much_output);
  CHECK(server.run(doing("hang", limits), [] { return true; }).ending == Ending::cancelled);
  CHECK(server.run(doing("", limits)).output == "loaded\nrun 1\n");
}

TEST_CASE("Nothing that a forked run started outlives it") {
  ForkServer server;
  const pid_t left = std::stoi(split_lines(server.run(doing("leave")).output).at(2));
  CHECK(server.is_running());
  CHECK(kill(left, 0) != 0);
}

TEST_CASE("A fork server outlives the thread that started it") {
  ForkServer server;
  std::thread([&] { server.run(doing("")); }).join();
  const ProcessResult later = server.run(doing("hang", {.seconds = 0.3}));
  CHECK(later.ending == Ending::out_of_time);
  CHECK_THAT(later.output, !contains("loaded"));
}

TEST_CASE("A program that cannot be copied, or that nobody trusts, is started for each run") {
  Invocation invocation = doing("");
  SECTION("it refuses") { invocation.arguments.emplace_back("refuse"); }
  SECTION("its tasks are limited") { invocation.limits.tasks = 4; }
  ForkServer server;
  for (int run = 0; run < 2; ++run) CHECK(server.run(invocation).output == "loaded\nrun 1\n");
}

}  // namespace synclab::test
