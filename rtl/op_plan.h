// When each step of an op's body is computed, and with how many bits.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/graph/op_table.h"

namespace graft::rtl {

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

}  // namespace graft::rtl
