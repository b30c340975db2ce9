#include "engine/analysis/dependences.h"

#include <algorithm>
#include <bit>

#include "engine/analysis/counters.h"
#include "engine/analysis/rounds.h"

namespace graft {
namespace {

/// An index that needs this many steps to wrap around to an element is taken never to reach it.
constexpr uint64_t kEndlessSteps = uint64_t{1} << 28;
constexpr uint64_t kLongestDistance = 1 << 12;

Type accessed_type(const Graph& graph, NodeId id) {
  return is_store(graph[id].op) ? graph.type(graph.operand(id, 0)) : graph[id].type;
}

/// The least k >= 1 with stride * k = offset in the low `width` bits, or Rounds::kNoWay.
int steps_to_meet(uint64_t stride, uint64_t offset, unsigned width) {
  stride = zero_extend(stride, width);
  offset = zero_extend(offset, width);
  if (stride == 0) return offset == 0 ? 1 : Rounds::kNoWay;
  const auto twos = static_cast<unsigned>(std::countr_zero(stride));
  if (offset % (uint64_t{1} << twos) != 0) return Rounds::kNoWay;
  const uint64_t odd = stride >> twos;
  uint64_t inverse = odd;  // Newton's method doubles the right bits in each turn
  for (int turn = 0; turn < 5; ++turn) inverse *= 2 - odd * inverse;
  const uint64_t before_last = zero_extend((offset >> twos) * inverse - 1, width - twos);
  if (before_last >= kEndlessSteps - 1) return Rounds::kNoWay;
  return static_cast<int>(std::min(before_last + 1, kLongestDistance));
}

}  // namespace

std::optional<Dependences::Offset> Dependences::offset(NodeId earlier, NodeId later) {
  const Graph& graph = analyses_.graph;
  std::optional<Sum> a = analyses_.addresses().address(earlier);
  const std::optional<Sum> b = analyses_.addresses().address(later);
  if (!a || !b || a->factors != b->factors ||
      accessed_type(graph, earlier).width() != accessed_type(graph, later).width()) {
    return std::nullopt;
  }
  a->width = std::min(a->width, b->width);
  return Offset{*a, zero_extend(a->constant - b->constant, a->width)};
}

bool Dependences::within_round(NodeId a, NodeId b) {
  Clocks& clocks = analyses_.clocks();
  if (!analyses_.arrays().conflict(a, b) || !clocks.overlap(clocks.valid(a), clocks.valid(b))) {
    return false;
  }
  const std::optional<Offset> known = offset(a, b);
  return !known || known->earlier_minus_later == 0;
}

int Dependences::over_change(Value symbol, Formula from, Formula to) {
  if (analyses_.origins().is_fixed(symbol)) return Rounds::kNoWay;
  Rounds& rounds = analyses_.rounds();
  const Formula change = analyses_.clocks().valid(symbol);
  return rounds.gap(from, change) + rounds.distance(change, to);
}

std::optional<Dependences::Stepping> Dependences::stepping(Value symbol, Formula from, Formula to) {
  const Graph& graph = analyses_.graph;
  Clocks& clocks = analyses_.clocks();
  Rounds& rounds = analyses_.rounds();
  const auto over = [&](Formula restart, bool delayed) {
    return delayed ? rounds.distance(from, restart) + rounds.gap(restart, to)
                   : rounds.gap(from, restart) + rounds.distance(restart, to);
  };
  if (graph.op(symbol) == Op::loop_control) {
    const std::optional<int64_t> step = step_of_loop(graph, symbol.node());
    if (!step) return std::nullopt;
    const Formula ends = clocks.is_false(Value::wire(symbol.node() + 1));
    const bool outlives_loop = clocks.overlap(from, ends) ||
                               rounds.gap(ends, from, clocks.valid(symbol)) != Rounds::kNoWay;
    return Stepping{*step, graph[symbol.node()].runs_once != 0 ? Rounds::kNoWay
                           : outlives_loop                     ? 1
                                                               : over(ends, true)};
  }
  std::optional<Induction> induction = analyses_.values().induction(symbol);
  if (!induction) induction = induction_by_index(analyses_, symbol);
  if (!induction) return std::nullopt;
  Stepping found{induction->step, Rounds::kNoWay};
  for (const Induction::Input& start : induction->starts) {
    found.over_restart =
        std::min(found.over_restart, over(clocks.valid(start.value), start.delayed));
  }
  return found;
}

int Dependences::across_rounds(NodeId earlier, NodeId later) {
  if (!analyses_.arrays().conflict(earlier, later)) return Rounds::kNoWay;
  Clocks& clocks = analyses_.clocks();
  Rounds& rounds = analyses_.rounds();
  const Formula from = clocks.valid(earlier);
  const Formula to = clocks.valid(later);
  int bound = rounds.gap(from, to);
  const std::optional<Offset> known = offset(earlier, later);
  if (!known) return bound;
  const bool same_element = known->earlier_minus_later == 0;
  const auto& factors = known->shared.factors;
  const auto over_others = [&](Value kept) {
    int fewest = Rounds::kNoWay;
    for (const auto& term : factors) {
      if (term.first != kept) fewest = std::min(fewest, over_change(term.first, from, to));
    }
    return fewest;
  };
  if (!same_element) bound = std::max(bound, over_others({}));
  // Between the two, either some symbol is set anew, or only this one moves, by 0 or more steps.
  for (const auto& [symbol, factor] : factors) {
    const std::optional<Stepping> moves = stepping(symbol, from, to);
    if (!moves) continue;
    const int standing = same_element ? rounds.gap(from, to, clocks.valid(symbol)) : Rounds::kNoWay;
    const int moving = steps_to_meet(factor * static_cast<uint64_t>(moves->step),
                                     known->earlier_minus_later, known->shared.width);
    bound = std::max(bound, std::min({over_others(symbol), moves->over_restart, standing, moving}));
  }
  return std::min(bound, Rounds::kNoWay);
}

}  // namespace graft
