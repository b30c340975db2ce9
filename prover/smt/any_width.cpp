#include "prover/smt/any_width.h"

#include <fmt/core.h>

#include <cassert>

#include "prover/smt/z3_api.h"

namespace graft::smt {
namespace {

Expr plus(Expr a, Expr b) { return of_two(Z3_mk_add, a, b); }
Expr minus(Expr a, Expr b) { return of_two(Z3_mk_sub, a, b); }
Expr times(Expr a, Expr b) { return of_two(Z3_mk_mul, a, b); }
Expr negative(Expr a) { return made_of(Z3_mk_unary_minus, a); }
Expr twice(Expr a) { return plus(a, a); }
Expr below(Expr a, Expr b) { return made_of(Z3_mk_lt, a, b); }

/// Rounds down, for a positive divisor.
Expr over(Expr a, Expr b) { return made_of(Z3_mk_div, a, b); }

bool is_truth(Expr expr) { return sort_kind(expr) == Z3_BOOL_SORT; }

}  // namespace

/// Whether the first is narrower, whatever the two stand for.
bool AnyWidth::is_narrower(unsigned a, unsigned b) const {
  return a < b && (a == 1 || stands_in(a) == stands_in(b));
}

Expr AnyWidth::of(Expr expr) {
  if (const auto known = known_.find(expr.id()); known != known_.end()) return known->second;
  std::vector<Expr> in(Z3_get_app_num_args(expr.context(), call_of(expr)));
  for (unsigned i = 0; i < in.size(); ++i) {
    const Expr operand = argument(expr, i);
    if (is_truth(operand) || sort_kind(operand) == Z3_BV_SORT) {
      in[i] = of(operand);
      continue;
    }
    // Nothing is known of what comes from floats.
    const std::string name = fmt::format("of_floats{}", expr.id());
    return is_truth(expr) ? context_.unknown(name, {}) : any_result(name, {}, expr.width());
  }
  const Expr exact =
      in.size() != 2 || is_truth(expr) || stands_in(expr.width()) ? Expr() : by_number(expr, in);
  return known_[expr.id()] = exact.exists() ? exact : restated(expr, in);
}

/// No formula unless it multiplies, divides or shifts by a number, or keeps low bits.
Expr AnyWidth::by_number(Expr expr, std::span<const Expr> in) {
  const Z3_decl_kind kind = kind_of(expr);
  const unsigned width = expr.width();
  const std::optional<int64_t> number = argument(expr, 1).numeral();
  if (kind == Z3_OP_BMUL && (number || argument(expr, 0).numeral())) {
    return resized(times(in[0], in[1]), width);
  }
  for (unsigned mask = 0; mask < 2 && kind == Z3_OP_BAND; ++mask) {
    const auto bits = static_cast<uint64_t>(argument(expr, mask).numeral().value_or(-1));
    if (!std::has_single_bit(bits + 1)) continue;
    const Expr turn = plus(in[mask], integer(1));
    return minus(in[1 - mask], times(over(in[1 - mask], turn), turn));
  }
  const bool shifts = kind == Z3_OP_BSHL || kind == Z3_OP_BASHR || kind == Z3_OP_BLSHR;
  if (!number || *number <= 0 || (shifts && *number >= width)) return {};
  const Expr by = shifts ? twice(integer(int64_t{1} << (*number - 1))) : in[1];
  if (kind == Z3_OP_BSHL) return resized(times(in[0], by), width);
  if (kind == Z3_OP_BASHR) return over(in[0], by);
  const Expr plain = without_sign(in[0], width);
  if (kind == Z3_OP_BLSHR || kind == Z3_OP_BUDIV) return wrapped(over(plain, by), width);
  if (kind == Z3_OP_BUREM) return minus(plain, times(over(plain, by), by));
  const Expr towards_zero =
      choose(below(in[0], integer(0)), negative(over(negative(in[0]), by)), over(in[0], by));
  if (kind == Z3_OP_BSREM) return minus(in[0], times(towards_zero, by));
  return kind == Z3_OP_BSDIV ? towards_zero : Expr();
}

Expr AnyWidth::restated(Expr expr, std::span<const Expr> in) {
  const Z3_decl_kind kind = kind_of(expr);
  const Expr zero = integer(0);
  const unsigned width = is_truth(expr) ? 0 : expr.width();
  const auto from = [&] { return argument(expr, 0).width(); };
  const auto size = [&](Expr value) { return choose(below(value, zero), negative(value), value); };
  switch (kind) {
    case Z3_OP_NOT:
      return !in[0];
    case Z3_OP_AND:
      return in[0] && in[1];
    case Z3_OP_OR:
      return in[0] || in[1];
    case Z3_OP_EQ:
      return same(in[0], in[1]);
    case Z3_OP_ITE:
      return choose(in[0], in[1], in[2]);
    case Z3_OP_BNUM:
      return number(expr.numeral().value_or(0), width);
    case Z3_OP_BADD:
      return wrapped(plus(in[0], in[1]), width);
    case Z3_OP_BSUB:
      return wrapped(minus(in[0], in[1]), width);
    case Z3_OP_BNEG:
      return wrapped(negative(in[0]), width);
    case Z3_OP_BMUL: {
      const Expr in_order = below(in[0], in[1]);
      return any_result("product",
                        std::array{choose(in_order, in[0], in[1]), choose(in_order, in[1], in[0])},
                        width);
    }
    case Z3_OP_SLT:
      return below(in[0], in[1]);
    case Z3_OP_ULT:
      return same(same(below(in[0], zero), below(in[1], zero)), below(in[0], in[1]));
    case Z3_OP_SIGN_EXT:
      return width == 64 || is_narrower(from(), width) ? in[0] : resized(in[0], width);
    case Z3_OP_EXTRACT:
      return resized(in[0], width);
    case Z3_OP_ZERO_EXT:
      if (is_narrower(from(), width)) return without_sign(in[0], from());
      return resized(without_sign(in[0], from()), width);
    case Z3_OP_BAND:
    case Z3_OP_BOR:
    case Z3_OP_BXOR:
      if (!stands_in(width)) return bitwise(kind == Z3_OP_BAND, kind == Z3_OP_BOR, in, width);
      break;
    case Z3_OP_BSDIV: {
      const Expr whole = quotient(size(in[0]), size(in[1]));
      const Expr alike = same(below(in[0], zero), below(in[1], zero));
      return choose(same(in[1], zero), any_result("by_zero", in, width),
                    wrapped(choose(alike, whole, negative(whole)), width));
    }
    case Z3_OP_BUDIV:
      return choose(
          same(in[1], zero), integer(-1),
          wrapped(quotient(without_sign(in[0], width), without_sign(in[1], width)), width));
    case Z3_OP_BSREM: {
      const Expr rest = remainder(size(in[0]), size(in[1]));
      return choose(below(in[0], zero), negative(rest), rest);
    }
    case Z3_OP_BUREM:
      return wrapped(remainder(without_sign(in[0], width), without_sign(in[1], width)), width);
    default:
      break;
  }
  assert(width != 0 || in.empty());
  if (width == 0) return expr;
  return any_result(in.empty() ? fmt::format("value{}", expr.id())
                               : fmt::format("op{}.{}", static_cast<int>(kind), from()),
                    in, width);
}

Expr AnyWidth::integer(int64_t value) const {
  Z3_context context = facts_.context();
  return made(context, Z3_mk_int64(context, value, Z3_mk_int_sort(context)));
}

Expr AnyWidth::half(unsigned width) {
  if (!stands_in(width)) return negative(integer(wrap(uint64_t{1} << (width - 1), width)));
  if (halves_.contains(width)) return halves_[width];
  const Expr own = function(fmt::format("half{}", width), {});
  facts_ = facts_ && below(integer(1), own) && !below(half(64), own);
  for (const auto& [other_width, other] : halves_) {
    facts_ =
        facts_ && (other_width < width ? !below(own, twice(other)) : !below(other, twice(own)));
  }
  return halves_[width] = own;
}

Expr AnyWidth::fits(Expr value, unsigned width) {
  const Expr limit = half(width);
  return !below(value, negative(limit)) && below(value, limit);
}

Expr AnyWidth::number(int64_t value, unsigned width) {
  if (!stands_in(width) || (value >= -2 && value < 2)) return integer(value);
  const int64_t lowest = wrap(uint64_t{1} << (width - 1), width);
  if (value == lowest) return negative(half(width));
  if (value == ~lowest) return minus(half(width), integer(1));
  assert(!is_too_large_for_stand_ins(value));
  return resized(integer(value), width);
}

/// For a value that is at most one turn outside its range.
Expr AnyWidth::wrapped(Expr value, unsigned width) {
  const Expr limit = half(width);
  return choose(below(value, negative(limit)), plus(value, twice(limit)),
                choose(below(value, limit), value, minus(value, twice(limit))));
}

Expr AnyWidth::resized(Expr value, unsigned width) {
  if (!has_stand_ins_) {
    const Expr turn = twice(half(width));
    return minus(value, times(over(plus(value, half(width)), turn), turn));
  }
  const Expr turned = wrapped(value, width);
  const Expr inside = fits(turned, width);
  return choose(inside, turned, any_result("wrap", {&value, 1}, width));
}

Expr AnyWidth::without_sign(Expr value, unsigned width) {
  return choose(below(value, integer(0)), plus(value, twice(half(width))), value);
}

/// All three follow from the bits that both have. Of those only the sign is known, and what they
/// are if one operand is 0 or -1.
Expr AnyWidth::bitwise(bool is_and, bool is_or, std::span<const Expr> in, unsigned width) {
  const Expr zero = integer(0);
  const Expr low = choose(below(in[0], in[1]), in[0], in[1]);
  const Expr high = choose(below(in[0], in[1]), in[1], in[0]);
  const Expr both = any_result("both", std::array{low, high}, width);
  const Expr either = minus(plus(low, high), both);
  facts_ = facts_ && same(below(both, zero), below(high, zero)) &&
           same(below(either, zero), below(low, zero)) && fits(either, width) &&
           same(below(minus(either, both), zero), !same(below(low, zero), below(high, zero))) &&
           fits(minus(either, both), width);
  for (size_t i = 0; i < 2; ++i) {
    facts_ = facts_ && implies(same(in[i], zero), same(both, zero)) &&
             implies(same(in[i], integer(-1)), same(both, in[1 - i]));
  }
  return is_and ? both : is_or ? either : minus(either, both);
}

/// Of two numbers that are not negative. It is the same function at every width.
Expr AnyWidth::quotient(Expr dividend, Expr divisor) {
  const Expr zero = integer(0);
  const Expr whole = function("quotient", std::array{dividend, divisor});
  facts_ = facts_ && !below(whole, zero) && !below(dividend, whole) &&
           implies(below(zero, divisor), same(same(whole, zero), below(dividend, divisor))) &&
           implies(same(divisor, integer(1)), same(whole, dividend)) &&
           implies(below(integer(1), divisor), !below(dividend, twice(whole)));
  return whole;
}

/// Of two numbers that are not negative. A divisor of zero leaves the dividend, as in SMT-LIB.
Expr AnyWidth::remainder(Expr dividend, Expr divisor) {
  const Expr zero = integer(0);
  const Expr rest = function("remainder", std::array{dividend, divisor});
  const Expr lower = minus(dividend, divisor);
  const Expr earlier = function("remainder", std::array{lower, divisor});
  const Expr divides = below(zero, divisor);
  facts_ = facts_ && !below(rest, zero) && !below(dividend, rest) &&
           implies(divides, below(rest, divisor)) &&
           same(rest, choose(divides && !below(lower, zero), earlier, dividend));
  return rest;
}

Expr AnyWidth::function(const std::string& name, std::span<const Expr> in) const {
  Z3_context context = context_.truth(true).context();
  Z3_sort integers = Z3_mk_int_sort(context);
  const std::vector<Z3_sort> sorts(in.size(), integers);
  std::vector<Z3_ast> arguments;
  for (const Expr one : in) arguments.push_back(one.ast());
  const auto count = static_cast<unsigned>(in.size());
  Z3_func_decl declared = Z3_mk_func_decl(context, Z3_mk_string_symbol(context, name.c_str()),
                                          count, sorts.data(), integers);
  return made(context, Z3_mk_app(context, declared, count, arguments.data()));
}

Expr AnyWidth::any_result(const std::string& name, std::span<const Expr> in, unsigned width) {
  const Expr result = function(fmt::format("{}.i{}", name, width), in);
  const Expr inside = fits(result, width);
  facts_ = facts_ && inside;
  return result;
}

}  // namespace graft::smt
