#include "engine/graph/expand.h"

#include <fmt/core.h>

#include <algorithm>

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

/// The result type by the op's line in the table, without a look at any body.
Type declared_type(const OpInfo& info, Op op, std::span<const Type> operands, Type stated) {
  if (info.result == Sort::boolean) return Type::boolean();
  if (info.result == Sort::address) return Type::pointer();
  if (info.result == Sort::none) return {};
  if (!info.table.empty()) return info.table[0].type;
  if (!stated.is_none()) return stated;
  if (op == Op::load_indexed) return operands[0].element();
  return is_shared(info.result) ? shared_type(info, operands) : Type();
}

/// Finds the type of each step. A load takes the type that its user wants, and a `prev` that of a
/// later step, so types flow both ways until nothing changes.
class StepTypes {
 public:
  StepTypes(const OpTable& ops, const OpInfo& info, std::span<const Type> parameters,
            std::span<const Type> stated)
      : ops_(ops), body_(info.body), parameters_(parameters), types_(body_.size()) {
    flow_forwards();
    for (size_t i = 0; i < stated.size(); ++i) learn(info.output(i), stated[i]);
    do {
      learned_ = false;
      flow_backwards();
      flow_forwards();
    } while (learned_);
  }

  Type operator[](size_t step) const { return types_[step]; }

  std::vector<Type> inputs(size_t step) const {
    std::vector<Type> types;
    for (const Input& input : body_[step].inputs) {
      types.push_back(input.kind == Input::Kind::parameter ? parameters_[input.index]
                      : input.kind == Input::Kind::step    ? types_[input.index]
                                                           : input.literal.type);
    }
    return types;
  }

  /// The type of the step's shared operands.
  Type shared(size_t step) const {
    const OpInfo& info = ops_[body_[step].op];
    return is_shared(info.result) ? types_[step] : shared_type(info, inputs(step));
  }

 private:
  void learn(size_t step, Type type) {
    if (!types_[step].is_none() || type.is_none()) return;
    types_[step] = type;
    learned_ = true;
  }

  void flow_forwards() {
    for (size_t s = 0; s < body_.size(); ++s) {
      if (!types_[s].is_none()) continue;
      learn(s, declared_type(ops_[body_[s].op], body_[s].op, inputs(s), body_[s].type));
    }
  }

  void flow_backwards() {
    for (size_t s = body_.size(); s-- > 0;) {
      for (size_t i = 0; i < body_[s].inputs.size(); ++i) {
        const Input& input = body_[s].inputs[i];
        if (input.kind != Input::Kind::step || !types_[input.index].is_none()) continue;
        if (is_shared(ops_[body_[s].op].slot(i).sort)) learn(input.index, shared(s));
      }
    }
  }

  const OpTable& ops_;
  std::span<const BodyStep> body_;
  std::span<const Type> parameters_;
  std::vector<Type> types_;
  bool learned_ = false;
};

Immediate typed_literal(const Immediate& literal, Sort sort, Type shared) {
  if (!literal.is_number() || !literal.type.is_none()) return literal;
  if (is_shared(sort) && !shared.is_none()) return literal.as(shared);
  if (sort == Sort::boolean) return literal.as(Type::boolean());
  const bool integer = literal.kind == Immediate::Kind::integer;
  return literal.as(integer ? Type::integer(64) : Type::floating(64));
}

/// The types of the node and of the `result` nodes after it.
std::vector<Type> stated_types(const Graph& graph, NodeId id) {
  std::vector<Type> types{graph[id].type};
  while (++id < graph.size() && graph[id].op == Op::result) types.push_back(graph[id].type);
  return types;
}

}  // namespace

Type result_type(const OpTable& ops, Op op, std::span<const Type> operands, Type stated) {
  const OpInfo& info = ops[op];
  const auto states_type = [](const BodyStep& step) { return !step.type.is_none(); };
  if (info.body.empty() ||
      (is_shared(info.result) && std::none_of(info.body.begin(), info.body.end(), states_type))) {
    return declared_type(info, op, operands, stated);
  }
  return StepTypes(ops, info, operands, {&stated, 1})[info.output(0)];
}

std::vector<Type> result_types(const OpTable& ops, Op op, std::span<const Type> operands,
                               std::span<const Type> stated) {
  const OpInfo& info = ops[op];
  std::vector<Type> types(info.results, Type::boolean());
  if (info.body.empty()) {
    types[0] = declared_type(info, op, operands, stated.empty() ? Type() : stated[0]);
    return types;
  }
  const StepTypes steps(ops, info, operands, stated);
  for (size_t i = 0; i < types.size(); ++i) types[i] = steps[info.output(i)];
  return types;
}

void append_body(const Graph& graph, NodeId id, std::span<const Value> parameters, Graph& out) {
  const OpInfo& info = graph.info(id);
  const uint32_t line = graph[id].line;
  if (!info.takes(parameters.size())) {
    graph.fail(id, fmt::format("{} cannot take {} operands", info.name, parameters.size()));
  }
  std::vector<Type> parameter_types;
  for (const Value value : graph.operands(id)) parameter_types.push_back(graph.type(value));
  const std::vector<Type> stated = stated_types(graph, id);
  const StepTypes types(*graph.ops, info, parameter_types, stated);
  for (size_t i = 0; i < stated.size(); ++i) {
    const Type given = types[info.output(i)];
    if (compatible(given, stated[i])) continue;
    graph.fail(id, fmt::format("the body of {} gives {}, not {}", info.name, given.text(),
                               stated[i].text()));
  }
  const NodeId first = out.size();
  std::vector<Value> operands;
  for (size_t s = 0; s < info.body.size(); ++s) {
    const BodyStep& step = info.body[s];
    const OpInfo& inner = (*graph.ops)[step.op];
    if (types[s].is_none()) {
      graph.fail(id, "the body of " + info.name + " must state the type of its " + inner.name);
    }
    operands.clear();
    for (const Input& input : step.inputs) {
      const Sort sort = inner.slot(operands.size()).sort;
      operands.push_back(input.kind == Input::Kind::parameter ? parameters[input.index]
                         : input.kind == Input::Kind::step
                             ? Value::wire(first + input.index)
                             : out.intern(typed_literal(input.literal, sort, types.shared(s))));
    }
    out.add(step.op, types[s], operands, line);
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
    if (id == owner) count += steps;
    moved[id] = count - steps + static_cast<NodeId>(info.output(id - owner));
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
