#pragma once

#include <span>
#include <vector>

#include "engine/match/plan.h"

namespace graft {

/// Two quick tests that rule out most ops before a matcher looks at them.
class RootFilter {
 public:
  explicit RootFilter(const OpTable& ops) : wanted_operands_(ops.size()) {}

  void add(std::span<const Step> steps);

  /// Whether any rule starts at this op.
  bool may_start(Op op) const { return wanted_operands_[static_cast<size_t>(op)] != 0; }

  /// Whether an operand is of a kind that such a rule needs.
  bool may_match(const Graph& graph, const Node& node) const {
    uint64_t present = kAnyOperands;
    for (const Value value : graph.operands(node)) present |= bit_of(graph.op(value));
    return (present & wanted_operands_[static_cast<size_t>(node.op)]) != 0;
  }

 private:
  static constexpr uint64_t kAnyOperands = uint64_t{1} << 63;
  static constexpr uint64_t bit_of(Op op) { return uint64_t{1} << (static_cast<size_t>(op) % 64); }

  std::vector<uint64_t> wanted_operands_;  // for each op; an immediate counts as `dead`
};

}  // namespace graft
