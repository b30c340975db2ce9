// Finds which function of an LLVM module is the kernel, and imports it.
#pragma once

#include <string>
#include <vector>

#include "dialect/module.h"
#include "dialect/outline.h"
#include "frontend/source_name.h"
#include "frontend/tools.h"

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

// From graft-llvm's listing of a kernel to its control-flow graph.
//
// A listing has the kernel's `file`, `result`, `arguments` and `arrays`, and its `nodes` in the
// order of a Graph. A node is [op, type, line, operand...]. An operand is the place of a node, or
// one of ["number", type, bits], ["argument", n], ["array", n], ["null"] and ["keyword", word].
// `ivdep` has the places of the branches that get kIvdepAttribute. Besides the ops of the shipped
// tables there are two:
//
//     call operand... NAME BITS   of a function that is only declared, and returns so many bits
//     piece CALL FIRST            a number among those bits

/// The graph of a function of the sources, still with the ops of patterns/llvm_ops.table. `more`
/// are settings for graft-llvm. The last arguments are these sizes of memrefs, if they are used.
Function import_kernel(const NativeCode& code, const std::string& file, const Command& more,
                       const std::shared_ptr<const OpTable>& ops,
                       const std::vector<std::string>& extents = {});

/// Throws an Error that says why, if graft cannot hold it.
DeclaredGlobal import_global(const std::string& sources, const std::string& file,
                             const std::string& symbol);

}  // namespace graft::frontend
