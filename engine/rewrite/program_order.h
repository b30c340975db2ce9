#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/analysis/alias_sets.h"
#include "engine/graph/graph.h"

namespace graft {

/// Where the nodes that rewrites appended belong: each just before an older node.
struct Positions {
  NodeId first_appended = 0;
  std::vector<NodeId> of_appended;

  NodeId of(NodeId id) const { return id < first_appended ? id : of_appended[id - first_appended]; }
};

/// The living nodes by position, except that each follows what it waits for: its operands, and
/// with `arrays` the earlier accesses that it conflicts with. Nothing if that is a cycle.
std::optional<std::vector<NodeId>> program_order(const Graph& graph, const Positions& positions,
                                                 const AliasSets* arrays);

/// Keeps only the listed nodes, in that order.
void reorder(Graph& graph, std::span<const NodeId> order);

/// Drops the dead nodes of a graph that is in order.
/// `new_ids` is overwritten.
void compact(Graph& graph, std::vector<NodeId>& new_ids);

}  // namespace graft
