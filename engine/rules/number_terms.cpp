// The terms that compute numbers.
#include <algorithm>
#include <array>
#include <utility>

#include "engine/graph/expand.h"
#include "engine/graph/number_domain.h"
#include "engine/rules/bit_functions.h"
#include "engine/rules/term.h"

namespace graft {
namespace {

using Arguments = std::span<const Datum>;

Datum call(const BitFunction& function, Arguments arguments) {
  Type type;
  for (const Datum& argument : arguments.first(function.arity)) {
    const Immediate& number = argument.immediate;
    if (!argument.is_number() || number.kind != Immediate::Kind::integer) return Datum::undefined();
    if (type.is_none()) type = number.type;
  }
  std::array<Word, 2> in{};
  for (size_t i = 0; i < function.arity; ++i) {
    in[i] = wrap(arguments[i].immediate.bits, type.width());
  }
  NumberDomain numbers;
  const Word result = compute(numbers, function, in.data(), type.width());
  if (function.gives == BitFunction::Gives::truth) return Datum::of(result != 0);
  return Datum::of(function.gives == BitFunction::Gives::number ? type : Type(), result);
}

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

/// Nothing if an operand is no number, or if the op would fault or works on addresses.
Datum folded(const Snapshot& snapshot, Arguments of) {
  const Graph& graph = snapshot.graph;
  if (!of[0].value.is_wire()) return of[0].is_number() ? of[0] : Datum();
  const Node& node = graph[of[0].value.node()];
  const OpInfo& info = (*graph.ops)[node.op];
  const auto is_constant = [&](Value value) { return bool{graph.constant_behind(value)}; };
  if (!std::ranges::all_of(graph.operands(node), is_constant)) return {};
  if (!info.is_pure() || info.results != 1 || !node.type.is_number()) return {};
  Graph alone(graph.ops);
  std::vector<Value> inputs;
  for (const Value value : graph.operands(node)) {
    inputs.push_back(alone.intern(graph.immediate(graph.constant_behind(value))));
  }
  alone.add(node.op, node.type, inputs);
  if (!info.body.empty()) alone = expand_defined_ops(alone).graph;
  std::vector<Word> values;
  for (NodeId id = 0; id < alone.size(); ++id) {
    const std::optional<Word> value = fold_node(alone, id, values);
    if (!value) return {};
    values.push_back(*value);
  }
  // An Immediate holds an f32 as a double, which would make a signalling NaN quiet.
  const Immediate number = immediate_of(values[info.output(0)], node.type);
  return bits_of(number) == values[info.output(0)] ? Datum::of(number) : Datum();
}

template <size_t... index>
constexpr auto make_terms(std::index_sequence<index...>) {
  return std::array{
      Term{"folded", 1, Term::Reach::local, folded},
      Term{kBitFunctions[index].name, kBitFunctions[index].arity, Term::Reach::local,
           [](const Snapshot&, Arguments of) { return call(kBitFunctions[index], of); }}...};
}

constexpr auto kNumberTerms = make_terms(std::make_index_sequence<std::size(kBitFunctions)>());

}  // namespace

std::span<const Term> number_terms() { return kNumberTerms; }

}  // namespace graft
