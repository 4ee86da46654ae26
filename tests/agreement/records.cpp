#include "agreement/records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "synclab/harness/random.hpp"

namespace synclab::agreement {
namespace {

// One text can be tried on registers of several widths.
std::string key_of(const Form& form) { return form.name + " -> " + form.results.at(0); }

std::string digest_of(const Words& results) {
  std::uint64_t digest = 0;
  for (const std::uint64_t result : results) digest = Random(digest ^ result).next();
  return fmt::format("{:016x}", digest);
}

class Float {
 public:
  Float(std::uint64_t bits, Layout layout)
      : layout_(layout),
        sign_(std::uint64_t{1} << (layout.width - 1)),
        magnitude_(bits & (sign_ - 1)),
        negative_((bits & sign_) != 0) {}

  [[nodiscard]] bool is_close_to(const Float& other, Tolerance tolerance) const {
    if (is_nan() || other.is_nan()) return is_nan() && other.is_nan();
    const std::uint64_t ulps =
        std::max(magnitude_, other.magnitude_) - std::min(magnitude_, other.magnitude_);
    if (negative_ == other.negative_ && static_cast<double>(ulps) <= tolerance.ulps) return true;
    return std::fabs(value() - other.value()) < tolerance.absolute;
  }

 private:
  [[nodiscard]] std::uint64_t unit() const { return std::uint64_t{1} << layout_.fraction_bits; }
  [[nodiscard]] bool is_nan() const { return magnitude_ > sign_ - unit(); }
  [[nodiscard]] double value() const {
    const auto field = static_cast<int>(magnitude_ / unit());
    const auto bias = static_cast<int>(sign_ / unit() / 2 - 1);
    const auto significand = static_cast<double>(magnitude_ % unit() + (field > 0 ? unit() : 0));
    return std::ldexp(negative_ ? -significand : significand,
                      std::max(field, 1) - bias - static_cast<int>(layout_.fraction_bits));
  }

  Layout layout_;
  std::uint64_t sign_;
  std::uint64_t magnitude_;
  bool negative_;
};

std::string approximate_disagreement(const Form& form, const Words& results,
                                     const std::string& record) {
  const Layout layout = layout_of(form.results.at(0));
  std::istringstream recorded(record);
  for (std::size_t index = 0; index < form.cases(); ++index) {
    const std::uint64_t ours = results.at(index * results_per_case);
    std::uint64_t theirs = 0;
    if (!(recorded >> std::hex >> theirs)) return "its record is too short";
    for (unsigned shift = 0; shift < layout.width * layout.lanes; shift += layout.width) {
      if (!Float(ours >> shift, layout).is_close_to({theirs >> shift, layout}, form.tolerance)) {
        return fmt::format("for a = {:#x} the GPU gave {:#x} and the checker {:#x}",
                           sources_of(form)[index * sources_per_case], theirs, ours);
      }
    }
  }
  return "";
}

}  // namespace

std::string record_line(const Form& form, const Words& results) {
  std::string line = key_of(form) + "\t";
  if (!form.is_approximate()) return line + digest_of(results);
  for (std::size_t index = 0; index < results.size(); index += results_per_case) {
    line += fmt::format("{}{:x}", index == 0 ? "" : " ", results[index]);
  }
  return line;
}

Records::Records(const std::string& text) {
  if (!text.starts_with(record_header)) throw std::runtime_error("not a record file of format 1");
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    const std::size_t tab = line.find('\t');
    if (tab != std::string::npos) by_form_[line.substr(0, tab)] = line.substr(tab + 1);
  }
}

std::string Records::disagreement(const Form& form, const Words& results) const {
  const auto record = by_form_.find(key_of(form));
  if (record == by_form_.end()) return "it has no record: run tests/agreement/record.sh on a GPU";
  if (form.is_approximate()) return approximate_disagreement(form, results, record->second);
  return digest_of(results) == record->second ? "" : "some result differs from the GPU's";
}

}  // namespace synclab::agreement
