#pragma once

#include <vector>

#include "support/symbol.h"

namespace graft {

/// What a function assumes of the arrays behind its arguments.
struct Aliasing {
  bool may_overlap = false;  // if not, different arguments never do
  /// For each argument, whether the source promises that nothing else reaches what it does. Like
  /// `access_types`, it is shorter than the arguments where nothing is known.
  std::vector<bool> restricted;
  /// For each argument, the one scalar type as which the source accesses it, or none. By C's rule,
  /// arguments of different types do not overlap.
  std::vector<Symbol> access_types;
  bool is_fixed = false;  // the graph was compiled on this, so it cannot be taken back
};

}  // namespace graft
