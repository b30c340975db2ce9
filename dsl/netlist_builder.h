#pragma once

#include <map>
#include <string_view>

#include "dsl/alternatives.h"
#include "dsl/scope.h"
#include "dsl/splice.h"

namespace graft {

/// Flattens the text of one netlist into op forms over the variables of a rule.
class NetlistBuilder {
 public:
  using Names = std::map<std::string_view, VariableId>;

  enum class Role : uint8_t {
    pattern,  // a new name binds what stands there
    result,   // every name must be bound, and immediates may be computed
    example,  // like `result`, but a new name is an input
  };

  /// With a chooser it takes what has alternatives: `?:`, computed types, and in a pattern named
  /// patterns, for which `forms` must be the pattern of the rule.
  NetlistBuilder(const Scope& scope, Rule& rule, Role role, std::vector<OpForm>& forms,
                 Odometer* chooser = nullptr)
      : scope_(scope), rule_(rule), role_(role), forms_(forms), chooser_(chooser) {}

  const Scope& scope() const { return scope_; }
  Rule& rule() const { return rule_; }
  std::span<const OpForm> forms() const { return forms_; }

  /// The names in sight, and for each class that was used the first op that it stood for.
  Names names;
  Names classes;

  VariableId new_variable(std::string_view name, Variable::Kind kind);
  /// Declares `x` or `#k`, a parameter of an op or a function.
  VariableId add_parameter(const Syntax& syntax);
  /// The variable of a name such as `x`, `%x`, `#k` or `xs...`.
  VariableId variable(const Syntax& syntax);
  /// Adds the op that `value` spells. Its first results are `results`, and the others get no name.
  VariableId add_op(const Syntax& value, std::vector<VariableId> results = {});
  Operand operand(const Syntax& syntax);
  Expression expression(const Syntax& syntax);
  TypeNote type_note(const Syntax& syntax);
  /// Orders the forms so that each follows those that it uses, except through `prev`.
  void sort_forms();

  static bool is_op(const Syntax& syntax);
  /// Whether it is the use of a named pattern, perhaps typed or `unshared`.
  bool is_pattern(const Syntax& syntax) const;
  bool has_spliced() const { return has_spliced_; }
  const SameValues& same_values() const { return same_values_; }

 private:
  /// Writes out one alternative. Returns its first result, or no variable if it has none.
  Operand add_pattern(const Syntax& value, std::span<const VariableId> targets);
  VariableId bound(const Syntax& name) const;
  size_t choose(const Syntax& place, size_t count);
  Expression branch(const Syntax& syntax);
  Expression inlined(const RuleFunction& function, const Syntax& call);
  Type scaled_type(const Syntax& call, VariableId model);
  void check_operands(OpForm& form, const Syntax& call);
  void check_operand(Op op, size_t index, const Operand& operand) const;
  void note_type(VariableId variable, const Syntax& type);

  const Scope& scope_;
  Rule& rule_;
  Role role_;
  std::vector<OpForm>& forms_;
  Odometer* chooser_;
  SameValues same_values_;
  bool has_spliced_ = false;
};

// What rules, named patterns and examples share: statements, and the conditions on them.

/// Adds `op(...)` or `names = op(...)`.
void add_statement(NetlistBuilder& builder, const Syntax& statement);

/// Adds the statements to the pattern and the conditions of the builder's rule. `held` are
/// variables that the caller keeps; they and the builder's names are renumbered if any merge.
void add_left_side(NetlistBuilder& builder, std::span<const Syntax> statements,
                   std::span<VariableId> held = {});

inline std::span<const Syntax> targets_of(const Syntax& assignment) {
  return std::span(assignment.children).first(assignment.children.size() - 1);
}

inline const Syntax& name_of(const Syntax& target) {
  return target.kind == Syntax::Kind::wire ? target[0] : target;
}

/// `variable : type`.
inline Condition type_condition(VariableId variable, TypeNote type, size_t offset) {
  return {.kind = Condition::Kind::has_type, .variable = variable, .type = type, .offset = offset};
}

/// A pattern whose parameters are `names`, and which matches where the statement does.
std::shared_ptr<const NamedPattern> compile_nameless_pattern(
    const Scope& scope, std::span<const std::string_view> names, const Syntax& statement);

}  // namespace graft
