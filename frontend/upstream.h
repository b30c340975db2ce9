// From MLIR's upstream dialects to its LLVM dialect, by way of mlir-opt.
#pragma once

#include <string>
#include <vector>

#include "dialect/outline.h"
#include "frontend/llvm_reader.h"

namespace graft::frontend {

/// Whether this function, or one that it calls, has ops that only mlir-opt can lower, and none of
/// them has ops of Neura's.
bool is_upstream(const Source& source, const mlir::Outline& outline,
                 const mlir::FunctionOutline& kernel);

/// The file without its locations and its module's attributes, which each version of MLIR spells in
/// its own way.
std::string portable_text(const Source& source);

/// The source must outlive the result.
Imported import_upstream(const Source& source, const mlir::Outline& outline,
                         const mlir::FunctionOutline& kernel);

}  // namespace graft::frontend
