#pragma once

#include "view/dot.h"

namespace graft::view {

/// Finding memory order takes time for each pair of accesses.
inline constexpr size_t kMaxAnalysedOps = 5000;

/// Options that mark the tightest limit on II, as `explain --ii` names it. They mark nothing where
/// there is none, in other forms than predicate, and above kMaxAnalysedOps.
DotOptions with_limit_marked(const Graph& graph, const Mapping* mapping, const Array& array);

}  // namespace graft::view
