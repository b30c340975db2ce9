#pragma once

#include "dialect/module.h"
#include "dialect/outline.h"

namespace graft::mlir {

/// Reads the ops of a function, up to and with its `}`. The graph has its signature and arrays
/// already, and its form if `form_is_stated`. A mapping, if there is one, is filled in.
void read_body(Parser& in, const FunctionOutline& outline, bool form_is_stated,
               const ReadOptions& options, Function& function);

}  // namespace graft::mlir
