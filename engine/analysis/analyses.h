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

/// The analyses of one unchanging graph, each made when it is first asked for. All but `users` and
/// `alias_sets` need predicate form, in program order. Those of the whole graph are made once.
/// The others learn only what they are asked, and spend budgets on
/// it, so each region of the graph has its own, and one thread.
class Analyses {
 public:
  explicit Analyses(const Graph& analysed);
  /// For a region. `whole` must outlive it, and may have many at a time.
  explicit Analyses(const Analyses* whole);
  ~Analyses();

  const Graph& graph;

  // Of the whole graph.
  const Users& users();
  const AliasSets& alias_sets();
  const Origins& origins();
  const Recurrences& recurrences();
  const Guards& guards();
  const ControlTree& control_tree();
  const TokenChains& token_chains();
  const TokenTurns& token_turns();

  // Of the region. Only the clock of each value is shared.
  Clocks& clocks();
  Rounds& rounds();
  const Definitions& definitions();
  /// Forms that are exact at the width of the value.
  ClosedForms& values();
  /// Forms that see through casts, and may be right in their low bits only.
  ClosedForms& addresses();
  KnownCounters& counters();
  Dependences& dependences();
  SpeculativeRounds& speculative_rounds();
  /// Holds an answer for as long as the region lasts.
  std::span<const Value> keep(std::vector<Value> list);

 private:
  struct Shared;
  struct Own;

  std::unique_ptr<Shared> owned_;  // null for a region
  Shared& shared_;
  std::unique_ptr<Own> own_;
};

}  // namespace graft
