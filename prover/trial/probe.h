// Asks the engine what it would do to a graph, without letting it.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/analysis/analyses.h"
#include "engine/analysis/value_numbering.h"
#include "engine/match/user_lists.h"
#include "engine/rewrite/rule_index.h"
#include "engine/rules/rule.h"
#include "engine/rules/term.h"

namespace graft::prover {

/// A graph in program order with all that matching reads. Unused ops become dead.
class MatchTarget {
 public:
  explicit MatchTarget(Graph& graph);

  Snapshot snapshot() { return {graph_, uses_, &numbering_, &analyses_}; }
  const UserLists& users() const { return users_; }

 private:
  Graph& graph_;
  std::vector<uint32_t> uses_;
  ValueNumbering numbering_;
  UserLists users_;
  Analyses analyses_;
};

class Probe {
 public:
  Probe(std::span<const std::shared_ptr<const Rule>> rules, const OpTable& ops)
      : rules_(rules, ops) {}

  /// The index of the earliest rule that would rewrite this op.
  std::optional<size_t> first_at(MatchTarget& target, NodeId root) const;

 private:
  RuleIndex rules_;
};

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
