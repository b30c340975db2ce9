#include "driver/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "driver/program.h"
#include "dsl/load.h"
#include "engine/graph/expand.h"
#include "flow/passes.h"
#include "support/text.h"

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
                     rewrites == 0 ? "only its spelling changed" : counted(rewrites, "rewrite"));
}

RewriteStats rewrite_and_steer(Graph& graph, const RuleSet& rules, const RewriteOptions& options) {
  const auto first = std::ranges::find(rules.phases, kFirstSteeringPhase, &Phase::name);
  if (first == rules.phases.end()) return rewrite(graph, rules, options);
  RewriteStats stats = rewrite(graph, {rules.ops, {rules.phases.begin(), first}}, options);
  if (graph.form == Form::predicate) open_up_for_steering(graph);
  add_stats(stats, rewrite(graph, {rules.ops, {first, rules.phases.end()}}, options));
  return stats;
}

void add_stats(RewriteStats& total, const RewriteStats& more) {
  total.rewrites += more.rewrites;
  for (const RewriteStats::Fired& fired : more.fired) {
    const auto same = std::ranges::find_if(total.fired, [&](const RewriteStats::Fired& known) {
      return known.rule->name == fired.rule->name && known.rule->shipped == fired.rule->shipped &&
             known.phase == fired.phase;
    });
    same == total.fired.end() ? total.fired.push_back(fired) : void(same->times += fired.times);
  }
}

uint64_t first_rewrite(uint64_t all, const std::function<bool(uint64_t)>& holds) {
  assert(all > 0);
  for (uint64_t before = 0; all - before > 1;) {
    const uint64_t middle = before + (all - before) / 2;
    (holds(middle) ? all : before) = middle;
  }
  return all;
}

RewriteReport rewrite_function(Function& function, const RuleSet& rules,
                               const RewriteOptions& options) {
  refuse_staged(function);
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
