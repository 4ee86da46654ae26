// How the command line and a program linked against the checker's runtime talk.
//
// The program is compiled for compute_90 and sm_90 with -lineinfo, -DSYNCLAB_VIRTUAL and host line
// tables (-Xcompiler -g1) and instrumentation (-fsanitize=thread), and linked against
// libsynclab_runtime.so in place of cudart. One process runs one schedule. It reads a Request from
// the file that `request_variable` names, and its seed from `seed_variable`. It writes a
// ScheduleResult to the file that `result_variable` names: at exit, when a finding ends the run,
// and after each new race, so that a later crash or time limit loses nothing.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "findings/board.hpp"
#include "findings/critical_path.hpp"
#include "findings/finding.hpp"
#include "findings/moves.hpp"
#include "findings/suppression.hpp"
#include "findings/timeline.hpp"

namespace synclab::checker {

inline constexpr const char* runtime_library = "libsynclab_runtime.so";
inline constexpr const char* request_variable = "SYNCLAB_REQUEST";
inline constexpr const char* seed_variable = "SYNCLAB_SCHEDULE";
inline constexpr const char* result_variable = "SYNCLAB_RESULT";

// Seeds count from 1. This one starts work in order as soon as it fits and shares time equally.
inline constexpr std::uint64_t fair_seed = 1;
inline constexpr int default_schedules = 16;
inline constexpr int max_devices = 8;
// From this seed on, schedules are aimed at the sites that the fair one found.
inline constexpr std::uint64_t first_aimed_seed = 1'000'001;
inline constexpr int most_aimed_schedules = 256;  // unless --aimed asks for more

// What makes the choices of a run.
enum class Driver : std::uint8_t {
  seed,
  search,
  replay,  // Request::picks, and then the fair schedule
  game,    // Request::picks, and then it stops with a Board
};

struct Request {
  std::vector<std::string> ptx_files;
  // What nvcc printed for --resource-usage: the compile steps, then the device link if any.
  std::string resource_usage_file;
  // Sources under these folders are library code: reports name the line that called into them.
  std::vector<std::string> library_folders;
  // For PTX that the program loads as it runs. The schedules of a check share the folder.
  std::string nvcc = "nvcc";
  std::string scratch;
  std::size_t source_files = 0;  // each of which reports in if its host code is instrumented
  int device_count = 1;
  int sm_count = 4;  // of each
  int max_blocks_per_sm = 32;
  bool assume_in_order = false;
  bool assume_concurrent = false;
  bool runs_warps_as_one = true;
  bool finds_all_races = false;  // or else the run ends soon after its first
  std::vector<Suppression> suppressions;
  bool timeline = false;
  bool measure_all = false;  // from the start, for a program with no harness to say when
  bool record_moves = false;
  bool find_sync_sites = false;      // in the fair schedule
  std::vector<SyncSite> sync_sites;  // for an aimed one
  std::vector<Move> moves;  // if there are any, they are replayed in place of the seed's schedule
  Driver driver = Driver::seed;
  SearchRequest search;
  std::vector<Pick> picks;
  std::string helper_file;                          // whose writes are no moves of a game
  std::uint64_t max_launches = 0;                   // --launches; 0 for all
  std::uint64_t max_steps = 2'000'000'000;          // instructions in one schedule: --max-steps
  std::uint64_t max_memory_bytes = 1024ULL << 20;   // of device memory: --max-memory (MiB)
  std::uint64_t max_resident_threads = 1ULL << 20;  // --max-threads
};

struct ScheduleResult {
  ScheduleTraits schedule;
  // Whether the last finding ended the run. If so, the exit status says nothing.
  bool stopped = false;
  std::vector<Finding> findings;
  std::vector<Finding> suppressed;
  std::vector<Finding> warnings;
  // These three explain a failure, and count only if the program then failed.
  std::vector<Finding> refused_launches;
  std::vector<Finding> stale_reads;  // and lost writes
  std::vector<Finding> left_overs;
  std::map<std::string, double> measures;  // what a lab's rules can limit
  std::vector<PathPart> critical_path;     // the longest part first
  std::uint64_t steps = 0;                 // with those that failed proofs of a hang were allowed
  Timeline timeline;
  std::vector<Move> moves;           // if they were asked for
  std::vector<SyncSite> sync_sites;  // likewise

  // The run was given up, with nothing wrong. The exit status says nothing.
  bool is_abandoned = false;
  bool raced_in_lockstep = false;  // so it must be made again, without runs_warps_as_one
  SearchTrace trace;
  std::vector<Finding> gaps;  // why a search that made this run is not complete
  Board board;
};

// What the process is doing, to show progress and explain a time limit. These bytes are kept
// current in a file named like the result's, with `activity_suffix`.
struct Activity {
  enum class State : std::uint8_t { in_host_code, in_host_code_with_work_queued, in_cuda_call };

  State state = State::in_host_code;
  std::array<char, 127> kernel{};  // of the block that started last; ends at a zero
  std::uint64_t blocks = 0;        // of that launch
  std::uint64_t blocks_finished = 0;
  std::uint64_t launches_finished = 0;
};
inline constexpr const char* activity_suffix = ".activity";

// The readers throw std::exception on text that is not what the writers wrote.
std::string serialize(Request request);
std::string serialize(ScheduleResult result);
Request parse_request(const std::string& text);
ScheduleResult parse_schedule_result(const std::string& text);

}  // namespace synclab::checker
