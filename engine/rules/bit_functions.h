// The functions on integers that expressions can call, written over a Domain as the primitives are,
// so that the engine and the prover mean the same by them.
#pragma once

#include "engine/graph/primitives.h"

namespace graft {

struct BitFunction {
  enum class Kind : uint8_t {
    // clang-format off
    log2, popcount, leading_zeros, trailing_zeros, is_power_of_two, is_low_mask, unsigned_less,
    low_mask, abs, lshr, min, max,
    // clang-format on
  };
  enum class Gives : uint8_t {
    count,   // 64 bits, and like a literal without a type
    truth,   // one bit
    number,  // of the type of the arguments
  };

  std::string_view name;
  Kind kind;
  unsigned arity;
  Gives gives;
};

inline constexpr BitFunction kBitFunctions[] = {
    {"log2", BitFunction::Kind::log2, 1, BitFunction::Gives::count},
    {"popcount", BitFunction::Kind::popcount, 1, BitFunction::Gives::count},
    {"leading_zeros", BitFunction::Kind::leading_zeros, 1, BitFunction::Gives::count},
    {"trailing_zeros", BitFunction::Kind::trailing_zeros, 1, BitFunction::Gives::count},
    {"is_power_of_two", BitFunction::Kind::is_power_of_two, 1, BitFunction::Gives::truth},
    {"is_low_mask", BitFunction::Kind::is_low_mask, 1, BitFunction::Gives::truth},
    {"unsigned_less", BitFunction::Kind::unsigned_less, 2, BitFunction::Gives::truth},
    {"low_mask", BitFunction::Kind::low_mask, 1, BitFunction::Gives::number},
    {"abs", BitFunction::Kind::abs, 1, BitFunction::Gives::number},
    {"lshr", BitFunction::Kind::lshr, 2, BitFunction::Gives::number},
    {"min", BitFunction::Kind::min, 2, BitFunction::Gives::number},
    {"max", BitFunction::Kind::max, 2, BitFunction::Gives::number},
};

/// Null if there is none.
constexpr const BitFunction* find_bit_function(std::string_view name) {
  for (const BitFunction& function : kBitFunctions) {
    if (function.name == name) return &function;
  }
  return nullptr;
}

/// The arguments are integers of one width.
template <typename Domain>
typename Domain::Value compute(Domain& domain, const BitFunction& function,
                               const typename Domain::Value* in, unsigned width) {
  using Bits = typename Domain::Value;
  using Kind = BitFunction::Kind;
  const Bits a = in[0];
  const auto number = [&](int64_t value) { return domain.constant(value, width); };
  const auto apply = [&](Binary kind, Bits x, Bits y) { return domain.binary(kind, x, y, width); };
  const auto less = [&](Test kind, Bits x, Bits y) { return domain.test(kind, x, y, width); };
  const auto is_zero = [&](Bits x) { return domain.test(Test::equal, x, number(0), width); };
  const auto bit = [&](unsigned place) {
    return domain.resize(apply(Binary::lshr, a, number(place)), width, 1, false);
  };
  // The answer for the highest or the lowest bit that is set.
  const auto scan = [&](bool highest, int64_t if_none, int64_t first, int64_t step) {
    Bits found = domain.constant(if_none, 64);
    for (unsigned i = 0; i < width; ++i) {
      const unsigned place = highest ? i : width - 1 - i;
      found = domain.select(bit(place), domain.constant(first + step * place, 64), found);
    }
    return found;
  };
  switch (function.kind) {
    case Kind::log2:
      return scan(true, -1, 0, 1);
    case Kind::leading_zeros:
      return scan(true, width, width - 1, -1);
    case Kind::trailing_zeros:
      return scan(false, width, 0, 1);
    case Kind::popcount: {
      Bits sum = domain.constant(0, 64);
      for (unsigned place = 0; place < width; ++place) {
        sum = domain.binary(Binary::add, sum, domain.resize(bit(place), 1, 64, false), 64);
      }
      return sum;
    }
    case Kind::is_power_of_two: {
      const Bits below = apply(Binary::sub, a, number(1));
      return less(Test::unsigned_less, below, apply(Binary::bit_xor, a, below));
    }
    case Kind::is_low_mask:
      return is_zero(apply(Binary::bit_and, a, apply(Binary::add, a, number(1))));
    case Kind::unsigned_less:
      return less(Test::unsigned_less, a, in[1]);
    case Kind::low_mask: {
      const Bits fits = less(Test::unsigned_less, a, number(width));
      const Bits power = apply(Binary::shl, number(1), domain.select(fits, a, number(0)));
      return domain.select(fits, apply(Binary::sub, power, number(1)), number(-1));
    }
    case Kind::abs:
      return domain.select(less(Test::signed_less, a, number(0)), apply(Binary::sub, number(0), a),
                           a);
    case Kind::lshr: {
      const auto bits = static_cast<uint8_t>(width);
      return compute(domain, Operation{Op::lshr, bits, bits}, in);
    }
    case Kind::min:
      return domain.select(less(Test::signed_less, a, in[1]), a, in[1]);
    default:
      return domain.select(less(Test::signed_less, a, in[1]), in[1], a);
  }
}

}  // namespace graft
