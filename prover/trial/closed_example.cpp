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

/// The counter, without every third round from the first.
Value add_gaps(Graph& graph, Value round) {
  const Value rest = graph.add(Op::urem, kCounter, {round, graph.integer(kCounter, 3)});
  const Value open =
      graph.add(Op::icmp, Type::boolean(), {rest, graph.integer(kCounter, 0), graph.keyword("ne")});
  return graph.add(Op::grant_predicate, kCounter, {round, open});
}

Graph with_fixed_inputs(Graph graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op != Op::input) continue;
    graph.arguments.push_back(graph[id].type);
    graph[id].op = Op::constant;
    graph.operands(id)[0] = graph.argument(static_cast<uint32_t>(graph.arguments.size() - 1));
  }
  return graph;
}

}  // namespace

Graph close_example(const Graph& graph, const Graph& original, Closing closing) {
  if (closing == Closing::fixed) return with_fixed_inputs(graph);
  Graph closed = graph.empty_copy();
  const auto new_array = [&] {
    closed.arguments.push_back(Type::pointer());
    return closed.argument(static_cast<uint32_t>(closed.arguments.size() - 1));
  };
  std::map<uint64_t, Value> arrays;
  for (NodeId id = 0; id < original.size(); ++id) {
    if (original[id].op == Op::input) arrays[name_of(original, id)] = new_array();
  }
  const Value round = add_round_counter(closed);
  const Value pace = closing == Closing::gapped ? add_gaps(closed, round) : round;
  const NodeId shift = closed.size();
  std::vector<Value> operands;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    operands.clear();
    for (const Value value : graph.operands(id)) {
      operands.push_back(value.is_wire() ? Value::wire(value.node() + shift) : value);
    }
    if (closing != Closing::plain && is_return(node.op)) {
      closed.add(Op::store_indexed, Type::boolean(), {operands[0], new_array(), round});
    } else if (node.op != Op::input) {
      closed.add_like(node, operands);
    } else if (const Value array = arrays.at(name_of(graph, id)); node.type.is_address()) {
      closed.add(Op::constant, node.type, {array});
    } else {
      closed.add(Op::load_indexed, node.type, {array, pace});
    }
  }
  if (closing != Closing::plain) closed.result = {};
  const Value over =
      closed.add(Op::icmp, Type::boolean(),
                 {round, closed.integer(kCounter, kMostRounds), closed.keyword("eq")});
  closed.add(Op::return_void, {}, {closed.add(Op::grant_predicate, kCounter, {round, over})});
  return closed;
}

}  // namespace graft::prover
