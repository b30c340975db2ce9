#include <fmt/core.h>

#include <algorithm>

#include "dsl/compile.h"
#include "dsl/netlist_builder.h"
#include "dsl/typing.h"
#include "engine/graph/loop_control.h"
#include "engine/rules/traits.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;
using Inputs = std::map<std::string, Value>;

Type type_or_default(const Variable& variable) {
  if (!variable.type.is_none()) return variable.type;
  if (variable.sort == Sort::address) return Type::pointer();
  return variable.sort == Sort::shared_float ? Type::floating(32) : Type::integer(32);
}

Rule flatten(const Scope& scope, const Syntax& side) {
  Rule netlist{.place = scope.place(side)};
  NetlistBuilder builder(scope, netlist, NetlistBuilder::Role::example, netlist.made);
  for (const Syntax& statement : side.children) {
    if (statement.kind == Kind::typed && !NetlistBuilder::is_op(statement)) {
      builder.operand(statement);
      continue;
    }
    std::vector<VariableId> results;
    const bool named = statement.kind == Kind::assignment;
    for (size_t i = 0; named && i + 1 < statement.children.size(); ++i) {
      results.push_back(statement[i].text == "_" ? builder.new_variable("", Variable::Kind::wire)
                                                 : builder.variable(statement[i]));
      if (definition_of(results.back(), netlist.made) != nullptr) {
        scope.fail(statement[i], fmt::format("'{}' is defined twice", statement[i].text));
      }
    }
    builder.add_op(named ? statement.children.back() : statement, results);
  }
  if (netlist.made.empty()) scope.fail(side, "each side of an example needs an op");
  builder.sort_forms();
  return netlist;
}

/// Makes the graph of one side. The second side starts from the inputs of the first.
class SideBuilder {
 public:
  SideBuilder(const Scope& scope, const Syntax& side, Graph& graph, Inputs& inputs, bool first)
      : scope_(scope),
        netlist_(flatten(scope, side)),
        graph_(graph),
        inputs_(inputs),
        first_(first) {}

  void run() {
    for (Variable& variable : netlist_.variables) {
      const auto input = inputs_.find(variable.name);
      if (input == inputs_.end() || graph_.type(input->second).is_address()) continue;
      variable.type = graph_.type(input->second);
      variable.sort = variable.type.is_float() ? Sort::shared_float : Sort::shared_int;
    }
    infer_types(netlist_, *scope_.ops);
    values_.resize(netlist_.variables.size());
    for (VariableId id = 0; id < values_.size(); ++id) {
      if (definition_of(id, netlist_.made) == nullptr) values_[id] = input(netlist_.variables[id]);
    }
    NodeId next = graph_.size();
    for (const OpForm& form : netlist_.made) {
      for (const VariableId result : form.results) values_[result] = Value::wire(next++);
    }
    for (const OpForm& form : netlist_.made) add(form);
    return_loose_ends();
  }

 private:
  Value input(const Variable& variable) {
    if (const auto known = inputs_.find(variable.name); known != inputs_.end())
      return known->second;
    if (!first_) {
      netlist_.place.fail(fmt::format("the name '{}' is never bound", variable.name));
    }
    const Type type = type_or_default(variable);
    if (variable.kind != Variable::Kind::immediate) {
      return inputs_[variable.name] = graph_.add(Op::input, type, {graph_.keyword(variable.name)});
    }
    graph_.arguments.push_back(type);
    return inputs_[variable.name] =
               graph_.argument(static_cast<uint32_t>(graph_.arguments.size() - 1));
  }

  Type literal_type(const OpForm& form, size_t index) const {
    const OpInfo& info = (*scope_.ops)[form.ops[0]];
    const Sort sort = info.slot(index).sort;
    if (is_shared(sort) && is_shared(info.result)) {
      return type_or_default(netlist_.variables[form.results[0]]);
    }
    for (size_t i = 0; is_shared(sort) && i < form.operands.size(); ++i) {
      if (is_shared(info.slot(i).sort) && form.operands[i].kind == Operand::Kind::variable) {
        return type_or_default(netlist_.variables[form.operands[i].variable]);
      }
    }
    if (sort == Sort::boolean) return Type::boolean();
    const bool real = form.operands[index].computed.literal.kind == Immediate::Kind::floating;
    return real || sort == Sort::shared_float ? Type::floating(32) : Type::integer(32);
  }

  void add(const OpForm& form) {
    std::vector<Value> operands;
    for (const Operand& operand : form.operands) {
      const Immediate& literal = operand.computed.literal;
      operands.push_back(operand.kind == Operand::Kind::variable ? values_[operand.variable]
                         : literal.type.is_none()
                             ? graph_.intern(literal.as(literal_type(form, operands.size())))
                             : graph_.intern(literal));
    }
    const bool has_result = (*scope_.ops)[form.ops[0]].result != Sort::none;
    const Type type = has_result ? type_or_default(netlist_.variables[form.results[0]]) : Type();
    const uint32_t line = line_of(form.offset);
    const Value made = graph_.add(form.ops[0], type, operands, line);
    for (size_t i = 1; i < form.results.size(); ++i) {
      graph_.add(Op::result, type_or_default(netlist_.variables[form.results[i]]), {made}, line);
    }
  }

  uint32_t line_of(size_t offset) const {
    const std::string& text = scope_.source->text;
    const auto from = text.begin() + static_cast<ptrdiff_t>(netlist_.place.offset);
    return first_line_ + static_cast<uint32_t>(
                             std::count(from, text.begin() + static_cast<ptrdiff_t>(offset), '\n'));
  }

  /// An op that nothing uses would vanish, and the example would say nothing about it.
  void return_loose_ends() {
    std::vector<bool> used(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      // The results of a primitive need no use; those of a body count one by one.
      if (graph_[id].op == Op::result) {
        if (!graph_.info(graph_.owner(id)).body.empty()) continue;
        used[id] = true;
      }
      for (const Value value : graph_.operands(id)) {
        if (value.is_wire()) used[value.node()] = true;
      }
    }
    for (NodeId id = 0; id < used.size(); ++id) {
      const Node node = graph_[id];
      graph_[id].runs_once = parent_says_once(graph_, id) ? 1 : 0;
      if (node.op == Op::return_value) graph_.result = graph_.type(graph_.operand(id, 0));
      if (used[id] || graph_.info(id).pinned || node.op == Op::input) continue;
      graph_.result = node.type;
      graph_.add(Op::return_value, {}, {Value::wire(id)}, node.line);
    }
  }

  const Scope& scope_;
  Rule netlist_;
  uint32_t first_line_ = scope_.line_of(netlist_.place.offset);
  Graph& graph_;
  Inputs& inputs_;
  bool first_;
  std::vector<Value> values_;
};

}  // namespace

Example compile_example(const Scope& scope, const Syntax& syntax, Form form) {
  Example example{std::string(syntax[0].text), scope.place(syntax[0]), Graph(scope.ops),
                  Graph(scope.ops)};
  example.before.form = form;
  example.before.file = scope.source->name;
  Inputs inputs;
  SideBuilder(scope, syntax[1], example.before, inputs, true).run();
  if (syntax.children.size() == 2) return example;
  example.after = example.before;
  std::erase_if(example.after.nodes, [](const Node& node) { return node.op != Op::input; });
  SideBuilder(scope, syntax[2], example.after, inputs, false).run();
  return example;
}

}  // namespace graft
