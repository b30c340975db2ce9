// The ops that a rule or a named pattern matches, and the conditions on them.
#include <fmt/core.h>

#include <algorithm>

#include "dsl/netlist_builder.h"
#include "engine/match/plan.h"
#include "engine/rules/traits.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;

/// Whether the text has a named pattern outside the arguments of terms.
bool uses_pattern(const NetlistBuilder& builder, const Syntax& syntax) {
  return builder.is_pattern(syntax) ||
         std::ranges::any_of(syntax.children,
                             [&](const Syntax& child) { return uses_pattern(builder, child); });
}

void collect_bound_names(const NetlistBuilder& builder, const Syntax& syntax,
                         std::vector<std::string_view>& names) {
  if (syntax.kind == Kind::name && builder.names.contains(syntax.text) &&
      std::ranges::count(names, syntax.text) == 0) {
    names.push_back(syntax.text);
  }
  for (size_t i = syntax.kind == Kind::call ? 1 : 0; i < syntax.children.size(); ++i) {
    collect_bound_names(builder, syntax[i], names);
  }
}

/// Whether the statement matches, with the names that are bound so far.
Expression matches(NetlistBuilder& builder, const Syntax& statement) {
  std::vector<std::string_view> names;
  collect_bound_names(builder, statement, names);
  Expression asked{.kind = Expression::Kind::pattern,
                   .pattern = compile_nameless_pattern(builder.scope(), names, statement)};
  require_connected(*asked.pattern, builder.scope().place(statement));
  for (const std::string_view name : names) {
    asked.inputs.push_back({.kind = Expression::Kind::variable, .variable = builder.names[name]});
  }
  return asked;
}

Condition absence(NetlistBuilder& builder, const Syntax& statement) {
  Condition condition{.offset = statement.offset};
  const Syntax& denied = statement[0];
  const bool assignment = denied.kind == Kind::assignment;
  const bool has_pattern = assignment ? uses_pattern(builder, denied) : builder.is_pattern(denied);
  if (has_pattern || !assignment) {
    condition.expression = {
        .kind = Expression::Kind::logical_not,
        .inputs = {has_pattern ? matches(builder, denied) : builder.expression(denied)}};
    return condition;
  }
  condition.kind = Condition::Kind::absent;
  Rule& rule = builder.rule();
  NetlistBuilder inner(builder.scope(), rule, NetlistBuilder::Role::pattern, condition.ops);
  inner.names = builder.names;
  inner.classes = builder.classes;
  const size_t conditions = rule.conditions.size();
  add_statement(inner, denied);
  if (rule.conditions.size() != conditions) {
    builder.scope().fail(statement, "'unless' takes no types");
  }
  return condition;
}

void add_condition(NetlistBuilder& builder, const Syntax& statement) {
  Condition condition{.offset = statement.offset};
  if (statement.kind == Kind::if_) {
    condition.expression = builder.expression(statement[0]);
  } else if (statement.kind == Kind::let) {
    condition.kind = Condition::Kind::binds;
    condition.expression = builder.expression(statement[1]);
    condition.variable = builder.variable(statement[0]);
  } else if (statement.kind == Kind::unless) {
    condition = absence(builder, statement);
  } else {
    if (statement.kind == Kind::typed && !NetlistBuilder::is_op(statement)) {
      builder.operand(statement);
    }
    return;
  }
  builder.rule().conditions.push_back(std::move(condition));
}

/// A named pattern may bring an op for a value that is an immediate, or already has one.
void require_one_op_each(const Rule& rule) {
  for (const OpForm& form : rule.pattern) {
    for (const VariableId result : form.results) {
      if (definition_of(result, rule.pattern) == &form &&
          rule.variables[result].kind != Variable::Kind::immediate) {
        continue;
      }
      contradict(*rule.place.source, form.offset,
                 "this op gives a value that is an immediate, or that another op gives");
    }
  }
}

}  // namespace

void add_statement(NetlistBuilder& builder, const Syntax& statement) {
  if (statement.kind != Kind::assignment) {
    builder.add_op(statement);
    return;
  }
  std::vector<VariableId> results;
  for (const Syntax& target : targets_of(statement)) {
    results.push_back(target.text == "_" ? builder.new_variable("", Variable::Kind::any)
                                         : builder.variable(target));
    if (definition_of(results.back(), builder.forms()) != nullptr) {
      builder.scope().fail(target, fmt::format("'{}' is defined twice", name_of(target).text));
    }
    if (builder.rule().variables[results.back()].kind == Variable::Kind::immediate &&
        !builder.is_pattern(statement.children.back())) {
      contradict(*builder.scope().source, target.offset, "an immediate is not the result of an op");
    }
  }
  builder.add_op(statement.children.back(), results);
}

void add_left_side(NetlistBuilder& builder, std::span<const Syntax> statements,
                   std::span<VariableId> held) {
  // Ops first, so that a condition may stand before the op that binds its names.
  for (const Syntax& statement : statements) {
    if (statement.kind == Kind::assignment || NetlistBuilder::is_op(statement)) {
      add_statement(builder, statement);
    }
  }
  for (const Syntax& statement : statements) add_condition(builder, statement);
  if (!builder.has_spliced()) return;
  const std::vector<VariableId> ids = merge_variables(builder.rule(), builder.same_values());
  for (auto* names : {&builder.names, &builder.classes}) {
    for (auto& entry : *names) entry.second = ids[entry.second];
  }
  for (VariableId& id : held) id = ids[id];
  require_one_op_each(builder.rule());
}

}  // namespace graft
