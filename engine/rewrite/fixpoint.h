// Applies one list of rules until none matches. It is defined serially, and threads only compute
// the same thing sooner. In each round:
//
// 1. Every op on the worklist is matched against the unchanged graph.
// 2. The matches are taken in order, each unless it replaces an op that an earlier one matched, or
//    matched an op that an earlier one replaces. Those within one run of ops go before the rest.
// 3. Those are committed. The next worklist is what lies near them, or after many changes the
//    whole graph. The last round always looks at the whole graph.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "engine/rewrite/editor.h"
#include "engine/rewrite/patch_builder.h"
#include "engine/rewrite/rewrite.h"
#include "engine/rewrite/rule_index.h"

namespace graft {

/// What the phases of one call of `rewrite` share.
struct RewriteRun {
  RewriteRun(Graph& rewritten, const RewriteOptions& given)
      : graph(rewritten), options(given), editor(rewritten) {
    if (options.trace) graph.names.traced = true;
  }

  bool stopped() const { return stats.rewrites >= options.stop_after; }

  Graph& graph;
  const RewriteOptions& options;
  Editor editor;
  RewriteStats stats;
  // Of the current round. They live here so that their memory is used again.
  std::vector<Patches> patches;  // one for each run of the worklist
  std::vector<PatchRef> chosen;
};

/// Returns how often each rule fired.
std::vector<uint64_t> run_to_fixpoint(RewriteRun& run, const Phase& phase, const RuleIndex& rules);

// Integer sums, products and bitwise ops wrap, and are valid where all their terms are. So any
// grouping of their terms is as good as another, and a pattern may ask for the one that it spells.

/// The tree of one associative op at the root of a pattern. A `sub` is a sum with a negative term.
struct Grouping {
  /// Nothing if no other grouping can give the rule a further match. Also nothing for a rule that
  /// does not shrink the tree, as it would then find its own result again for ever.
  static std::optional<Grouping> of(const std::shared_ptr<const Rule>& rule, const OpTable& ops);

  struct Join {
    std::array<int, 2> sides;  // each a term `i`, or an earlier join `~i`
    bool subtracts;
  };

  RuleIndex index;  // of this rule alone
  std::vector<Op> ops;
  std::vector<const Operand*> terms;
  std::vector<bool> negative;  // for each term
  std::vector<Join> joins;
};

/// Regroups the trees of the graph in which these rules then match. False if there is none. `ahead`
/// of the rules, it takes only trees that have matches as they stand, but could have more.
bool regroup(RewriteRun& run, std::span<const Grouping> groupings, bool ahead = false);

}  // namespace graft
