// Integers of more than 64 bits. LLVM takes these apart only in its code generators, not in IR.
#pragma once

#include "frontend/llvm/kernel.h"

namespace graft::importer {

/// The numbers and pointers of one value. Those of a wide integer are its words, the lowest first,
/// and the last has the bits that are left.
using Pieces = SmallVector<Value*, 4>;

inline constexpr unsigned kMaxIntegerBits = 256;  // the overflow test of a 128-bit product

bool is_wide(const Type* type);

/// Rewrites the intrinsics on wide integers as plain instructions on them.
void expand_wide_intrinsics(IrKernel& kernel);

/// The result of an instruction from the pieces of its operands; none if there is no way.
Pieces compute_in_words(Instruction* instruction, ArrayRef<Pieces> operands);

}  // namespace graft::importer
