#pragma once

#include <unordered_map>

#include "engine/rewrite/patch.h"
#include "engine/rewrite/rewrite.h"

namespace graft {

/// Describes the patches of one round, before any is committed, as if each followed the last.
class PatchDescriber {
 public:
  /// The graph's names must be traced. `uses` has the count of each value.
  PatchDescriber(const Graph& graph, std::span<const uint32_t> uses);

  /// Takes the patches in the order in which they will be committed.
  RewriteEvent describe(PatchRef patch, const Rule& rule);

 private:
  std::string made_text(PatchRef patch);
  std::vector<NodeId> staying_ops(PatchRef patch, std::span<const NodeId> matched);
  void count(std::span<const Value> values, int change);

  const Graph& graph_;
  std::span<const uint32_t> uses_;
  std::unordered_map<NodeId, int64_t> gained_;  // uses of each op, by the patches so far
  NodeId next_id_;                              // that the editor will give to a new node
};

}  // namespace graft
