// When each value of a predicate graph is valid, in the rounds up to the return.
//
// A clock is a formula over the conditions of a round and its states. A state says that it is the
// first round, or that some `prev` nodes are valid; those that are always fed together share one.
// A graph that came from control flow is in one state at a time, and the analysis proves that by
// induction where it can. Every answer errs towards "it can happen".
#pragma once

#include <vector>

#include "engine/analysis/bdd.h"
#include "engine/graph/graph.h"

namespace graft {

/// Whether it is the helper by which the conversion to steering form copies its first operand at
/// the pace of its second.
bool is_sample(const Graph& graph, NodeId id);

/// For each reserve with the feeds of an earlier one, that one. A mapped graph has a reserve of its
/// own for each reader.
std::vector<Value> equal_reserves(const Graph& graph);

class Clocks {
 public:
  explicit Clocks(const Graph& graph);
  /// The same clocks, for questions on another thread. `solved` must be asked none itself.
  explicit Clocks(const Clocks* solved)
      : bdd(&solved->bdd), graph_(solved->graph_), found_(solved->found_) {}

  /// The rounds in which the value is valid. For a store or a return, those in which it acts.
  Formula valid(Value value) const { return value.is_wire() ? valid(value.node()) : kAlways; }
  Formula valid(NodeId id) const { return found_->valid[id]; }
  /// The rounds in which a boolean is valid and true, or valid and false.
  Formula is_true(Value value) { return bdd.both(valid(value), truth(value)); }
  Formula is_false(Value value) { return bdd.without(valid(value), truth(value)); }
  Formula first_round() const { return states()[0].now; }
  Formula returning() const { return found_->returning; }

  bool possible(Formula clock) const { return bdd.satisfiable(clock, found_->known); }
  bool overlap(Formula a, Formula b) { return possible(bdd.both(a, b)); }
  bool implies(Formula a, Formula b) { return a == b || !possible(bdd.without(a, b)); }
  bool same(Formula a, Formula b) { return implies(a, b) && implies(b, a); }

  /// Whether the operand of a `prev` can be valid in the round of the return.
  bool feeds_past_return(Value feed) {
    return found_->sends_at_return && overlap(valid(feed), returning());
  }

  struct State {
    Formula now;
    Formula next;  // the rounds that this state follows
  };
  /// The first is the first round.
  const std::vector<State>& states() const { return found_->states; }
  bool one_state_at_a_time() const { return found_->known != States::any; }

  Bdd bdd;

 private:
  friend class ClockBuilder;

  Formula truth(Value value) const;

  struct Solution {
    std::vector<Formula> valid;
    std::vector<Formula> truth;  // of booleans, wherever they are valid
    std::vector<State> states;
    std::vector<Formula> argument_truth;
    Formula returning = kNever;
    States known = States::any;
    bool sends_at_return = true;  // asked once, as each single question spans the whole graph
  };

  const Graph& graph_;
  std::shared_ptr<Solution> found_;
};

/// Throws for a predicate graph in which an op's operands can never be valid together, or a phi
/// gets a second valid input whenever it gets a certain one. Accepts what it cannot decide, and
/// graphs of other forms.
void verify_clocks(const Graph& graph);

}  // namespace graft
