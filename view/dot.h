#pragma once

#include <string>
#include <vector>

#include "arch/explain.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft::view {

inline constexpr size_t kMaxDrawnOps = 1500;

struct DotOptions {
  const Mapping* mapping = nullptr;        // adds each op's tile and time
  std::vector<RecurrenceStep> recurrence;  // to mark
  std::vector<NodeId> limiting_ops;        // to mark too, such as those that share too few tiles
  std::string limit;                       // what limits II, in a sentence
  bool caption = true;                     // the name and a legend
};

/// A graph of any form. Node N has the id "nN", and an edge from A to B an id "eA_B_...".
std::string to_dot(const Graph& graph, const DotOptions& options = {});

/// Lays the graph out with Graphviz. Throws an Error if that is missing, or for a graph of more
/// than kMaxDrawnOps ops.
std::string to_svg(const Graph& graph, const DotOptions& options = {});

/// Finding memory order takes time for each pair of accesses.
inline constexpr size_t kMaxAnalysedOps = 5000;

/// Options that mark the tightest limit on II, as `explain --ii` names it. They mark nothing where
/// there is none, in other forms than predicate, and above kMaxAnalysedOps.
DotOptions with_limit_marked(const Graph& graph, const Mapping* mapping, const Array& array);

// Which loop each op of a dataflow graph works for. It only arranges a picture, so a guess will do.

/// For each node, its innermost loop: 1 and up in the order of the text, or 0 for none.
std::vector<int> loop_groups(const Graph& graph);

}  // namespace graft::view
