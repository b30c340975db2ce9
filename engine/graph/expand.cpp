#include "engine/graph/expand.h"

namespace graft {
namespace {

using Input = BodyStep::Input;

/// The type that the shared operands have in common, or none if no such operand has a type.
Type shared_type(const OpInfo& info, std::span<const Type> operands) {
  for (size_t i = 0; i < operands.size(); ++i) {
    if (is_shared(info.slot(i).sort) && !operands[i].is_none()) return operands[i];
  }
  return {};
}

std::vector<Type> input_types(const BodyStep& step, std::span<const Type> parameters,
                              std::span<const Type> steps) {
  std::vector<Type> types;
  for (const Input& input : step.inputs) {
    types.push_back(input.kind == Input::Kind::parameter ? parameters[input.index]
                    : input.kind == Input::Kind::step    ? steps[input.index]
                                                         : input.literal.type);
  }
  return types;
}

/// The type of each step. A load takes the type that its user wants, so types flow both ways.
std::vector<Type> step_types(const OpTable& ops, const OpInfo& info,
                             std::span<const Type> parameters, Type stated) {
  std::vector<Type> types(info.body.size());
  for (size_t s = 0; s < types.size(); ++s) {
    const BodyStep& step = info.body[s];
    types[s] = result_type(ops, step.op, input_types(step, parameters, types), step.type);
  }
  if (types.back().is_none()) types.back() = stated;
  for (size_t s = types.size(); s-- > 0;) {
    const BodyStep& step = info.body[s];
    const OpInfo& inner = ops[step.op];
    const Type shared = is_shared(inner.result)
                            ? types[s]
                            : shared_type(inner, input_types(step, parameters, types));
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      const Input& input = step.inputs[i];
      if (input.kind != Input::Kind::step || !types[input.index].is_none()) continue;
      if (is_shared(inner.slot(i).sort)) types[input.index] = shared;
    }
  }
  return types;
}

Immediate typed_literal(const Immediate& literal, Sort sort, Type shared) {
  if (!literal.is_number() || !literal.type.is_none()) return literal;
  if (is_shared(sort) && !shared.is_none()) return literal.as(shared);
  const bool integer = literal.kind == Immediate::Kind::integer;
  return literal.as(integer ? Type::integer(64) : Type::floating(64));
}

/// Appends the body of `id`, which defines only in terms of ops without a body.
void append_body(const Graph& graph, NodeId id, std::span<const Value> parameters, Graph& out) {
  const OpInfo& info = graph.info(id);
  std::vector<Type> parameter_types;
  for (const Value value : graph.operands(id)) parameter_types.push_back(graph.type(value));
  const std::vector<Type> types = step_types(*graph.ops, info, parameter_types, graph[id].type);
  const NodeId first = out.size();
  for (size_t s = 0; s < types.size(); ++s) {
    const BodyStep& step = info.body[s];
    const OpInfo& inner = (*graph.ops)[step.op];
    if (types[s].is_none()) {
      graph.fail(id, "the body of " + info.name + " must state the type of its " + inner.name);
    }
    const Type shared = shared_type(inner, input_types(step, parameter_types, types));
    std::vector<Value> operands;
    for (const Input& input : step.inputs) {
      const Sort sort = inner.slot(operands.size()).sort;
      operands.push_back(input.kind == Input::Kind::parameter ? parameters[input.index]
                         : input.kind == Input::Kind::step
                             ? Value::wire(first + input.index)
                             : out.intern(typed_literal(input.literal, sort, shared)));
    }
    out.add(step.op, types[s], operands, graph[id].line);
  }
}

}  // namespace

Type result_type(const OpTable& ops, Op op, std::span<const Type> operands, Type stated) {
  const OpInfo& info = ops[op];
  if (!info.body.empty()) return step_types(ops, info, operands, stated).back();
  if (info.result == Sort::boolean) return Type::boolean();
  if (info.result == Sort::address) return Type::pointer();
  if (info.result == Sort::none) return {};
  if (!stated.is_none()) return stated;
  if (op == Op::load_indexed) return operands[0].element();
  return is_shared(info.result) ? shared_type(info, operands) : Type();
}

Expansion expand_defined_ops(const Graph& graph, const std::function<bool(NodeId)>& wanted) {
  const auto stays = [&](NodeId id) {
    return graph.info(id).body.empty() || (wanted && !wanted(id));
  };
  std::vector<NodeId> moved(graph.size());
  NodeId count = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    count += stays(id) ? 1 : static_cast<NodeId>(graph.info(id).body.size());
    moved[id] = count - 1;
  }
  Expansion expansion{graph.empty_copy(), {}};
  expansion.graph.nodes.reserve(count);
  std::vector<Value> operands;
  for (NodeId id = 0; id < graph.size(); ++id) {
    operands.clear();
    for (const Value value : graph.operands(id)) {
      operands.push_back(value.is_wire() ? Value::wire(moved[value.node()]) : value);
    }
    if (stays(id)) {
      expansion.graph.add_like(graph[id], operands);
    } else {
      append_body(graph, id, operands, expansion.graph);
    }
    expansion.origin.resize(expansion.graph.size(), id);
  }
  return expansion;
}

}  // namespace graft
