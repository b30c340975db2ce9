#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/support/source.h"

namespace graft::frontend {

/// The kernels of LLVM-dialect text, in control-flow form, but still with the ops of
/// patterns/llvm_ops.table. Empty if the functions to work on are not in the LLVM dialect.
/// `original` is the file that tools made the text from, if they did.
std::vector<Graph> read_llvm(const Source& source, const std::string& function,
                             const std::shared_ptr<const OpTable>& ops,
                             const Source* original = nullptr);

}  // namespace graft::frontend
