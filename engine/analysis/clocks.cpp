// The states are found by partition refinement. The first guess is that all reserves are valid
// together, and that every carried boolean is true. A pass computes each clock under the guess,
// splits the groups whose members are fed in different rounds, and drops the booleans that can be
// fed a false. A guess that survives a pass holds in the first round and passes from each round to
// the next, so it holds in all. Groups only ever split, and after a fixed number of passes each
// reserve gets its own, which assumes nothing.
#include "engine/analysis/clocks.h"

#include <algorithm>
#include <cassert>
#include <map>
#include <set>
#include <tuple>

#include "engine/graph/compare.h"

namespace graft {

bool is_sample(const Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  return op >= Op::first_declared && graph.info(id).name == "sample" && !graph.ops->has_meaning(op);
}

std::vector<Value> equal_reserves(const Graph& graph) {
  std::vector<Value> equal(graph.size());
  const auto is_less = [&](NodeId a, NodeId b) {
    return std::ranges::lexicographical_compare(graph.operands(a), graph.operands(b));
  };
  std::set<NodeId, decltype(is_less)> first(is_less);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op != Op::prev) continue;
    if (const NodeId earliest = *first.insert(first.end(), id); earliest != id)
      equal[id] = Value::wire(earliest);
  }
  return equal;
}

/// Guesses that all states are one and all carried booleans true, and refines until that holds.
class ClockBuilder {
 public:
  ClockBuilder(Clocks& clocks, bool stop_at_return)
      : clocks_(clocks),
        found_(*clocks.found_),
        graph_(clocks.graph_),
        bdd_(clocks.bdd),
        stop_at_return_(stop_at_return),
        source_(equal_reserves(graph_)),
        carrier_of_(graph_.size(), kNoCarrier) {
    find_carriers();
  }

  void run() {
    for (int pass = 0;; ++pass) {
      assert(pass <= kMaxPasses);
      if (pass == kMaxPasses) give_up_guessing();
      evaluate();
      if (!refine()) break;
    }
    prove_one_state();
    if (!clocks_.one_state_at_a_time() && !stop_at_return_ && find_overruns()) {
      evaluate();
      for (Carrier& carrier : carriers_) note_next(carrier);
      prove_one_state();
    }
  }

 private:
  static constexpr int kMaxPasses = 12;
  static constexpr uint32_t kMaxGroupsToCompare = 64;
  static constexpr uint32_t kNoCarrier = UINT32_MAX;

  /// A node that remembers something of the round before: a `prev`, or a loop that runs once.
  struct Carrier {
    NodeId node = kNoNode;
    uint32_t group = 0;
    bool always_true = false;
    bool only_paces_loops = false;  // so a false is as good as no value
    Formula next = kNever;
  };

  void find_carriers() {
    enum : uint8_t { as_value = 1, as_parent = 2, as_bound = 4 };
    std::vector<uint8_t> readers(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const auto operands = graph_.operands(id);
      const Op op = graph_[id].op;
      for (size_t i = 0; i < operands.size(); ++i) {
        if (!operands[i].is_wire()) continue;
        readers[operands[i].node()] |= op != Op::loop_control ? as_value
                                       : i == 0               ? as_parent
                                                              : as_bound;
      }
      const bool copies = op == Op::grant_predicate || op == Op::grant_once ||
                          op == Op::grant_always || op == Op::constant || is_sample(graph_, id);
      if (!source_[id]) source_[id] = copies ? source(operands[0]) : Value::wire(id);
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      // No clock depends on a bound, whose state would only overlap that of its loop.
      if (graph_[id].op == Op::prev ? readers[id] == as_bound : !runs_once(id)) continue;
      carrier_of_[id] = static_cast<uint32_t>(carriers_.size());
      const bool boolean = graph_[id].op == Op::prev && graph_[id].type.is_boolean();
      carriers_.push_back({id, 0, boolean, boolean && readers[id] == as_parent});
    }
  }

  bool runs_once(NodeId id) const {
    return graph_[id].op == Op::loop_control && graph_[id].runs_once != 0;
  }
  Value source(Value value) const { return value.is_wire() ? source_[value.node()] : value; }

  void give_up_guessing() {
    group_count_ = 0;
    for (Carrier& carrier : carriers_) {
      carrier.group = group_count_++;
      carrier.always_true = false;
    }
  }

  void evaluate() {
    bdd_.clear();
    comparisons_.clear();
    state_of_group_.assign(group_count_, 0);
    overrun_of_group_.assign(group_count_, kNever);
    found_.valid.assign(graph_.size(), kNever);
    found_.truth.assign(graph_.size(), kAlways);
    found_.returning = kNever;
    found_.argument_truth.clear();
    for (const Type type : graph_.arguments) {
      found_.argument_truth.push_back(type.is_boolean() ? bdd_.new_condition() : kAlways);
    }
    found_.states = {{bdd_.new_state(), kNever}};
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].type.is_boolean()) found_.truth[id] = truth_of(id);
      found_.valid[id] = validity_of(id);
      if (is_return(graph_[id].op)) {
        found_.returning = bdd_.either(found_.returning, found_.valid[id]);
      }
    }
  }

  Formula state_of(NodeId id) {
    const uint32_t group = carriers_[carrier_of_[id]].group;
    if (!covered_.contains(group)) return own_state(group);
    Formula& clock = overrun_of_group_[group];
    if (clock != kNever) return clock;
    clock = bdd_.without(bdd_.new_condition(), clocks_.first_round());
    for (const uint32_t other : covered_[group]) clock = bdd_.either(clock, own_state(other));
    return clock;
  }

  Formula own_state(uint32_t group) {
    uint32_t& state = state_of_group_[group];
    if (state == 0) {
      state = static_cast<uint32_t>(found_.states.size());
      found_.states.push_back({bdd_.new_state(), kNever});
    }
    return found_.states[state].now;
  }

  Formula validity_of(NodeId id) {
    const auto operands = graph_.operands(id);
    const auto fold = [&](Formula start, Formula (Bdd::*join)(Formula, Formula)) {
      for (const Value value : operands) start = (bdd_.*join)(start, clocks_.valid(value));
      return start;
    };
    switch (graph_[id].op) {
      case Op::dead:
        return kNever;
      case Op::prev: {
        if (carrier_of_[id] == kNoCarrier) return bdd_.new_condition();
        const Carrier& carrier = carriers_[carrier_of_[id]];
        const bool hides_false = carrier.only_paces_loops && !carrier.always_true;
        const Formula state = state_of(id);
        return hides_false ? bdd_.either(state, bdd_.new_condition()) : state;
      }
      case Op::phi:
      case Op::phi_start:
        return fold(kNever, &Bdd::either);
      case Op::grant_predicate:
        return bdd_.both(clocks_.valid(operands[0]), clocks_.is_true(operands[1]));
      case Op::grant_once:
        return first_time(clocks_.valid(operands[0]));
      case Op::loop_control: {
        const Formula steps = steps_of(id);
        more_ = bdd_.new_condition();
        return bdd_.both(steps, more_);
      }
      case Op::result:
        if (graph_.op(operands[0]) == Op::loop_control) return steps_of(operands[0].node());
        return graph_.info(operands[0].node()).lenient ? bdd_.new_condition()
                                                       : clocks_.valid(operands[0]);
      default:
        return graph_.info(id).lenient ? bdd_.new_condition() : fold(kAlways, &Bdd::both);
    }
  }

  Formula steps_of(NodeId loop) {
    const Formula parent = clocks_.is_true(graph_.operand(loop, 0));
    if (!runs_once(loop)) return parent;
    return bdd_.both(parent, bdd_.either(clocks_.first_round(), state_of(loop)));
  }

  Formula first_time(Formula clock) {
    const Formula first = clocks_.first_round();
    if (bdd_.without(first, clock) == kNever) return first;
    if (bdd_.without(clock, first) == kNever) return clock;
    return bdd_.both(clock, bdd_.either(first, bdd_.new_condition()));
  }

  Formula truth_of(NodeId id) {
    const auto operands = graph_.operands(id);
    const auto of = [&](size_t i) { return clocks_.truth(operands[i]); };
    switch (graph_[id].op) {
      case Op::constant:
      case Op::grant_once:
      case Op::grant_always:
        return of(0);
      case Op::grant_predicate:
        return bdd_.without(of(1), of(0)) == kNever ? kAlways : of(0);
      case Op::not_:
        return bdd_.negate(of(0));
      case Op::and_:
        return bdd_.both(of(0), of(1));
      case Op::or_:
        return bdd_.either(of(0), of(1));
      case Op::sel:
        return bdd_.choose(of(0), of(1), of(2));
      case Op::icmp:
      case Op::fcmp:
        return comparison(id);
      case Op::phi:
      case Op::phi_start: {
        Formula truth = operands.empty() ? kAlways : of(0);
        for (size_t i = 1; i < operands.size(); ++i) {
          truth = bdd_.choose(clocks_.valid(operands[i]), of(i), truth);
        }
        return truth;
      }
      case Op::prev: {
        if (carrier_of_[id] == kNoCarrier) return bdd_.new_condition();
        const Carrier& carrier = carriers_[carrier_of_[id]];
        if (carrier.always_true) return kAlways;
        return carrier.only_paces_loops ? state_of(id) : bdd_.new_condition();
      }
      case Op::result:
        return graph_.op(operands[0]) == Op::loop_control ? more_ : bdd_.new_condition();
      default:
        return is_sample(graph_, id) ? of(0) : bdd_.new_condition();
    }
  }

  /// Compares of the same two values share a variable, also when mirrored or inverted.
  Formula comparison(NodeId id) {
    Value left = source(graph_.operand(id, 0));
    Value right = source(graph_.operand(id, 1));
    Compare test = Compare::of(graph_, id);
    if (left == right && graph_[id].op == Op::icmp) return test.holds_if_equal() ? kAlways : kNever;
    if (right < left) {
      std::swap(left, right);
      test = test.mirrored();
    }
    const bool inverted = test.holds_if_equal();
    const auto [entry, added] =
        comparisons_.try_emplace({left, right, inverted ? test.inverted() : test});
    if (added) entry->second = bdd_.new_condition();
    return inverted ? bdd_.negate(entry->second) : entry->second;
  }

  void note_next(Carrier& carrier) {
    carrier.next = runs_once(carrier.node) ? clocks_.valid(carrier.node) : kNever;
    for (const Value feed : graph_.operands(carrier.node)) {
      if (runs_once(carrier.node)) break;
      carrier.next = bdd_.either(
          carrier.next, carrier.only_paces_loops ? clocks_.is_true(feed) : clocks_.valid(feed));
    }
    if (stop_at_return_) carrier.next = bdd_.without(carrier.next, found_.returning);
    if (covered_.contains(carrier.group)) return;
    found_.states[state_of_group_[carrier.group]].next = carrier.next;
  }

  /// A value that runs free is valid in the rounds of its loop and in others too. Such a group is
  /// no state: it keeps only the fact that it covers some states. Guesses that of any two groups
  /// that can meet each covers the other, and drops what does not follow by induction.
  bool find_overruns() {
    if (group_count_ > kMaxGroupsToCompare) return false;
    std::vector<Clocks::State> of_group(group_count_, {kNever, kNever});
    std::vector<bool> carries_data(group_count_, true);
    for (const Carrier& carrier : carriers_) {
      of_group[carrier.group] = {own_state(carrier.group), carrier.next};
      if (runs_once(carrier.node) || carrier.only_paces_loops) carries_data[carrier.group] = false;
    }
    std::set<std::pair<uint32_t, uint32_t>> covers;
    for (uint32_t wide = 0; wide < group_count_; ++wide) {
      for (uint32_t narrow = 0; narrow < group_count_ && carries_data[wide]; ++narrow) {
        if (wide != narrow && bdd_.meet(of_group[wide].next, of_group[narrow].next))
          covers.emplace(wide, narrow);
      }
    }
    for (bool dropped = true; dropped;) {
      std::map<uint32_t, Formula> below;  // by wide group
      for (const auto& [wide, narrow] : covers)
        below[wide] = bdd_.either(below[wide], of_group[narrow].now);
      Formula assumed = kAlways;
      for (const auto& [wide, narrows] : below)
        assumed = bdd_.without(assumed, bdd_.without(narrows, of_group[wide].now));
      dropped = 0 != std::erase_if(covers, [&](const auto& pair) {
                  const Formula alone =
                      bdd_.without(of_group[pair.second].next, of_group[pair.first].next);
                  return bdd_.meet(assumed, alone);
                });
    }
    std::set<uint32_t> overruns;
    for (const auto& [wide, narrow] : covers) {
      if (narrow < wide || !covers.contains({narrow, wide})) overruns.insert(wide);
    }
    for (const auto& [wide, narrow] : covers) {
      if (overruns.contains(wide) && !overruns.contains(narrow)) covered_[wide].push_back(narrow);
    }
    return !covered_.empty();
  }

  /// Returns whether a guess was wrong.
  bool refine() {
    bool changed = false;
    std::map<std::pair<uint32_t, Formula>, uint32_t> groups;
    for (Carrier& carrier : carriers_) {
      for (const Value feed : graph_.operands(carrier.node)) {
        if (carrier.always_true && clocks_.is_false(feed) != kNever) {
          carrier.always_true = false;
          changed = true;
        }
      }
      note_next(carrier);
      const auto fresh = static_cast<uint32_t>(groups.size());
      carrier.group = groups.try_emplace({carrier.group, carrier.next}, fresh).first->second;
    }
    assert(carriers_.empty() || groups.size() >= group_count_);
    if (groups.size() > group_count_) {
      group_count_ = static_cast<uint32_t>(groups.size());
      changed = true;
    }
    return changed;
  }

  void prove_one_state() {
    found_.known = States::any;
    Formula goes_on = kNever;
    for (const Clocks::State& state : found_.states) {
      if (bdd_.satisfiable(bdd_.both(goes_on, state.next), States::at_most_one)) return;
      goes_on = bdd_.either(goes_on, state.next);
    }
    const Formula stalls = bdd_.negate(bdd_.either(goes_on, found_.returning));
    found_.known =
        bdd_.satisfiable(stalls, States::exactly_one) ? States::at_most_one : States::exactly_one;
  }

  Clocks& clocks_;
  Clocks::Solution& found_;
  const Graph& graph_;
  Bdd& bdd_;
  bool stop_at_return_;
  std::vector<Value> source_;  // each value without the grants around it
  std::vector<uint32_t> carrier_of_;
  std::vector<Carrier> carriers_;
  uint32_t group_count_ = 1;
  std::vector<uint32_t> state_of_group_;
  std::map<uint32_t, std::vector<uint32_t>> covered_;  // by a group that runs free
  std::vector<Formula> overrun_of_group_;              // the clock of such a group
  std::map<std::tuple<Value, Value, Compare>, Formula> comparisons_;
  Formula more_ = kNever;  // whether the latest loop_control goes on
};

Clocks::Clocks(const Graph& graph) : graph_(graph), found_(std::make_shared<Solution>()) {
  ClockBuilder(*this, false).run();
  // A loop that the return cuts short is in step with the rest only until then. Saying so makes
  // every state depend on the whole graph, so it is a second try, and for small graphs.
  constexpr size_t kMaxStatesForSecondTry = 64;
  if (!one_state_at_a_time() && states().size() <= kMaxStatesForSecondTry) {
    ClockBuilder(*this, true).run();
  }
  Formula sending = kNever;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op != Op::prev) continue;
    for (const Value feed : graph.operands(id)) sending = bdd.either(sending, valid(feed));
  }
  found_->sends_at_return = overlap(sending, returning());
}

Formula Clocks::truth(Value value) const {
  if (value.is_wire()) return found_->truth[value.node()];
  const Immediate& immediate = graph_.immediate(value);
  if (immediate.kind == Immediate::Kind::argument) return found_->argument_truth[immediate.bits];
  return immediate.bits != 0 ? kAlways : kNever;
}

}  // namespace graft
