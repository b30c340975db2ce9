// Which loop each op of a dataflow graph works for. It only arranges a picture, so a guess will do.
#pragma once

#include <vector>

#include "engine/graph/graph.h"

namespace graft::view {

/// For each node, its innermost loop: 1 and up in the order of the text, or 0 for none.
std::vector<int> loop_groups(const Graph& graph);

}  // namespace graft::view
