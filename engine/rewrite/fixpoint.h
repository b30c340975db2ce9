// Applies one list of rules until none matches. It is defined serially, and threads only compute
// the same thing sooner. In each round:
//
// 1. Every op on the worklist is matched against the unchanged graph.
// 2. The matches are taken in order, each unless it replaces an op that an earlier one matched, or
//    matched an op that an earlier one replaces.
// 3. Those are committed. The next worklist is what lies near them, or after many changes the
//    whole graph. The last round always looks at the whole graph.
#pragma once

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

}  // namespace graft
