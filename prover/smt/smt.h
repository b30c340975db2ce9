// Formulas over truth values, bit vectors and IEEE floats. Only this folder sees Z3.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "engine/graph/operation.h"
#include "engine/graph/value.h"

struct _Z3_ast;
struct _Z3_context;
struct _Z3_model;

namespace graft::smt {

/// Functions of one or two arguments. Those from `fadd` on round to nearest.
enum class Fn : uint8_t {
  // clang-format off
  neg, fneg, is_nan, float_bits,
  add, sub, mul, sdiv, srem, udiv, urem, bit_and, bit_or, bit_xor, shl, ashr, lshr,
  signed_less, unsigned_less, float_less, float_equal,
  fadd, fmul, fdiv,
  // clang-format on
};

/// A formula, which lives as long as its Context. Formulas that are built alike are one object.
class Expr {
 public:
  Expr() = default;
  Expr(_Z3_context* context, _Z3_ast* ast) : context_(context), ast_(ast) {}

  bool exists() const { return ast_ != nullptr; }
  bool is(Expr other) const { return ast_ == other.ast_; }
  bool is_true() const;
  bool is_false() const;
  /// The same on every run.
  unsigned id() const;
  /// Of a bit vector.
  unsigned width() const;
  /// Of a bit vector that is spelled as a number.
  std::optional<int64_t> numeral() const;
  /// The three arguments, if `choose` made it.
  std::optional<std::array<Expr, 3>> branches() const;
  /// Of a choice between all bits and none, its condition; otherwise no formula.
  Expr mask_condition() const;
  /// The float whose negation this is; otherwise no formula.
  Expr negates() const;

  _Z3_context* context() const { return context_; }
  _Z3_ast* ast() const { return ast_; }

 private:
  _Z3_context* context_ = nullptr;
  _Z3_ast* ast_ = nullptr;
};

Expr operator!(Expr a);
Expr operator&&(Expr a, Expr b);
Expr operator||(Expr a, Expr b);
Expr implies(Expr a, Expr b);
/// For floats this tells -0 from +0, and takes all NaNs as one.
Expr same(Expr a, Expr b);
Expr choose(Expr condition, Expr a, Expr b);
Expr apply(Fn function, Expr a, Expr b = {});
/// From float_to_float on. A float goes to an integer towards zero, and is unspecified out of
/// range.
Expr convert(Conversion conversion, Expr a, unsigned width);
/// The float that has these bits.
Expr float_of(Expr bits);
/// A function of <math.h> on floats, if IEEE 754 fixes its result; otherwise no formula.
Expr ieee_function(std::string_view name, std::span<const Expr> in);
/// The name of the one that made this formula; empty if none did.
std::string_view ieee_function_name(Expr expr);
/// Cuts or extends a bit vector.
Expr resize(Expr a, unsigned width, bool is_signed = true);
/// A bit vector with the width of `model`.
Expr number_like(Expr model, int64_t value);
Expr nonzero(Expr a);
/// A truth value as an i1.
Expr as_bit(Expr truth);
Expr substitute(Expr whole, Expr part, Expr value);
/// Also multiplies sums out, which settles most identities of products without a search.
/// `with_shifts` makes a shift of each product by a power of two.
Expr simplify(Expr a, bool with_shifts = false);

std::string solver_version();

class AnyWidth;

/// Values for the unknowns of a formula.
class Model {
 public:
  Model() = default;
  Model(_Z3_context* context, _Z3_model* model);

  bool holds(Expr truth) const;
  /// Of a bit vector, extended with its sign.
  int64_t word(Expr value) const;
  Immediate number(Expr value, Type type) const;
  /// Unless `completely`, the unknowns that have no value stay.
  Expr evaluate(Expr expr, bool completely = true) const;

 private:
  friend class Context;

  std::shared_ptr<_Z3_model> model_;
  std::shared_ptr<AnyWidth> translation_;  // if it was found over the integers
};

struct Answer {
  enum class Kind : uint8_t { impossible, found, gave_up } kind = Kind::gave_up;
  Model model;

  bool is_impossible() const { return kind == Kind::impossible; }
  bool is_found() const { return kind == Kind::found; }
};

/// For one thread.
class Context {
 public:
  Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  Expr truth(bool value) const;
  /// Its bits. Addresses, and numbers without a type, have 64.
  Expr number(const Immediate& number) const;
  Expr bits(int64_t value, unsigned width) const;
  /// False if the type is none.
  Expr zero(Type type) const;
  /// A truth value if the type is none. One name and type give one unknown.
  Expr unknown(const std::string& name, Type type) const;

  Model model(std::span<const std::pair<Expr, Expr>> values) const;
  /// `steps` bounds Z3's own count of its work, so the answer does not depend on the machine.
  /// The first `plain_steps` go to a solver that starts at once and is good with equalities; the
  /// rest to one that is good with arithmetic.
  Answer solve(Expr formula, unsigned steps, unsigned plain_steps = 30'000) const;
  /// The same for the restatement of prover/smt/any_width.h, in which with `any_width` a few widths
  /// stand for all. What it finds need not be possible.
  Answer solve_over_integers(Expr formula, unsigned steps, bool any_width) const;
  /// The steps of all questions so far.
  uint64_t spent() const { return spent_; }

 private:
  _Z3_context* context_;
  mutable uint64_t spent_ = 0;
};

}  // namespace graft::smt
