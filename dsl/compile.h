// Checks each kind of declaration, and turns it from syntax into what the engine takes.
#pragma once

#include "dsl/scope.h"

namespace graft {

Rule compile_rule(const Scope& scope, const Syntax& syntax);
Example compile_example(const Scope& scope, const Syntax& syntax, Form form);
/// For `op` and `helper`.
OpInfo compile_op(const Scope& scope, const Syntax& syntax);

}  // namespace graft
