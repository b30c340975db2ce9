#include <fmt/core.h>

#include "arch/explain.h"
#include "driver/stage_library.h"
#include "driver/staged.h"

namespace graft {
namespace {

std::string limit_of(const Graph& graph, const Array& array, int ii_bound_found) {
  if (ii_bound_found <= 1) return "none";
  const IIBound bound = ii_bound(graph, array);
  if (bound.recurrence >= ii_bound_found) {
    const std::vector<RecurrenceStep> cycle = critical_recurrence(graph, array.latencies);
    const bool through_memory = std::any_of(
        cycle.begin(), cycle.end(),
        [](const RecurrenceStep& step) { return step.edge == RecurrenceStep::Edge::memory; });
    return through_memory ? "memory dependence" : "recurrence";
  }
  if (bound.resource < ii_bound_found) return "placement";
  if (graph.op_count() > static_cast<size_t>(array.tile_count() * (ii_bound_found - 1))) {
    return fmt::format("{} ops", graph.op_count());
  }
  // The unit that the fewest tiles have.
  const OpInfo* scarce = nullptr;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const OpInfo& op = graph.info(id);
    if (!op.units.empty() &&
        (scarce == nullptr || tiles_for(array, op) < tiles_for(array, *scarce))) {
      scarce = &op;
    }
  }
  return "unit " + scarce->units[0];
}

}  // namespace

void add_loop_reports(const loops::StageCode& code, const Stage& stage, int lower_bound,
                      const Array& array, double share, std::vector<LoopReport>& rows) {
  const LoopReport whole{.stage = stage.graph.name,
                         .line = code.line,
                         .ii = stage.mapping.ii,
                         .ii_bound = lower_bound,
                         .limit = limit_of(stage.graph, array, lower_bound),
                         .share = share};
  const auto add = [&](const loops::LoopMark& mark, uint32_t line, double part) {
    constexpr const char* kParts[] = {"", "remainder", "fallback"};
    LoopReport& row = rows.emplace_back(whole);
    row.line = line;
    row.depth = mark.depth;
    row.unroll = mark.unroll;
    row.part = kParts[static_cast<size_t>(mark.role)];
    row.share *= part;
  };
  double trips = 0;
  for (const auto& loop : code.loops) trips += loop.trips;
  for (const auto& loop : code.loops) {
    add(loop.mark, loop.line,
        trips > 0 ? loop.trips / trips : 1.0 / static_cast<double>(code.loops.size()));
  }
  if (!code.loops.empty()) return;
  if (code.around.id < 0) return rows.push_back(whole);
  add(code.around, code.around_line, 1);
  if (rows.back().part.empty()) rows.back().part = "steps";
}

}  // namespace graft
