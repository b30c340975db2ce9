#include "engine/graph/expand.h"

#include <fmt/core.h>

#include <cassert>

namespace graft {
namespace {

using Input = BodyStep::Input;

/// A number that nothing gives a type has 64 bits.
Immediate typed_literal(const Immediate& literal, Type wanted) {
  if (!literal.type.is_none()) return literal;
  const bool integer = literal.kind == Immediate::Kind::integer;
  return literal.as(!wanted.is_none() ? wanted : integer ? Type::integer(64) : Type::floating(64));
}

/// The types of the node and of the `result` nodes after it.
std::vector<Type> stated_types(const Graph& graph, NodeId id) {
  std::vector<Type> types{graph[id].type};
  while (++id < graph.size() && graph[id].op == Op::result) types.push_back(graph[id].type);
  return types;
}

}  // namespace

OpTypes::OpTypes(const OpTable& ops, Op op, std::span<const Type> operands,
                 std::span<const Type> stated)
    : info_(ops[op]), types_(ops) {
  std::vector<Unifier::Id> ids;
  for (const Type type : operands) ids.push_back(types_.add(TypeFacts::of(type)));
  first_ = types_.apply(op, ids);
  fits_ = !types_.has_clash();
  for (size_t i = 0; i < stated.size(); ++i) {
    types_.require(first_ + info_.output(i), TypeFacts::of(stated[i]));
  }
}

Type OpTypes::step(size_t index) const {
  // `index` and i64 share a group, so a step keeps the spelling that it has.
  const Type own = index < info_.body.size() ? info_.body[index].type : Type();
  return own.is_none() ? types_[first_ + static_cast<Unifier::Id>(index)].type : own;
}

void append_body(const Graph& graph, NodeId id, std::span<const Value> parameters, Graph& out) {
  const OpInfo& info = graph.info(id);
  const Node node = graph[id];
  if (!info.takes(parameters.size())) {
    graph.fail(id, fmt::format("{} cannot take {} operands", info.name, parameters.size()));
  }
  std::vector<Type> parameter_types;
  for (const Value value : graph.operands(id)) parameter_types.push_back(graph.type(value));
  const std::vector<Type> stated = stated_types(graph, id);
  const OpTypes types(*graph.ops, graph[id].op, parameter_types, stated);
  for (size_t i = 0; i < stated.size(); ++i) {
    const Type given = types.result(i);
    if (compatible(given, stated[i])) continue;
    graph.fail(id, fmt::format("the body of {} gives {}, not {}", info.name, given.text(),
                               stated[i].text()));
  }
  const NodeId first = out.size();
  std::vector<Value> operands;
  size_t literal = info.body.size();
  for (size_t s = 0; s < info.body.size(); ++s) {
    const BodyStep& step = info.body[s];
    const OpInfo& inner = (*graph.ops)[step.op];
    if (types.step(s).is_none()) {
      graph.fail(id, "the body of " + info.name + " must state the type of its " + inner.name);
    }
    operands.clear();
    for (const Input& input : step.inputs) {
      operands.push_back(input.kind == Input::Kind::parameter ? parameters[input.index]
                         : input.kind == Input::Kind::step
                             ? Value::wire(first + input.index)
                             : out.intern(typed_literal(input.literal, types.step(literal++))));
    }
    const NodeId made = out.add(step.op, types.step(s), operands, node.line).node();
    if (step.op != Op::loop_control || out.form != Form::predicate) continue;
    const bool is_literal = step.inputs[0].kind == Input::Kind::literal;
    out[made].runs_once = is_literal || (info.follows_parent(s) && node.runs_once != 0) ? 1 : 0;
  }
}

Expansion expand_defined_ops(const Graph& graph, const std::function<bool(NodeId)>& wanted) {
  const auto stays = [&](NodeId id) {
    const NodeId owner = graph.owner(id);
    return graph.info(owner).body.empty() || (wanted && !wanted(owner));
  };
  std::vector<NodeId> moved(graph.size());
  NodeId count = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (stays(id)) {
      moved[id] = count++;
      continue;
    }
    const NodeId owner = graph.owner(id);
    const OpInfo& info = graph.info(owner);
    const auto steps = static_cast<NodeId>(info.body.size());
    assert(id - owner < info.results);  // the further results follow their op directly
    if (id == owner) count += steps;
    moved[id] = count - steps + info.output(id - owner);
  }
  Expansion expansion{graph.empty_copy(), {}};
  expansion.graph.nodes.reserve(count);
  expansion.graph.names = graph.names.moved(moved, count);
  std::vector<Value> operands;
  for (NodeId id = 0; id < graph.size(); ++id) {
    operands.clear();
    for (const Value value : graph.operands(id)) {
      operands.push_back(value.is_wire() ? Value::wire(moved[value.node()]) : value);
    }
    if (stays(id)) {
      expansion.graph.add_like(graph[id], operands);
    } else if (graph[id].op != Op::result) {
      append_body(graph, id, operands, expansion.graph);
    }
    expansion.origin.resize(expansion.graph.size(), id);
  }
  return expansion;
}

}  // namespace graft
