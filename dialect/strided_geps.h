// A gep of Neura's adds up its indices, unless `strides` or the shape of a global weighs them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/graph/graph.h"

namespace graft::mlir {

struct StridedGep {
  NodeId id = kNoNode;
  std::vector<int64_t> strides;  // one for each index
  bool in_bytes = false;         // otherwise in elements of the array
};

/// Turns each of these geps, given in program order, into arithmetic and a gep of one index.
void apply_strides(Graph& graph, std::span<const StridedGep> geps);

}  // namespace graft::mlir
