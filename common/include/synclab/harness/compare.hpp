// Comparison of a result with its CPU reference.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace synclab {

// Numbers match when they differ by at most `absolute + relative * |expected|`.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

namespace detail {

template <class T>
bool matches(T actual, T expected, Tolerance tolerance) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isinf(expected)) return actual == expected;
    // A NaN, and so a poisoned element, fails this comparison.
    return std::abs(actual - expected) <=
           tolerance.absolute + tolerance.relative * std::abs(expected);
  } else {
    return actual == expected;
  }
}

template <class T>
std::string show(T value, [[maybe_unused]] int digits) {
  if constexpr (std::is_floating_point_v<T>) {
    char text[32];
    std::snprintf(text, sizeof text, "%.*g", digits, static_cast<double>(value));
    return text;
  } else {
    return std::to_string(value);
  }
}

}  // namespace detail

// Empty when the two agree. Otherwise a count, then a line for each of the first mismatches.
template <class T>
std::string describe_mismatches(const std::string& name, const std::vector<T>& actual,
                                const std::vector<T>& expected, Tolerance tolerance = {}) {
  if (actual.size() != expected.size()) {
    return "`" + name + "` has " + std::to_string(actual.size()) + " elements, expected " +
           std::to_string(expected.size());
  }

  constexpr std::size_t max_shown = 3;
  std::size_t wrong = 0;
  std::string first_few;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (detail::matches(actual[i], expected[i], tolerance) || ++wrong > max_shown) continue;
    // Numbers that differ only in their last bits need every digit.
    const bool look_alike = detail::show(actual[i], 7) == detail::show(expected[i], 7);
    const int digits = look_alike ? std::numeric_limits<T>::max_digits10 : 7;
    first_few += "\n  " + name + "[" + std::to_string(i) + "] is " +
                 detail::show(actual[i], digits) + ", expected " +
                 detail::show(expected[i], digits);
  }
  if (wrong == 0) return {};
  return std::to_string(wrong) + " of " + std::to_string(actual.size()) + " elements of `" + name +
         "` differ from the CPU reference" + first_few;
}

}  // namespace synclab
