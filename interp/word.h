// How a run holds a value of any type in 64 bits.
//
// An integer is sign-extended from its width. A float is its IEEE bits, likewise extended, so that
// memory needs to know only sizes. An address is an array's number above a signed byte offset, so
// addresses compare as integers, and 0 points into no array.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "engine/graph/type.h"
#include "interp/arguments.h"

namespace graft {

using Word = int64_t;

inline constexpr Word kTrue = -1;
inline constexpr int kOffsetBits = 44;
inline constexpr int64_t kFarthestOffset = (int64_t{1} << (kOffsetBits - 1)) - 1;
inline constexpr size_t kMaxArrays = (size_t{1} << (63 - kOffsetBits)) - 2;

constexpr Word address_of(size_t array) { return static_cast<Word>(array + 1) << kOffsetBits; }
constexpr int64_t offset_of(Word address) {
  return wrap(static_cast<uint64_t>(address), kOffsetBits);
}
constexpr size_t array_of(Word address) {
  const uint64_t base = static_cast<uint64_t>(address) - static_cast<uint64_t>(offset_of(address));
  return (base >> kOffsetBits) - 1;
}

constexpr Word to_word(float value) { return std::bit_cast<int32_t>(value); }
constexpr Word to_word(double value) { return std::bit_cast<int64_t>(value); }
constexpr Word float_word(double value, unsigned width) {
  return width == 32 ? to_word(static_cast<float>(value)) : to_word(value);
}
constexpr float as_single(Word word) { return std::bit_cast<float>(static_cast<int32_t>(word)); }
constexpr double as_double(Word word, unsigned width = 64) {
  return width == 32 ? as_single(word) : std::bit_cast<double>(word);
}

/// The bytes between two elements of this type.
constexpr unsigned stride_of(Type type) { return std::bit_ceil((type.width() + 7) / 8); }

/// Nothing if the number is not one of that type, read as signed or as unsigned.
std::optional<Word> encode(Number number, Type type);
Number decode(Word word, Type type, bool as_unsigned = false);

}  // namespace graft
