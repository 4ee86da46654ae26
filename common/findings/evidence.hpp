// What stands behind a finding: who did it, where, and to which word. It holds names and figures,
// and no sentence of ours.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "findings/rule.hpp"
#include "support/process_limits.hpp"

namespace synclab {

struct StackFrame {
  std::string file;
  int line = 0;
  std::string function;

  bool operator==(const StackFrame&) const = default;
};

struct Location {
  std::string file;  // empty when unknown
  int line = 0;
  // If it is known: this line, and then the program's own calls that led to it.
  std::vector<StackFrame> stack = {};

  bool operator==(const Location&) const = default;
};

// A lambda and the call that it is given to on the same line make one frame.
Location location_of(const std::vector<StackFrame>& calls);

struct ThreadName {
  enum class Kind : std::uint8_t { in_kernel, on_host, host_function };

  std::string kernel;  // or the call that made a copy or a memset
  std::uint64_t block = 0;
  std::uint32_t thread = 0;  // on the host, 0 is the main one
  Kind kind = Kind::in_kernel;
  int device = -1;  // only where there are several
};

// An allocation or a variable in shared memory.
struct Buffer {
  enum class Kind : std::uint8_t {
    local,
    global,
    shared,
    dynamic_shared,
    reserved_shared,
    pageable
  };

  Kind kind = Kind::local;
  std::string name = {};  // of the variable or the pointer, if that is known
  int line = 0;           // of the call that allocated it, where the name does not tell

  bool operator==(const Buffer&) const = default;
};

struct Word {
  Buffer buffer;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool is_whole_buffer = true;
  std::uint64_t element_size = 0;  // where the buffer is known to be an array

  bool operator==(const Word&) const = default;
};

// One side of a race, a stale read or a lost write.
struct AccessSite {
  enum class Kind : std::uint8_t { read, write, update };
  enum class Strength : std::uint8_t { plain, is_volatile, atomic, asynchronous };

  ThreadName who;
  Location where;
  Kind kind = Kind::read;
  Strength strength = Strength::plain;
  bool is_copy = false;       // or a memset, which has no block and no thread
  Location launched_at = {};  // only where the kernel's name and line do not tell the launch
};

// The hand-over that fails, where data passes through other blocks on its way.
struct BrokenLink {
  Location where = {};
  ThreadName who = {};
  bool is_acquire = false;  // or else a release
};

struct Race {
  AccessSite first;
  AccessSite second;
  Word word;
  Rule missing = Rule::unordered_blocks;  // for unordered volatile data: the race that it would be
  bool is_inside_library = false;         // both sides are in one call of it
  BrokenLink link = {};
  bool is_in_cooperative_grid = false;  // both sides are in one
};

// A read that found what an earlier launch had written. Launches count from 1.
struct LeftOver {
  AccessSite read;
  AccessSite write;
  Word word;
  std::uint64_t value = 0;
  std::uint64_t reading_launch = 0;
  std::uint64_t writing_launch = 0;
};

struct UninitializedUse {
  ThreadName who;
  Location where;
  Location read_at;
  Word word;
  Location allocated_at = {};  // none for shared memory
};

struct DivergentBarrier {
  ThreadName first;
  Location first_at;
  ThreadName second;
  Location second_at;
};

struct StaleRead {
  AccessSite read;
  AccessSite missed_write;
  Word word;
  std::uint64_t value = 0;
  std::uint64_t latest = 0;
};

struct LostWrite {
  AccessSite erased;
  AccessSite winner;  // it ran first and took effect later
  Word word;
};

struct PolledWord {
  enum class Value : std::uint8_t { unrecorded, steady, changing, never_set, mbarrier };

  Word word;
  Value state = Value::unrecorded;
  std::uint64_t value = 0;     // of an mbarrier, the arrivals that its phase lacks
  std::int64_t bytes_due = 0;  // and the bytes, or minus those that it has too many

  bool operator==(const PolledWord&) const = default;
};

// Where a block stands in a hang.
struct BlockState {
  enum class Kind : std::uint8_t {
    polling,
    empty_loop,
    at_barrier,
    at_warp_collective,
    at_cluster_barrier,
    at_prerequisites,
    held_back,
    device_full,
    queued,
    exited,
  };

  Kind kind = Kind::polling;
  std::vector<PolledWord> words = {};  // if it polls
  int sms = 0;                         // these three if the device is full
  int blocks_per_sm = 0;
  std::string limit = {};

  bool operator==(const BlockState&) const = default;
};

// Blocks of one kernel that stand at the same line, or have not started for the same reason.
struct BlockGroup {
  std::string kernel;
  Location where;
  BlockState state;  // of the first of them
  bool states_differ = false;
  std::uint64_t launches = 0;
  std::vector<std::uint64_t> blocks = {};
};

// The manner of a schedule, as far as a reader needs it.
struct ScheduleTraits {
  enum class BlockOrder : std::uint8_t { ascending, descending, random, given };

  BlockOrder blocks = BlockOrder::ascending;
  std::uint64_t blocks_at_a_time = 0;  // 0 for as many as fit
  bool in_waves = false;
  bool one_kernel = false;
  bool newest_stream_first = false;
  bool only_awaited_work = false;
  bool stalls = false;
  bool stale_reads = false;
  bool lanes_apart = false;  // __activemask() was called, and named the caller alone
};

// Where the host stands in a hang, if it has a part in it.
struct HostState {
  Location where = {};
  std::string call = {};  // that frees memory; if there is none, it polls
  PolledWord polled = {};
};

struct PolledLoop {
  Location where;
  Word word;
};

struct Deadlock {
  std::uint64_t waiting_blocks = 0;
  std::uint64_t unstarted_blocks = 0;
  std::vector<BlockGroup> waiting = {};
  std::vector<BlockGroup> absent = {};  // not started, or else exited
  std::vector<BlockGroup> queued = {};  // behind a kernel that never ends
  bool spans_launches = false;
  ScheduleTraits schedule = {};
  std::vector<LostWrite> lost_writes = {};  // which may have caused it
  std::vector<LeftOver> left_overs = {};    // likewise
  HostState host = {};
  bool is_inside_library = false;  // every wait is
};

struct BadAccess {
  ThreadName who;
  Location where;
  std::uint64_t size = 0;
  bool is_write = false;
  Buffer buffer = {};
  std::int64_t offset = 0;
  std::uint64_t buffer_size = 0;
  unsigned rank = 0;  // of the cluster's block, or the GPU, whose memory it is
  Location freed_at = {};
};

struct ThreadFault {
  ThreadName who;
  Location where;
  std::string name = {};  // of the callee, or the text of the assertion
};

struct RefusedLaunch {
  using Size = std::array<std::uint64_t, 3>;

  std::string error;  // such as "cudaErrorCooperativeLaunchTooLarge"
  Size given{0, 1, 1};
  Size allowed{0, 1, 1};
  int sms = 0;
  int blocks_per_sm = 0;
  std::string limit = {};
  std::string kernel = {};
  Location where = {};
};

struct LimitReached {
  std::uint64_t limit = 0;
  std::uint64_t asked = 0;
  std::uint64_t in_use = 0;
  std::string name = {};  // of the kernel or the file
  Location where = {};
};

struct ProcessEnd {
  Ending ending = Ending::exited;
  int status = 0;
  ProcessLimits limits = {};
  // How far it had come at a time limit.
  std::string kernel = {};
  std::uint64_t launches_finished = 0;
  std::uint64_t blocks = 0;  // of that kernel
  std::uint64_t blocks_finished = 0;
  std::uint64_t schedules_finished = 0;  // if they share the limit
};

// The harness's own verdict on a trial, in its own words.
struct FailedTrial {
  Verdict verdict = Verdict::wrong_result;
  std::string rule;
  std::string message;
  Location where = {};
};

// One of the limits in a lab.json, which gives `name` and `says`.
struct BrokenLimit {
  std::string name;
  std::string says;
  std::string measure;
  std::string unit = {};  // if the lab words the figure itself
  double value = 0;
  double limit = 0;
};

// For rules that need one name, or pass on what another program said.
struct Detail {
  std::string text = {};
  Location where = {};
  Location freed_at = {};
};

}  // namespace synclab
