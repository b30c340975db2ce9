// Asks the engine what it would do to a graph, without letting it.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/analysis/analyses.h"
#include "engine/analysis/value_numbering.h"
#include "engine/match/user_lists.h"
#include "engine/rewrite/rule_index.h"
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

}  // namespace graft::prover
