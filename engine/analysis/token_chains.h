// Groups the memory accesses of a predicate graph for a machine that has no schedule to keep them
// in order.
#pragma once

#include <vector>

#include "engine/analysis/analyses.h"

namespace graft {

/// Whether in steering form `later` needs the result of `earlier` from the same round.
bool waits_for(Analyses& analyses, NodeId later, NodeId earlier);

/// A chain lists accesses in program order. Those that have a dependence which no wire enforces
/// lie on one ordered chain. The other stores lie on a chain that only the return waits for.
struct TokenChains {
  explicit TokenChains(Analyses& analyses);

  std::vector<std::vector<NodeId>> ordered;
  std::vector<NodeId> free_stores;
  std::vector<bool> is_ordered;  // by node
};

}  // namespace graft
