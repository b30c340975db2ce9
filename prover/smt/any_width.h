// Proves a formula for all widths at once.
//
// A few widths are stand-ins: a bit vector that has one stands for an integer of any width from 2
// to 64, and a wider stand-in for a wider integer. The formula is restated over the integers, with
// each value between -H and H - 1 for an unknown H. Sums, differences, compares and extensions are
// linear in H, so they keep their exact meaning. Products, quotients and remainders keep a few of
// their laws, and any other operation becomes a function of which nothing is known. So each
// solution of the formula at some widths is one of its restatement, and if that has none, no width
// has one.
//
// At real widths, products, quotients and shifts by numbers keep their exact meaning too, and
// bitwise operations that of their signs.
#pragma once

#include <map>
#include <vector>

#include "prover/smt/smt.h"

namespace graft::smt {

inline constexpr unsigned kFirstStandIn = 49;
inline constexpr unsigned kStandIns = 8;

/// A number of a stand-in's width must not be, unless it is its lowest or highest.
constexpr bool is_too_large_for_stand_ins(int64_t number) {
  return number >= int64_t{1} << 40 || number <= -(int64_t{1} << 40);
}

constexpr bool is_stand_in(unsigned width) {
  return width >= kFirstStandIn && width < kFirstStandIn + kStandIns;
}

class AnyWidth {
 public:
  AnyWidth(const Context& context, bool has_stand_ins)
      : context_(context), has_stand_ins_(has_stand_ins), facts_(context.truth(true)) {}

  Expr of(Expr expr);
  /// What is known of the unknowns in the restatements so far.
  Expr facts() const { return facts_; }

 private:
  bool stands_in(unsigned width) const { return has_stand_ins_ && is_stand_in(width); }
  bool is_narrower(unsigned a, unsigned b) const;
  Expr by_number(Expr expr, std::span<const Expr> in);
  Expr restated(Expr expr, std::span<const Expr> in);
  Expr integer(int64_t value) const;
  Expr half(unsigned width);
  Expr fits(Expr value, unsigned width);
  Expr number(int64_t value, unsigned width);
  Expr wrapped(Expr value, unsigned width);
  Expr resized(Expr value, unsigned width);
  Expr without_sign(Expr value, unsigned width);
  Expr bitwise(bool is_and, bool is_or, std::span<const Expr> in, unsigned width);
  Expr quotient(Expr dividend, Expr divisor);
  Expr remainder(Expr dividend, Expr divisor);
  Expr function(const std::string& name, std::span<const Expr> in) const;
  Expr any_result(const std::string& name, std::span<const Expr> in, unsigned width);

  const Context& context_;
  const bool has_stand_ins_;
  std::map<unsigned, Expr> known_;   // by the id of the original
  std::map<unsigned, Expr> halves_;  // H, for each stand-in so far
  Expr facts_;
};

}  // namespace graft::smt
