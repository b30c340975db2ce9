// Reads MLIR's upstream dialects and its LLVM dialect, by way of mlir-opt and mlir-translate.
#pragma once

#include <string>
#include <vector>

#include "frontend/input.h"

namespace graft::frontend {

/// The functions to work on, still with the ops of patterns/llvm_ops.table. None if they are graphs
/// in Neura's dialect. With `has_graphs`, a fault in the text is left to the reader of those.
std::vector<Function> import_mlir(const Source& source, const InputOptions& options,
                                  bool has_graphs);

/// The globals of a graph file, as a source for graft-llvm.
std::string packed_globals(const Source& source);

}  // namespace graft::frontend
