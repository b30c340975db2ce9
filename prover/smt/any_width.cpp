#include "prover/smt/any_width.h"

#include <fmt/core.h>

#include <cassert>

#include "prover/smt/z3_api.h"

namespace graft::smt {
namespace {

Expr plus(Expr a, Expr b) {
  const std::array both{a.ast(), b.ast()};
  return made(a.context(), Z3_mk_add(a.context(), 2, both.data()));
}

Expr minus(Expr a, Expr b) {
  const std::array both{a.ast(), b.ast()};
  return made(a.context(), Z3_mk_sub(a.context(), 2, both.data()));
}

Expr negative(Expr a) { return made(a.context(), Z3_mk_unary_minus(a.context(), a.ast())); }
Expr twice(Expr a) { return plus(a, a); }
Expr below(Expr a, Expr b) { return made(a.context(), Z3_mk_lt(a.context(), a.ast(), b.ast())); }

bool is_truth(Expr expr) {
  return Z3_get_sort_kind(expr.context(), Z3_get_sort(expr.context(), expr.ast())) == Z3_BOOL_SORT;
}

/// Whether the first is narrower, whatever the two stand for.
bool is_narrower(unsigned a, unsigned b) {
  return a < b && (a == 1 || is_stand_in(a) == is_stand_in(b));
}

}  // namespace

Expr AnyWidth::of(Expr expr) {
  if (const auto known = known_.find(expr.id()); known != known_.end()) return known->second;
  std::vector<Expr> in(Z3_get_app_num_args(expr.context(), call_of(expr)));
  for (unsigned i = 0; i < in.size(); ++i) in[i] = of(argument(expr, i));
  return known_[expr.id()] = restated(expr, in);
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
      break;
    case Z3_OP_BSDIV: {
      const Expr quotient = any_result("quotient", in, width);
      const Expr opposite = !same(below(in[0], zero), below(in[1], zero));
      facts_ = facts_ && implies(opposite && !same(in[1], zero) && !below(size(in[0]), size(in[1])),
                                 below(quotient, zero));
      return quotient;
    }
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
  if (!is_stand_in(width)) return negative(integer(wrap(uint64_t{1} << (width - 1), width)));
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
  if (!is_stand_in(width) || (value >= -2 && value < 2)) return integer(value);
  const int64_t lowest = wrap(uint64_t{1} << (width - 1), width);
  if (value == lowest) return negative(half(width));
  if (value == ~lowest) return minus(half(width), integer(1));
  assert(value > -kStandInNumbers && value < kStandInNumbers);
  return resized(integer(value), width);
}

/// For a value that is at most one turn outside its range.
Expr AnyWidth::wrapped(Expr value, unsigned width) {
  const Expr limit = half(width);
  return choose(below(value, negative(limit)), plus(value, twice(limit)),
                choose(below(value, limit), value, minus(value, twice(limit))));
}

Expr AnyWidth::resized(Expr value, unsigned width) {
  const Expr turned = wrapped(value, width);
  const Expr inside = fits(turned, width);
  return choose(inside, turned, any_result("wrap", {&value, 1}, width));
}

Expr AnyWidth::without_sign(Expr value, unsigned width) {
  return choose(below(value, integer(0)), plus(value, twice(half(width))), value);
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
