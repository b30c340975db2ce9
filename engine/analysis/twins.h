#pragma once

#include <span>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// For each node whose op is listed, the first node with the same op, type and operands, which may
/// be itself. Operands that are twins count as the same, unless they access memory. kNoNode for the
/// other nodes.
std::vector<NodeId> find_twins(const Graph& graph, std::span<const Op> ops);

}  // namespace graft
