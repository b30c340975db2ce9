// What every pass on loops needs after itself. The rules do the rest, in predicate form.
#pragma once

#include "engine/rewrite/patch_builder.h"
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

// Applies the rules of patterns/fold.rules to the ops of a Cfg, one op at a time.

/// While it lives, the Cfg's pool has a node for each variable, on which the rules match.
class Folder {
 public:
  explicit Folder(Cfg& cfg);
  Folder(const Folder&) = delete;
  ~Folder() { pool_.nodes.clear(); }

  /// The value of an op if that needs no op. Otherwise no value, and the op may have been given a
  /// simpler form. The rules see an op's operands only if those came here before it.
  Value fold(Instruction& op);

 private:
  Value take(Value patched);

  Graph& pool_;
  const Snapshot snapshot_;
  const Refusals no_refusals_;
  Patches patches_;
  PatchBuilder matcher_;
};

}  // namespace graft::loops
