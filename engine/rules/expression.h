#pragma once

#include "engine/rules/rule.h"
#include "engine/rules/term.h"

namespace graft {

/// Gives the variables of a rule their values.
class Bindings {
 public:
  virtual Datum value_of(VariableId variable) const = 0;
  /// The first result of a pattern on these values, or whether it matches if it has none.
  virtual Datum ask(const NamedPattern&, std::span<const Datum>) const {
    return Datum::undefined();
  }

 protected:
  ~Bindings() = default;
};

Datum evaluate(const Expression& expression, const Bindings& bindings, const Snapshot& snapshot);

/// The op that an arithmetic operator stands for; `dead` for a comparison.
Op op_for(Expression::Kind kind, bool floats);

/// Calls `visit` on the expression and on everything in it.
template <typename Visit>
void for_each_part(const Expression& expression, const Visit& visit) {
  visit(expression);
  for (const Expression& input : expression.inputs) for_each_part(input, visit);
}

/// Whether an immediate of a graph is what a literal of a rule says.
bool equals_literal(const Immediate& immediate, const Immediate& literal);

}  // namespace graft
