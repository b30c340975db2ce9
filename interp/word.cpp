#include "interp/word.h"

#include <cmath>

namespace graft {

std::optional<Word> encode(Number number, Type type) {
  const unsigned width = type.width();
  if (type.is_float()) return float_word(number.floating(), width);
  if (number.is_float()) {
    const double value = number.floating();
    if (!(std::abs(value) <= 0x1p53) || value != std::trunc(value)) return std::nullopt;
    number = Number::of_integer(static_cast<int64_t>(value));
  }
  const Word word = wrap(number.bits, width);
  const bool fits = zero_extend(number.bits, width) == number.bits ||
                    (number.kind == Number::Kind::integer && word == number.integer());
  return fits ? std::optional(word) : std::nullopt;
}

Number decode(Word word, Type type, bool as_unsigned) {
  if (type.is_float()) return Number::of_float(as_double(word, type.width()));
  if (!as_unsigned && !type.is_boolean()) return Number::of_integer(word);
  return Number::of_unsigned(zero_extend(static_cast<uint64_t>(word), type.width()));
}

}  // namespace graft
