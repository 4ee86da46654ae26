// Both ends are the same build, so a message is just every field's value, in order: a number and a
// space, or a text's length, a space and its bytes. A search sends two for each of its runs.
#include "findings/protocol.hpp"

#include <bit>
#include <charconv>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>

namespace synclab::checker {
namespace {

// One description of a type serves both ways: each `transfer` writes a value or reads it.
class Message {
 public:
  Message() = default;
  explicit Message(std::string_view text) : unread_(text), is_read_(true) {}

  [[nodiscard]] const std::string& written() const { return written_; }

  std::uint64_t number(std::uint64_t value) {
    if (!is_read_) {
      written_.append(std::to_string(value)).push_back(' ');
      return value;
    }
    const auto [space, error] = std::from_chars(unread_.begin(), unread_.end(), value);
    if (error != std::errc() || space == unread_.end())
      throw std::runtime_error("a number is missing");
    unread_ = {space + 1, unread_.end()};
    return value;
  }

  // No list can have more elements than the message has bytes, whatever a damaged one says.
  std::size_t count(std::size_t size) {
    size = number(size);
    if (is_read_ && size > unread_.size()) throw std::runtime_error("a list is cut short");
    return size;
  }

  void text(std::string& value) {
    const std::size_t size = count(value.size());
    if (is_read_) {
      value = unread_.substr(0, size);
      unread_.remove_prefix(size);
    } else {
      written_ += value;
    }
  }

 private:
  std::string written_;
  std::string_view unread_;
  bool is_read_ = false;
};

void transfer(Message& message, std::string& text) { message.text(text); }
void transfer(Message& /*message*/, ResumeHost& /*move*/) {}

void transfer(Message& message, double& number) {
  number = std::bit_cast<double>(message.number(std::bit_cast<std::uint64_t>(number)));
}

template <class Number>
  requires std::is_integral_v<Number> || std::is_enum_v<Number>
void transfer(Message& message, Number& number) {
  number = static_cast<Number>(message.number(static_cast<std::uint64_t>(number)));
}

void transfer(Message& message, RefusedLaunch::Size& size) {
  for (std::uint64_t& side : size) transfer(message, side);
}

template <class Item>
void transfer(Message& message, std::vector<Item>& items) {
  if (const std::size_t size = message.count(items.size()); size != items.size())
    std::vector<Item>(size).swap(items);
  for (Item& item : items) transfer(message, item);
}

void transfer(Message& message, std::map<std::string, double>& figures) {
  std::vector<std::string> names;
  names.reserve(figures.size());
  for (const auto& [name, figure] : figures) names.push_back(name);
  transfer(message, names);
  for (const std::string& name : names) transfer(message, figures[name]);
}

template <class... Kinds>
void transfer(Message& message, std::variant<Kinds...>& choice) {
  std::size_t index = choice.index();
  transfer(message, index);
  if (index >= sizeof...(Kinds)) throw std::runtime_error("a value is of no known kind");
  std::size_t next = 0;
  const auto transfer_if_chosen = [&]<class Kind>(Kind* held) {
    if (next++ != index) return;
    transfer(message, held != nullptr ? *held : choice.template emplace<Kind>(Kind{}));
  };
  (transfer_if_chosen(std::get_if<Kinds>(&choice)), ...);
}

template <class... Fields>
void transfer_each(Message& message, Fields&... fields) {
  (transfer(message, fields), ...);
}

// The binding does not compile if a field is left out.
#define SYNCLAB_FIELDS(Type, ...)                                   \
  void transfer(Message& into, std::type_identity_t<Type>& whole) { \
    auto& [__VA_ARGS__] = whole;                                    \
    transfer_each(into, __VA_ARGS__);                               \
  }

SYNCLAB_FIELDS(StackFrame, file, line, function)
SYNCLAB_FIELDS(Location, file, line, stack)
SYNCLAB_FIELDS(ThreadName, kernel, block, thread, kind, device)
SYNCLAB_FIELDS(Buffer, kind, name, line)
SYNCLAB_FIELDS(Word, buffer, offset, size, is_whole_buffer, element_size)
SYNCLAB_FIELDS(AccessSite, who, where, kind, strength, is_copy, launched_at)
SYNCLAB_FIELDS(BrokenLink, where, who, is_acquire)
SYNCLAB_FIELDS(Race, first, second, word, missing, is_inside_library, link, is_in_cooperative_grid)
SYNCLAB_FIELDS(LeftOver, read, write, word, value, reading_launch, writing_launch)
SYNCLAB_FIELDS(UninitializedUse, who, where, read_at, word, allocated_at)
SYNCLAB_FIELDS(DivergentBarrier, first, first_at, second, second_at)
SYNCLAB_FIELDS(StaleRead, read, missed_write, word, value, latest)
SYNCLAB_FIELDS(LostWrite, erased, winner, word)
SYNCLAB_FIELDS(PolledWord, word, state, value, bytes_due)
SYNCLAB_FIELDS(BlockState, kind, words, sms, blocks_per_sm, limit)
SYNCLAB_FIELDS(BlockGroup, kernel, where, state, states_differ, launches, blocks)
SYNCLAB_FIELDS(ScheduleTraits, blocks, blocks_at_a_time, in_waves, one_kernel, newest_stream_first,
               only_awaited_work, stalls, stale_reads, lanes_apart)
SYNCLAB_FIELDS(HostState, where, call, polled)
SYNCLAB_FIELDS(PolledLoop, where, word)
SYNCLAB_FIELDS(Deadlock, waiting_blocks, unstarted_blocks, waiting, absent, queued, spans_launches,
               schedule, lost_writes, left_overs, host, is_inside_library)
SYNCLAB_FIELDS(BadAccess, who, where, size, is_write, buffer, offset, buffer_size, rank, freed_at)
SYNCLAB_FIELDS(ThreadFault, who, where, name)
SYNCLAB_FIELDS(RefusedLaunch, error, given, allowed, sms, blocks_per_sm, limit, kernel, where)
SYNCLAB_FIELDS(LimitReached, limit, asked, in_use, name, where)
SYNCLAB_FIELDS(ProcessLimits, seconds, output_bytes, file_bytes, memory_bytes, address_space_bytes,
               tasks, own_seconds, written_bytes)
SYNCLAB_FIELDS(ProcessEnd, ending, status, limits, kernel, launches_finished, blocks,
               blocks_finished, schedules_finished)
SYNCLAB_FIELDS(FailedTrial, verdict, rule, message, where)
SYNCLAB_FIELDS(BrokenLimit, name, says, measure, unit, value, limit)
SYNCLAB_FIELDS(Detail, text, where, freed_at)
SYNCLAB_FIELDS(Finding, rule, evidence, seed)
SYNCLAB_FIELDS(TimelineBlock, kernel, launch, index, sm)
SYNCLAB_FIELDS(Moment, time, events_before)
SYNCLAB_FIELDS(Need, block, from, until)
SYNCLAB_FIELDS(TimelineEvent, time, kind, block, location, detail, other_block, other_moment, needs)
SYNCLAB_FIELDS(Timeline, sm_count, time_unit, blocks, events, races, states, truncated)
SYNCLAB_FIELDS(PathPart, kind, nanoseconds, count, where)
SYNCLAB_FIELDS(CodePlace, function, pc)
SYNCLAB_FIELDS(SyncSite, place, executions)
SYNCLAB_FIELDS(Start, task, cluster)
SYNCLAB_FIELDS(Step, block, max_accesses, is_short, thread, is_exact, counts_plain)
SYNCLAB_FIELDS(PassTime, nanoseconds)
SYNCLAB_FIELDS(Starve, effort)
SYNCLAB_FIELDS(OrderThreads, block, threads)
SYNCLAB_FIELDS(SplitWarp, apart)
SYNCLAB_FIELDS(Read, write)
SYNCLAB_FIELDS(Land, early)
SYNCLAB_FIELDS(Delay, late)
SYNCLAB_FIELDS(Pick, kind, launch, block, thread, age)
SYNCLAB_FIELDS(PrefixStep, pick, asleep)
SYNCLAB_FIELDS(OrderedSteps, updates, fences, plain_accesses)
SYNCLAB_FIELDS(SearchRequest, is_reduced, ordered, prefix)
SYNCLAB_FIELDS(Branch, position, any_of)
SYNCLAB_FIELDS(SearchTrace, picks, branches, every_step, newly_ordered, has_cut_a_cycle,
               has_loads_or_stores)
SYNCLAB_FIELDS(BoardBlock, launch, index, kernel, state, sm, where, group)
SYNCLAB_FIELDS(BoardWord, word, value)
SYNCLAB_FIELDS(Variants, word, old_values, can_land_early, has_stale_data)
SYNCLAB_FIELDS(Board, picks_made, variants, is_shown, blocks, words, picks, digest)
SYNCLAB_FIELDS(SuppressedLine, file, function, text)
SYNCLAB_FIELDS(Suppression, first, second, line)
SYNCLAB_FIELDS(Request, ptx_files, resource_usage_file, library_folders, nvcc, scratch,
               source_files, device_count, sm_count, max_blocks_per_sm, assume_in_order,
               assume_concurrent, runs_warps_as_one, finds_all_races, suppressions, timeline,
               measure_all, record_moves, find_sync_sites, sync_sites, moves, driver, search, picks,
               helper_file, max_launches, max_steps, max_memory_bytes, max_resident_threads)
SYNCLAB_FIELDS(ScheduleResult, schedule, stopped, findings, suppressed, warnings, refused_launches,
               stale_reads, left_overs, measures, critical_path, steps, timeline, moves, sync_sites,
               is_abandoned, raced_in_lockstep, trace, gaps, board)

template <class Whole>
std::string encode(Whole& whole) {
  Message message;
  transfer(message, whole);
  return message.written();
}

template <class Whole>
Whole decode(const std::string& text) {
  Message message(text);
  Whole whole;
  transfer(message, whole);
  return whole;
}

}  // namespace

std::string serialize(Request request) { return encode(request); }
std::string serialize(ScheduleResult result) { return encode(result); }
Request parse_request(const std::string& text) { return decode<Request>(text); }

ScheduleResult parse_schedule_result(const std::string& text) {
  return decode<ScheduleResult>(text);
}

}  // namespace synclab::checker
