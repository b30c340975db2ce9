// How a run holds a value of any type in 64 bits.
//
// Numbers are as engine/graph/value.h says. An address is an array's number above a signed byte
// offset, so addresses compare as integers, and 0 points into no array.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "engine/graph/type.h"
#include "engine/graph/value.h"
#include "interp/arguments.h"

namespace graft {

inline constexpr int kOffsetBits = 44;
inline constexpr int64_t kFarthestOffset = (int64_t{1} << (kOffsetBits - 1)) - 1;
inline constexpr size_t kMaxArrays = (size_t{1} << (63 - kOffsetBits)) - 2;

inline constexpr Word kNull = 0;

constexpr Word address_of(size_t array) { return static_cast<Word>(array + 1) << kOffsetBits; }
constexpr int64_t offset_of(Word address) {
  return wrap(static_cast<uint64_t>(address), kOffsetBits);
}
constexpr size_t array_of(Word address) {
  const uint64_t base = static_cast<uint64_t>(address) - static_cast<uint64_t>(offset_of(address));
  return (base >> kOffsetBits) - 1;
}

/// The bytes between two elements of this type.
constexpr unsigned stride_of(Type type) { return std::bit_ceil((type.width() + 7) / 8); }

/// Of a number whose bits are as in an Immediate.
inline Word number_word(Type type, uint64_t bits) {
  return type.is_float() ? float_word(std::bit_cast<double>(bits), type.width())
                         : wrap(bits, type.width());
}

/// Nothing if the number is not one of that type, read as signed or as unsigned.
std::optional<Word> encode(Number number, Type type);
Number decode(Word word, Type type, bool as_unsigned = false);

}  // namespace graft
