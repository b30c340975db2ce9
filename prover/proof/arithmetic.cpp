#include "prover/proof/arithmetic.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/graph/conversions.h"
#include "engine/graph/number_domain.h"
#include "prover/smt/any_width.h"

namespace graft::prover {
namespace {

using smt::Expr;
using smt::Fn;

// In the order of Binary, up to the floats.
constexpr Fn kFunctions[] = {Fn::add,  Fn::sub,  Fn::mul,     Fn::sdiv,   Fn::srem,
                             Fn::udiv, Fn::urem, Fn::bit_and, Fn::bit_or, Fn::bit_xor,
                             Fn::shl,  Fn::ashr, Fn::lshr};

/// Whether the op's formula names no width.
bool suits_any_width(Op op) {
  return op == Op::add || op == Op::sub || op == Op::icmp || divides(op);
}

Expr negated(Expr real) {
  const Expr inner = real.negates();
  return inner.exists() ? inner : apply(Fn::fneg, real);
}

bool commutes(Op op) { return op < Op::first_declared && (*OpTable::shipped())[op].commutes; }

}  // namespace

bool Arithmetic::stands_in(Type type) const {
  return any_width_ && type.is_integer() && smt::is_stand_in(type.width());
}

bool Arithmetic::is_abstract(const Operation& operation, Type from, Type to) const {
  const Op op = operation.op;
  if (op == Op::constant || op == Op::not_ || op == Op::sel) return false;
  const bool keeps_bits =
      op == Op::fneg || op == Op::icmp ||
      (op == Op::cast && static_cast<Conversion>(operation.variant) == Conversion::sign_extend);
  const bool hard = (from.is_float() || to.is_float()) && !keeps_bits;
  if (hard) return abstraction_ != Abstraction::none;
  if (!stands_in(from) && !stands_in(to)) return false;
  return is_conversion(op) ? !from.is_integer() || !to.is_integer() : !suits_any_width(op);
}

Expr Arithmetic::result(const Operation& operation, std::span<const Expr> in, Type from, Type to) {
  const Op op = operation.op;
  // As a difference, the complement has its meaning at any width.
  if (op == Op::xor_ && stands_in(to) && in[1].numeral() == -1) return apply(Fn::sub, in[1], in[0]);
  if (is_abstract(operation, from, to)) {
    const std::string name = fmt::format("op{}.{}.{}.{}", static_cast<int>(op), operation.variant,
                                         from.text(), to.text());
    return unknowns_.function(name, {in.begin(), in.end()}, to, commutes(op));
  }
  const Expr value = compute(*this, operation, in.data());
  if (op == Op::fneg && abstraction_ == Abstraction::none) {
    floats_[value.id()] = negated(as_float(in[0]));
    open_nans_[value.id()] = has_open_nan(in[0]);
  }
  if ((op == Op::fmax || op == Op::fmin) && !in[0].is(in[1])) {
    open_nans_[value.id()] = unknowns_.context.truth(true);
  }
  return value;
}

Expr Arithmetic::result(Op op, std::initializer_list<Expr> in, Type type, uint8_t variant) {
  const Type to = op == Op::icmp || op == Op::fcmp ? Type::boolean() : type;
  const Operation operation{op, static_cast<uint8_t>(to.width()),
                            static_cast<uint8_t>(type.width()), variant};
  return result(operation, {in.begin(), in.size()}, type, to);
}

Expr Arithmetic::binary(Binary kind, Expr a, Expr b, unsigned width) {
  const bool bitwise = kind >= Binary::bit_and && kind <= Binary::bit_xor;
  if (bitwise && width == 1) {
    const Expr x = nonzero(a);
    const Expr y = nonzero(b);
    return as_bit(kind == Binary::bit_and  ? x && y
                  : kind == Binary::bit_or ? x || y
                                           : choose(y, !x, x));
  }
  const bool swaps = bitwise || kind == Binary::add || kind == Binary::mul ||
                     kind == Binary::fadd || kind == Binary::fmul;
  // One order for both spellings makes them one formula.
  if (swaps && b.id() < a.id()) std::swap(a, b);
  if (kind >= Binary::fadd) {
    const std::string name = fmt::format("binary{}.{}", static_cast<int>(kind), width);
    return as_bits(rounded(kind, a, b), name, {a, b}, Type::floating(width), swaps);
  }
  const Fn function = kFunctions[static_cast<size_t>(kind)];
  if (const Expr number = folded(kind, a, b); number.exists()) return number;
  // A mask made of the sign is a choice, which the other ways to write it are too.
  const Expr zero = number_like(a, 0);
  if (kind == Binary::ashr && b.numeral() == width - 1) {
    return choose(apply(Fn::signed_less, a, zero), number_like(a, -1), zero);
  }
  if (kind == Binary::bit_and && b.mask_condition().exists()) std::swap(a, b);
  if (kind == Binary::bit_and && a.mask_condition().exists())
    return choose(a.mask_condition(), b, zero);
  if (kind == Binary::shl && a.numeral() == 1) exponents_[apply(function, a, b).id()] = b;
  if (kind == Binary::mul && exponents_.contains(a.id())) std::swap(a, b);
  if ((kind == Binary::mul || kind == Binary::udiv) && exponents_.contains(b.id())) {
    return shifted(kind == Binary::mul ? Binary::shl : Binary::lshr, a, exponents_[b.id()]);
  }
  if (kind >= Binary::shl && !any_width_) {
    const auto inner = std::ranges::find_if(
        shifts_, [&](const Call& shift) { return shift.kind == kind && shift.result.is(a); });
    const auto is_count = [&](Expr count) { return count.is(b); };
    if (!b.numeral() && std::ranges::none_of(shift_counts_, is_count)) shift_counts_.push_back(b);
    // Both counts are below the width, so their sum fits, and a formula can shift by any count.
    if (inner != shifts_.end()) return shifted(kind, inner->a, apply(Fn::add, inner->b, b));
    return shifts_.emplace_back(Call{kind, a, b, shifted(kind, a, b)}).result;
  }
  if (bitwise || kind < Binary::mul) parts_[apply(function, a, b).id()] = {kind, a, b};
  // At any width they are abstract anyway, but for the laws of quotients and remainders.
  if (abstraction_ == Abstraction::none || any_width_ || bitwise || kind < Binary::mul) {
    return apply(function, a, b);
  }
  if ((kind == Binary::srem || kind == Binary::urem) && b.numeral() > 0) {
    // This is how a shift count is reduced, which is mostly in range already.
    const Expr lower = apply(Fn::sub, a, b);
    const Expr turns = apply(Fn::unsigned_less, lower, b) && apply(Fn::signed_less, lower, a);
    const Expr rest =
        choose(apply(Fn::unsigned_less, a, b), a, choose(turns, lower, uninterpreted(kind, a, b)));
    return hard_calls_.emplace_back(Call{kind, a, b, rest}).result;
  }
  if (kind == Binary::srem || kind == Binary::urem) {
    const Expr quotient = binary(kind == Binary::srem ? Binary::sdiv : Binary::udiv, a, b, width);
    const Expr rest = apply(Fn::sub, a, binary(Binary::mul, quotient, b, width));
    return hard_calls_.emplace_back(Call{kind, a, b, rest}).result;
  }
  const Expr value = uninterpreted(kind, a, b);
  hard_calls_.push_back({kind, a, b, value});
  if (kind == Binary::mul) hard_calls_.push_back({kind, b, a, value});
  return value;
}

/// No formula unless both are numbers, and the result is the same whatever a stand-in stands for.
Expr Arithmetic::folded(Binary kind, Expr a, Expr b) const {
  const bool by_zero = kind >= Binary::sdiv && kind <= Binary::urem && b.numeral() == 0;
  if (!a.numeral() || !b.numeral() || by_zero || stands_in(Type::integer(a.width()))) return {};
  const Word result = NumberDomain::binary(kind, *a.numeral(), *b.numeral(), a.width());
  return any_width_ && smt::is_too_large_for_stand_ins(result) ? Expr() : number_like(a, result);
}

/// IEEE 754 rounds the exact result, so ops with the same exact result give the same float. They
/// are made one formula, since a solver needs minutes to compare two circuits for 64 bits.
Expr Arithmetic::rounded(Binary kind, Expr a, Expr b) {
  const unsigned width = a.width();
  const auto in_order = [](Fn function, Expr x, Expr y) {
    return x.id() < y.id() ? apply(function, x, y) : apply(function, y, x);
  };
  if (kind == Binary::fadd) return in_order(Fn::fadd, as_float(a), as_float(b));
  if (kind == Binary::fsub) return in_order(Fn::fadd, as_float(a), negated(as_float(b)));
  if (kind == Binary::fmul && a.numeral()) std::swap(a, b);
  const double number = b.numeral() ? as_double(*b.numeral(), width) : NAN;
  int exponent = 0;
  const bool is_power = std::abs(std::frexp(number, &exponent)) == 0.5;
  if (kind == Binary::fdiv && is_power && std::abs(exponent) < (width == 32 ? 120 : 1000)) {
    return rounded(Binary::fmul, a, number_like(b, float_word(1 / number, width)));
  }
  // The signs come out first.
  Expr x = as_float(a);
  Expr y = as_float(number < 0 ? number_like(b, float_word(-number, width)) : b);
  bool negative = number < 0;
  for (Expr* factor : {&x, &y}) {
    if (!factor->negates().exists()) continue;
    *factor = negated(*factor);
    negative = !negative;
  }
  const Expr size = kind == Binary::fdiv    ? apply(Fn::fdiv, x, y)
                    : std::abs(number) == 1 ? x
                    : std::abs(number) == 2 ? apply(Fn::fadd, x, x)
                                            : in_order(Fn::fmul, x, y);
  return negative ? negated(size) : size;
}

/// A shift by an unknown count goes to the operands of a bitwise op, and to the left also to those
/// of a sum. So both ways to write that are one formula.
Expr Arithmetic::shifted(Binary kind, Expr a, Expr count, int depth) {
  if (const auto made = parts_.find(a.id());
      made != parts_.end() && !count.numeral() && depth > 0) {
    const Call inner = made->second;
    if (inner.kind >= Binary::bit_and || kind == Binary::shl) {
      const Expr first = shifted(kind, inner.a, count, depth - 1);
      return binary(inner.kind, first, shifted(kind, inner.b, count, depth - 1), a.width());
    }
  }
  const bool opaque = abstraction_ == Abstraction::shifts && !a.numeral() && !count.numeral();
  return opaque ? uninterpreted(kind, a, count)
                : apply(kFunctions[static_cast<size_t>(kind)], a, count);
}

Expr Arithmetic::uninterpreted(Binary kind, Expr a, Expr b) {
  return unknowns_.function(fmt::format("binary{}.{}", static_cast<int>(kind), a.width()), {a, b},
                            Type::integer(a.width()), kind == Binary::mul);
}

Expr Arithmetic::law(const Call& hard, const Call& shift) {
  const Expr by_power = same(hard.b, apply(Fn::shl, number_like(shift.b, 1), shift.b));
  if (hard.kind == Binary::mul && shift.kind == Binary::shl && shift.a.is(hard.result)) {
    return same(shift.result,
                uninterpreted(Binary::mul, hard.a, shifted(Binary::shl, hard.b, shift.b)));
  }
  const bool is_shift = (hard.kind == Binary::mul && shift.kind == Binary::shl) ||
                        (hard.kind == Binary::udiv && shift.kind == Binary::lshr);
  if (is_shift && shift.a.is(hard.a)) return implies(by_power, same(hard.result, shift.result));
  if (hard.kind != Binary::sdiv || shift.kind != Binary::ashr) return unknowns_.context.truth(true);
  // A negative dividend is first raised, so that the quotient rounds towards zero. Of the two
  // ways to write that, this takes the one of the shift.
  const Expr zero = number_like(hard.a, 0);
  const Expr negative = apply(Fn::signed_less, hard.a, zero);
  const auto raised = [&](Expr by) { return binary(Binary::add, hard.a, by, hard.a.width()); };
  const Expr most = apply(Fn::sub, hard.b, number_like(hard.b, 1));
  const Expr dividend = shift.a.branches() ? choose(negative, raised(most), hard.a)
                                           : raised(choose(negative, most, zero));
  return implies(by_power && apply(Fn::signed_less, zero, hard.b),
                 same(hard.result, shifted(Binary::ashr, dividend, shift.b)));
}

Expr Arithmetic::take_laws() {
  Expr all = unknowns_.context.truth(true);
  for (const Call& hard : hard_calls_) {
    for (const Call& shift : shifts_) {
      if (shift.a.width() == hard.a.width() && !shift.b.is(hard.result))
        all = all && law(hard, shift);
    }
    if (hard.kind == Binary::mul || hard.kind == Binary::sdiv) {
      const Expr is_minus_one = same(hard.b, number_like(hard.b, -1));
      all = all && implies(is_minus_one, same(hard.result, apply(Fn::neg, hard.a)));
    }
    if (hard.kind != Binary::urem) continue;
    all = all && implies(nonzero(hard.b), apply(Fn::unsigned_less, hard.result, hard.b));
    const Expr mask = apply(Fn::sub, hard.b, number_like(hard.b, 1));
    const Expr by_power = nonzero(hard.b) && !nonzero(apply(Fn::bit_and, hard.b, mask));
    all = all && implies(by_power, same(hard.result, apply(Fn::bit_and, hard.a, mask)));
  }
  hard_calls_.clear();
  shifts_.clear();
  return all;
}

Expr Arithmetic::test(Test kind, Expr a, Expr b, unsigned) {
  switch (kind) {
    case Test::equal:
      return as_bit(a.width() == 1 ? same(nonzero(a), nonzero(b)) : same(a, b));
    case Test::signed_less:
      return as_bit(apply(Fn::signed_less, a, b));
    case Test::unsigned_less:
      return as_bit(apply(Fn::unsigned_less, a, b));
    default:
      return as_bit(apply(kind == Test::float_less ? Fn::float_less : Fn::float_equal, as_float(a),
                          as_float(b)));
  }
}

Expr Arithmetic::resize(Expr a, unsigned from, unsigned to, bool is_signed) {
  // A stand-in can be the narrower of the two, whatever its own width.
  if (!is_signed && to < from && to > 1 &&
      stands_in(Type::integer(from)) != stands_in(Type::integer(to))) {
    return smt::resize(smt::resize(a, 64, false), to);
  }
  if (!is_signed || to <= from || any_width_) return smt::resize(a, to, is_signed);
  const Expr source = extended_.contains(a.id()) ? extended_[a.id()] : a;
  const Expr wide = smt::resize(source, to);
  extended_[wide.id()] = source;
  return wide;
}

Expr Arithmetic::convert(Conversion conversion, Expr a, unsigned from, unsigned to) {
  constexpr unsigned kNarrowest = 8;  // Z3 mishandles conversions of very few bits
  if (conversion >= Conversion::float_to_signed) {
    return smt::resize(smt::convert(conversion, as_float(a), std::max(kNarrowest, to)), to);
  }
  const bool is_whole = conversion != Conversion::float_to_float;
  const bool is_signed = conversion == Conversion::signed_to_float;
  const Expr source =
      is_whole ? smt::resize(a, std::max(kNarrowest, from), is_signed) : as_float(a);
  const Expr real = smt::convert(conversion, source, to);
  if (is_whole) whole_.insert(real.id());
  return as_bits(real, fmt::format("convert{}.{}", from, to), {a}, Type::floating(to), false);
}

Expr Arithmetic::call(const MathFunction& function, const Expr* in, unsigned width) {
  const std::vector<Expr> operands(in, in + function.arity);
  const Type type = Type::floating(width);
  std::vector<Expr> reals;
  for (const Expr operand : operands) reals.push_back(as_float(operand));
  Expr real = smt::ieee_function(function.name, reals);
  if (real.exists() && function.arity == 1 && function.name != "sqrt") {
    // To round a whole number changes nothing, and up is down with the other sign.
    if (function.name == "ceil") {
      real = negated(smt::ieee_function("floor", std::array{negated(reals[0])}));
    }
    if (whole_.contains(reals[0].id())) real = reals[0];
    whole_.insert(real.id());
  }
  if (real.exists()) {
    return as_bits(real, fmt::format("{}.{}", function.name, width), operands, type, false);
  }
  const Expr value = unknowns_.function(function, operands, type);
  open_nans_[value.id()] = unknowns_.context.truth(true);
  return value;
}

/// Halves the table by the index's bits, so that the formula stays shallow.
Expr Arithmetic::lookup(std::span<const Immediate> entries, Expr index) const {
  const auto between = [&](const auto& self, size_t begin, size_t end) -> Expr {
    if (end - begin == 1) return unknowns_.context.number(entries[begin]);
    const size_t middle = (begin + end) / 2;
    const Expr low = self(self, begin, middle);
    const Expr high = self(self, middle, end);
    return choose(apply(Fn::unsigned_less, index, number_like(index, static_cast<int64_t>(middle))),
                  low, high);
  };
  return between(between, 0, entries.size());
}

Expr Arithmetic::as_float(Expr bits) {
  if (const auto known = floats_.find(bits.id()); known != floats_.end()) return known->second;
  const auto parts = bits.branches();
  if (!parts) return float_of(bits);
  const Expr yes = as_float((*parts)[1]);
  const Expr no = as_float((*parts)[2]);
  return floats_[bits.id()] = choose((*parts)[0], yes, no);
}

/// A NaN gets bits of which nothing more is known, but that the op and its operands decide them.
Expr Arithmetic::as_bits(Expr real, const std::string& op, std::vector<Expr> in, Type type,
                         bool commutes) {
  const Expr quiet = unknowns_.context.number(Immediate::of_float(type, NAN));
  const Expr any = unknowns_.function("nan." + op, std::move(in), type, commutes);
  const Expr bits =
      choose(apply(Fn::is_nan, real), apply(Fn::bit_or, any, quiet), apply(Fn::float_bits, real));
  floats_[bits.id()] = real;
  open_nans_[bits.id()] = unknowns_.context.truth(true);
  return bits;
}

Expr Arithmetic::has_open_nan(Expr bits) const {
  if (const auto known = open_nans_.find(bits.id()); known != open_nans_.end()) {
    return known->second;
  }
  const auto parts = bits.branches();
  if (!parts) return unknowns_.context.truth(false);
  const Expr yes = has_open_nan((*parts)[1]);
  return choose((*parts)[0], yes, has_open_nan((*parts)[2]));
}

Expr Arithmetic::replaces(Expr before, Expr after, Type type) {
  const Expr exactly = same(before, after);
  if (!type.is_float() || abstraction_ != Abstraction::none || exactly.is_true()) return exactly;
  const Expr open = has_open_nan(before);
  if (open.is_false()) return exactly;
  const Expr old_float = as_float(before);
  return choose(open, same(old_float, as_float(after)), exactly);
}

}  // namespace graft::prover
