// How the rules of one phase get in each other's way. These questions are put to the engine itself,
// on small graphs made from the rules' patterns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/rules/rule.h"
#include "prover/instance.h"
#include "prover/trial/probe.h"
#include "support/random.h"

namespace graft::prover {

struct Shadowing {
  std::vector<std::shared_ptr<const Rule>> takers;
  Graph graph;  // one that the rule matches
  bool at_inner_op = false;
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

  /// The rules that take every match of this one, at its root or at an inner op, if there are such.
  std::optional<Shadowing> find_shadowing(size_t rule) const;
  /// The rules that take a match from this one, where the phase then ends in another graph.
  std::vector<std::shared_ptr<const Rule>> find_rivals(size_t rule) const;
  /// Rewrites graphs that this rule matches with the whole phase.
  std::optional<Cycle> find_cycle(size_t rule) const;

 private:
  class ShadowSearch;

  bool settles_soon(Graph graph) const;
  /// Rewrites the graph with the phase. Gives the rule that fired first, unless `rule` fired at
  /// all.
  std::shared_ptr<const Rule> winner_over(size_t rule, Graph& graph) const;
  RuleSet with_rules(std::vector<std::shared_ptr<const Rule>> rules) const;

  const Phase& phase_;
  const std::shared_ptr<const OpTable> ops_;
  const Probe all_;
  std::vector<Immediate> numbers_;  // that tell its rules apart
};

/// What a pattern leaves open.
struct Variation {
  enum class Sharing : uint8_t { least, all, random };

  Sharing sharing = Sharing::least;  // which values also have a user outside the pattern
  bool wires = true;                 // for the inputs that can be wires or immediates
  std::vector<Immediate> numbers;    // for immediates to draw from; none makes them arguments
};

/// A small graph that holds the pattern of the instance. Its side conditions may or may not hold.
Graph specimen(const Instance& instance, const Variation& variation, Random& random);

/// Small numbers, and those at and beside each literal of these rules.
std::vector<Immediate> telling_numbers(std::span<const std::shared_ptr<const Rule>> rules);

/// Whether the rules leave an op that a phase forbids in any graph at all.
struct Gap {
  std::optional<Graph> graph;  // one that keeps the op; without it there is only no proof
  std::string reason;          // the types of that graph, or why there is no proof
};

/// Nothing if it is proved that no graph has the op after that phase of the rules.
std::optional<Gap> find_gap(const RuleSet& rules, size_t phase, Op op);

}  // namespace graft::prover
