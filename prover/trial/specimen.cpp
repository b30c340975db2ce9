#include "prover/trial/specimen.h"

#include <algorithm>

#include "engine/rules/expression.h"

namespace graft::prover {
namespace {

Value leaf(const Item& item, const Variation& variation, Random& random, Graph& graph) {
  if (item.kind == Item::Kind::input && (item.is_wire || variation.wires)) {
    return graph.add(Op::input, item.type, {graph.keyword(item.name.empty() ? "_" : item.name)});
  }
  if (!variation.numbers.empty()) {
    const Immediate number =
        variation.numbers[random.below(variation.numbers.size())].as(item.type);
    if (number.type == item.type) return graph.intern(number);
  }
  graph.arguments.push_back(item.type);
  return graph.argument(static_cast<uint32_t>(graph.arguments.size() - 1));
}

/// How many users outside the pattern the item gets.
unsigned outside_uses(const Instance& instance, ItemId id, Variation::Sharing sharing,
                      Random& random) {
  const InstanceOp* op = instance.definition(id);
  if (op != nullptr && instance.info(*op).pinned) return 0;
  const bool used =
      std::any_of(instance.matched.begin(), instance.matched.end(), [&](const auto& user) {
        return std::count(user.operands.begin(), user.operands.end(), id) != 0;
      });
  if (op != nullptr && op->form->unshared) return used ? 0 : 1;
  if (sharing == Variation::Sharing::random) return random.below(3);
  if (sharing == Variation::Sharing::all) return 1;
  return op != nullptr && (!used || instance.replacements.back().first == id) ? 1 : 0;
}

}  // namespace

Graph specimen(const Instance& instance, const Variation& variation, Random& random) {
  Graph graph(instance.ops);
  std::vector<Value> values(instance.items.size());
  for (ItemId id = 0; id < values.size(); ++id) {
    const Item& item = instance.items[id];
    if (item.kind != Item::Kind::input && item.kind != Item::Kind::immediate) continue;
    values[id] = leaf(item, variation, random, graph);
  }
  append_ops(instance, instance.matched, {}, graph, values);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op != Op::loop_control) continue;
    graph[id].runs_once = graph.constant_behind(graph.operand(id, 0)) ? 1 : 0;
  }
  for (ItemId id = 0; id < values.size(); ++id) {
    if (!values[id].is_wire()) continue;
    for (unsigned n = outside_uses(instance, id, variation.sharing, random); n > 0; --n) {
      graph.add(Op::return_value, {}, {values[id]});
    }
  }
  return graph;
}

std::vector<Immediate> telling_numbers(std::span<const std::shared_ptr<const Rule>> rules) {
  std::vector<Immediate> numbers;
  const auto add = [&](const Immediate& number) {
    if (std::count(numbers.begin(), numbers.end(), number) == 0) numbers.push_back(number);
  };
  const auto add_around = [&](const Expression& part) {
    const Immediate& literal = part.literal;
    if (part.kind != Expression::Kind::literal || !literal.is_number()) return;
    for (const int step : {0, -1, 1}) {
      add(literal.kind == Immediate::Kind::floating
              ? Immediate::of_float({}, literal.floating() + step)
              : Immediate::of_integer(
                    {}, static_cast<int64_t>(literal.bits + static_cast<uint64_t>(step))));
    }
  };
  for (const int small : {1, 2, 3, 0, -1, 4, -7, 16}) add(Immediate::of_integer({}, small));
  for (const auto& rule : rules) {
    for (const Condition& condition : rule->conditions)
      for_each_part(condition.expression, add_around);
    for (const OpForm& form : rule->pattern) {
      for (const Operand& operand : form.operands) {
        if (operand.kind == Operand::Kind::computed) add_around(operand.computed);
      }
    }
  }
  return numbers;
}

}  // namespace graft::prover
