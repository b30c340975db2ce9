#pragma once

#include <cstdint>

namespace graft {

/// The ops that C++ knows by name, in the order of patterns/core_ops.table, which describes them.
/// The other ops of the tables, and those of rule files, are numbered from `first_declared`.
enum class Op : uint16_t {
  // clang-format off
  dead, unknown, result, prev, block, block_argument, br, cond_br, return_,
  constant, add, sub, mul, div, rem, udiv, urem, and_, or_, xor_, shl, ashr, lshr, not_,
  fadd, fsub, fmul, fdiv, fneg, fmax, fmin, icmp, fcmp, sel, cast, sext, zext,
  mul_add, fmul_fadd, fadd_fadd,
  gep, gep_typed, alloca_, load, store, load_indexed, store_indexed,
  phi, phi_start, grant_predicate, grant_once, grant_always, loop_control,
  return_value, return_void,
  initial, true_steer, false_steer, merge, carry, invariant, order, input,
  first_declared,
  // clang-format on
};

constexpr bool is_return(Op op) {
  return op == Op::return_ || op == Op::return_value || op == Op::return_void;
}
constexpr bool is_phi(Op op) { return op == Op::phi || op == Op::phi_start; }
constexpr bool is_load(Op op) { return op == Op::load || op == Op::load_indexed; }
constexpr bool is_store(Op op) { return op == Op::store || op == Op::store_indexed; }

/// Whether the node is only graft's own structure, which no op count includes and no tile runs.
constexpr bool is_wiring(Op op) {
  return op == Op::dead || (op >= Op::result && op <= Op::block_argument);
}

}  // namespace graft
