#include "cli/explain_ii.h"

#include "arch/explain.h"
#include "arch/fit.h"
#include "cli/report.h"
#include "driver/function.h"

namespace graft::cli {
namespace {

Json or_null(int value) { return value != 0 ? Json(value) : Json(); }

Json::Members op_json(const Graph& graph, NodeId id) {
  return {{"op", graph.op_name(id)}, {"line", or_null(static_cast<int>(graph[id].line))}};
}

Json limit_json(const Graph& graph, const IILimit& limit) {
  static constexpr const char* kEdges[] = {"wire", "memory", "safe_return", "busy"};
  std::vector<Json> ops;
  for (size_t i = 0; i < limit.ops.size(); ++i) {
    Json::Members op = op_json(graph, limit.ops[i]);
    if (!limit.cycle.empty()) {
      const RecurrenceStep& step = limit.cycle[i];
      op.insert(op.end(), {{"edge", kEdges[static_cast<size_t>(step.edge)]},
                           {"cycles", step.cycles},
                           {"rounds", step.rounds},
                           {"assumed", step.assumed}});
    }
    ops.push_back(Json::object(op));
  }
  return Json::object({{"kind", kind_name(limit.kind)},
                       {"ii", limit.ii},
                       {"summary", limit.summary},
                       {"ops", Json::array(ops)},
                       {"bound_without", limit.bound_without},
                       {"ii_without", or_null(limit.ii_without)}});
}

Json explanation_json(const Graph& graph, const IIExplanation& found) {
  std::vector<Json> limits;
  for (const IILimit& limit : found.limits) limits.push_back(limit_json(graph, limit));
  std::vector<Json> assumed;
  for (const auto& [first, second] : found.assumed) {
    assumed.push_back(
        Json::array({Json::object(op_json(graph, first)), Json::object(op_json(graph, second))}));
  }
  return Json::object({{"function", graph.name},
                       {"ii", or_null(found.ii)},
                       {"lower_bound", found.lower_bound},
                       {"optimal", found.optimal},
                       {"recurrence_bound", found.bound.recurrence},
                       {"resource_bound", found.bound.resource},
                       {"failure", found.ii == 0 ? Json(found.failure) : Json()},
                       {"limits", Json::array(limits)},
                       {"assumed_dependences", Json::array(assumed)}});
}

/// A placed graph has no II, but each of its loops has a pace. Places one that is not yet.
Report pace_report(Function& function, const Array& array, const MapFlags& flags) {
  const PlaceOptions options{flags.effort};
  Report report(function.graph.name, "placed on " + array.name);
  if (is_placed(function)) {
    settle_on_array(function, array);
    report.placed(function.graph,
                  report_placed(function.graph, *function.mapping, array, {}, options));
  } else {
    const Placed placed = place_and_check(function.graph, array, {}, options);
    report.placed(placed.graph, placed.report);
  }
  return report;
}

}  // namespace

int print_ii_limits(Module& module, const Array& array, const MapFlags& flags, bool json) {
  std::string text;
  std::vector<Json> reports;
  for (Function& function : module.functions) {
    if (function.graph.form == Form::steering && array.capabilities.steering) {
      const Report pace = pace_report(function, array, flags);
      text += (text.empty() ? "" : "\n") + Report::join({&pace, 1}, false);
      reports.push_back(pace.json());
      continue;
    }
    const Progress progress;
    legalize(function.graph, array);
    const IIExplanation found = explain_ii(function.graph, array, flags.options(progress));
    text += (text.empty() ? "" : "\n") + found.text;
    reports.push_back(explanation_json(function.graph, found));
  }
  if (!json) {
    print(text);
  } else {
    print_json(reports.size() == 1 ? reports[0]
                                   : Json::object({{"functions", Json::array(reports)}}));
  }
  return 0;
}

}  // namespace graft::cli
