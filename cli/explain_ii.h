#pragma once

#include "cli/options.h"

namespace graft::cli {

/// `graft explain --ii`: prints what limits the II of each function, which must be in predicate
/// form. Returns the exit code.
int print_ii_limits(Module& module, const Array& array, const MapFlags& flags, bool json);

}  // namespace graft::cli
