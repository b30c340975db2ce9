#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// The type of an op's result for operands of these types, or `stated` where they do not decide it.
Type result_type(const OpTable& ops, Op op, std::span<const Type> operands, Type stated = {});

/// A graph in which each op that a rule file defined is replaced by its body.
struct Expansion {
  Graph graph;
  std::vector<NodeId> origin;  // for each node, the node of the given graph that it came from
};

/// Takes apart the nodes for which `wanted` is true, or without it all.
Expansion expand_defined_ops(const Graph& graph, const std::function<bool(NodeId)>& wanted = {});

}  // namespace graft
