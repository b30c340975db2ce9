// What is done to LLVM IR on its way from clang's front end to mlir-translate.
#pragma once

#include <string>

#include "engine/graph/op_table.h"
#include "frontend/ir_module.h"

namespace graft::frontend {

/// In front of the name of an intrinsic that goes through mlir-translate as a plain function.
inline constexpr std::string_view kIntrinsicPrefix = "graft.llvm.intr.";
inline constexpr std::string_view kConstructors = "@llvm.global_ctors";

/// Drops all that `kernel` cannot reach, and all debug information but lines. IR without any gets
/// the lines of its own text, which is `file`. Constructors stay if they touch the kernel's
/// variables.
void isolate_kernel(IrModule& module, const std::string& kernel, const std::string& file);

/// Takes away what would make the optimiser treat like kernels differently, and tells it which of
/// the declared functions are pure ops.
void prepare_for_optimizer(IrModule& module, const std::string& kernel, const OpTable& ops);

/// In optimised IR without types, an alignment is all that shows the elements of a merged access.
/// Adds an unused address of that size before each.
void mark_merged_accesses(IrModule& module);

/// Respells what mlir-translate would refuse, or would take long to read.
void prepare_for_mlir(IrModule& module);

}  // namespace graft::frontend
