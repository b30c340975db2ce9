// Reads MLIR's upstream dialects and its LLVM dialect, by way of mlir-opt and mlir-translate.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dialect/outline.h"
#include "frontend/input.h"

namespace graft::frontend {

/// The functions to work on, still with the ops of patterns/llvm_ops.table. None if they are graphs
/// in Neura's dialect. With `has_graphs`, a fault in the text is left to the reader of those.
std::vector<Function> import_mlir(const Source& source, const InputOptions& options,
                                  bool has_graphs);

/// The globals of a graph file, as a source for graft-llvm.
std::string packed_globals(const Source& source);

// mlir-opt passes a memref as two pointers, an offset, its sizes and its strides. A graph takes one
// pointer. Sizes that are not fixed are further arguments.

inline constexpr const char* kMemrefCallerSymbol = "graft.kernel";

/// A function that has the graph's signature, and calls the lowered kernel.
struct MemrefCaller {
  /// Fails at the kernel if graft cannot pass one of its types.
  MemrefCaller(const mlir::Parser& in, const mlir::FunctionOutline& kernel);

  std::string llvm_ir;
  std::vector<std::string> extents;  // its last parameters, as Graph::pointees describes them
};

// The upstream ops that MLIR 19 lowers wrongly, or not at all, written as ops that it lowers well.

/// Whether the text may have such an op.
bool needs_mending(std::string_view text);

/// Takes the text as mlir-opt prints it in generic form, with its locations. `file` is for
/// messages.
std::string mended(const std::string& generic_text, const std::string& file);

}  // namespace graft::frontend
