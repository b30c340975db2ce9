// `pattern NAME(parameters) = alternative | ...`, after checking.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/rules/expression.h"

namespace graft {

struct NamedPattern {
  /// The left side of a rule. The named patterns that it uses are already written out in it.
  struct Alternative {
    Rule netlist;
    std::vector<VariableId> parameters;
    std::vector<VariableId> results;
    /// For each class that it names, the op that stands for it.
    std::map<std::string_view, VariableId> classes;
  };

  std::string name;
  size_t parameters = 0;
  size_t results = 0;
  std::vector<Alternative> alternatives;
  // With the patterns that it asks like terms: its ops and conditions, and how deep those nest.
  size_t weight = 0;
  size_t depth = 1;
};

/// Calls `visit` on each pattern that a condition of the rule asks like a term.
template <typename Visit>
void for_each_asked_pattern(const Rule& rule, const Visit& visit) {
  for (const Condition& condition : rule.conditions) {
    for_each_part(condition.expression, [&](const Expression& part) {
      if (part.pattern != nullptr) visit(*part.pattern);
    });
  }
}

}  // namespace graft
