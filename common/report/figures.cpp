#include "report/figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include <synclab/harness/ranges.hpp>

#include "support/text.hpp"

namespace synclab {
namespace {

struct MeasureWords {
  std::string_view measure;
  const char* one;
  const char* many;
  bool is_share = false;
};

constexpr std::string_view reads_prefix = "reads_of:";

constexpr std::array<MeasureWords, 16> measure_words{{
    {"launches", "kernel launch", "kernel launches"},
    {"child_launches", "launch from a kernel", "launches from kernels"},
    {"cooperative_launches", "cooperative launch", "cooperative launches"},
    {"dependent_launches", "launch that may overlap the one before",
     "launches that may overlap the one before"},
    {"grid_syncs", "call of grid.sync()", "calls of grid.sync()"},
    {"grid_barriers", "barrier across the grid", "barriers across the grid"},
    {"fences", "device-wide fence", "device-wide fences"},
    {"atomic_updates", "atomic update of global memory", "atomic updates of global memory"},
    {"system_signals", "atomic write of system scope", "atomic writes of system scope"},
    {"host_synchronizations", "wait by the host", "waits by the host"},
    {"bytes_to_host", "byte sent to the host", "bytes sent to the host"},
    {"bytes_from_host", "byte sent from the host", "bytes sent from the host"},
    {"critical_path_us", "us on the critical path", "us on the critical path"},
    {"serial_share", "", "of the work is done by each launch's busiest block", true},
    {"block_share", "", "of all the work is done by one block", true},
    {"grid_fill", "", "of the blocks that fit are at work", true},
}};

const MeasureWords* words_for(const std::string& measure) {
  const auto* words = std::ranges::find(measure_words, measure, &MeasureWords::measure);
  return words == measure_words.end() ? nullptr : words;
}

// With three digits, or as many more as it takes to tell it from `other`.
std::string number_beside(double value, double other) {
  const auto rounded = [](double number, int digits) {
    return number >= std::pow(10, digits - 1) ? fmt::format("{:.0f}", number)
                                              : fmt::format("{:.{}g}", number, digits);
  };
  int digits = 3;
  while (digits < 15 && value != other && rounded(value, digits) == rounded(other, digits))
    ++digits;
  return rounded(value, digits);
}

std::string figure_beside_limit(const std::string& measure, const std::string& unit, double value,
                                const char* limit_is, bool is_ceiling, double limit) {
  const MeasureWords* words = unit.empty() ? words_for(measure) : nullptr;
  const auto number = [&](double shown, double other) {
    return words != nullptr && words->is_share ? number_beside(100 * shown, 100 * other) + "%"
                                               : number_beside(shown, other);
  };
  std::string noun = unit.empty() ? replace_all(measure, "_", " ") : unit;
  if (words != nullptr) noun = value == 1 && !words->is_share ? words->one : words->many;
  if (unit.empty() && measure.starts_with(reads_prefix)) {
    noun = fmt::format("{} of each element of `{}`", value == 1 ? "read" : "reads",
                       measure.substr(reads_prefix.size()));
  }
  if (is_ceiling && limit == 0)
    return fmt::format("{} {}; the {} is none", number(value, limit), noun, limit_is);
  return fmt::format("{} {}; the {} is at {} {}", number(value, limit), noun, limit_is,
                     is_ceiling ? "most" : "least", number(limit, value));
}

std::string describe_part(const PathPart& part) {
  switch (part.kind) {
    case PathPart::Kind::launches:
      return part.count == 0 ? "in launches" : "in " + count_of(part.count, "launch", "launches");
    case PathPart::Kind::copies:
      return "in " + count_of(part.count, "copy or memset", "copies and memsets");
    case PathPart::Kind::allocations:
      return "in " + count_of(part.count, "allocation", "allocations");
    case PathPart::Kind::host_waits:
      return "in " + count_of(part.count, "wait by the host", "waits by the host");
    case PathPart::Kind::waiting:
      if (part.where.file.empty()) return "waiting";
      return fmt::format("waiting at {}:{}",
                         std::filesystem::path(part.where.file).filename().string(),
                         part.where.line);
    case PathPart::Kind::atomics:
      if (part.count == 0) return "in atomic updates";
      return "in " + count_of(part.count, "atomic update", "atomic updates");
    case PathPart::Kind::fences:
      return "in " + count_of(part.count, "fence", "fences");
    default:
      return "computing";
  }
}

}  // namespace

bool is_checker_measure(const std::string& measure) {
  return words_for(measure) != nullptr || measure.starts_with(reads_prefix);
}

std::string describe_figure(const BrokenLimit& broken) {
  return figure_beside_limit(broken.measure, broken.unit, broken.value, "rule",
                             broken.value > broken.limit, broken.limit);
}

std::string describe_figure(const GoalResult& result) {
  if (!result.value) return "this run gave no figure for it";
  const Limit& goal = result.goal;
  const bool is_ceiling = goal.at_most && *result.value >= goal.at_least.value_or(*result.value);
  return figure_beside_limit(goal.measure, goal.unit, *result.value, "goal", is_ceiling,
                             (is_ceiling ? goal.at_most : goal.at_least).value_or(0));
}

std::string describe_path(const std::vector<PathPart>& parts) {
  constexpr double smallest_percent = 3;
  double whole = 0;
  for (const PathPart& part : parts) whole += part.nanoseconds;
  std::vector<std::string> phrases;
  for (const PathPart& part : parts) {
    const double percent = 100 * part.nanoseconds / whole;
    if (percent >= smallest_percent || phrases.empty())
      phrases.push_back(fmt::format("{:.0f}% {}", percent, describe_part(part)));
  }
  return join(phrases, ", ");
}

const char* kind_word(PathPart::Kind kind) {
  constexpr std::array words{"launches", "copies",  "allocations", "host-waits",
                             "waiting",  "atomics", "fences",      "computing"};
  return words.at(std::min<std::size_t>(static_cast<std::size_t>(kind), words.size() - 1));
}

}  // namespace synclab
