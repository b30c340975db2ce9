// What a rule and a named pattern share: ops to match, and conditions on them.
#pragma once

#include "dsl/netlist_builder.h"

namespace graft {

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

/// A pattern whose parameters are `names`, and which matches where the statement does.
std::shared_ptr<const NamedPattern> compile_nameless_pattern(
    const Scope& scope, std::span<const std::string_view> names, const Syntax& statement);

}  // namespace graft
