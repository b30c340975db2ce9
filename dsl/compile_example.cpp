#include <fmt/core.h>

#include "dsl/compile.h"
#include "dsl/netlist_builder.h"
#include "engine/graph/loop_control.h"
#include "engine/rules/traits.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;
using Inputs = std::map<std::string, Value>;

Rule flatten(const Scope& scope, const Syntax& side) {
  Rule netlist{.place = scope.place(side)};
  NetlistBuilder builder(scope, netlist, NetlistBuilder::Role::example, netlist.made);
  for (const Syntax& statement : side.children) {
    if (statement.kind == Kind::typed && !NetlistBuilder::is_op(statement)) {
      builder.operand(statement);
    } else {
      add_statement(builder, statement);
    }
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
      if (input != inputs_.end()) variable.type = graph_.type(input->second);
    }
    settle_types(netlist_, *scope_.ops);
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
    const Type type = variable.type;
    if (variable.kind != Variable::Kind::immediate) {
      return inputs_[variable.name] = graph_.add(Op::input, type, {graph_.keyword(variable.name)});
    }
    return inputs_[variable.name] = graph_.add_argument(type);
  }

  void add(const OpForm& form) {
    std::vector<Value> operands;
    for (const Operand& operand : form.operands) {
      const bool named = operand.kind == Operand::Kind::variable;
      operands.push_back(named ? values_[operand.variable]
                               : graph_.intern(operand.computed.literal));
    }
    const bool has_result = (*scope_.ops)[form.ops[0]].result != Sort::none;
    const Type type = has_result ? netlist_.variables[form.results[0]].type : Type();
    const uint32_t line = scope_.line_of(form.offset);
    const Value made = graph_.add(form.ops[0], type, operands, line);
    for (size_t i = 1; i < form.results.size(); ++i) {
      graph_.add(Op::result, netlist_.variables[form.results[i]].type, {made}, line);
    }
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
