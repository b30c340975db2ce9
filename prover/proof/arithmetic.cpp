#include "prover/proof/arithmetic.h"

#include <fmt/core.h>

#include <cmath>

namespace graft::prover {
namespace {

using smt::Expr;
using smt::Fn;

Fn function_of(Op op) {
  static const std::map<Op, Fn> kFunctions = {
      {Op::add, Fn::add},    {Op::sub, Fn::sub},      {Op::mul, Fn::mul},   {Op::div, Fn::sdiv},
      {Op::rem, Fn::srem},   {Op::udiv, Fn::udiv},    {Op::urem, Fn::urem}, {Op::and_, Fn::bit_and},
      {Op::or_, Fn::bit_or}, {Op::xor_, Fn::bit_xor}, {Op::shl, Fn::shl},   {Op::ashr, Fn::ashr},
      {Op::lshr, Fn::lshr},  {Op::fadd, Fn::fadd},    {Op::fsub, Fn::fsub}, {Op::fmul, Fn::fmul},
      {Op::fdiv, Fn::fdiv}};
  return kFunctions.at(op);
}

Expr compared(const smt::Context& context, unsigned relations, Expr a, Expr b, bool floats) {
  const Fn less = floats                         ? Fn::float_less
                  : (relations & kUnsigned) != 0 ? Fn::unsigned_less
                                                 : Fn::signed_less;
  Expr truth = context.truth(false);
  if ((relations & kLess) != 0) truth = truth || apply(less, a, b);
  if ((relations & kGreater) != 0) truth = truth || apply(less, b, a);
  if ((relations & kEqual) != 0)
    truth = truth || (floats ? apply(Fn::float_equal, a, b) : same(a, b));
  if ((relations & kUnordered) != 0) truth = truth || apply(Fn::is_nan, a) || apply(Fn::is_nan, b);
  return as_bit(truth);
}

Expr extreme(Expr a, Expr b, bool largest, bool passes_nan) {
  Expr ordered = choose(largest ? apply(Fn::float_less, a, b) : apply(Fn::float_less, b, a), b, a);
  if (!passes_nan) return choose(apply(Fn::is_nan, a), b, ordered);
  const Expr negative = apply(Fn::is_negative, a);
  ordered = choose(apply(Fn::float_equal, a, b) && (largest ? negative : !negative), b, ordered);
  return choose(apply(Fn::is_nan, b), b, ordered);
}

}  // namespace

Expr Arithmetic::binary(Fn function, Expr a, Expr b, Type type) {
  const bool commutes = function == Fn::add || function == Fn::mul || function == Fn::fadd ||
                        function == Fn::fmul ||
                        (function >= Fn::bit_and && function <= Fn::bit_xor);
  // One order for both spellings makes them one formula.
  if (commutes && b.id() < a.id()) std::swap(a, b);
  if (function >= Fn::shl && function <= Fn::lshr && type.width() > 1) {
    const Expr width = number_like(b, type.width());
    b = std::has_single_bit(type.width())
            ? apply(Fn::bit_and, b, number_like(b, type.width() - 1))
            : apply(Fn::urem, apply(Fn::add, apply(Fn::srem, b, width), width), width);
  } else if (function >= Fn::shl && function <= Fn::lshr) {
    return a;
  }
  // No solver sees by itself that such a product is a shift.
  if (function == Fn::shl && a.is(number_like(a, 1))) exponents_[apply(function, a, b).id()] = b;
  if (function == Fn::mul && exponents_.contains(a.id())) std::swap(a, b);
  if (function == Fn::mul && exponents_.contains(b.id()))
    return apply(Fn::shl, a, exponents_[b.id()]);
  const bool hard = function >= Fn::fadd || (function >= Fn::mul && function <= Fn::urem);
  met_hard_op_ |= hard;
  if (!hard || abstraction_ == Abstraction::none) return apply(function, a, b);
  return unknowns_.function(fmt::format("op{}.{}", static_cast<int>(function), type.text()), {a, b},
                            type, commutes);
}

Expr Arithmetic::result(const Instruction& instruction, std::span<const Expr> in, Type from,
                        Type to) {
  const Op op = instruction.op;
  const bool hard = op == Op::fmax || op == Op::fmin || op == Op::fcmp ||
                    (op == Op::cast && (from.is_float() || to.is_float()));
  const bool decides = op == Op::constant || op == Op::not_ || op == Op::sel;
  if (hard || (abstraction_ == Abstraction::all_ops && !decides)) {
    met_hard_op_ = true;
    const std::string name = fmt::format("op{}.{}.{}.{}", static_cast<int>(op), instruction.variant,
                                         from.text(), to.text());
    if (abstraction_ != Abstraction::none)
      return unknowns_.function(name, {in.begin(), in.end()}, to);
  }
  switch (op) {
    case Op::constant:
      return in[0];
    case Op::not_:
      return resize(as_bit(!nonzero(in[0])), to.width());
    case Op::fneg:
      return apply(Fn::fneg, in[0]);
    case Op::fmax:
    case Op::fmin:
      return extreme(in[0], in[1], instruction.op == Op::fmax, instruction.variant != 0);
    case Op::icmp:
    case Op::fcmp:
      if (instruction.op == Op::icmp && from.is_float()) {
        return compared(unknowns_.context, instruction.variant, apply(Fn::float_bits, in[0]),
                        apply(Fn::float_bits, in[1]), false);
      }
      return compared(unknowns_.context, instruction.variant, in[0], in[1], from.is_float());
    case Op::sel:
      return choose(nonzero(in[0]), in[1], in[2]);
    case Op::cast:
      return converted(static_cast<Conversion>(instruction.variant), in[0], from, to);
    case Op::sext:
      return converted(Conversion::sign_extend, in[0], from, to);
    case Op::zext:
      return converted(Conversion::zero_extend, in[0], from, to);
    case Op::mul_add:
      return binary(Fn::add, binary(Fn::mul, in[0], in[1], to), in[2], to);
    case Op::fmul_fadd:
      return binary(Fn::fadd, binary(Fn::fmul, in[0], in[1], to), in[2], to);
    case Op::fadd_fadd:
      return binary(Fn::fadd, binary(Fn::fadd, in[0], in[1], to), in[2], to);
    default:
      return binary(function_of(instruction.op), in[0], in[1], to);
  }
}

Expr Arithmetic::element(std::span<const Expr> base_and_indices) {
  std::vector<Expr> parts;
  for (const Expr part : base_and_indices) parts.push_back(resize(part, 64));
  if (parts.size() == 1) return parts[0];
  const bool hard = parts.size() > 2;
  met_hard_op_ |= hard;
  if (abstraction_ == Abstraction::all_ops || (hard && abstraction_ == Abstraction::hard_ops)) {
    return unknowns_.function(fmt::format("element{}", parts.size()), parts, Type::pointer());
  }
  Expr offset = parts[1];
  for (size_t d = 2; d < parts.size(); ++d) {
    const Expr size = unknowns_.function(fmt::format("size{}", d), {parts[0]}, Type::integer(64));
    offset = apply(Fn::add, apply(Fn::mul, offset, size), parts[d]);
  }
  return apply(Fn::add, parts[0], offset);
}

Expr Arithmetic::converted(Conversion conversion, Expr value, Type from, Type to) const {
  const auto from_bits = [&](Expr bits, bool is_signed) {
    bits = resize(bits, to.width(), is_signed);
    return to.is_float() ? convert(smt::Conversion::bits_to_float, bits, to.width()) : bits;
  };
  switch (conversion) {
    case Conversion::sign_extend:
    case Conversion::zero_extend:
      if (from == to) return value;
      return from_bits(from.is_float() ? apply(Fn::float_bits, value) : value,
                       conversion == Conversion::sign_extend);
    case Conversion::nonzero:
      return from_bits(as_bit(nonzero(value)), false);
    case Conversion::float_nonzero:
      return from_bits(as_bit(!apply(Fn::is_zero, value)), false);
    case Conversion::float_to_float:
      return convert(smt::Conversion::float_to_float, value, to.width());
    case Conversion::signed_to_float:
      return convert(smt::Conversion::signed_to_float, resize(value, std::max(8U, from.width())),
                     to.width());
    case Conversion::unsigned_to_float:
      return convert(smt::Conversion::unsigned_to_float,
                     resize(value, std::max(8U, from.width()), false), to.width());
    default:
      return saturated(value, from, to, conversion == Conversion::float_to_signed);
  }
}

Expr Arithmetic::saturated(Expr value, Type from, Type to, bool is_signed) const {
  const smt::Context& context = unknowns_.context;
  const unsigned width = to.width();
  const double limit = std::ldexp(1.0, static_cast<int>(width) - (is_signed ? 1 : 0));
  const Expr high = context.number(Immediate::of_float(from, limit));
  const Expr low = context.number(Immediate::of_float(from, is_signed ? -limit : 0));
  const Expr zero = context.zero(to);
  const int64_t lowest = is_signed ? wrap(uint64_t{1} << (width - 1), width) : 0;
  const auto conversion =
      is_signed ? smt::Conversion::float_to_signed : smt::Conversion::float_to_unsigned;
  const Expr inside = resize(convert(conversion, value, std::max(8U, width)), width);
  return choose(
      apply(Fn::is_nan, value), zero,
      choose(!apply(Fn::float_less, value, high), number_like(zero, ~lowest),
             choose(apply(Fn::float_less, low, value), inside, number_like(zero, lowest))));
}

}  // namespace graft::prover
