#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include "engine/graph/type.h"
#include "support/symbol.h"

namespace graft {

using NodeId = uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;

/// An operand: a wire from a node, or an immediate in the graph's pool.
class Value {
 public:
  constexpr Value() = default;  // no value
  static constexpr Value wire(NodeId node) { return Value(node); }
  static constexpr Value immediate(uint32_t index) { return Value(index | kImmediate); }

  constexpr bool is_wire() const { return (bits_ & kImmediate) == 0; }
  constexpr bool is_immediate() const { return !is_wire() && bits_ != kNoNode; }
  constexpr explicit operator bool() const { return bits_ != kNoNode; }
  constexpr NodeId node() const { return bits_; }
  constexpr uint32_t pool_index() const { return bits_ & ~kImmediate; }

  constexpr uint32_t bits() const { return bits_; }
  friend constexpr auto operator<=>(Value, Value) = default;

 private:
  static constexpr uint32_t kImmediate = 1U << 31;
  constexpr explicit Value(uint32_t bits) : bits_(bits) {}

  uint32_t bits_ = kNoNode;
};

/// A value that needs no wire.
struct Immediate {
  enum class Kind : uint8_t {
    integer,   // bits: sign-extended from the type's width
    floating,  // bits: those of a double, already rounded to the type
    argument,  // bits: the argument's number
    global,    // bits: an index into Graph::globals; the value is the array's address
    keyword,   // bits: a Symbol; only for attribute operands such as "slt"
  };

  Kind kind = Kind::integer;
  Type type;
  uint64_t bits = 0;

  static constexpr Immediate of_integer(Type type, int64_t value) {
    return {Kind::integer, type,
            static_cast<uint64_t>(wrap(static_cast<uint64_t>(value), type.width()))};
  }
  static constexpr Immediate of_boolean(bool value) {
    return of_integer(Type::boolean(), value ? 1 : 0);
  }
  static constexpr Immediate of_float(Type type, double value) {
    const double rounded = type.width() == 32 ? static_cast<float>(value) : value;
    return {Kind::floating, type, std::bit_cast<uint64_t>(rounded)};
  }
  static constexpr Immediate of_argument(Type type, uint32_t number) {
    return {Kind::argument, type, number};
  }
  static constexpr Immediate of_keyword(Symbol word) { return {Kind::keyword, {}, word.id()}; }

  constexpr bool is_number() const { return kind == Kind::integer || kind == Kind::floating; }
  constexpr int64_t integer() const { return static_cast<int64_t>(bits); }
  constexpr double floating() const { return std::bit_cast<double>(bits); }
  constexpr Symbol keyword() const { return Symbol::from_id(static_cast<uint32_t>(bits)); }

  /// This number converted to `wanted`, if that is a number type. Otherwise itself.
  Immediate as(Type wanted) const;

  /// As rules spell it: 3, 1.5, true, "slt", %arg2.
  std::string text() const;

  friend constexpr bool operator==(const Immediate&, const Immediate&) = default;
};

// A number of any type in 64 bits. An integer is sign-extended from its width. A float is its IEEE
// bits, likewise extended, so that memory needs to know only sizes.

using Word = int64_t;

inline constexpr Word kTrue = -1;

constexpr Word to_word(float value) { return std::bit_cast<int32_t>(value); }
constexpr Word to_word(double value) { return std::bit_cast<int64_t>(value); }
constexpr Word float_word(double value, unsigned width) {
  return width == 32 ? to_word(static_cast<float>(value)) : to_word(value);
}
constexpr float as_single(Word word) { return std::bit_cast<float>(static_cast<int32_t>(word)); }
constexpr double as_double(Word word, unsigned width = 64) {
  return width == 32 ? as_single(word) : std::bit_cast<double>(word);
}

}  // namespace graft
