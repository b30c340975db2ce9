// Rewriting one place at a time, for the steps of `compile` that choose their places.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "arch/array.h"
#include "driver/rulebook.h"
#include "engine/rewrite/patch.h"
#include "engine/rewrite/rewrite.h"
#include "engine/rewrite/rule_index.h"

namespace graft {

/// A predicate graph in program order, and the rewrites that made it.
struct Rewritten {
  Graph graph;
  RewriteStats stats;
};

/// The rules of one step of the pipeline, planned once. Safe to share between threads.
class Moves {
 public:
  Moves(const Rulebook::MoveRules& step, const OpTable& ops, const Array& array);

  bool empty() const { return rules_.recipes.empty(); }

  /// A patch for every match at these ops, in a fixed order.
  Patches find(Graph& graph, std::span<const NodeId> roots) const;
  /// How many of the ops that a patch makes are missing from the array.
  size_t missing_ops(const Graph& graph, PatchRef patch) const;

  /// Applies patches that were found on this graph or a copy, and do not overlap. Returns false,
  /// and leaves the draft as it was, if they would close a cycle or the options stop them.
  bool apply(Rewritten& draft, std::span<const PatchRef> patches,
             const RewriteOptions& options) const;
  /// Runs the rules after `then` to a fixpoint.
  void clean_up(Rewritten& draft, const RewriteOptions& options) const;

 private:
  const Rulebook::MoveRules& step_;
  const Array& array_;
  std::vector<bool> offered_;  // by Op
  RuleIndex rules_;
  RuleIndex cleaners_;
};

/// Stands in reports and traces for the equivalence that the body of each op states.
const std::shared_ptr<const Rule>& body_rule();

/// Replaces an op by its body. Returns false if the options stop that.
bool take_apart(Rewritten& draft, NodeId id, const RewriteOptions& options);

/// Equal for graphs that have the same nodes in the same order.
uint64_t fingerprint(const Graph& graph);

// Rewrites a graph onto the ops and capabilities that an array has.

class Fitter {
 public:
  /// For steering form only arithmetic and memory are fitted, as the rest is yet to be converted.
  Fitter(const Rulebook& rules, const Array& array, Target target);

  /// Replaces what the array cannot run. If no rule leads to a graph that it can, the ops for which
  /// none is known stay, so that the mapper's message names them. Call `legalize` next.
  void fit(Rewritten& draft, const RewriteOptions& options) const;

  /// Whether one of the user's rules makes this op. Such a fusion is meant to stay.
  bool made_by_user(Op op) const { return std::ranges::count(made_by_user_, op) != 0; }

 private:
  std::vector<NodeId> places(const Graph& graph) const;
  /// Leaves the ops of `given_up` alone. At a limit it adds at least one to them, and returns
  /// false.
  bool try_fit(Rewritten& draft, std::set<Op>& given_up, const RewriteOptions& options) const;

  const Array& array_;
  Target target_;
  Moves moves_;
  std::vector<Op> made_by_user_;
};

}  // namespace graft
