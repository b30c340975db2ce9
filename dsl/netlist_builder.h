#pragma once

#include <map>
#include <string_view>

#include "dsl/scope.h"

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

  NetlistBuilder(const Scope& scope, Rule& rule, Role role, std::vector<OpForm>& forms)
      : scope_(scope), rule_(rule), role_(role), forms_(forms) {}

  /// The names in sight, and for each class that was used the first op that it stood for.
  Names names;
  Names classes;

  VariableId new_variable(std::string_view name, Variable::Kind kind);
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

 private:
  VariableId bound(const Syntax& name) const;
  void check_operands(OpForm& form, const Syntax& call);
  void check_operand(Op op, size_t index, const Operand& operand) const;
  void note_type(VariableId variable, const Syntax& type);

  const Scope& scope_;
  Rule& rule_;
  Role role_;
  std::vector<OpForm>& forms_;
};

}  // namespace graft
