#pragma once

#include "engine/graph/graph.h"

namespace graft {

/// Where one round ends and the next begins.
enum class RoundEnds : uint8_t {
  /// At back edges only. A loop's header is a phi, and a run takes the fewest rounds.
  at_back_edges,
  /// At every edge into a loop's header. The header is then a reserve with several feeds, which
  /// takes no cycle, and the recurrence of an outer loop is spread over several rounds.
  at_loop_headers,
  /// Also where the way through a loop meets a way around it, which would otherwise put a whole
  /// turn of the outer loop in one round.
  at_loop_joins,
  /// At back edges, and at the edges into a loop that lies in another. Where a reserve needs a
  /// phi_start, this spreads the outer recurrences and costs the outermost loops nothing.
  at_inner_headers,
};

/// Turns control-flow form into predicate form. Throws if a value is used where its definition
/// may not have run.
Graph lower_control_flow(const Graph& graph, RoundEnds ends = RoundEnds::at_back_edges);

}  // namespace graft
