// Reads any file that graft takes as a program. See docs/c-input.md.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dialect/module.h"

namespace graft {

struct InputOptions {
  std::shared_ptr<const OpTable> ops = OpTable::shipped();
  std::string function;                   // empty to let the file decide
  std::vector<std::string> include_dirs;  // for clang's -I
  std::vector<std::string> defines;       // for clang's -D: NAME or NAME=VALUE
  bool keeps_unknown_ops = false;  // leaves the `llvm` and `arith` ops of a Neura graph as they are
  std::vector<std::string> linked;  // further files of C, C++ or LLVM IR
};

/// Whether the name of the file says that it is C, C++ or LLVM IR.
bool is_source_file(const std::string& path);

/// The graphs of a graph file, or of C, C++, LLVM IR or upstream MLIR after lowering to
/// control-flow form. "-" is MLIR on stdin. Gives at least one function, or throws an Error.
Module load_input(const std::string& path, const InputOptions& options = {});

}  // namespace graft

// Reads C, C++ and LLVM IR, by way of clang and graft-llvm.

namespace graft::frontend {

enum class Language : uint8_t { mlir, c, cpp, llvm_ir };

Language language_of(const std::string& path);

/// Links the file with `options.linked`. The graph still has the ops of patterns/llvm_ops.table.
Function import_sources(const std::string& path, const InputOptions& options);

}  // namespace graft::frontend
