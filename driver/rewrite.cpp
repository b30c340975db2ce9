#include "driver/rewrite.h"

#include <fmt/core.h>

#include "dsl/load.h"
#include "engine/graph/legalize.h"
#include "engine/lower/lower.h"

namespace graft {

std::string upgrade(Graph& graph) {
  if (!graph.older_dialect) return {};
  const uint64_t rewrites = rewrite(graph, RuleLoader().load(std::string(kUpgradePhase))).rewrites;
  graph.older_dialect = false;
  legalize(graph);
  return fmt::format(
      "{} is in an older dialect; the upgrade phase brought it up to date ({} "
      "rewrite{})",
      graph.file, rewrites, rewrites == 1 ? "" : "s");
}

RewriteReport rewrite_function(Function& function, const RuleSet& rules,
                               const RewriteOptions& options) {
  Graph& graph = function.graph;
  RewriteReport report{graph.op_count()};
  const NodeId nodes_before = graph.size();
  if (graph.older_dialect) {
    RuleSet own{rules.ops};
    for (const Phase& phase : rules.phases) {
      if (phase.name == kUpgradePhase) own.phases.push_back(phase);
    }
    for (Phase& phase : own.phases) phase.forbidden.clear();
    rewrite(graph, own, options);
    graph.older_dialect = true;
    report.notes.push_back(upgrade(graph));
  }
  if (graph.form == Form::control_flow && needs_dataflow(rules)) {
    graph = lower_control_flow(graph);
    report.notes.push_back(
        fmt::format("these rules need dataflow, so {} was first made predicate form", graph.name));
  }
  report.stats = rewrite(graph, rules, options);
  legalize(graph);
  if (function.mapping && (report.stats.rewrites != 0 || graph.size() != nodes_before)) {
    function.mapping.reset();
    report.notes.push_back(fmt::format("{} changed, so its mapping was dropped", graph.name));
  }
  report.ops_after = graph.op_count();
  return report;
}

}  // namespace graft
