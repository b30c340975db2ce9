// What every pass on loops needs after itself. The rules do the rest, in predicate form.
#pragma once

#include "flow/structure.h"

namespace graft::loops {

/// Renames variables until each is set once, in a place that dominates its uses.
void restore_ssa(Cfg& cfg);

/// Restores SSA form, and drops the copies, parameters and ops that nothing needs. Folds nothing,
/// and keeps each block that can be reached.
void prune(Cfg& cfg);

/// Restores SSA form, applies patterns/fold.rules, shares repeated ops, decides branches that are
/// known, and drops what nothing needs. Leaves the blocks in order.
void simplify(Cfg& cfg);

}  // namespace graft::loops
