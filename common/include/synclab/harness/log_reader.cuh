// The host's side of the device log: clearing it before a run and fetching it afterwards.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <synclab/harness/buffer.cuh>
#include <synclab/harness/device_log.cuh>
#include <synclab/harness/outcome.hpp>
#include <synclab/harness/record.hpp>

// The checker keeps no log, and every check would wait for this to compile.
#ifndef SYNCLAB_VIRTUAL
#include <synclab/harness/hang_report.hpp>
#endif

namespace synclab::detail {

#ifdef SYNCLAB_VIRTUAL

inline void reset_log(std::uint64_t /*deadline*/) {}
inline void examine_log(bool /*wants_timeline*/, std::uint64_t /*deadline*/) {}

#else

inline constexpr int longest_text = 1024;

static __global__ void copy_text(const char* from, char* to) {
  for (int i = 0; i + 1 < longest_text && from[i] != '\0'; ++i) to[i] = from[i];
}

// Fetches each string literal of the device code once.
class DeviceTexts {
 public:
  const std::string& operator[](const char* device_text) {
    const auto [entry, is_new] = texts_.try_emplace(device_text);
    if (is_new) {
      const auto buffer = DeviceBuffer<char>::zeroed("text", longest_text);
      copy_text<<<1, 1>>>(device_text, buffer.data());
      entry->second = buffer.to_host().data();
    }
    return entry->second;
  }

 private:
  std::map<const char*, std::string> texts_;
};

inline std::vector<LogEntry> read_entries(const LogEntry (&log)[log_capacity], unsigned count) {
  std::vector<LogEntry> entries(std::min(count, log_capacity));
  if (count > 0) {
    SYNCLAB_CHECK(cudaMemcpyFromSymbol(entries.data(), log, entries.size() * sizeof(LogEntry)));
  }
  return entries;
}

inline void reset_log(std::uint64_t deadline) {
  const LogHeader empty{deadline, 0, 0, 0, 0};
  SYNCLAB_CHECK(cudaMemcpyToSymbol(log_header, &empty, sizeof empty));
}

inline RunLog read_log(bool even_without_a_hang) {
  LogHeader header{};
  SYNCLAB_CHECK(cudaMemcpyFromSymbol(&header, log_header, sizeof header));
  if (header.gave_up == 0 && !even_without_a_hang) return {};

  RunLog log;
  DeviceTexts texts;
  log.overflowed = header.blocks > log_capacity || header.waits > log_capacity;
  for (const LogEntry& entry : read_entries(block_log, header.blocks)) {
    const bool late = header.gave_up != 0 && log.blocks.size() >= header.blocks_before_giving_up;
    log.blocks.push_back({texts[entry.text], entry.grid, entry.block, entry.sm_or_line, entry.begin,
                          entry.end, late});
  }
  for (const LogEntry& entry : read_entries(wait_log, header.waits)) {
    log.waits.push_back(
        {texts[entry.text], entry.sm_or_line, entry.grid, entry.block, entry.begin, entry.end});
  }
  return log;
}

inline void record_timeline(const RunLog& log) {
  for (const BlockRun& run : log.blocks) {
    Record("block")
        .add("kernel", run.kernel)
        .add("grid", run.grid)
        .add("block", run.block)
        .add("sm", run.sm)
        .add("begin", run.begin)
        .add("end", run.end)
        .add("late", run.late ? 1 : 0)
        .write();
  }
  for (const AbandonedWait& wait : log.waits) {
    Record("wait")
        .add("file", wait.file)
        .add("line", wait.line)
        .add("grid", wait.grid)
        .add("block", wait.block)
        .add("begin", wait.begin)
        .add("end", wait.end)
        .write();
  }
}

// Ends the trial if a wait gave up.
inline void examine_log(bool wants_timeline, std::uint64_t deadline) {
  const RunLog log = read_log(wants_timeline);
  if (wants_timeline) record_timeline(log);
  if (log.waits.empty()) return;
  throw Outcome{"deadlock", "deadline", describe_hang(log, deadline), log.waits[0].file,
                static_cast<int>(log.waits[0].line)};
}

#endif

}  // namespace synclab::detail
