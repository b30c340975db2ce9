// How the rules of one phase get in each other's way. Both questions are put to the engine itself,
// on small graphs made from the rules' patterns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/rules/rule.h"

namespace graft::prover {

struct Shadowing {
  std::vector<std::shared_ptr<const Rule>> takers;
  Graph graph;  // one that the rule matches
};

/// The earlier rules that take every op at which this one matches, if there are such.
std::optional<Shadowing> find_shadowing(const Phase& phase, size_t rule,
                                        const std::shared_ptr<const OpTable>& ops);

struct Cycle {
  std::vector<std::shared_ptr<const Rule>> rules;  // those that keep firing
  Graph graph;                                     // from which they never reach a fixpoint
  std::string first_rewrites;                      // as indented lines
};

/// Rewrites graphs that this rule matches with the whole phase.
std::optional<Cycle> find_cycle(const Phase& phase, size_t rule,
                                const std::shared_ptr<const OpTable>& ops);

}  // namespace graft::prover
