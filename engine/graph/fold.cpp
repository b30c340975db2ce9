#include "engine/graph/fold.h"

#include "engine/graph/expand.h"
#include "engine/graph/number_domain.h"

namespace graft {
namespace {

/// Computes one node, whose wires come from nodes with these values.
std::optional<Word> fold_node(const Graph& graph, NodeId id, std::span<const Word> values) {
  std::vector<Word> in;
  for (const Value value : graph.operands(id)) {
    if (value.is_wire()) {
      in.push_back(values[value.node()]);
    } else if (const Immediate& given = graph.immediate(value); given.is_number()) {
      in.push_back(bits_of(given));
    } else if (given.kind != Immediate::Kind::keyword ||
               find_attribute_word(graph[id].op, given.keyword().text()) == nullptr) {
      return std::nullopt;
    }
  }
  const Operation operation = operation_of(graph, id);
  if (!operation.is_primitive() || (divides(operation.op) && in[1] == 0)) return std::nullopt;
  NumberDomain numbers;
  return compute(numbers, operation, in.data());
}

}  // namespace

std::optional<Immediate> fold(const std::shared_ptr<const OpTable>& ops, Op op, Type result,
                              std::span<const Immediate> operands) {
  const OpInfo& info = (*ops)[op];
  if (!info.is_pure() || info.results != 1 || !result.is_number()) {
    return std::nullopt;
  }
  Graph graph(ops);
  std::vector<Value> inputs;
  for (const Immediate& operand : operands) inputs.push_back(graph.intern(operand));
  graph.add(op, result, inputs);
  if (!info.body.empty()) graph = expand_defined_ops(graph).graph;
  std::vector<Word> values;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const std::optional<Word> value = fold_node(graph, id, values);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  // An Immediate holds an f32 as a double, which would make a signalling NaN quiet.
  const Word word = values[info.body.empty() ? 0 : info.output(0)];
  const Immediate folded = immediate_of(word, result);
  return bits_of(folded) == word ? std::optional(folded) : std::nullopt;
}

}  // namespace graft
