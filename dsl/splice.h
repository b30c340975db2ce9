// Writes an alternative of a named pattern out in the rule that uses it.
#pragma once

#include <span>
#include <utility>

#include "engine/rules/named_pattern.h"

namespace graft {

/// Two variables of a rule that an alternative shows to be one value.
using SameValues = std::vector<std::pair<VariableId, VariableId>>;

struct Spliced {
  std::vector<Operand> results;
  std::map<std::string_view, VariableId> classes;
};

/// `targets` are the variables for the first results. Messages point at `offset`. Throws a
/// Contradiction if an argument can never be what the alternative wants.
Spliced splice(const NamedPattern::Alternative& alternative, std::span<const Operand> arguments,
               std::span<const VariableId> targets, size_t offset, Rule& rule, SameValues& same);

/// Makes one variable of each pair in the left side of the rule. Returns each variable's new id.
std::vector<VariableId> merge_variables(Rule& rule, const SameValues& same);

}  // namespace graft
