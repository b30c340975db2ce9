#include "arch/latencies.h"

#include <algorithm>
#include <cassert>

namespace graft {

void name_latency(Latencies& latencies, const OpTable& ops, Op op, int cycles) {
  assert(cycles >= 0);
  for (size_t index = 0; index < ops.size(); ++index) {
    const OpInfo& each = ops[static_cast<Op>(index)];
    if (&each != &ops[op] && (each.spelling != ops[op].spelling || each.units.empty())) continue;
    if (cycles == 0) {
      latencies.named.erase(each.name);
    } else {
      latencies.named[each.name] = cycles;
    }
  }
}

void adopt_stated_latencies(Latencies& latencies, const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    const int cycles = latencies.of(graph, id);
    if (cycles > latencies.of(*graph.ops, graph[id].op))
      name_latency(latencies, *graph.ops, graph[id].op, cycles);
  }
}

uint64_t held_units(const Latencies& latencies, const OpInfo& op) {
  uint64_t held = 0;
  for (size_t unit = 0; unit < latencies.unpipelined.size(); ++unit) {
    if (std::ranges::count(op.units, latencies.unpipelined[unit]) != 0)
      held |= uint64_t{1} << unit % 64;
  }
  return held;
}

}  // namespace graft
