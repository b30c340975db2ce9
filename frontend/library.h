// The functions that a kernel may call although its file only declares them.
#pragma once

#include <optional>
#include <string_view>

#include "engine/graph/op_table.h"

namespace graft::frontend {

/// The op that has the name of this function, or that is this function of <math.h> in any
/// precision.
std::optional<Op> op_of_function(const OpTable& ops, std::string_view symbol);

/// The LLVM intrinsic that does what this function of the C library does, such as "maxnum" for
/// fmaxf. Empty if there is none.
std::string_view intrinsic_of_function(std::string_view symbol);

/// Whether the op stands for a function of the C library.
bool is_math(const OpInfo& info);

}  // namespace graft::frontend
