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
class TokenChains {
 public:
  explicit TokenChains(Analyses& analyses);

  struct Link {
    bool ordered = false;
    Value before;  // the access before it on its chain
    Value last;    // of its chain; no value if it is on none
  };
  const Link& of(NodeId access) const { return links_[access]; }
  /// The last access of each chain.
  const std::vector<Value>& ends() const { return ends_; }

 private:
  void add_chain(const std::vector<NodeId>& accesses, bool ordered);

  std::vector<Link> links_;
  std::vector<Value> ends_;
};

}  // namespace graft
