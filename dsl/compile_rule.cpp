#include <fmt/core.h>

#include <algorithm>

#include "dsl/compile.h"
#include "dsl/netlist_builder.h"
#include "engine/match/plan.h"
#include "engine/rules/traits.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;
using Role = NetlistBuilder::Role;

class RuleCompiler {
 public:
  RuleCompiler(const Scope& scope, const Syntax& syntax, Odometer& chooser)
      : scope_(scope),
        syntax_(syntax),
        rule_{.name = std::string(syntax[0].text), .place = scope.place(syntax[0])},
        left_(scope, rule_, Role::pattern, rule_.pattern, &chooser),
        right_(scope, rule_, Role::result, rule_.made, &chooser) {}

  Rule run() {
    add_left_side(left_, syntax_[1].children);
    if (rule_.pattern.empty()) rule_.place.fail("a rule must match at least one op");
    make_right_side(syntax_[2]);
    infer_types(rule_, *scope_.ops);
    const size_t conditions = rule_.conditions.size();
    demand_inner_types();
    if (rule_.conditions.size() != conditions) infer_types(rule_, *scope_.ops);
    require_connected(rule_);
    return std::move(rule_);
  }

 private:
  void make_right_side(const Syntax& side) {
    right_.names = left_.names;
    right_.classes = left_.classes;
    const auto first_new = static_cast<VariableId>(rule_.variables.size());
    for (const Syntax& statement : side.children) {
      if (statement.kind != Kind::assignment) {
        scope_.fail(statement,
                    "after '=>' each line is 'name = value'; conditions stand before it");
      }
      for (const Syntax& target : targets_of(statement)) define(name_of(target), first_new);
    }
    std::map<VariableId, Operand> aliases;
    for (const Syntax& statement : side.children) {
      std::vector<VariableId> results;
      for (const Syntax& target : targets_of(statement)) {
        const std::string_view name = name_of(target).text;
        results.push_back(name == "_" ? right_.new_variable("", Variable::Kind::wire)
                                      : right_.names.at(name));
      }
      const Syntax& value = statement.children.back();
      if (NetlistBuilder::is_op(value) || results.size() > 1) {
        right_.add_op(value, results);
      } else if (const Operand alias = right_.operand(value); alias.kind != Operand::Kind::list) {
        aliases[results[0]] = alias;
      } else {
        scope_.fail(value, "a list cannot replace one value");
      }
    }
    if (rule_.replacements.empty()) {
      scope_.fail(side, "the rule replaces nothing: define a name of its pattern again after '=>'");
    }
    // `?:` and computed types have left conditions here too.
    for (Condition& condition : rule_.conditions) {
      read_matched_values(condition.expression, first_new, condition.offset);
      if (condition.kind != Condition::Kind::has_type) continue;
      Expression model{.kind = Expression::Kind::variable, .variable = condition.variable};
      read_matched_values(model, first_new, condition.offset);
      condition.variable = model.variable;
    }
    for (auto& [name, alias] : aliases)
      read_matched_values(alias.computed, first_new, alias.offset);
    for (OpForm& form : rule_.made) {
      for (Operand& operand : form.operands)
        read_matched_values(operand.computed, first_new, operand.offset);
    }
    for (Replacement& replacement : rule_.replacements) resolve(replacement.new_value, aliases);
    for (OpForm& form : rule_.made) {
      for (Operand& operand : form.operands) resolve(operand, aliases);
    }
    right_.sort_forms();
  }

  /// An immediate is computed before anything is made, so there a name has its old value.
  void read_matched_values(Expression& expression, VariableId first_new, size_t offset) const {
    for (Expression& input : expression.inputs) read_matched_values(input, first_new, offset);
    if (expression.kind != Expression::Kind::variable || expression.variable < first_new) return;
    const auto replaced = std::ranges::find_if(rule_.replacements, [&](const Replacement& one) {
      return one.new_value.variable == expression.variable;
    });
    if (replaced == rule_.replacements.end()) {
      scope_.source->fail(
          offset, fmt::format("'{}' is made after '=>', so an immediate cannot be computed from it",
                              rule_.variables[expression.variable].name));
    }
    expression.variable = replaced->old_value;
  }

  /// A new op fixes the types of the loads and casts inside it. Those of the pattern that it
  /// swallows must have the same, or the rule would change their width unseen.
  void demand_inner_types() {
    const OpTable& ops = *scope_.ops;
    std::vector<BodyStep> typed;
    for (const OpForm& form : rule_.made) {
      for (const BodyStep& step : ops[form.ops[0]].body) {
        if (ops[step.op].result == Sort::given && !step.type.is_none()) typed.push_back(step);
      }
    }
    for (const OpForm& form : rule_.pattern) {
      const auto step = std::find_if(typed.begin(), typed.end(), [&](const BodyStep& inner) {
        return inner.op == form.ops[0] || (ops[inner.op].reads && ops[form.ops[0]].reads);
      });
      if (step == typed.end() || !is_swallowed(form.results[0])) continue;
      rule_.conditions.push_back(type_condition(form.results[0], {step->type}, form.offset));
      typed.erase(step);
    }
  }

  /// Whether nothing after `=>` has the type of this value.
  bool is_swallowed(VariableId id) const {
    const auto alike = [&](VariableId other) {
      return other != kNoVariable &&
             rule_.variables[other].type_group == rule_.variables[id].type_group;
    };
    return rule_.variables[id].type.is_none() &&
           std::ranges::none_of(rule_.made, [&](const OpForm& form) {
             return alike(form.results[0]) ||
                    std::ranges::any_of(form.operands, alike, &Operand::variable);
           });
  }

  void define(const Syntax& name, VariableId first_new) {
    if (name.text == "_") return;
    const VariableId made = right_.new_variable(name.text, Variable::Kind::wire);
    const auto [entry, added] = right_.names.try_emplace(name.text, made);
    if (added) return;
    if (entry->second >= first_new)
      scope_.fail(name, fmt::format("'{}' is defined twice", name.text));
    if (definition_of(entry->second, rule_.pattern) == nullptr) {
      scope_.fail(name, fmt::format("'{}' is an input of the pattern; only the result of a matched "
                                    "op can be replaced",
                                    name.text));
    }
    rule_.replacements.push_back({entry->second, {.variable = made, .offset = name.offset}});
    entry->second = made;
  }

  void resolve(Operand& operand, const std::map<VariableId, Operand>& aliases) const {
    for (size_t steps = 0; aliases.contains(operand.variable); ++steps) {
      if (steps > aliases.size()) {
        scope_.source->fail(operand.offset, "this name is defined as itself");
      }
      operand = aliases.at(operand.variable);
    }
  }

  const Scope& scope_;
  const Syntax& syntax_;
  Rule rule_;
  NetlistBuilder left_;
  NetlistBuilder right_;
};

}  // namespace

std::vector<Rule> compile_rule(const Scope& scope, const Syntax& syntax) {
  std::vector<Rule> rules;
  for_each_combination(scope, syntax[0], [&](Odometer& chooser) {
    rules.push_back(RuleCompiler(scope, syntax, chooser).run());
  });
  return rules;
}

}  // namespace graft
