#include "arch/explain.h"
#include "arch/fit.h"
#include "commands/explain.h"
#include "interp/made_up.h"

namespace graft::commands {
namespace {

Report op_report(const Graph& graph, NodeId id) {
  return Report::object({{"op", graph.op_name(id)}, {"line", Report::or_null(graph[id].line)}});
}

Report limit_report(const Graph& graph, const IILimit& limit) {
  static constexpr const char* kEdges[] = {"wire", "memory", "safe_return", "busy"};
  std::vector<Report> ops;
  for (const NodeId id : limit.ops) ops.push_back(op_report(graph, id));
  for (size_t i = 0; i < limit.cycle.size(); ++i) {
    const RecurrenceStep& step = limit.cycle[i];
    ops.at(i).add({{"edge", kEdges[static_cast<size_t>(step.edge)]},
                   {"cycles", step.cycles},
                   {"rounds", step.rounds},
                   {"assumed", step.assumed}});
  }
  return Report::object({{"kind", kind_name(limit.kind)},
                         {"ii", limit.ii},
                         {"summary", limit.summary},
                         {"ops", ops},
                         {"bound_without", limit.bound_without},
                         {"ii_without", Report::or_null(limit.ii_without)}});
}

/// A placed graph has no II, but each of its loops has a pace. Places one that is not yet.
Report pace_report(Program program, const Array& array, const CompileOptions& options) {
  PlacedReport placed;
  if (program.is_on_array()) {
    settle_on_array(program, array);
    placed =
        report_placed(program.graph(), *program.mapping(), array, make_up_runs(program.graph()));
  } else {
    const Compiled made = map_and_check(program.graph(), array, options);
    program = made.program;
    placed = made.placed.value();
  }
  Report report = function_report(program, array);
  add_placement(report, program.graph(), placed);
  return report;
}

}  // namespace

Report limits_report(const Settings& settings, const Program& stage, const Array& array) {
  CompileOptions options = compile_options(settings, array);
  Graph graph = stage.graph();
  if (graph.form == Form::steering && array.capabilities.steering)
    return pace_report(stage, array, options);
  options.map.progress = progress_printer(settings);
  legalize(graph, array);
  const IIExplanation found = explain_ii(graph, array, options.map);
  const auto one_limit = [&](const IILimit& limit) { return limit_report(graph, limit); };
  const auto one_pair = [&](const auto& pair) {
    return std::vector{op_report(graph, pair.first), op_report(graph, pair.second)};
  };
  return Report::object({{"function", graph.name},
                         {"ii", Report::or_null(found.ii)},
                         {"lower_bound", found.lower_bound},
                         {"optimal", found.optimal},
                         {"recurrence_bound", found.bound.recurrence},
                         {"resource_bound", found.bound.resource},
                         {"failure", found.ii == 0 ? Report(found.failure) : Report()},
                         {"limits", Report::list(found.limits, one_limit)},
                         {"assumed_dependences", Report::list(found.assumed, one_pair)}})
      .say(found.text);
}

}  // namespace graft::commands
