#include "engine/analysis/counters.h"

#include <algorithm>
#include <tuple>

#include "engine/analysis/rounds.h"

namespace graft {

std::vector<Induction::Input> header_inputs(const Graph& graph, Value header) {
  const Op op = graph.op(header);
  std::vector<Induction::Input> inputs;
  if (op != Op::prev && !is_phi(op)) return inputs;
  for (const Value value : graph.operands(header.node())) {
    if (op == Op::prev || graph.op(value) != Op::prev) {
      inputs.push_back({value, op == Op::prev});
      continue;
    }
    for (const Value feed : graph.operands(value.node())) inputs.push_back({feed, true});
  }
  return inputs;
}

std::optional<Induction> Induction::of(Analyses& analyses, Value symbol) {
  if (analyses.origins().of(symbol) != symbol) return std::nullopt;
  Induction induction;
  for (const Input& input : header_inputs(analyses.graph, symbol)) {
    const auto step =
        input.delayed ? analyses.values().difference(input.value, symbol) : std::nullopt;
    if (step && *step != 0 && (induction.step == 0 || induction.step == *step)) {
      induction.step = *step;
      induction.steps.push_back(input.value);
    } else {
      induction.starts.push_back(input);
    }
  }
  if (induction.steps.empty()) return std::nullopt;
  return induction;
}

std::optional<Definition> RoundDefinitions::made_by(Value value) const {
  if (!value.is_wire()) return std::nullopt;
  const Node& node = pool()[value.node()];
  return Definition{node.op, node.type, pool().operands(node)};
}

std::optional<Progression> RoundDefinitions::progression(Value value) const {
  if (const auto loop = CountingOp::of(pool(), value)) return {{{loop->start, loop->stride}}};
  const std::optional<Induction> induction = Induction::of(analyses_, value);
  if (!induction) return std::nullopt;
  Progression found{.step = induction->step};
  for (const Induction::Input& start : induction->starts) found.parts.push_back(start.value);
  return found;
}

const std::optional<Counter>& Counter::behind(Analyses& analyses, Value value) {
  const auto [entry, is_new] = analyses.counters().try_emplace(value.bits());
  if (!is_new || !analyses.graph.type(value).is_integer()) return entry->second;
  const auto offset = analyses.values().as_offset(value);
  if (auto induction = offset ? Induction::of(analyses, offset->first) : std::nullopt) {
    Counter& counter = entry->second.emplace(Counter(analyses));
    std::tie(counter.header, counter.offset) = *offset;
    counter.induction = std::move(*induction);
  }
  return entry->second;
}

Formula Counter::stepping() const {
  Clocks& clocks = analyses_->clocks();
  Formula any = kNever;
  for (const Value step : induction.steps) any = clocks.bdd.either(any, clocks.valid(step));
  return any;
}

/// The rounds in which the loop is left by another way than the test.
std::optional<Formula> Counter::lost(Formula tested, Formula goes_on) const {
  Clocks& clocks = analyses_->clocks();
  if (!clocks.possible(stepping())) return std::nullopt;
  const auto to_step = analyses_->rounds().pair(goes_on, stepping());
  const auto to_test = to_step ? analyses_->rounds().pair(clocks.valid(header), tested) : to_step;
  if (!to_test) return std::nullopt;
  return clocks.bdd.either(to_test->lost, to_step->lost);
}

bool Counter::follows(Formula tested, Formula goes_on) const {
  const std::optional<Formula> left = lost(tested, goes_on);
  if (!left) return false;
  Rounds& rounds = analyses_->rounds();
  if (rounds.only_at_return(*left)) return true;
  return std::ranges::all_of(induction.starts, [&](const Induction::Input& start) {
    const Formula clock = analyses_->clocks().valid(start.value);
    return (start.delayed ? rounds.distance(*left, clock) : rounds.gap(*left, clock)) ==
           Rounds::kNoWay;
  });
}

bool Counter::ends_only_by(Formula tested, Formula goes_on) const {
  Clocks& clocks = analyses_->clocks();
  const std::optional<Formula> left = lost(tested, goes_on);
  return left && !clocks.possible(*left) && !clocks.overlap(stepping(), clocks.returning());
}

bool Counter::outlasted_by(Value value) const {
  if (analyses_->origins().is_fixed(value)) return true;
  const Graph& graph = analyses_->graph;
  Clocks& clocks = analyses_->clocks();
  const auto turn = analyses_->rounds().pair(clocks.valid(header), stepping());
  if (!turn) return false;
  // The rounds of the loop, leaving out a first one that it shares with what comes before it.
  Formula inside = turn->between;
  if (graph.op(header) == Op::prev) inside = clocks.bdd.either(inside, clocks.valid(header));
  for (const Value input : graph.operands(header.node())) {
    if (graph.op(header) != Op::prev && graph.op(input) == Op::prev) {
      inside = clocks.bdd.either(inside, clocks.valid(input));
    }
  }
  constexpr int kMaxDepth = 4;
  return is_steady(value, inside, kMaxDepth);
}

bool Counter::is_steady(Value value, Formula inside, int depth) const {
  const Graph& graph = analyses_->graph;
  const Origins& origins = analyses_->origins();
  if (origins.is_fixed(value)) return true;
  const Value origin = origins.of(value);
  if (!analyses_->clocks().overlap(analyses_->clocks().valid(origin), inside)) {
    return origins.outlasts(analyses_->clocks(), origin, value);
  }
  const NodeId id = origin.node();
  const auto operands = graph.operands(id);
  return depth > 0 && !origins.is_held(value) &&
         (is_pure(graph.info(id)) || analyses_->alias_sets().reads_constant_memory(id)) &&
         std::all_of(operands.begin(), operands.end(),
                     [&](Value operand) { return is_steady(operand, inside, depth - 1); });
}

std::optional<int64_t> step_of_loop(const Graph& graph, NodeId loop) {
  const Value step = graph.operand(loop, 4);
  if (!step.is_immediate() || !graph.immediate(step).is_number()) return std::nullopt;
  const Immediate& size = graph.immediate(step);
  const bool rising = graph.immediate(graph.operand(loop, 1)).keyword().text() == "increment";
  return static_cast<int64_t>(rising == (size.integer() < 0) ? -size.bits : size.bits);
}

std::optional<CountingOp> CountingOp::of(const Graph& graph, Value index) {
  if (graph.op(index) != Op::loop_control) return std::nullopt;
  const NodeId id = index.node();
  return CountingOp{index,
                    Value::wire(id + 1),
                    graph.operand(id, 2),
                    graph.operand(id, 3),
                    graph.operand(id, 4),
                    step_of_loop(graph, id),
                    graph[id].runs_once != 0};
}

std::optional<Induction> induction_by_index(Analyses& analyses, Value header) {
  const Graph& graph = analyses.graph;
  const Origins& origins = analyses.origins();
  Clocks& clocks = analyses.clocks();
  std::vector<Induction::Input> inputs = header_inputs(graph, header);
  if (inputs.size() != 2) return std::nullopt;
  const auto loop_behind = [&](const Induction::Input& input) {
    const auto offset = analyses.values().as_offset(input.value);
    const Value index = offset ? offset->first : Value();
    const bool fits = input.delayed && graph.op(index) == Op::loop_control &&
                      clocks.implies(clocks.valid(input.value), clocks.valid(index));
    return fits ? index : Value();
  };
  if (!loop_behind(inputs[1])) std::swap(inputs[0], inputs[1]);
  const Value index = loop_behind(inputs[1]);
  const std::optional<int64_t> step = index ? step_of_loop(graph, index.node()) : std::nullopt;
  if (!step) return std::nullopt;

  // The first value that comes back must be one step from the value that came in.
  const Value start = graph.operand(index.node(), 2);
  const Value first = inputs[0].value;
  const bool of_this_entry =
      origins.is_fixed(start) || (clocks.valid(origins.of(start)) == clocks.valid(first) &&
                                  origins.outlasts(clocks, first, start));
  const auto ahead = analyses.values().difference(start, first);
  const auto offset = analyses.values().difference(inputs[1].value, index);
  if (!of_this_entry || !ahead || !offset ||
      wrap(static_cast<uint64_t>(*ahead) + static_cast<uint64_t>(*offset),
           graph.type(header).width()) != *step) {
    return std::nullopt;
  }
  Counter counter(analyses);
  counter.header = header;
  counter.induction = {*step, {inputs[0]}, {inputs[1].value}};
  // The loop_control must be at rest at each entry, so no index may go missing on its way back.
  if (!counter.follows(clocks.valid(index.node() + 1), clocks.valid(index))) return std::nullopt;
  return counter.induction;
}

}  // namespace graft
