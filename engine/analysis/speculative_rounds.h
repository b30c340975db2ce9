// What can still happen in the rounds after the return, which an array has already begun.
#pragma once

#include <vector>

#include "engine/analysis/analyses.h"
#include "engine/analysis/clocks.h"

namespace graft {

/// Whether the op is an error for some values of its wires.
bool can_fault(const Graph& graph, NodeId id);

class SpeculativeRounds {
 public:
  explicit SpeculativeRounds(Analyses& analyses);

  /// Whether the value can be valid then.
  bool alive(Value value) const { return !value.is_wire() || alive_[value.node()]; }
  /// Whether the op could store, return or end the run with an error then.
  bool is_hazard(NodeId id);

 private:
  size_t living_operands(NodeId id) const;
  bool at_return(Formula clock) { return clocks_.overlap(clock, clocks_.returning()); }
  bool collide_at_return(std::span<const Value> feeds);
  bool steps_on(NodeId loop);
  bool lives_on(NodeId id);

  const Graph& graph_;
  Clocks& clocks_;
  std::vector<bool> alive_;
};

}  // namespace graft
