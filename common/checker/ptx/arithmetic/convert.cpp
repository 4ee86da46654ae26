// The forms of `cvt`. The source's type picks a template instance, and the result's FloatMode, or
// else the source's, is in Instruction::index.
#include <algorithm>
#include <cmath>
#include <limits>

#include "checker/ptx/arithmetic/lift.hpp"
#include "checker/ptx/arithmetic/rounding.hpp"

namespace synclab::checker::ptx {
namespace {

template <typename Choose>
auto for_any_integer(Type type, Choose choose) {
  if (type.width == 8) return type.is_signed() ? choose(int8_t{}) : choose(uint8_t{});
  return for_integer(type, choose);
}

template <typename To, typename From>
To cast(From value) {
  return static_cast<To>(value);
}

// Here Instruction::index is the width of the result.
template <typename From, bool to_signed>
void clamp_integer(const Instruction& instruction, Register* registers) {
  const auto value = cast<Int128>(from_bits<From>(instruction.sources[0].read(registers)));
  const Int128 most = low_bits(to_signed ? instruction.index - 1 : instruction.index);
  const Int128 least = to_signed ? -most - 1 : 0;
  registers[instruction.destinations[0]] =
      static_cast<Register>(std::clamp(value, least, most)) & low_bits(instruction.index);
}

template <typename From>
void integer_to_float(const Instruction& instruction, Register* registers) {
  const auto value = cast<Int128>(from_bits<From>(instruction.sources[0].read(registers)));
  registers[instruction.destinations[0]] =
      rounded_integer(value < 0, static_cast<uint64_t>(value < 0 ? -value : value),
                      FloatMode::from_index(instruction.index));
}

template <typename To>
void float_to_integer(const Instruction& instruction, Register* registers) {
  using Limits = std::numeric_limits<To>;
  const FloatMode mode = FloatMode::from_index(instruction.index);
  const double whole =
      to_whole_number(to_double(instruction.sources[0].read(registers), mode), mode.rounding);

  To result = Limits::max();
  if (std::isnan(whole)) {
    const bool involves_64_bits = mode.width() == 64 || sizeof(To) == 8;
    result = static_cast<To>(involves_64_bits ? uint64_t{1} << (width_of<To> - 1) : 0);
  } else if (whole <= static_cast<double>(Limits::min())) {
    result = Limits::min();
  } else if (whole < static_cast<double>(Limits::max())) {
    result = static_cast<To>(whole);
  }
  registers[instruction.destinations[0]] = to_bits(result);
}

void float_to_whole_float(const Instruction& instruction, Register* registers) {
  const FloatMode mode = FloatMode::from_index(instruction.index);
  const double value = to_double(instruction.sources[0].read(registers), mode);
  registers[instruction.destinations[0]] = rounded(to_whole_number(value, mode.rounding), mode);
}

// To and from double a NaN keeps its sign and as much of its payload as fits.
uint64_t converted(double value, FloatMode to, FloatMode from) {
  if (std::isnan(value) && from.flushes) value = to_double(from.canonical_nan(), from);
  if (std::isnan(value) && !to.saturates && from.width() == 64 && to.width() < 64) {
    const uint64_t bits = to_bits(propagated_nan(value));
    const uint64_t payload = (bits & low_bits(52)) >> (52 - to.fraction_bits);
    return (std::signbit(value) ? to.sign_bit() : 0) |
           low_bits(to.exponent_bits) << to.fraction_bits | payload;
  }
  return rounded(value, to);
}

template <Kind kind, uint8_t width, bool flushes>
void float_to_float(const Instruction& instruction, Register* registers) {
  const FloatMode to = FloatMode::from_index(instruction.index);
  FloatMode from = FloatMode::of({kind, width});
  from.flushes = flushes;
  const auto lane = [&](Register bits) { return converted(to_double(bits, from), to, from); };

  const Register first = instruction.sources[0].read(registers);
  Register result = lane(first);
  if (instruction.source_count == 2) {
    result = result << to.width() | lane(instruction.sources[1].read(registers));
  } else if (to.lanes == 2) {
    result |= lane(first >> from.width()) << to.width();
  }
  // A tf32 lies at the top of its 32 bits.
  constexpr unsigned tensor_float_width = 19;
  if (to.width() == tensor_float_width) result <<= 32 - tensor_float_width;
  registers[instruction.destinations[0]] = result;
}

Compute float_converter(Type from, bool flushes) {
  if (from == f64) return float_to_float<Kind::floating, 64, false>;
  if (from == f32 && flushes) return float_to_float<Kind::floating, 32, true>;
  if (from == f32) return float_to_float<Kind::floating, 32, false>;
  if (from.lane() == f16) return float_to_float<Kind::floating, 16, false>;
  if (from.kind == Kind::bfloat) return float_to_float<Kind::bfloat, 16, false>;
  if (from.kind == Kind::e4m3) return float_to_float<Kind::e4m3, 8, false>;
  require(from.kind == Kind::e5m2);
  return float_to_float<Kind::e5m2, 8, false>;
}

uint32_t bfloat_to_float(uint16_t bits) { return uint32_t{bits} << 16; }

// The GPU does this one in integer steps, which shows in what becomes of a NaN.
template <bool stays_finite>
uint32_t to_tensor_float_away(uint32_t bits) {
  constexpr uint32_t last_place = 1U << 13;
  const auto is_finite = [&] { return std::isfinite(from_bits<float>(bits)); };
  if (is_finite()) bits += last_place / 2;
  bits &= ~(last_place - 1);
  return stays_finite && !is_finite() ? bits - last_place : bits;
}

std::optional<Rounding> take_whole_rounding(Mnemonic& mnemonic) {
  using enum Rounding;
  return mnemonic.take_any<Rounding>(
      {{"rni", nearest_even}, {"rzi", to_zero}, {"rmi", down}, {"rpi", up}});
}

Operation to_integer(Mnemonic& mnemonic, Type to, Type from) {
  const bool saturates = mnemonic.take("sat");
  if (!from.is_float()) {
    if (!saturates) return resize(to, from);
    require(to.lanes == 1 && to.width >= 8 && to.width <= 64);
    return for_any_integer(from, [&]<typename From>(From) -> Operation {
      const Compute compute =
          to.is_signed() ? clamp_integer<From, true> : clamp_integer<From, false>;
      return {compute, {type_of<From>()}, 1, to.width};
    });
  }

  const std::optional<Rounding> rounding = take_whole_rounding(mnemonic);
  require(rounding && from.lanes == 1);
  FloatMode mode = FloatMode::of(from);
  mode.rounding = rounding.value_or(Rounding::to_zero);
  mode.flushes = mnemonic.take("ftz");
  const Compute compute =
      for_any_integer(to, []<typename To>(To) -> Compute { return float_to_integer<To>; });
  return {compute, {from}, 1, mode.index()};
}

Operation from_integer(Type to, Type from, FloatMode mode) {
  require(to.lanes == 1);
  const bool is_native = mode.rounding == Rounding::nearest_even && !mode.saturates;
  return for_any_integer(from, [&]<typename From>(From) -> Operation {
    if (is_native && to == f32) return lift<cast<float, From>>;
    if (is_native && to == f64) return lift<cast<double, From>>;
    return {integer_to_float<From>, {from}, 1, mode.index()};
  });
}

}  // namespace

Operation resize(Type to, Type from) {
  require(to != pred && to.lanes == 1);
  return for_size(to, [&]<typename To>(To) {
    return for_any_integer(from, []<typename From>(From) { return lift<cast<To, From>>; });
  });
}

Operation conversion(Mnemonic& mnemonic, Type to, Type from) {
  if (!to.is_float()) return to_integer(mnemonic, to, from);
  if (to == f32 && from == Type{Kind::bfloat, 16} && mnemonic.is_used_up()) {
    return lift<bfloat_to_float>;
  }

  if (to.kind == Kind::tensor_float && from == f32 && mnemonic.take("rna")) {
    return mnemonic.take("satfinite") ? lift<to_tensor_float_away<true>>
                                      : lift<to_tensor_float_away<false>>;
  }

  // `.ftz` applies to whichever side is a float, but the GPU ignores it on the way to a half.
  const bool flushes = to.kind == Kind::floating && mnemonic.take("ftz") && to != f16;
  FloatMode mode = FloatMode::of(to);
  mode.flushes = flushes && to == f32;
  mode.saturates = mnemonic.take("sat");
  mode.rectifies = mnemonic.take("relu");
  mode.stays_finite = mnemonic.take("satfinite");
  if (const std::optional<Rounding> rounding = take_whole_rounding(mnemonic)) {
    require(to == from && to.lanes == 1);
    mode.rounding = *rounding;
    return {float_to_whole_float, {from}, 1, mode.index()};
  }

  mode.rounding = take_rounding(mnemonic).value_or(Rounding::nearest_even);
  if (!from.is_float()) return from_integer(to, from, mode);
  const bool packs_two = to.lanes == 2 && from == f32;
  require(packs_two || to.lanes == from.lanes);
  return {float_converter(from, flushes), {from, from}, packs_two ? 2U : 1U, mode.index()};
}

}  // namespace synclab::checker::ptx
