// The values that ops compute, as formulas. interp/machine.cpp says the same in C++, and
// tests/prover/agreement_test.cpp holds the two together.
#pragma once

#include <span>

#include "interp/program.h"
#include "prover/smt/unknowns.h"

namespace graft::prover {

/// Which ops are taken for functions of which nothing is known. What holds then holds for the real
/// ones, and is far cheaper to show.
enum class Abstraction : uint8_t {
  none,
  hard_ops,  // products, quotients and float ops
  all_ops,
};

class Arithmetic {
 public:
  Arithmetic(smt::Unknowns& unknowns, Abstraction abstraction)
      : unknowns_(unknowns), abstraction_(abstraction) {}

  /// For the ops from constant to fadd_fadd. `from` is the type of the first operand.
  smt::Expr result(const Instruction& instruction, std::span<const smt::Expr> in, Type from,
                   Type to);
  smt::Expr binary(smt::Fn function, smt::Expr a, smt::Expr b, Type type);
  /// The address that an indexed access means. The sizes of an array are unknown.
  smt::Expr element(std::span<const smt::Expr> base_and_indices);
  /// Whether abstraction made a difference, or would have.
  bool met_hard_op() const { return met_hard_op_; }

 private:
  smt::Expr converted(Conversion conversion, smt::Expr value, Type from, Type to) const;
  smt::Expr saturated(smt::Expr value, Type from, Type to, bool is_signed) const;

  smt::Unknowns& unknowns_;
  std::map<unsigned, smt::Expr> exponents_;  // of each `1 << n`, by its id
  Abstraction abstraction_;
  bool met_hard_op_ = false;
};

}  // namespace graft::prover
