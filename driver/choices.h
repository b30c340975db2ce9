// Chooses, place by place, among equivalent graphs by what they cost on an array.
#pragma once

#include <climits>
#include <vector>

#include "driver/moves.h"
#include "driver/recipe.h"
#include "engine/analysis/alias_sets.h"

namespace graft {

inline constexpr int kNoBound = INT_MAX;

/// What a graph costs on an array, as far as that is known without mapping it.
struct Cost {
  int ii = kNoBound;  // the bound on II; kNoBound if the array cannot run the graph
  size_t ops = 0;
  size_t routes = 0;
  int least_ii = 0;  // that the number of ops allows
  /// The cycles that a round needs at the bottleneck: the slowest recurrences, or the ops that
  /// share a few tiles.
  double pace = 0;
  std::vector<NodeId> critical;  // the ops of the bottleneck
};

/// The values that must reach an op: one for each wire, and for each feed of a reserve.
size_t route_count(const Graph& graph);

/// How many ops could store, fault or return in the rounds after the return. Only in lock step
/// does a schedule keep them from it for free.
size_t late_hazards(const Graph& graph);

/// Of a legal graph.
Cost cost_of(const Graph& graph, const Array& array);

class Chooser {
 public:
  struct Improvement {
    Rewritten draft;  // not yet fitted
    Choices choices;
    int undone = 0;  // how many of the user's fusions it takes apart
  };

  Chooser(const Rulebook& rules, const Array& array, const Fitter& fitter);

  bool has_rules() const { return !moves_.empty(); }

  /// Graphs that cost less than `start`: for each bound on II that was reached, that of the fewest
  /// ops. `effort` scales how many are tried.
  std::vector<Improvement> improve(const Rewritten& start, double effort) const;

  /// Makes the same choices again.
  void replay(Rewritten& draft, const Choices& choices, const RewriteOptions& options) const;

 private:
  class MoveSearch;
  struct OfferedMoves;

  OfferedMoves options_at(Graph& graph) const;
  bool take(Rewritten& draft, const OfferedMoves& offered, uint32_t choice,
            const RewriteOptions& options) const;

  const Array& array_;
  const Fitter& fitter_;
  Moves moves_;
  int least_ii_ = 1;
  std::vector<Op> forbidden_;  // by the user
};

}  // namespace graft
