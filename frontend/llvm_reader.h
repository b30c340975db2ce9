#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dialect/module.h"
#include "engine/graph/graph.h"
#include "support/source.h"

namespace graft::frontend {

/// LLVM-dialect text that tools have made of the user's file, and what they lose on the way.
struct Imported {
  Source mlir;
  const Source* original = nullptr;
  std::string symbol;                 // of the kernel
  std::vector<std::string> pointees;  // for each of its parameters, as in Graph::pointees
  /// From upstream dialects: the types of the kernel before each memref became several parameters.
  std::optional<std::vector<Type>> upstream_parameters;
  bool returns_memref = false;
  NativeCode native;
};

/// The kernels of LLVM-dialect text, in control-flow form, but still with the ops of
/// patterns/llvm_ops.table. Empty if the functions to work on are not in the LLVM dialect.
std::vector<Graph> read_llvm(const Source& source, const std::string& function,
                             const std::shared_ptr<const OpTable>& ops);
Graph read_llvm(const Imported& imported, const std::shared_ptr<const OpTable>& ops);

}  // namespace graft::frontend
