// The logic of the primitive ops, derived from what they compute.
//
// The primitives of one unit make one module, graft_ops_UNIT, with a mode for each Operation that
// they can be. Its inputs are `op`, `variant`, `size`, `input_size` and the operands `a`, `b`, `c`,
// as far as it needs them, and its output is `y`.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/graph/mapping.h"
#include "engine/graph/op_table.h"
#include "engine/graph/operation.h"
#include "rtl/wire_domain.h"

namespace graft::rtl {

inline constexpr int kVariantBits = 5;

/// Whether `compute` of engine/graph/primitives.h gives the op's value.
bool is_primitive(const OpTable& ops, Op op);

/// What a primitive can be on a datapath of this width. None, if it needs wider floats.
std::vector<Operation> operations_of(const OpTable& ops, Op op, const OperatorShape& shape);

/// Whether its logic can be cut into stages.
bool can_pipeline(Op op);

struct Operators {
  std::vector<Op> ops;  // by the value of the input `op`
  Module module;
};

Operators generate_operators(const OpTable& ops, const std::string& unit,
                             const OperatorShape& shape);

// When each step of an op's body is computed, and with how many bits.

struct StepPlan {
  int first_stage = 0;               // the cycles from the issue to its operands
  int last_stage = 0;                // and to its value
  int bits = 0;                      // above so many, its value has only copies of the sign
  std::array<int, 2> factor_bits{};  // those of the operands, for a product that is narrow
  /// Its type goes with a shift by half the datapath or more, and so is built only for the whole.
  bool is_full_width = false;
};

/// Spreads the logic evenly over the cycles of the latency. Accesses and state act in the first.
/// With `loads_late` a load gives its value in the second; then some bodies have no plan at all.
std::vector<StepPlan> plan_steps(const OpTable& ops, std::span<const BodyStep> body, int width,
                                 int latency, bool loads_late);

/// `mul` or `add`, if a fused op starts with what that unit can make as it is, and does so little
/// after it that the clock stays.
std::optional<Op> shared_primitive(const OpTable& ops, Op op, int width,
                                   const Latencies& latencies);

}  // namespace graft::rtl
