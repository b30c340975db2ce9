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

/// Checks a declaration other than a phase, an example or an import, and enters its name.
void declare(Scope& scope, const Syntax& syntax);

}  // namespace graft
