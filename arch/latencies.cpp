#include "arch/latencies.h"

#include <algorithm>

namespace graft {
namespace {

/// The parts, one after another, of the fused ops that have no body.
std::vector<Op> chain_of(Op op) {
  switch (op) {
    case Op::load_indexed:
      return {Op::gep, Op::load};
    case Op::store_indexed:
      return {Op::gep, Op::store};
    default:
      return {};
  }
}

/// Parts come before their whole in the table, so their latencies are known.
int inherited(const Latencies& latencies, const OpTable& ops, Op op) {
  int slowest = 0;
  std::vector<int> extra;  // by step: the most extra cycles on a path that ends with it
  for (const BodyStep& step : ops[op].body) {
    int before = 0;
    for (const BodyStep::Input& input : step.inputs) {
      if (step.op == Op::prev || input.kind != BodyStep::Input::Kind::step) continue;
      before = std::max(before, extra[input.index]);
    }
    slowest = std::max(slowest, extra.emplace_back(before + latencies.of(step.op) - 1));
  }
  if (ops[op].body.empty()) {
    for (const Op part : chain_of(op)) slowest += latencies.of(part) - 1;
  }
  return 1 + slowest;
}

}  // namespace

void name_latency(Latencies& latencies, const OpTable& ops, Op op, int cycles) {
  latencies.named.resize(ops.size());
  latencies.by_op.resize(ops.size(), 1);
  for (size_t index = 0; index < ops.size(); ++index) {
    const Op each = static_cast<Op>(index);
    int& named = latencies.named[index];
    if (each == op || (!ops[op].spelling.empty() && ops[each].spelling == ops[op].spelling &&
                       !ops[each].units.empty())) {
      named = cycles;
    }
    latencies.by_op[index] = named != 0 ? named : inherited(latencies, ops, each);
  }
}

void adopt_stated_latencies(Latencies& latencies, const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    const int cycles = latencies.of(graph, id);
    if (cycles > latencies.of(graph[id].op))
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
