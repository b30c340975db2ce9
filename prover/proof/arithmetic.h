// The primitives of engine/graph/primitives.h over formulas. Every value is a bit vector.
#pragma once

#include <map>
#include <set>
#include <span>

#include "engine/graph/primitives.h"
#include "prover/smt/unknowns.h"

namespace graft::prover {

/// Which ops are taken for functions of which nothing is known. What holds then holds for the real
/// ones, and is far cheaper to show.
enum class Abstraction : uint8_t {
  none,
  hard_ops,   // products, quotients and float ops
  shifts,     // those, and shifts by unknown counts
  any_width,  // the hard ops, and all that name the width of a stand-in of prover/smt/any_width.h
};

class Arithmetic {
 public:
  using Value = smt::Expr;

  Arithmetic(smt::Unknowns& unknowns, Abstraction abstraction)
      : unknowns_(unknowns),
        abstraction_(abstraction),
        any_width_(abstraction == Abstraction::any_width) {}

  /// The result of a primitive op. `from` is the type of the first operand.
  smt::Expr result(const Operation& operation, std::span<const smt::Expr> in, Type from, Type to);
  /// The same for an op that gives the type that it takes, or for a compare.
  smt::Expr result(Op op, std::initializer_list<smt::Expr> in, Type type, uint8_t variant = 0);
  /// Whether `after` may take the place of `before`: it has the same bits, or both are NaNs and
  /// arithmetic made the first, so that IEEE 754 leaves its sign and payload open.
  smt::Expr replaces(smt::Expr before, smt::Expr after, Type type);

  bool stands_in(Type type) const;
  /// Laws that tie the uninterpreted products and quotients since the last call to the shifts.
  smt::Expr take_laws();

  /// Those that are no numbers.
  const std::vector<smt::Expr>& shift_counts() const { return shift_counts_; }

  // The Domain of Primitives.
  Value constant(int64_t bits, unsigned width) const { return unknowns_.context.bits(bits, width); }
  Value binary(Binary kind, Value a, Value b, unsigned width);
  Value test(Test kind, Value a, Value b, unsigned width);
  static Value select(Value truth, Value a, Value b) { return choose(nonzero(truth), a, b); }
  Value resize(Value a, unsigned from, unsigned to, bool is_signed);
  Value convert(Conversion conversion, Value a, unsigned from, unsigned to);
  Value call(const MathFunction& function, const Value* in, unsigned width);
  Value lookup(std::span<const Immediate> entries, Value index) const;

 private:
  struct Call {
    Binary kind;
    smt::Expr a;
    smt::Expr b;
    smt::Expr result;
  };

  smt::Expr folded(Binary kind, smt::Expr a, smt::Expr b) const;
  smt::Expr rounded(Binary kind, smt::Expr a, smt::Expr b);
  smt::Expr shifted(Binary kind, smt::Expr a, smt::Expr count, int depth = 3);
  smt::Expr uninterpreted(Binary kind, smt::Expr a, smt::Expr b);
  smt::Expr law(const Call& hard, const Call& shift);
  bool is_abstract(const Operation& operation, Type from, Type to) const;
  smt::Expr as_float(smt::Expr bits);
  smt::Expr as_bits(smt::Expr real, const std::string& op, std::vector<smt::Expr> in, Type type,
                    bool commutes);
  smt::Expr has_open_nan(smt::Expr bits) const;

  smt::Unknowns& unknowns_;
  Abstraction abstraction_;
  bool any_width_;
  std::vector<Call> hard_calls_;
  std::vector<Call> shifts_;
  std::vector<smt::Expr> shift_counts_;
  // What formulas were made from, by their ids. No solver finds these again by itself.
  std::map<unsigned, Call> parts_;           // of a sum or a bitwise op
  std::map<unsigned, smt::Expr> exponents_;  // n, for `1 << n`
  std::map<unsigned, smt::Expr> extended_;   // x, for a sign extension of x
  std::map<unsigned, smt::Expr> floats_;     // the float that has these bits
  std::map<unsigned, smt::Expr> open_nans_;  // whether arithmetic made these bits
  std::set<unsigned> whole_;                 // the floats without a fraction
};

}  // namespace graft::prover
