// What every pass on loops needs after itself. The rules do the rest, in predicate form.
#pragma once

#include "flow/structure.h"

namespace graft::loops {

/// Renames variables until each is set once, in a place that dominates its uses.
void restore_ssa(Cfg& cfg);

/// Restores SSA form, folds constants, shares repeated ops, decides branches that are known, and
/// drops what nothing needs. Leaves the blocks in order.
void simplify(Cfg& cfg);

/// The value of an op if that needs no op. Otherwise no value, and the op may have been given a
/// simpler form. `definitions` has the op of each variable that is known to be made by one.
Value fold(Cfg& cfg, Instruction& op, const std::vector<const Instruction*>& definitions);

}  // namespace graft::loops
