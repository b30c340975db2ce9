#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "dialect/module.h"
#include "dialect/outline.h"

namespace graft::mlir {

/// Reads the ops of a function, up to and with its `}`. The graph has its signature and arrays
/// already, and its form if `form_is_stated`. A mapping, if there is one, is filled in.
void read_body(Parser& in, const FunctionOutline& outline, bool form_is_stated,
               const ReadOptions& options, Function& function);

// Neura's pattern miner wraps ops in the region of a `neura.fused_op`.

/// Records the region that gave the nodes from `first` on, unless it is like an earlier one.
void note_fused_pattern(const Graph& graph, NodeId first, std::span<const Value> results,
                        std::string_view pattern_name, std::vector<FusedPattern>& patterns);

}  // namespace graft::mlir
