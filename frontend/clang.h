// Reads C, C++ and LLVM IR, by way of clang and graft-llvm.
#pragma once

#include <string>

#include "frontend/input.h"

namespace graft::frontend {

enum class Language : uint8_t { mlir, c, cpp, llvm_ir };

Language language_of(const std::string& path);

/// Links the file with `options.linked`. The graph still has the ops of patterns/llvm_ops.table.
Function import_sources(const std::string& path, const InputOptions& options);

}  // namespace graft::frontend
