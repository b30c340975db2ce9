#include "engine/analysis/inductions.h"

#include "engine/analysis/counters.h"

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

}  // namespace graft
