// Chooses, place by place, among equivalent graphs by what they cost on an array.
#pragma once

#include <vector>

#include "driver/cost.h"
#include "driver/fit.h"
#include "driver/recipe.h"

namespace graft {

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
