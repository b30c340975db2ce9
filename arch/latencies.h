// Sets latencies, and tells which units an op holds.
#pragma once

#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft {

/// Sets the latency of an op and of those that MLIR spells alike. 0 takes it away again.
void name_latency(Latencies& latencies, const OpTable& ops, Op op, int cycles);

/// Rewriting drops attributes, so before it each `latency` attribute of the graph becomes the least
/// latency of its kind of op.
void adopt_stated_latencies(Latencies& latencies, const Graph& graph);

/// The units that the op keeps busy for all of its cycles, as bits over Latencies::unpipelined.
uint64_t held_units(const Latencies& latencies, const OpInfo& op);

}  // namespace graft
