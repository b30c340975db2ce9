// The terms on when values are valid, where they come from and which cycles they lie on.
#include "engine/analysis/guards.h"
#include "engine/analysis/origins.h"
#include "engine/analysis/recurrences.h"
#include "engine/analysis/rounds.h"
#include "engine/rules/graph_term.h"

namespace graft {
namespace {

/// Holds in the rounds after the return too, so a rule that leans on it wakes no op up there.
bool follows(Clocks& clocks, Formula a, Formula b) {
  return a == b || clocks.bdd.without(a, b) == kNever;
}

bool only_when(Analyses& analyses, Value a, Value b) {
  Clocks& clocks = analyses.clocks();
  return follows(clocks, clocks.valid(a), clocks.valid(b));
}

bool only_if(Analyses& analyses, Value a, Value condition) {
  Clocks& clocks = analyses.clocks();
  return analyses.graph.type(condition).is_boolean() &&
         follows(clocks, clocks.valid(a), clocks.is_true(condition));
}

bool true_only_if(Analyses& analyses, Value a, Value b) {
  Clocks& clocks = analyses.clocks();
  return analyses.graph.type(a).is_boolean() && analyses.graph.type(b).is_boolean() &&
         follows(clocks, clocks.is_true(a), clocks.is_true(b));
}

bool same_clock(Analyses& analyses, Value a, Value b) {
  return analyses.clocks().valid(a) == analyses.clocks().valid(b);
}

bool always(Analyses& analyses, Value value) {
  return analyses.clocks().implies(kAlways, analyses.clocks().valid(value));
}

bool never(Analyses& analyses, Value value) { return analyses.clocks().valid(value) == kNever; }

bool only_first(Analyses& analyses, Value value) {
  Clocks& clocks = analyses.clocks();
  return follows(clocks, clocks.valid(value), clocks.first_round());
}

bool just_first(Analyses& analyses, Value value) {
  return analyses.clocks().valid(value) == analyses.clocks().first_round();
}

bool at_most_once(Analyses& analyses, Value value) {
  const Formula clock = analyses.clocks().valid(value);
  return analyses.rounds().gap(clock, clock) == Rounds::kNoWay;
}

bool until_return(Analyses& analyses, Value a, Value b) {
  Clocks& clocks = analyses.clocks();
  return analyses.rounds().only_at_return(clocks.bdd.without(clocks.valid(a), clocks.valid(b)));
}

bool apart(Analyses& analyses, Value a, Value b) {
  Clocks& clocks = analyses.clocks();
  return !clocks.overlap(clocks.valid(a), clocks.valid(b));
}

bool opposite(Analyses& analyses, Value a, Value b) {
  Clocks& clocks = analyses.clocks();
  return analyses.graph.type(a).is_boolean() && analyses.graph.type(b).is_boolean() &&
         clocks.valid(a) == clocks.valid(b) && clocks.is_true(a) == clocks.is_false(b);
}

Value guard(Analyses& analyses, Value value) {
  const Value found = analyses.guards().true_on(analyses.clocks().valid(value));
  return found == value ? Value() : found;
}

bool redundant(Analyses& analyses, Value user, Value operand) {
  const Graph& graph = analyses.graph;
  const bool gate = graph.op(user) == Op::grant_predicate;
  if (!user.is_wire() || (graph.info(user.node()).lenient && !gate)) return false;
  Clocks& clocks = analyses.clocks();
  const auto operands = graph.operands(user.node());
  // Changing one of two equal operands gains nothing, and hides that they are equal.
  if (std::count(operands.begin(), operands.end(), operand) != 1) return false;
  Formula others = kAlways;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i] == operand) continue;
    others = clocks.bdd.both(
        others, gate && i == 1 ? clocks.is_true(operands[i]) : clocks.valid(operands[i]));
  }
  return follows(clocks, others, clocks.valid(operand));
}

Value origin(Analyses& analyses, Value value) {
  const Value found = analyses.origins().of(value);
  const bool lasting =
      analyses.origins().is_fixed(value) && analyses.clocks().valid(found) == kAlways;
  return lasting ? found : Value();
}

Value source(Analyses& analyses, Value value) {
  const Value found = analyses.origins().of(value);
  return found != value && !analyses.origins().is_held(value) ? found : Value();
}

/// The value without the gates around it.
Value ungated(const Graph& graph, Value value) {
  while (graph.op(value) == Op::grant_predicate) value = graph.operand(value.node(), 0);
  return value;
}

/// Whether two nodes are one op on operands that are equal wherever both are valid.
bool alike(const Graph& graph, NodeId a, NodeId b, int depth) {
  const auto equal = [&](Value x, Value y) {
    x = ungated(graph, x);
    y = ungated(graph, y);
    return x == y || (depth > 0 && x.is_wire() && y.is_wire() && graph.info(x.node()).is_pure() &&
                      alike(graph, x.node(), y.node(), depth - 1));
  };
  return graph[a].op == graph[b].op && graph[a].type == graph[b].type &&
         std::ranges::equal(graph.operands(a), graph.operands(b), equal);
}

Value wider_twin(Analyses& analyses, Value value) {
  constexpr NodeId kLookBack = 256;
  constexpr int kDepth = 3;
  const Graph& graph = analyses.graph;
  if (!value.is_wire() || !graph.info(value.node()).is_strict()) return {};
  const NodeId own = value.node();
  for (NodeId id = own; id-- > own - std::min(own, kLookBack);) {
    if (alike(graph, id, own, kDepth) && only_when(analyses, value, Value::wire(id))) {
      return Value::wire(id);
    }
  }
  return {};
}

/// The elements between two values of a memref's index, which is counted from 0.
Datum index_step(const Snapshot& snapshot, std::span<const Datum> of) {
  if (!of[0].value || !of[1].is_number()) return Datum::undefined();
  const Graph& graph = snapshot.graph;
  const Value base = snapshot.analyses->origins().of(of[0].value);
  const bool argument = graph.is_argument(base);
  const std::vector<int64_t> shape =
      (argument ? graph.arguments[graph.immediate(base).bits] : graph.type(base)).shape();
  if (of[1].immediate.bits >= shape.size()) return {};
  int64_t step = 1;
  for (size_t i = of[1].immediate.bits + 1; i < shape.size(); ++i) {
    if (shape[i] < 0 || __builtin_mul_overflow(step, shape[i], &step)) return {};
  }
  return Datum::of(Type(), step);
}

bool on_one_cycle(Analyses& analyses, Value a, Value b) {
  return analyses.recurrences().on_one_cycle(a, b);
}

Datum depth(Analyses& analyses, Value value) {
  return Datum::of(Type(), analyses.recurrences().depth(value));
}

bool reads_constant_memory(Analyses& analyses, Value value) {
  return value.is_wire() && analyses.alias_sets().reads_constant_memory(value.node());
}

bool precedes(Analyses& analyses, Value a, Value b) {
  const auto is_access = [&](Value value) {
    return value.is_wire() && analyses.graph.info(value.node()).accesses_memory();
  };
  return is_access(a) && is_access(b) && a < b;
}

constexpr Term kClockTerms[] = {
    graph_term<only_when>("only_when"),
    graph_term<only_if>("only_if"),
    graph_term<true_only_if>("true_only_if"),
    graph_term<same_clock>("same_clock"),
    graph_term<always>("always"),
    graph_term<never>("never"),
    graph_term<only_first>("only_first"),
    graph_term<just_first>("just_first"),
    graph_term<at_most_once>("at_most_once"),
    graph_term<wider_twin>("wider_twin"),
    {"index_step", 2, Term::Reach::whole_graph, index_step},
    graph_term<until_return>("until_return"),
    graph_term<apart>("apart"),
    graph_term<opposite>("opposite"),
    graph_term<guard>("guard"),
    graph_term<redundant>("redundant"),
    graph_term<origin>("origin"),
    graph_term<source>("source"),
    graph_term<on_one_cycle>("on_one_cycle"),
    graph_term<depth>("depth"),
    graph_term<reads_constant_memory>("reads_constant_memory"),
    graph_term<precedes>("precedes"),
};

}  // namespace

std::span<const Term> clock_terms() { return kClockTerms; }

}  // namespace graft
