#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/symbol.h"

namespace graft {

/// The type of a value, without the predicate bit: the form of the graph implies that.
class Type {
 public:
  enum class Kind : uint8_t { none, integer, index, floating, pointer, memref, opaque };

  constexpr Type() = default;
  static constexpr Type integer(unsigned width) { return {Kind::integer, width}; }
  static constexpr Type boolean() { return integer(1); }
  static constexpr Type index() { return {Kind::index, 64}; }
  static constexpr Type floating(unsigned width) { return {Kind::floating, width}; }
  static constexpr Type pointer() { return {Kind::pointer, 0}; }

  /// Reads MLIR's spelling. What graft cannot compute with is opaque, and keeps its text.
  static Type parse(std::string_view text);
  std::string text() const;

  constexpr Kind kind() const { return static_cast<Kind>(bits_ & 7); }
  constexpr bool is_none() const { return kind() == Kind::none; }
  constexpr bool is_integer() const { return kind() == Kind::integer || kind() == Kind::index; }
  constexpr bool is_boolean() const { return *this == boolean(); }
  constexpr bool is_float() const { return kind() == Kind::floating; }
  constexpr bool is_number() const { return is_integer() || is_float(); }
  constexpr bool is_address() const { return kind() == Kind::pointer || kind() == Kind::memref; }

  /// In bits. Addresses count as 64.
  constexpr unsigned width() const { return is_number() ? bits_ >> 3 : 64; }

  /// The sizes of a memref, outermost first and -1 for `?`. Empty for other types.
  std::vector<int64_t> shape() const;
  /// The element type of a memref, or none.
  Type element() const;

  constexpr uint32_t bits() const { return bits_; }
  friend constexpr bool operator==(Type, Type) = default;

 private:
  constexpr Type(Kind kind, uint32_t detail) : bits_(detail << 3 | static_cast<uint32_t>(kind)) {}

  uint32_t bits_ = 0;  // the kind, and above it a width or the Symbol of the text
};

/// Whether one type can stand where the other is wanted: index is i64, and addresses are alike.
constexpr bool compatible(Type a, Type b) {
  return a == b || (a.is_integer() && b.is_integer() && a.width() == b.width()) ||
         (a.is_address() && b.is_address());
}

/// Integers are held sign-extended from their width, so true is -1.
constexpr int64_t wrap(uint64_t value, unsigned width) {
  return static_cast<int64_t>(value << (64 - width)) >> (64 - width);
}

constexpr uint64_t zero_extend(uint64_t value, unsigned width) {
  return value << (64 - width) >> (64 - width);
}

}  // namespace graft
