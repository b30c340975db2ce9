#pragma once

#include <memory>

#include "engine/analysis/alias_sets.h"
#include "engine/graph/graph.h"

namespace graft {

class SpeculativeRounds;
class Clocks;
class ClosedForms;
class ControlTree;
class Definitions;
class Dependences;
class Guards;
struct KnownCounters;
class Origins;
class Recurrences;
class Rounds;
struct TokenChains;
class TokenTurns;
class Users;

/// The analyses of one unchanging graph, each made when it is first asked for. Not for sharing
/// between threads. All but `users` and `alias_sets` need predicate form, in program order.
class Analyses {
 public:
  explicit Analyses(const Graph& analysed);
  ~Analyses();

  const Graph& graph;

  /// Lets a new user of them ask the solver as much as the first could.
  void renew_budgets();

  const Users& users();
  const AliasSets& alias_sets();
  Clocks& clocks();
  Rounds& rounds();
  const Origins& origins();
  const Definitions& definitions();
  /// Forms that are exact at the width of the value.
  ClosedForms& values();
  /// Forms that see through casts, and may be right in their low bits only.
  ClosedForms& addresses();
  KnownCounters& counters();
  Dependences& dependences();
  SpeculativeRounds& speculative_rounds();
  Guards& guards();
  const Recurrences& recurrences();
  const ControlTree& control_tree();
  const TokenChains& token_chains();
  const TokenTurns& token_turns();

 private:
  struct Made;
  std::unique_ptr<Made> made_;
};

}  // namespace graft
