// What the primitive ops compute, written once over an abstract value. A Domain says what a value
// is: a number for the interpreter and for folding, a formula for the prover. Every other op that
// computes is a body over these.
//
// A value is a pattern of bits, a float too, and a truth is one bit. A Domain has the type `Value`
// and these functions, which are those of SMT-LIB's bit vectors and floats:
//
//   constant(int64_t bits, unsigned width)
//   binary(Binary, a, b, width)        a shift count is below the width; no divisor is zero
//   test(Test, a, b, width)            a truth
//   select(truth, a, b)
//   resize(a, from, to, is_signed)
//   convert(Conversion, a, from, to)   from float_to_float on. A float goes to an integer towards
//                                      zero, and where that does not fit any result will do
//   call(MathFunction, const Value* operands, width)
//   lookup(span<const Immediate> entries, index)   the index has 64 bits, and is in range
#pragma once

#include <bit>
#include <cassert>
#include <cmath>

#include "engine/graph/op_table.h"
#include "engine/graph/operation.h"

namespace graft {

enum class Binary : uint8_t {
  // clang-format off
  add, sub, mul, sdiv, srem, udiv, urem, bit_and, bit_or, bit_xor, shl, ashr, lshr,
  fadd, fsub, fmul, fdiv,
  // clang-format on
};

enum class Test : uint8_t { equal, signed_less, unsigned_less, float_equal, float_less };

/// An op that divides is an error if its second operand is zero. Callers of `compute` see to that.
constexpr bool divides(Op op) { return op >= Op::div && op <= Op::urem; }

/// The bits of a number, sign-extended from its width.
constexpr int64_t bits_of(const Immediate& number) {
  return number.type.is_float() && number.type.width() == 32
             ? std::bit_cast<int32_t>(static_cast<float>(number.floating()))
             : number.integer();
}

template <typename Domain>
class Primitives {
 public:
  using Value = typename Domain::Value;

  explicit Primitives(Domain& domain) : domain_(domain) {}

  /// `in` holds the operands, without the attributes.
  Value compute(const Operation& operation, const Value* in) const {
    assert(operation.is_primitive());
    const unsigned width = operation.width;
    const unsigned from = operation.input_width;
    const auto binary = [&](Binary kind) { return domain_.binary(kind, in[0], in[1], width); };
    // clang-format off
    switch (operation.op) {
      case Op::constant: return in[0];
      case Op::add: return binary(Binary::add);
      case Op::sub: return binary(Binary::sub);
      case Op::mul: return binary(Binary::mul);
      case Op::div: return binary(Binary::sdiv);
      case Op::rem: return binary(Binary::srem);
      case Op::udiv: return binary(Binary::udiv);
      case Op::urem: return binary(Binary::urem);
      case Op::and_: return binary(Binary::bit_and);
      case Op::or_: return binary(Binary::bit_or);
      case Op::xor_: return binary(Binary::bit_xor);
      case Op::shl: return shift(Binary::shl, in[0], in[1], width);
      case Op::ashr: return shift(Binary::ashr, in[0], in[1], width);
      case Op::lshr: return shift(Binary::lshr, in[0], in[1], width);
      case Op::not_: return domain_.resize(is_zero(in[0], from), 1, width, false);
      case Op::fadd: return binary(Binary::fadd);
      case Op::fsub: return binary(Binary::fsub);
      case Op::fmul: return binary(Binary::fmul);
      case Op::fdiv: return binary(Binary::fdiv);
      case Op::fneg: return domain_.binary(Binary::bit_xor, in[0], sign_bit(width), width);
      case Op::fmax: return extreme(in[0], in[1], width, true, operation.variant != 0);
      case Op::fmin: return extreme(in[0], in[1], width, false, operation.variant != 0);
      case Op::icmp: return compare_integers(operation.variant, in[0], in[1], from);
      case Op::fcmp: return compare_floats(operation.variant, in[0], in[1], from);
      case Op::sel: return domain_.select(in[0], in[1], in[2]);
      case Op::cast: return cast(static_cast<Conversion>(operation.variant), in[0], from, width);
      case Op::sext: return domain_.resize(in[0], from, width, true);
      case Op::zext: return domain_.resize(in[0], from, width, false);
      default: break;
    }
    // clang-format on
    if (operation.table != nullptr) return look_up(*operation.table, in[0], from);
    return domain_.call(math_functions()[operation.variant], in, width);
  }

 private:
  Value sign_bit(unsigned width) const {
    return domain_.constant(wrap(uint64_t{1} << (width - 1), width), width);
  }
  Value negation(Value truth) const {
    return domain_.binary(Binary::bit_xor, truth, domain_.constant(-1, 1), 1);
  }
  Value either(Value a, Value b) const { return domain_.binary(Binary::bit_or, a, b, 1); }
  Value both(Value a, Value b) const { return domain_.binary(Binary::bit_and, a, b, 1); }
  Value is_zero(Value a, unsigned width) const {
    return domain_.test(Test::equal, a, domain_.constant(0, width), width);
  }
  Value is_nan(Value a, unsigned width) const {
    return negation(domain_.test(Test::float_equal, a, a, width));
  }
  Value real(double number, unsigned width) const {
    return domain_.constant(bits_of(Immediate::of_float(Type::floating(width), number)), width);
  }

  /// The count is taken modulo the width.
  Value shift(Binary kind, Value a, Value count, unsigned width) const {
    if (std::has_single_bit(width)) {
      const Value mask = domain_.constant(width - 1, width);
      return domain_.binary(kind, a, domain_.binary(Binary::bit_and, count, mask, width), width);
    }
    const Value size = domain_.constant(width, width);
    const Value rest = domain_.binary(Binary::srem, count, size, width);
    const Value raised = domain_.binary(Binary::add, rest, size, width);
    return domain_.binary(kind, a, domain_.binary(Binary::urem, raised, size, width), width);
  }

  Value compare_integers(unsigned relations, Value a, Value b, unsigned width) const {
    const Test less = (relations & kUnsigned) != 0 ? Test::unsigned_less : Test::signed_less;
    // Of the three relations, a test names one, or all but one.
    const bool negated = !std::has_single_bit(relations & ~unsigned{kUnsigned});
    const unsigned one = negated ? ~relations : relations;
    const Value truth = (one & kEqual) != 0  ? domain_.test(Test::equal, a, b, width)
                        : (one & kLess) != 0 ? domain_.test(less, a, b, width)
                                             : domain_.test(less, b, a, width);
    return negated ? negation(truth) : truth;
  }

  Value compare_floats(unsigned relations, Value a, Value b, unsigned width) const {
    // A test that a NaN passes is the negation of one that it fails.
    const bool negated = (relations & kUnordered) != 0;
    const unsigned ordered = negated ? ~relations : relations;
    Value truth = domain_.constant(0, 1);
    if ((ordered & kLess) != 0) truth = either(truth, domain_.test(Test::float_less, a, b, width));
    if ((ordered & kGreater) != 0) {
      truth = either(truth, domain_.test(Test::float_less, b, a, width));
    }
    if ((ordered & kEqual) != 0) {
      truth = either(truth, domain_.test(Test::float_equal, a, b, width));
    }
    return negated ? negation(truth) : truth;
  }

  Value extreme(Value a, Value b, unsigned width, bool largest, bool passes_nan) const {
    Value takes_b = domain_.test(Test::float_less, largest ? a : b, largest ? b : a, width);
    if (!passes_nan) return domain_.select(either(takes_b, is_nan(a, width)), b, a);
    // Here -0 is below +0.
    const Value negative = domain_.test(Test::signed_less, a, domain_.constant(0, width), width);
    const Value equal = domain_.test(Test::float_equal, a, b, width);
    takes_b = either(takes_b, both(equal, largest ? negative : negation(negative)));
    takes_b = either(takes_b, both(is_nan(b, width), negation(is_nan(a, width))));
    return domain_.select(takes_b, b, a);
  }

  Value cast(Conversion conversion, Value a, unsigned from, unsigned to) const {
    switch (conversion) {
      case Conversion::sign_extend:
      case Conversion::zero_extend:
        return domain_.resize(a, from, to, conversion == Conversion::sign_extend);
      case Conversion::nonzero:
        return domain_.resize(negation(is_zero(a, from)), 1, to, false);
      case Conversion::float_nonzero:
        return domain_.resize(negation(domain_.test(Test::float_equal, a, real(0, from), from)), 1,
                              to, false);
      case Conversion::float_to_signed:
      case Conversion::float_to_unsigned:
        return saturate(conversion, a, from, to);
      default:
        return domain_.convert(conversion, a, from, to);
    }
  }

  Value saturate(Conversion conversion, Value a, unsigned from, unsigned to) const {
    const bool is_signed = conversion == Conversion::float_to_signed;
    const double limit = std::ldexp(1.0, static_cast<int>(to) - (is_signed ? 1 : 0));
    const int64_t lowest = is_signed ? wrap(uint64_t{1} << (to - 1), to) : 0;
    const Value above = domain_.test(Test::float_less, real(is_signed ? -limit : 0, from), a, from);
    const Value below = domain_.test(Test::float_less, a, real(limit, from), from);
    Value result = domain_.convert(conversion, a, from, to);
    result = domain_.select(above, result, domain_.constant(lowest, to));
    result = domain_.select(below, result, domain_.constant(~lowest, to));
    return domain_.select(is_nan(a, from), domain_.constant(0, to), result);
  }

  /// The index has no sign, and is taken modulo the length of the table.
  Value look_up(std::span<const Immediate> entries, Value index, unsigned width) const {
    const auto length = static_cast<int64_t>(entries.size());
    const Value wide = domain_.resize(index, width, 64, false);
    return domain_.lookup(
        entries, std::has_single_bit(entries.size())
                     ? domain_.binary(Binary::bit_and, wide, domain_.constant(length - 1, 64), 64)
                     : domain_.binary(Binary::urem, wide, domain_.constant(length, 64), 64));
  }

  Domain& domain_;
};

template <typename Domain>
typename Domain::Value compute(Domain& domain, const Operation& operation,
                               const typename Domain::Value* in) {
  return Primitives<Domain>(domain).compute(operation, in);
}

}  // namespace graft
