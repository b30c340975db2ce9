// The terms that see a value as a stream, with one token for each round in which it is valid.
#include "engine/analysis/guards.h"
#include "engine/analysis/rounds.h"
#include "engine/analysis/token_chains.h"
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
  for (const Value other : analyses.graph.operands(user.node())) {
    if (!clocks.implies(clocks.valid(operand), clocks.valid(other))) return other;
  }
  return {};
}

Value selector(Analyses& analyses, Value whole, Value part, Value user) {
  Clocks& clocks = analyses.clocks();
  const Formula wanted = clocks.logic.both(clocks.valid(whole), clocks.valid(part));
  for (const Value condition : candidates_on(analyses, whole)) {
    if (condition < user && clocks.same(clocks.is_true(condition), wanted)) return condition;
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
  const auto found = std::find_if(candidates.begin(), candidates.end(), decides);
  return found != candidates.end() ? *found : Value();
}

bool at_return(Analyses& analyses, Value value) {
  Clocks& clocks = analyses.clocks();
  const auto users =
      value.is_wire() ? analyses.users().of(value.node()) : std::span<const NodeId>();
  if (std::any_of(users.begin(), users.end(),
                  [&](NodeId user) { return analyses.graph[user].op == Op::prev; })) {
    return clocks.feeds_past_return(value);
  }
  return clocks.overlap(clocks.valid(value), clocks.returning());
}

TokenChains::Link link_of(Analyses& analyses, Value access) {
  return access.is_wire() ? analyses.token_chains().of(access.node()) : TokenChains::Link();
}

bool needs_turn(Analyses& analyses, Value access) { return link_of(analyses, access).ordered; }
Value chain_before(Analyses& analyses, Value access) { return link_of(analyses, access).before; }
Value chain_last(Analyses& analyses, Value access) { return link_of(analyses, access).last; }

Datum chain_ends(Analyses& analyses) {
  return {.kind = Datum::Kind::list, .list = analyses.token_chains().ends()};
}

constexpr Term kTerms[] = {
    graph_term<leader>("leader"),
    graph_term<narrower>("narrower"),
    graph_term<selector>("selector"),
    graph_term<decider>("decider"),
    graph_term<at_return>("at_return"),
    graph_term<needs_turn>("needs_turn"),
    graph_term<chain_before>("chain_before"),
    graph_term<chain_last>("chain_last"),
    graph_term<chain_ends>("chain_ends"),
};

}  // namespace

std::span<const Term> token_terms() { return kTerms; }

}  // namespace graft
