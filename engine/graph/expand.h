// Takes ops apart into their bodies.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/graph/unifier.h"

namespace graft {

/// The types in one op, for operands of these types. `stated` has those of the first results, for
/// where the operands do not decide them. Any of them may be none.
class OpTypes {
 public:
  OpTypes(const OpTable& ops, Op op, std::span<const Type> operands, std::span<const Type> stated);

  /// The literals of the body count on after its steps.
  Type step(size_t index) const;
  Type result(size_t index) const { return step(info_.output(index)); }
  /// Whether the op can work on these operands.
  bool fits() const { return fits_; }

 private:
  const OpInfo& info_;
  Unifier types_;
  Unifier::Id first_ = 0;
  bool fits_ = false;
};

/// Appends to `out` a node for each step in the body of the node `id`, which has its operands there
/// as `parameters`. The two graphs may be one.
void append_body(const Graph& graph, NodeId id, std::span<const Value> parameters, Graph& out);

/// A graph in which ops are replaced by their bodies.
struct Expansion {
  Graph graph;
  std::vector<NodeId> origin;  // for each node, the node of the given graph that it came from
};

/// Takes apart the nodes for which `wanted` is true, or without it all.
Expansion expand_defined_ops(const Graph& graph, const std::function<bool(NodeId)>& wanted = {});

}  // namespace graft
