// The terms that see a value as a stream, with one token for each round in which it is valid.
#include "engine/analysis/control_tree.h"
#include "engine/analysis/guards.h"
#include "engine/analysis/rounds.h"
#include "engine/analysis/token_chains.h"
#include "engine/analysis/token_turns.h"
#include "engine/analysis/users.h"
#include "engine/rules/graph_term.h"

namespace graft {
namespace {

constexpr size_t kMaxCandidates = 8;

std::span<const Value> candidates_on(Analyses& analyses, Value value) {
  const auto all = analyses.guards().conditions_on(analyses.clocks().valid(value));
  return all.first(std::min(all.size(), kMaxCandidates));
}

Datum leader(Analyses& analyses, Value value) {
  Clocks& clocks = analyses.clocks();
  if (clocks.implies(kAlways, clocks.valid(value))) return Datum::of(true);
  return Datum::of(analyses.graph, analyses.guards().leader(value));
}

Value narrower(Analyses& analyses, Value user, Value operand) {
  Clocks& clocks = analyses.clocks();
  if (!user.is_wire()) return {};
  const bool is_gate = analyses.graph.op(user) == Op::grant_predicate;
  if (!is_gate && !analyses.graph.info(user.node()).is_strict()) return {};
  for (const Value other : analyses.graph.operands(user.node())) {
    // A loop that lasts for the whole run has a clock of its own, though it covers every round.
    const bool paces = clocks.valid(operand) == kAlways && clocks.valid(other) != kAlways;
    if (paces || !clocks.implies(clocks.valid(operand), clocks.valid(other))) return other;
  }
  return {};
}

Value decider(Analyses& analyses, Value header, Value next) {
  Clocks& clocks = analyses.clocks();
  Rounds& rounds = analyses.rounds();
  const auto paired = [&](Formula cause, Formula effect) {
    const auto pairing = rounds.pair(cause, effect);
    return pairing && rounds.only_at_return(pairing->lost);
  };
  const auto decides = [&](Value condition) {
    return condition && paired(clocks.is_true(condition), clocks.valid(next)) &&
           paired(clocks.valid(header), clocks.valid(condition));
  };
  if (const Value last = analyses.guards().true_on(clocks.valid(next)); decides(last)) return last;
  const auto candidates = candidates_on(analyses, header);
  const auto found = std::ranges::find_if(candidates, decides);
  return found != candidates.end() ? *found : Value();
}

bool at_return(Analyses& analyses, Value value) {
  Clocks& clocks = analyses.clocks();
  const auto users =
      value.is_wire() ? analyses.users().of(value.node()) : std::span<const NodeId>();
  if (std::ranges::any_of(users,
                          [&](NodeId user) { return analyses.graph[user].op == Op::prev; })) {
    return clocks.feeds_past_return(value);
  }
  return clocks.overlap(clocks.valid(value), clocks.returning());
}

bool needs_turn(Analyses& analyses, Value access) {
  return access.is_wire() && analyses.token_chains().is_ordered[access.node()];
}

Datum list_of(std::span<const Value> values) { return {.kind = Datum::Kind::list, .list = values}; }

bool by_rounds(Analyses& analyses) { return analyses.control_tree().by_rounds(); }

Datum above(Analyses& analyses, Value a, Value b) {
  const ControlTree& tree = analyses.control_tree();
  if (tree.of(a) == ControlTree::kNone || tree.of(b) == ControlTree::kNone) return {};
  const ControlTree::Id top = tree.meet(tree.of(a), tree.of(b));
  return tree[top].clock == kAlways ? Datum::of(true) : Datum::of(analyses.graph, tree[top].leader);
}

Datum way_up(const Snapshot& snapshot, std::span<const Datum> arguments) {
  const ControlTree& tree = snapshot.analyses->control_tree();
  // A computed immediate has no value, and is valid in every round like any other.
  const auto block_of = [&](const Datum& datum) {
    return datum.kind == Datum::Kind::wire || datum.kind == Datum::Kind::immediate
               ? tree.of(datum.value)
               : ControlTree::kNone;
  };
  const ControlTree::Id from = block_of(arguments[0]);
  const ControlTree::Id top = block_of(arguments[1]);
  if (from == ControlTree::kNone || top == ControlTree::kNone || tree.meet(from, top) != top)
    return {};
  return list_of(snapshot.analyses->keep(tree.leaders(from, top)));
}

Datum way_to_root(Analyses& analyses, Value value) {
  const ControlTree& tree = analyses.control_tree();
  return tree.of(value) == ControlTree::kNone
             ? Datum()
             : list_of(analyses.keep(tree.leaders(tree.of(value), ControlTree::kRoot)));
}

bool rejoins(Analyses& analyses, Value join, Value nearer, Value other) {
  const ControlTree& tree = analyses.control_tree();
  if (tree.of(nearer) == ControlTree::kNone || tree.of(other) == ControlTree::kNone) return false;
  const ControlTree::Id top = tree.meet(tree.of(nearer), tree.of(other));
  return tree.same_rate(tree.of(join), top) &&
         tree.way(tree.of(nearer), top).size() <= tree.way(tree.of(other), top).size();
}

bool computed_once(Analyses& analyses, Value value) {
  return analyses.control_tree().of(value) == ControlTree::kNone;
}

Value loop_entry(Analyses& analyses, Value index) {
  return analyses.graph.op(index) == Op::loop_control
             ? analyses.control_tree().entry_of(analyses.clocks(), index.node())
             : Value();
}

Value entry_of_test(Analyses& analyses, Value more) {
  if (analyses.graph.op(more) != Op::result) return {};
  return loop_entry(analyses, Value::wire(analyses.graph.owner(more.node())));
}

const TokenTurns::Turn& turn_of(Analyses& analyses, Value access) {
  static const TokenTurns::Turn none;
  return access.is_wire() ? analyses.token_turns().of(access.node()) : none;
}

Datum turn_from(Analyses& analyses, Value access) {
  const Value other = turn_of(analyses, access).after;
  return other ? Datum::of(analyses.graph, other) : Datum::of(true);
}

bool shares_turn(Analyses& analyses, Value access) { return turn_of(analyses, access).shared; }
bool awaits_turn(Analyses& analyses, Value access) { return turn_of(analyses, access).awaited; }
Datum way_in(Analyses& analyses, Value access) { return list_of(turn_of(analyses, access).way_in); }
Datum last_loop(Analyses& analyses, Value access) {
  return list_of(turn_of(analyses, access).last_loop);
}
Datum way_out(Analyses& analyses, Value access) {
  return list_of(turn_of(analyses, access).way_out);
}
Datum last_turns(Analyses& analyses) { return list_of(analyses.token_turns().ends()); }

Datum turn_distance(Analyses& analyses, Value access) {
  return Datum::of(Immediate::of_integer(Type::integer(32), turn_of(analyses, access).distance));
}

constexpr Term kTokenTerms[] = {
    graph_term<leader>("leader"),
    graph_term<narrower>("narrower"),
    graph_term<decider>("decider"),
    graph_term<at_return>("at_return"),
    graph_term<needs_turn>("needs_turn"),
    graph_term<by_rounds>("by_rounds"),
    graph_term<above>("above"),
    graph_term<way_to_root>("way_to_root"),
    graph_term<rejoins>("rejoins"),
    graph_term<computed_once>("computed_once"),
    graph_term<loop_entry>("loop_entry"),
    graph_term<entry_of_test>("entry_of_test"),
    graph_term<turn_from>("turn_from"),
    graph_term<shares_turn>("shares_turn"),
    graph_term<awaits_turn>("awaits_turn"),
    graph_term<way_in>("way_in"),
    graph_term<last_loop>("last_loop"),
    graph_term<turn_distance>("turn_distance"),
    graph_term<way_out>("way_out"),
    graph_term<last_turns>("last_turns"),
    {"way_up", 2, Term::Reach::whole_graph, way_up},
};

}  // namespace

std::span<const Term> token_terms() { return kTokenTerms; }

}  // namespace graft
