#include "driver/stage_library.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "engine/analysis/users.h"

namespace graft {
namespace {

// What the rules leave of control flow, in ops.
constexpr double kOpsOfLoop = 3;
constexpr double kOpsOfNesting = 6;
constexpr double kOpsOfBranch = 3;
/// The share of its slots that the mapper fills on 4 by 4 tiles. Routes are longer on more.
constexpr double kFilledShare = 0.88;
constexpr double kRouteStretch = 1.25;  // of a path, on its way from tile to tile

class Estimator {
 public:
  Estimator(const Graph& graph, const Array& array) : graph_(graph), cycles_(graph.size()) {
    assert(graph.form == Form::control_flow);
    const Users users(graph);
    const bool fuses = array.offers((*graph.ops)[Op::mul_add]);
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph.info(id).units.empty()) continue;
      cycles_[id] = array.latencies.of(graph, id);
      accesses += graph.info(id).accesses_memory() ? 1 : 0;
      slots += 1;
      for (const Value operand : graph.operands(id)) {
        // A `sel` or a fused op takes each number from an op of its own, which others may share.
        slots += graph[id].op == Op::sel && operand.is_immediate() ? 0.25 : 0;
        const bool is_product =
            graph.op(operand) == Op::mul && users.of(operand.node()).size() == 1;
        if (!fuses || graph[id].op != Op::add || !is_product) continue;
        cycles_[id] = std::exchange(cycles_[operand.node()], 0);
        slots -= std::ranges::all_of(graph.operands(operand.node()), &Value::is_wire) ? 1 : 0;
        break;
      }
    }
  }

  double slots = 0;
  double accesses = 0;

  /// The longest way through the ops, which takes no back edge.
  int longest_path() const {
    std::vector<int> ready(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      ready[id] = std::max(ready[id], latest_operand(ready, id) + cycles_[id]);
      graph_.for_each_passed(id, [&](Value value, NodeId parameter) {
        if (value.is_wire() && parameter > id)
          ready[parameter] = std::max(ready[parameter], ready[value.node()]);
      });
    }
    return std::ranges::max(ready);
  }

  /// The longest way of a value around an innermost loop. An outer one has several rounds for it.
  int recurrence() const {
    int longest = 1;
    NodeId last_latch = 0;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      bool goes_back = false;
      graph_.for_each_passed(id, [&](Value value, NodeId parameter) {
        goes_back |= parameter < id;
        if (parameter > id || parameter < last_latch || !value.is_wire()) return;
        std::vector<int> ready(graph_.size(), INT32_MIN);
        ready[parameter] = 0;
        for (NodeId next = parameter + 1; next <= value.node(); ++next) {
          ready[next] = latest_operand(ready, next, INT32_MIN) + cycles_[next];
        }
        longest = std::max(longest, ready[value.node()]);
      });
      if (goes_back) last_latch = id;
    }
    return longest;
  }

 private:
  int latest_operand(const std::vector<int>& ready, NodeId id, int latest = 0) const {
    for (const Value value : graph_.operands(id)) {
      if (value.is_wire()) latest = std::max(latest, ready[value.node()]);
    }
    return latest;
  }

  const Graph& graph_;
  std::vector<int> cycles_;  // for each node; none for one that fuses into another
};

}  // namespace

int tiles_for(const Array& array, const OpInfo& op) {
  return static_cast<int>(std::ranges::count_if(
      array.tiles, [&](const Tile& tile) { return tile.exists && tile.runs(op); }));
}

StageEstimate estimate_stage(const loops::StageCode& code, const Array& array, double most_ops) {
  const Graph& graph = code.graph;
  const Estimator counts(graph, array);
  const auto loops = static_cast<double>(code.loops.size());
  const auto branches =
      static_cast<double>(std::ranges::count(graph.nodes, Op::cond_br, &Node::op));
  double slots = counts.slots + kOpsOfBranch * std::max(0.0, branches - loops) +
                 static_cast<double>(graph.results().size());
  for (const loops::StageCode::LoopUse& loop : code.loops)
    slots += loop.is_nested ? kOpsOfNesting : kOpsOfLoop;
  // A value that starts from an argument comes in through a grant of its own.
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op != Op::br) continue;
    slots += static_cast<double>(std::ranges::count_if(graph.operands(id), [&](Value value) {
      return value.is_immediate() && !graph.immediate(value).is_number();
    }));
  }

  const double tiles = array.tile_count();
  const double filled = tiles * kFilledShare * std::min(1.0, std::pow(16 / tiles, 0.25));
  const double ports = std::max({1, tiles_for(array, (*graph.ops)[Op::load]),
                                 tiles_for(array, (*graph.ops)[Op::load_indexed])});
  StageEstimate estimate;
  estimate.ii =
      std::max({std::min(slots, most_ops) / filled + 0.5, std::ceil(counts.accesses / ports),
                static_cast<double>(counts.recurrence())});
  const double path = kRouteStretch * counts.longest_path() + 2;
  estimate.length = code.loops.empty() ? path : std::max(4.0, path + 2 - estimate.ii);
  if (const auto& scratchpad = array.scratchpad()) {
    // Each pair of accesses in a cycle meets in a bank now and then. The schedule avoids about
    // half.
    const double at_once = counts.accesses / estimate.ii;
    estimate.ii *= 1 + std::max(0.0, at_once * (at_once - 1) / 2) / scratchpad->banks / 2;
  }
  return estimate;
}

}  // namespace graft
