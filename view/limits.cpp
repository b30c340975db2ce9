#include "view/limits.h"

#include <fmt/core.h>

#include "support/error.h"

namespace graft::view {

DotOptions with_limit_marked(const Graph& graph, const Mapping* mapping, const Array& array) {
  DotOptions options{mapping};
  if (graph.form != Form::predicate || graph.op_count() > kMaxAnalysedOps) return options;
  if (mapping != nullptr && mapping->ii == 1) {
    options.limit = "Nothing: a round starts in every cycle";
    return options;
  }
  std::vector<IILimit> limits;
  try {
    limits = ii_limits(graph, array);
  } catch (const Error&) {
    // A graph that the array cannot run still has its recurrences.
    options.recurrence = critical_recurrence(graph, array.latencies);
    int slack = 0;
    for (const RecurrenceStep& step : options.recurrence) slack += step.rounds - step.cycles;
    if (slack >= 0) options.recurrence.clear();
  }
  if (limits.empty()) return options;
  const IILimit& tightest = limits[0];
  options.limit = fmt::format("{}, so II is at least {}", tightest.summary, tightest.ii);
  options.recurrence = tightest.cycle;
  if (tightest.kind != IILimit::Kind::tiles) options.limiting_ops = tightest.ops;
  return options;
}

}  // namespace graft::view
