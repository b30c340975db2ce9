// Which function of an LLVM module is the kernel.
#pragma once

#include <string>
#include <vector>

#include "dialect/outline.h"
#include "frontend/source_name.h"

namespace graft::frontend {

struct Candidate {
  std::string symbol;
  bool is_exported = true;  // neither static nor inline
};

/// Whether `name` is the symbol, or its name in the source with or without its namespace.
bool is_called(const std::string& symbol, const std::string& name);

/// The function called `name`. Without a name: the one called `kernel`, else the only exported one
/// besides `main`, else the only one. Throws an Error about `file` if that decides nothing.
size_t choose_kernel(const std::string& file, const std::vector<Candidate>& candidates,
                     const std::string& name);

/// The same among the functions of MLIR text, but without a name those that are marked come first.
std::vector<const mlir::FunctionOutline*> choose_kernels(const std::string& file,
                                                         const mlir::Outline& outline,
                                                         const std::string& name);

}  // namespace graft::frontend
