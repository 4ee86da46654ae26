// Makes an Operation of an ordinary C++ function, whose parameter types say how to read its
// sources.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "checker/ptx/arithmetic/arithmetic.hpp"

namespace synclab::checker::ptx {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t;
using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <typename T>
inline constexpr unsigned width_of = 8 * sizeof(T);

template <typename T>
T from_bits(Register bits) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <typename T>
Register to_bits(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(value);
  } else {
    return static_cast<Register>(value) & low_bits(width_of<T>);
  }
}

template <typename T>
constexpr Type type_of() {
  if (std::is_same_v<T, bool>) return pred;
  return {std::is_floating_point_v<T> ? Kind::floating : Kind::bits, width_of<T>};
}

template <typename Result, typename... Sources>
std::index_sequence_for<Sources...> source_indices(Result (*function)(Sources...));

template <auto function, typename Signature = decltype(function),
          typename Indices = decltype(source_indices(function))>
struct Lifted;

template <auto function, typename Result, typename... Sources, std::size_t... index>
struct Lifted<function, Result (*)(Sources...), std::index_sequence<index...>> {
  static void compute(const Instruction& instruction, Register* registers) {
    registers[instruction.destinations[0]] =
        to_bits(function(from_bits<Sources>(instruction.sources[index].read(registers))...));
  }
  // The copies stay in the processor's registers, since no store can change them.
  static void compute_all(const Instruction& instruction, std::span<Register* const> threads) {
    const std::array sources{instruction.sources[index]...};
    const Slot destination = instruction.destinations[0];
#pragma GCC unroll 4
    for (Register* registers : threads) {
      registers[destination] =
          to_bits(function(from_bits<Sources>(sources[index].read(registers))...));
    }
  }
  static constexpr Operation operation{&compute, {type_of<Sources>()...}, sizeof...(Sources)};
};

template <auto function>
inline constexpr const Operation& lift = Lifted<function>::operation;

// For the few that inner loops are made of.
template <auto function>
inline constexpr Operation lift_for_warps = [] {
  Operation operation = lift<function>;
  operation.compute_all = &Lifted<function>::compute_all;
  return operation;
}();

// Calls `choose` with a zero of the C++ type that matches an integer type of 16 to 64 bits.
template <typename Choose>
auto for_integer(Type type, Choose choose) {
  require(!type.is_float() && type.lanes == 1);
  if (type.width == 16) return type.is_signed() ? choose(int16_t{}) : choose(uint16_t{});
  if (type.width == 32) return type.is_signed() ? choose(int32_t{}) : choose(uint32_t{});
  require(type.width == 64);
  return type.is_signed() ? choose(int64_t{}) : choose(uint64_t{});
}

// The same for any type of 8 to 64 bits, where only its size matters.
template <typename Choose>
auto for_size(Type type, Choose choose) {
  if (type.bits() <= 8) return choose(uint8_t{});
  if (type.bits() == 16) return choose(uint16_t{});
  if (type.bits() == 32) return choose(uint32_t{});
  require(type.bits() == 64);
  return choose(uint64_t{});
}

// The families that `arithmetic` chooses among. The first two know only some names.
std::optional<Operation> bit_operation(Mnemonic& mnemonic);
std::optional<Operation> packed_operation(Mnemonic& mnemonic);
Operation integer_operation(Mnemonic& mnemonic);
Operation float_operation(Mnemonic& mnemonic);

}  // namespace synclab::checker::ptx
