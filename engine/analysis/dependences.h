// Which memory accesses of a predicate graph can name one element, and how many rounds apart.
#pragma once

#include <functional>
#include <map>

#include "engine/analysis/analyses.h"
#include "engine/analysis/counters.h"
#include "engine/analysis/ranges.h"

namespace graft {

class Dependences {
 public:
  explicit Dependences(Analyses& analyses) : analyses_(analyses) {}

  /// Whether the two can touch one element in one round, and one of them writes.
  bool within_round(NodeId a, NodeId b);

  /// The fewest rounds, at least 1, after which `later` can touch an element that `earlier` did,
  /// if one of them writes. Otherwise Rounds::kNoWay.
  int across_rounds(NodeId earlier, NodeId later);

  /// The same in iterations of one run of a loop that has both, and whose header is valid on this
  /// clock. `changes` says whether a node gets new values within the loop.
  int across_iterations(NodeId earlier, NodeId later, Formula header,
                        const std::function<bool(Value)>& changes);

  /// Whether a dependence between the two follows from their addresses. If not, it is only assumed,
  /// as they could not be compared.
  bool is_known(NodeId a, NodeId b);

 private:
  class Meeting;

  struct Addresses {
    ClosedForm earlier;
    ClosedForm later;
    unsigned width;

    /// `earlier - later` while no symbol changes, if that is a number.
    std::optional<uint64_t> offset() const;
  };
  /// A symbol's constant step, and the fewest rounds between the accesses if it starts anew.
  struct Stepping {
    int64_t step;
    int over_restart;
  };

  const std::optional<ClosedForm>& address_of(NodeId access);
  std::optional<Addresses> addresses(NodeId earlier, NodeId later);
  std::optional<Stepping> stepping(Value symbol, Formula from, Formula to);
  /// The fewest rounds between the two with one on `event` between them.
  int over(Formula event, bool delayed, Formula from, Formula to);
  int over_change(Value symbol, Formula from, Formula to);
  /// For a symbol whose step comes at run time, and is known to change the address.
  std::optional<int> over_restart_if_it_moves(Value symbol, const Addresses& pair, Formula from,
                                              Formula to);
  int by_offset(const Addresses& pair, Formula from, Formula to, bool& is_exact);
  int by_solver(const Addresses& pair, Formula from, Formula to);
  /// Whether the symbol keeps its value from the first index of a loop_control to the last.
  bool is_steady(Value symbol, const CountingOp& loop);
  /// The integer compares that have one outcome in all rounds of a clock.
  const std::vector<KnownTest>& tests_on(Formula clock);

  Analyses& analyses_;
  std::map<Formula, std::vector<KnownTest>> tests_;
  std::map<NodeId, std::optional<ClosedForm>> addresses_;
  int questions_left_ = 256;  // for the solver; a large graph has very many pairs
};

}  // namespace graft
