// How the rules of one phase get in each other's way. Both questions are put to the engine itself,
// on small graphs made from the rules' patterns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/rules/rule.h"
#include "prover/trial/probe.h"

namespace graft::prover {

struct Shadowing {
  std::vector<std::shared_ptr<const Rule>> takers;
  Graph graph;  // one that the rule matches
};

struct Cycle {
  std::vector<std::shared_ptr<const Rule>> rules;  // those that keep firing
  Graph graph;                                     // from which they never reach a fixpoint
  std::string first_rewrites;                      // as indented lines
};

/// The phase is compiled once, so that a question about a rule costs only what that rule meets.
class Interplay {
 public:
  Interplay(const Phase& phase, std::shared_ptr<const OpTable> ops);

  /// The earlier rules that take every op at which this one matches, if there are such.
  std::optional<Shadowing> find_shadowing(size_t rule) const;
  /// Rewrites graphs that this rule matches with the whole phase.
  std::optional<Cycle> find_cycle(size_t rule) const;

 private:
  class ShadowSearch;

  bool settles_soon(Graph graph) const;

  const Phase& phase_;
  const std::shared_ptr<const OpTable> ops_;
  const Probe all_;
};

}  // namespace graft::prover
