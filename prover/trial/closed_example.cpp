#include "prover/trial/closed_example.h"

#include <map>

namespace graft::prover {
namespace {

constexpr int64_t kMostRounds = 40;
constexpr Type kCounter = Type::integer(64);

uint64_t name_of(const Graph& graph, NodeId input) {
  return graph.immediate(graph.operand(input, 0)).bits;
}

Value add_round_counter(Graph& graph) {
  const Value later = graph.add(Op::prev, kCounter, {Value::wire(graph.size() + 3)});
  const Value first = graph.add(Op::grant_once, kCounter, {graph.integer(kCounter, 0)});
  const Value round = graph.add(Op::phi_start, kCounter, {first, later});
  graph.add(Op::add, kCounter, {round, graph.integer(kCounter, 1)});
  return round;
}

}  // namespace

Graph close_example(const Graph& graph, const Graph& original) {
  Graph closed = graph.empty_copy();
  std::map<uint64_t, Value> arrays;
  for (NodeId id = 0; id < original.size(); ++id) {
    if (original[id].op != Op::input) continue;
    closed.arguments.push_back(Type::pointer());
    arrays[name_of(original, id)] =
        closed.argument(static_cast<uint32_t>(closed.arguments.size() - 1));
  }
  const Value round = add_round_counter(closed);
  const NodeId shift = closed.size();
  std::vector<Value> operands;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    operands.clear();
    for (const Value value : graph.operands(id)) {
      operands.push_back(value.is_wire() ? Value::wire(value.node() + shift) : value);
    }
    if (node.op != Op::input) {
      closed.add_like(node, operands);
    } else if (const Value array = arrays.at(name_of(graph, id)); node.type.is_address()) {
      closed.add(Op::constant, node.type, {array});
    } else {
      closed.add(Op::load_indexed, node.type, {array, round});
    }
  }
  const Value over =
      closed.add(Op::icmp, Type::boolean(),
                 {round, closed.integer(kCounter, kMostRounds), closed.keyword("eq")});
  closed.add(Op::return_void, {}, {closed.add(Op::grant_predicate, kCounter, {round, over})});
  return closed;
}

}  // namespace graft::prover
