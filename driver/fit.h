// Rewrites a graph onto the ops and capabilities that an array has.
#pragma once

#include <set>

#include "driver/moves.h"

namespace graft {

class Fitter {
 public:
  /// For steering form only arithmetic and memory are fitted, as the rest is yet to be converted.
  Fitter(const Rulebook& rules, const Array& array, Target target);

  /// Replaces what the array cannot run. If no rule leads to a graph that it can, the ops for which
  /// none is known stay, so that the mapper's message names them. Call `legalize` next.
  void fit(Rewritten& draft, const RewriteOptions& options) const;

  /// Whether one of the user's rules makes this op. Such a fusion is meant to stay.
  bool made_by_user(Op op) const { return std::ranges::count(made_by_user_, op) != 0; }

 private:
  std::vector<NodeId> places(const Graph& graph) const;
  /// Leaves the ops of `given_up` alone. At a limit it adds at least one to them, and returns
  /// false.
  bool try_fit(Rewritten& draft, std::set<Op>& given_up, const RewriteOptions& options) const;

  const Array& array_;
  Target target_;
  Moves moves_;
  std::vector<Op> made_by_user_;
};

}  // namespace graft
