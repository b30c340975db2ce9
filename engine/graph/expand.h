// Takes ops apart into their bodies.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// The type of an op's first result for operands of these types, or `stated` where they do not
/// decide it.
Type result_type(const OpTable& ops, Op op, std::span<const Type> operands, Type stated = {});
/// The same for all its results. `stated` may be short.
std::vector<Type> result_types(const OpTable& ops, Op op, std::span<const Type> operands,
                               std::span<const Type> stated = {});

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
