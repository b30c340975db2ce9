#include "driver/rewrite.h"

#include <fmt/core.h>

#include <algorithm>

#include "dsl/load.h"
#include "engine/graph/expand.h"
#include "engine/graph/legalize.h"
#include "flow/lower.h"

namespace graft {

namespace {

constexpr std::string_view kFirstSteeringPhase = "steering_prepare";

void open_up_for_steering(Graph& graph) {
  bool has_defined_ops = false;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::unknown) {
      graph.fail(id, fmt::format("cannot bring {} to steering form: graft knows no meaning for it",
                                 graph.op_name(id)));
    }
    has_defined_ops |= !graph.info(id).body.empty();
  }
  if (!has_defined_ops) return;
  const AliasSets arrays(graph);
  ArraySet written = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph.info(id).writes) written |= arrays.touched_by(id);
  }
  const auto hides_timing = [&](NodeId id) {
    return graph.info(id).lenient || (arrays.touched_by(id) & written) != 0;
  };
  graph = expand_defined_ops(graph, hides_timing).graph;
}

}  // namespace

std::string upgrade(Graph& graph, const RuleSet& added, const RewriteOptions& options) {
  if (!graph.older_dialect) return {};
  RuleSet rules = RuleLoader().load(std::string(kUpgradePhase));
  for (Phase phase : added.phases) {
    if (phase.name != kUpgradePhase) continue;
    std::erase_if(phase.rules, [](const auto& rule) { return rule->shipped; });
    merge_rules(rules, {added.ops, {phase}});
  }
  const uint64_t rewrites = rewrite(graph, rules, options).rewrites;
  graph.older_dialect = false;
  legalize(graph);
  return fmt::format("{} is in an older dialect; the upgrade phase brought it up to date ({})",
                     graph.file,
                     rewrites == 0   ? "only its spelling changed"
                     : rewrites == 1 ? "1 rewrite"
                                     : fmt::format("{} rewrites", rewrites));
}

RewriteStats rewrite_and_steer(Graph& graph, const RuleSet& rules, const RewriteOptions& options) {
  const auto first = std::find_if(rules.phases.begin(), rules.phases.end(), [](const Phase& phase) {
    return phase.name == kFirstSteeringPhase;
  });
  if (first == rules.phases.end()) return rewrite(graph, rules, options);
  RewriteStats stats = rewrite(graph, {rules.ops, {rules.phases.begin(), first}}, options);
  if (graph.form == Form::predicate) open_up_for_steering(graph);
  const RewriteStats steered = rewrite(graph, {rules.ops, {first, rules.phases.end()}}, options);
  stats.fired.insert(stats.fired.end(), steered.fired.begin(), steered.fired.end());
  stats.rewrites += steered.rewrites;
  return stats;
}

RewriteReport rewrite_function(Function& function, const RuleSet& rules,
                               const RewriteOptions& options) {
  Graph& graph = function.graph;
  RewriteReport report{graph.op_count()};
  const NodeId nodes_before = graph.size();
  if (graph.older_dialect) report.notes.push_back(upgrade(graph, rules, options));
  if (graph.form == Form::control_flow && needs_dataflow(rules)) {
    graph = lower_control_flow(graph);
    report.notes.push_back(
        fmt::format("these rules need dataflow, so {} was first made predicate form", graph.name));
  }
  report.stats = rewrite_and_steer(graph, rules, options);
  legalize(graph);
  if (function.mapping && (report.stats.rewrites != 0 || graph.size() != nodes_before)) {
    function.mapping.reset();
    report.notes.push_back(fmt::format("{} changed, so its mapping was dropped", graph.name));
  }
  report.ops_after = graph.op_count();
  return report;
}

}  // namespace graft
