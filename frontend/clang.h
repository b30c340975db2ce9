// From C, C++ or LLVM IR to MLIR's LLVM dialect, by way of clang and mlir-translate.
#pragma once

#include <string>

#include "frontend/input.h"
#include "frontend/llvm_reader.h"
#include "support/source.h"

namespace graft::frontend {

enum class Language : uint8_t { mlir, c, cpp, llvm_ir };

Language language_of(const std::string& path);

/// The source must outlive the result.
Imported import_source(const Source& source, const InputOptions& options);

/// The code as LLVM IR for clang. If its compiler is mlir-translate, it is in the LLVM dialect.
/// Throws an Error if that cannot be translated.
NativeCode as_llvm_ir(const NativeCode& code);

}  // namespace graft::frontend
