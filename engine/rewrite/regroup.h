// Integer sums, products and bitwise ops wrap, and are valid where all their terms are. So any
// grouping of their terms is as good as another, and a pattern may ask for the one that it spells.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "engine/rewrite/fixpoint.h"

namespace graft {

/// The tree of one associative op at the root of a pattern.
struct Grouping {
  /// Nothing if no other grouping can give the rule a further match. Also nothing for a rule that
  /// does not shrink the tree, as it would then find its own result again for ever.
  static std::optional<Grouping> of(const std::shared_ptr<const Rule>& rule, const OpTable& ops);

  RuleIndex index;  // of this rule alone
  std::vector<Op> ops;
  std::vector<const Operand*> terms;
  std::vector<std::array<int, 2>> joins;  // each of a term `i`, or of an earlier join `~i`
};

/// Regroups the trees of the graph in which these rules then match. False if there is none.
bool regroup(RewriteRun& run, std::span<const Grouping> groupings);

}  // namespace graft
