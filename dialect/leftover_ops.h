// Neura's lowering leaves the scalar ops that it does not know among its own. They are read as the
// ops of patterns/llvm_ops.table, which the `llvm` rules then lower.
#pragma once

#include <optional>
#include <string_view>

#include "dialect/neura_syntax.h"

namespace graft::mlir {

/// Nothing unless the name is that of such an op in the `llvm` or `arith` dialect.
std::optional<Meaning> leftover_meaning(const OpTable& ops, std::string_view name);

/// Reads the rest of such an op, in either form, but for its location.
void read_leftover(Parser& in, Statement& statement, Meaning meaning);

}  // namespace graft::mlir
