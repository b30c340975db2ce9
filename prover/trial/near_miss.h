#pragma once

#include <string>
#include <vector>

#include "engine/analysis/alias_sets.h"
#include "engine/rules/rule.h"

namespace graft::prover {

/// How far a rule gets at one op.
struct NearMiss {
  NodeId root = kNoNode;
  NodeId culprit = kNoNode;  // the op at which the match fails
  size_t matched_ops = 0;
  size_t passed = 0;   // of the pattern's tests
  size_t offset = 0;   // of the test that failed, in the rule's file
  std::string reason;  // empty if the rule would fire here
};

/// One for each op at which the rule can start, the nearest to a match first. The graph must be
/// in program order.
std::vector<NearMiss> near_misses(Graph& graph, const std::shared_ptr<const Rule>& rule);

}  // namespace graft::prover
