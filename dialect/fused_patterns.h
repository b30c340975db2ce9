// Neura's pattern miner wraps ops in the region of a `neura.fused_op`.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "dialect/module.h"

namespace graft::mlir {

/// Records the region that gave the nodes from `first` on, unless it is like an earlier one.
void note_fused_pattern(const Graph& graph, NodeId first, std::span<const Value> results,
                        std::string_view pattern_name, std::vector<FusedPattern>& patterns);

}  // namespace graft::mlir
