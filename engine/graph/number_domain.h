// The Domain of engine/graph/primitives.h whose values are numbers.
#pragma once

#include <algorithm>
#include <array>

#include "engine/graph/primitives.h"
#include "engine/graph/value.h"

namespace graft {

class NumberDomain {
 public:
  using Value = Word;

  static Word constant(int64_t value, unsigned width) { return wrap(bits(value), width); }

  [[gnu::always_inline]] static Word binary(Binary kind, Word a, Word b, unsigned width) {
    const auto plain = [width](Word word) { return zero_extend(bits(word), width); };
    // clang-format off
    switch (kind) {
      case Binary::add: return wrap(bits(a) + bits(b), width);
      case Binary::sub: return wrap(bits(a) - bits(b), width);
      case Binary::mul: return wrap(bits(a) * bits(b), width);
      // The lowest integer over -1 wraps, where the processor would trap.
      case Binary::sdiv: return b == -1 ? wrap(0 - bits(a), width) : a / b;
      case Binary::srem: return b == -1 ? 0 : a % b;
      case Binary::udiv: return wrap(plain(a) / plain(b), width);
      case Binary::urem: return wrap(plain(a) % plain(b), width);
      case Binary::bit_and: return a & b;
      case Binary::bit_or: return a | b;
      case Binary::bit_xor: return a ^ b;
      case Binary::shl: return wrap(bits(a) << b, width);
      case Binary::ashr: return a >> b;
      case Binary::lshr: return wrap(plain(a) >> b, width);
      default: break;
    }
    // clang-format on
    return width == 32 ? to_word(rounded(kind, as_single(a), as_single(b)))
                       : to_word(rounded(kind, as_double(a), as_double(b)));
  }

  static Word test(Test kind, Word a, Word b, unsigned width) {
    // Sign extension keeps the unsigned order too.
    const bool truth = kind == Test::equal           ? a == b
                       : kind == Test::signed_less   ? a < b
                       : kind == Test::unsigned_less ? bits(a) < bits(b)
                       : kind == Test::float_equal   ? as_double(a, width) == as_double(b, width)
                                                     : as_double(a, width) < as_double(b, width);
    return truth ? kTrue : 0;
  }

  static Word select(Word truth, Word a, Word b) { return truth != 0 ? a : b; }

  static Word resize(Word a, unsigned from, unsigned to, bool is_signed) {
    return wrap(is_signed ? bits(a) : zero_extend(bits(a), from), to);
  }

  static Word convert(Conversion conversion, Word a, unsigned from, unsigned to) {
    if (conversion == Conversion::signed_to_float) return from_integer(a, to);
    if (conversion == Conversion::unsigned_to_float) {
      return from_integer(zero_extend(bits(a), from), to);
    }
    const double value = as_double(a, from);
    if (conversion == Conversion::float_to_float) return float_word(value, to);
    // C++ leaves the conversion undefined out of range.
    if (!(value >= -0x1p63 && value < 0x1p64)) return 0;
    return wrap(value < 0 ? bits(static_cast<Word>(value)) : static_cast<uint64_t>(value), to);
  }

  static Word call(const MathFunction& function, const Word* in, unsigned width) {
    if (width == 32) {
      std::array<float, MathFunction::kMaxArity> singles{};
      std::transform(in, in + function.arity, singles.begin(), as_single);
      return to_word(function.of_singles(singles.data()));
    }
    std::array<double, MathFunction::kMaxArity> doubles{};
    std::transform(in, in + function.arity, doubles.begin(), [](Word a) { return as_double(a); });
    return to_word(function.of_doubles(doubles.data()));
  }

  static Word lookup(std::span<const Immediate> entries, Word index) {
    return bits_of(entries[bits(index)]);
  }

 private:
  static constexpr uint64_t bits(Word word) { return static_cast<uint64_t>(word); }

  template <typename Float>
  static Float rounded(Binary kind, Float a, Float b) {
    if (kind == Binary::fadd) return a + b;
    if (kind == Binary::fsub) return a - b;
    return kind == Binary::fmul ? a * b : a / b;
  }

  /// Rounds once, which going through a double would not.
  template <typename Integer>
  static Word from_integer(Integer value, unsigned width) {
    return width == 32 ? to_word(static_cast<float>(value)) : to_word(static_cast<double>(value));
  }
};

/// The number of this type that the word holds.
constexpr Immediate immediate_of(Word word, Type type) {
  return type.is_float() ? Immediate::of_float(type, as_double(word, type.width()))
                         : Immediate::of_integer(type, word);
}

}  // namespace graft
