// Where each value of a predicate graph was computed, behind the grants, phis and `prev` edges that
// only copy it.
#pragma once

#include <vector>

#include "engine/analysis/analyses.h"
#include "engine/analysis/clocks.h"

namespace graft {

class Origins {
 public:
  /// This reads only the graph. The questions about time ask for its clocks.
  explicit Origins(Analyses& analyses);

  /// An immediate, or a node that computes or joins different values. May be `value` itself.
  Value of(Value value) const { return value.is_wire() ? origins_[value.node()] : value; }

  /// Whether the copy can have come from an earlier round.
  bool is_held(Value value) const { return held(value) != kNever; }

  /// Whether `other` gets no new value while the copy is on its way from its origin.
  bool outlasts(Value other, Value copy) const;

  /// Whether it has one value for the whole run.
  bool is_fixed(Value value) const { return !of(value).is_wire() || fixed_[of(value).node()]; }

 private:
  void resolve(std::vector<NodeId> copies);
  void resolve_component(std::span<const NodeId> members, std::vector<NodeId>& unresolved);

  /// The rounds in which the copy is on a `prev` edge.
  Formula held(Value value) const;

  Analyses& analyses_;
  const Graph& graph_;
  std::vector<Value> equal_reserves_;
  std::vector<Value> origins_;
  std::vector<NodeId> copies_;         // those with another's origin, component by component
  std::vector<NodeId> first_members_;  // of each one's component; for other nodes, themselves
  mutable std::vector<Formula> held_;  // by first member
  std::vector<bool> fixed_;
};

/// Whether the op's result is a function of its operands alone, and is valid when they all are.
bool is_pure(const OpInfo& info);

}  // namespace graft
