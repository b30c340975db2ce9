// A number of any type in 64 bits. An integer is sign-extended from its width. A float is its IEEE
// bits, likewise extended, so that memory needs to know only sizes.
#pragma once

#include <bit>
#include <cstdint>

namespace graft {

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
