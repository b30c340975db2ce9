#include "prover/trial/probe.h"

#include "engine/rewrite/patch_builder.h"
#include "engine/rewrite/use_counts.h"

namespace graft::prover {
namespace {

std::vector<uint32_t> count_uses(Graph& graph) {
  UseCounts counts(graph);
  counts.recount();
  return {counts.all().begin(), counts.all().end()};
}

ValueNumbering number_every_op(const Graph& graph) {
  std::vector<Op> ops;
  for (size_t op = 1; op < graph.ops->size(); ++op) ops.push_back(static_cast<Op>(op));
  return {graph, ops};
}

}  // namespace

MatchTarget::MatchTarget(Graph& graph)
    : graph_(graph),
      uses_(count_uses(graph)),
      numbering_(number_every_op(graph)),
      users_(graph),
      analyses_(graph) {}

std::optional<size_t> Probe::first_at(MatchTarget& target, NodeId root) const {
  const Snapshot snapshot = target.snapshot();
  const Refusals none;
  Patches found;
  PatchBuilder(rules_, snapshot, &target.users(), none, found).try_at(root);
  if (found.patches.empty()) return std::nullopt;
  return found.patches.back().rule;
}

}  // namespace graft::prover
