#include "checker/cudart/exchange.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <utility>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace synclab::checker {
namespace {

bool is_checked() { return !environment(request_variable).empty(); }

[[noreturn]] void give_up(const std::exception& error) {
  fmt::print(stderr, "synclab runtime: {}\n", error.what());
  std::fflush(nullptr);
  _exit(exit_bad_input);
}

void mention_finding(const ScheduleResult& result) {
  static bool has_mentioned = false;
  if (result.findings.empty() || std::exchange(has_mentioned, true)) return;
  const Finding& first = result.findings.front();
  fmt::print(stderr, "synclab: {} ({}); run this program with `synclab check` for the report\n",
             verdict_word(first.verdict()), first.name());
}

}  // namespace

Request read_request() {
  if (!is_checked())
    return {.source_files = SIZE_MAX, .runs_warps_as_one = false, .finds_all_races = true};
  try {
    return parse_request(read_file(environment(request_variable)));
  } catch (const std::exception& error) {
    give_up(error);
  }
}

std::uint64_t read_seed() {
  return is_checked() ? std::stoull(environment(seed_variable)) : fair_seed;
}

std::string activity_path() {
  return is_checked() ? environment(result_variable) + activity_suffix : "";
}

// The reader never sees half a file, even if the time limit ends this process.
void write_result(ScheduleResult result) {
  if (!is_checked()) return mention_finding(result);
  const std::string path = environment(result_variable);
  const std::string draft = path + ".part";
  std::ofstream file(draft);
  file << serialize(std::move(result));
  file.close();
  if (!file || std::rename(draft.c_str(), path.c_str()) != 0)
    give_up(Error("cannot write " + path));
}

void stop_preloading() {
  const std::string libraries = environment("LD_PRELOAD");
  if (libraries.starts_with(runtime_library))
    setenv("LD_PRELOAD", libraries.substr(std::string_view(runtime_library).size()).c_str(), 1);
}

}  // namespace synclab::checker
