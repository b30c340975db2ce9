// Whether the rules leave an op that a phase forbids in any graph at all.
#pragma once

#include <optional>
#include <string>

#include "engine/rules/rule.h"

namespace graft::prover {

struct Gap {
  std::optional<Graph> graph;  // one that keeps the op; without it there is only no proof
  std::string reason;          // the types of that graph, or why there is no proof
};

/// Nothing if it is proved that no graph has the op after that phase of the rules.
std::optional<Gap> find_gap(const RuleSet& rules, size_t phase, Op op);

}  // namespace graft::prover
