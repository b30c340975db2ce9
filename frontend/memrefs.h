// mlir-opt passes a memref as two pointers, an offset, its sizes and its strides. A graph takes one
// pointer. Sizes that are not fixed are further arguments.
#pragma once

#include <string>
#include <vector>

#include "dialect/outline.h"

namespace graft::frontend {

inline constexpr const char* kMemrefCallerSymbol = "graft.kernel";

/// A function that has the graph's signature, and calls the lowered kernel.
struct MemrefCaller {
  /// Fails at the kernel if graft cannot pass one of its types.
  MemrefCaller(const mlir::Parser& in, const mlir::FunctionOutline& kernel);

  std::string llvm_ir;
  std::vector<std::string> extents;  // its last parameters, as Graph::pointees describes them
};

}  // namespace graft::frontend
