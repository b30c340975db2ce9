// The logic of the primitive ops, derived from what they compute.
//
// The primitives of one unit make one module, graft_ops_UNIT, with a mode for each Operation that
// they can be. Its inputs are `op`, `variant`, `size`, `input_size` and the operands `a`, `b`, `c`,
// as far as it needs them, and its output is `y`.
#pragma once

#include <vector>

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

}  // namespace graft::rtl
