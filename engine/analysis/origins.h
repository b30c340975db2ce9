// Where each value of a predicate graph was computed, behind the grants, phis and `prev` edges that
// only copy it.
#pragma once

#include <vector>

#include "engine/analysis/clocks.h"

namespace graft {

class Origins {
 public:
  explicit Origins(const Graph& graph);

  /// An immediate, or a node that computes or joins different values. May be `value` itself.
  Value of(Value value) const { return value.is_wire() ? origins_[value.node()] : value; }

  /// Whether the copy can have come from an earlier round.
  bool is_held(Value value) const { return value.is_wire() && held_[value.node()]; }

  /// Whether `other` gets no new value while the copy is on its way from its origin.
  bool outlasts(Clocks& clocks, Value other, Value copy) const;

  /// Whether it has one value for the whole run.
  bool is_fixed(Value value) const { return !of(value).is_wire() || fixed_[of(value).node()]; }

 private:
  void resolve(std::vector<NodeId> copies);
  void resolve_component(std::span<const NodeId> members, std::vector<NodeId>& unresolved);
  bool delays(NodeId copy) const { return graph_[copy].op == Op::prev && !equal_reserves_[copy]; }

  const Graph& graph_;
  std::vector<Value> equal_reserves_;
  std::vector<Value> origins_;
  std::vector<bool> held_;
  std::vector<bool> fixed_;
};

/// Whether the op's result is a function of its operands alone, and is valid when they all are.
bool is_pure(const OpInfo& info);

}  // namespace graft
