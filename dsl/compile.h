// Checks each kind of declaration, and turns it from syntax into what the engine takes.
#pragma once

#include "dsl/scope.h"
#include "engine/rules/named_pattern.h"

namespace graft {

/// One rule for each alternative.
std::vector<Rule> compile_rule(const Scope& scope, const Syntax& syntax);
std::vector<Rule> compile_fuse(const Scope& scope, const Syntax& name);
NamedPattern compile_pattern(const Scope& scope, const Syntax& syntax);
RuleFunction compile_function(const Scope& scope, const Syntax& syntax);
Example compile_example(const Scope& scope, const Syntax& syntax, Form form);
/// For `op`, `helper` and a table of numbers.
OpInfo compile_op(const Scope& scope, const Syntax& syntax);

/// Fills in what the ops say of each variable's type. Throws if they contradict each other.
void infer_types(Rule& rule, const OpTable& ops);
/// Gives every variable and literal a type: i32, f32 or a pointer where nothing says.
void settle_types(Rule& netlist, const OpTable& ops);

/// Checks a declaration other than a phase, an example or an import, and enters its name.
void declare(Scope& scope, const Syntax& syntax);

}  // namespace graft
