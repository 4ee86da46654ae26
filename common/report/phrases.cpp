#include "report/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <synclab/harness/ranges.hpp>

#include "support/text.hpp"

namespace synclab {
namespace {

constexpr std::size_t max_words_shown = 3;

std::string describe_phase(const PolledWord& mbarrier) {
  const auto bytes = static_cast<std::uint64_t>(std::abs(mbarrier.bytes_due));
  std::vector<std::string> parts;
  if (mbarrier.value > 0)
    parts.push_back("lacks " + count_of(mbarrier.value, "arrival", "arrivals"));
  if (mbarrier.bytes_due > 0) parts.push_back("lacks " + count_of(bytes, "byte", "bytes"));
  if (mbarrier.bytes_due < 0)
    parts.push_back("has " + count_of(bytes, "byte", "bytes") + " too many");
  return ", an mbarrier whose phase " + join(parts, " and ");
}

std::string describe_value(const PolledWord& polled) {
  if (polled.state == PolledWord::Value::unrecorded) return "";
  if (polled.state == PolledWord::Value::changing) return ", which keeps changing";
  if (polled.state == PolledWord::Value::never_set) return ", which was never set";
  if (polled.state == PolledWord::Value::mbarrier) return describe_phase(polled);
  // A small negative number is likelier than a huge unsigned one.
  const std::uint64_t negated =
      polled.word.size == 4 ? static_cast<std::uint32_t>(-polled.value) : -polled.value;
  if (polled.word.size >= 4 && negated != 0 && negated < 1U << 16)
    return fmt::format(" = -{}", negated);
  return polled.value < 1U << 24 ? fmt::format(" = {}", polled.value)
                                 : fmt::format(" = {:#x}", polled.value);
}

std::string describe_polling(const std::vector<PolledWord>& words) {
  std::string text = "reading ";
  for (std::size_t i = 0; i < std::min(words.size(), max_words_shown); ++i)
    text += (i > 0 ? ", " : "") + describe(words[i].word) + describe_value(words[i]);
  return words.size() > max_words_shown ? text + " and more" : text;
}

std::string kernel_of(const ThreadName& thread) {
  return thread.device < 0 ? thread.kernel
                           : fmt::format("{} on GPU {}", thread.kernel, thread.device);
}

}  // namespace

std::string describe(const Buffer& buffer) {
  if (buffer.kind == Buffer::Kind::local) return "local memory";
  if (buffer.kind == Buffer::Kind::dynamic_shared) return "dynamic shared memory";
  if (buffer.kind == Buffer::Kind::reserved_shared) return "reserved shared memory";
  if (buffer.kind == Buffer::Kind::pageable) return "pageable host memory";
  if (buffer.name.empty()) {
    return buffer.line == 0 ? "an unnamed allocation"
                            : fmt::format("the allocation of line {}", buffer.line);
  }
  return buffer.line == 0 ? fmt::format("`{}`", buffer.name)
                          : fmt::format("`{}` from the call on line {}", buffer.name, buffer.line);
}

std::string describe(const Word& word) {
  if (word.is_whole_buffer) return describe(word.buffer);
  Buffer buffer = word.buffer;
  std::uint64_t byte = word.offset;
  if (word.element_size != 0 && !buffer.name.empty()) {
    buffer.name += fmt::format("[{}]", word.offset / word.element_size);
    byte %= word.element_size;
    if (byte == 0 && word.size >= word.element_size) return describe(buffer);
  }
  return fmt::format("{} (byte {})", describe(buffer), byte);
}

std::string describe(const ThreadName& thread) {
  if (thread.kind == ThreadName::Kind::host_function) return "a host function in a stream";
  if (thread.kind == ThreadName::Kind::on_host)
    return thread.thread == 0 ? "the host" : fmt::format("host thread {}", thread.thread);
  return fmt::format("thread {} of block {} of {}", thread.thread, thread.block, kernel_of(thread));
}

std::string describe(const BlockState& state) {
  using enum BlockState::Kind;
  switch (state.kind) {
    case polling:
      return describe_polling(state.words);
    case empty_loop:
      return "in a loop that reads no memory (the compiler may have hoisted a plain load)";
    case at_barrier:
      return "at a barrier that some thread never reaches";
    case at_warp_collective:
      return "at a warp collective that some lane never reaches";
    case at_cluster_barrier:
      return "at the cluster's barrier";
    case at_prerequisites:
      return "waiting for the kernel before it to finish";
    case held_back:
      return "not started: held back by this schedule, as CUDA allows";
    case device_full:
      return fmt::format("not started: {} x {} are full (limit: {})",
                         count_of(state.sms, "SM", "SMs"),
                         count_of(state.blocks_per_sm, "block", "blocks"), state.limit);
    case queued:
      return "not started: it is ordered after a kernel that never ends";
    case exited:
      break;
  }
  return "exited";
}

std::string describe(const ScheduleTraits& schedule) {
  using enum ScheduleTraits::BlockOrder;
  if (schedule.blocks == given) return "the moves that were given";
  std::string text = schedule.blocks_at_a_time == 0
                         ? "as many blocks as fit"
                         : count_of(schedule.blocks_at_a_time, "block", "blocks") + " at a time";
  const auto add = [&](bool applies, const char* words) {
    if (applies) text += std::string(", ") + words;
  };
  add(schedule.in_waves, "in waves");
  add(schedule.blocks == ascending, "in order");
  add(schedule.blocks == descending, "last block first");
  add(schedule.blocks == random, "in a random order");
  add(schedule.one_kernel, "one kernel at a time");
  add(schedule.newest_stream_first, "newest stream first");
  add(schedule.only_awaited_work, "only work that the host waits for");
  add(schedule.stalls, "with stalls");
  add(schedule.stale_reads, "with stale reads");
  add(schedule.lanes_apart, "with each lane alone in __activemask()");
  return text;
}

std::string describe(const RefusedLaunch::Size& size) {
  if (size[1] == 1 && size[2] == 1) return std::to_string(size[0]);
  return fmt::format("{} x {} x {}", size[0], size[1], size[2]);
}

std::string noun_for(const AccessSite& access) {
  if (access.kind == AccessSite::Kind::update) return "atomic update";
  std::string noun = access.kind == AccessSite::Kind::write ? "write" : "read";
  if (access.strength == AccessSite::Strength::plain) return noun;
  if (access.strength == AccessSite::Strength::asynchronous) return "asynchronous " + noun;
  return (access.strength == AccessSite::Strength::is_volatile ? "volatile " : "atomic ") + noun;
}

std::string author_of(const AccessSite& access) {
  const ThreadName& who = access.who;
  if (access.is_copy) return who.kernel;
  if (who.kind != ThreadName::Kind::in_kernel) return describe(who);
  std::string text = fmt::format("{}, block {}, thread {}", kernel_of(who), who.block, who.thread);
  if (access.launched_at.line != 0)
    text += fmt::format(", launched at {}:{}", display_path(access.launched_at.file),
                        access.launched_at.line);
  return text;
}

const char* label_for(const BlockState& state) {
  return state.kind == BlockState::Kind::empty_loop ? "loops here" : "waits here";
}

}  // namespace synclab
