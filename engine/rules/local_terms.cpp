// The terms that need no analysis of the whole graph.
#include <algorithm>

#include "engine/analysis/speculative_rounds.h"
#include "engine/analysis/value_numbering.h"
#include "engine/rules/term.h"

namespace graft {
namespace {

using Arguments = std::span<const Datum>;

Datum uses(const Snapshot& snapshot, Arguments of) {
  if (!of[0].value.is_wire()) return Datum::undefined();
  return Datum::of(Type(), snapshot.use_count(of[0].value.node()));
}

Datum twin(const Snapshot& snapshot, Arguments of) {
  const Value value = of[0].value;
  if (!value.is_wire() || snapshot.numbering == nullptr) return Datum::undefined();
  const NodeId first = snapshot.numbering->first_like(value.node());
  // In control-flow form the first need not run before this one.
  if (first == value.node() || snapshot.graph.form == Form::control_flow) return {};
  return Datum::of(snapshot.graph, Value::wire(first));
}

Datum width(const Snapshot& snapshot, Arguments of) {
  return Datum::of(Type(), of[0].type_in(snapshot.graph).width());
}

Datum is_integer(const Snapshot& snapshot, Arguments of) {
  return Datum::of(of[0].type_in(snapshot.graph).is_integer());
}

Datum is_wire(const Snapshot&, Arguments of) { return Datum::of(of[0].value.is_wire()); }

Datum has_wire(const Snapshot& snapshot, Arguments of) {
  return Datum::of(
      of[0].value.is_wire() &&
      std::ranges::any_of(snapshot.graph.operands(of[0].value.node()), &Value::is_wire));
}

Datum is_number(const Snapshot&, Arguments of) { return Datum::of(of[0].is_number()); }

Datum smallest(const Snapshot& snapshot, Arguments of) {
  const Type type = of[0].type_in(snapshot.graph);
  if (!type.is_integer()) return Datum::undefined();
  return Datum::of(type, static_cast<int64_t>(1ULL << (type.width() - 1)));
}

Datum largest(const Snapshot& snapshot, Arguments of) {
  Datum bound = smallest(snapshot, of);
  bound.immediate.bits = ~bound.immediate.bits;
  return bound;
}

Datum resized(const Snapshot& snapshot, Arguments of) {
  const Type type = of[1].type_in(snapshot.graph);
  if (!of[0].is_number() || of[0].immediate.kind != Immediate::Kind::integer ||
      !type.is_integer()) {
    return Datum::undefined();
  }
  return Datum::of(of[0].immediate.as(type));
}

Datum folds_into(const Snapshot& snapshot, Arguments of) {
  if (!of[1].value.is_wire()) return Datum::of(false);
  const OpInfo& info = snapshot.graph.info(of[1].value.node());
  const auto operands = snapshot.graph.operands(of[1].value.node());
  size_t wires = info.wireless ? 1 : 0;
  bool folds = true;
  for (size_t i = 0; i < operands.size(); ++i) {
    wires += operands[i].is_wire() ? 1 : 0;
    folds &= operands[i] != of[0].value || info.slot(i).folds;
  }
  return Datum::of(folds && wires > 1);
}

Datum runs_once(const Snapshot& snapshot, Arguments of) {
  const Graph& graph = snapshot.graph;
  return Datum::of(of[0].value.is_wire() && graph[graph.owner(of[0].value.node())].runs_once != 0);
}

Datum cannot_fault(const Snapshot& snapshot, Arguments of) {
  const Graph& graph = snapshot.graph;
  return Datum::of(!of[0].value.is_wire() || !can_fault(graph, of[0].value.node()));
}

Datum next_return(const Snapshot& snapshot, Arguments of) {
  const Graph& graph = snapshot.graph;
  if (!of[0].value.is_wire()) return {};
  for (NodeId id = of[0].value.node() + 1; id < graph.size(); ++id) {
    if (is_return(graph[id].op)) return Datum::of(graph, Value::wire(id));
  }
  return {};
}

Datum return_count(const Snapshot& snapshot, Arguments) {
  return Datum::of(Type(), std::ranges::count_if(snapshot.graph.nodes, is_return, &Node::op));
}

Datum returned(const Snapshot& snapshot, Arguments) {
  const Graph& graph = snapshot.graph;
  for (NodeId id = graph.size(); id-- > 0;) {
    if (is_return(graph[id].op) && graph[id].operand_count > 0) {
      return Datum::of(graph, graph.operand(id, 0));
    }
  }
  return {};
}

constexpr Term kLocalTerms[] = {
    {"uses", 1, Term::Reach::use_counts, uses},
    {"twin", 1, Term::Reach::twins, twin},
    {"width", 1, Term::Reach::local, width},
    {"is_integer", 1, Term::Reach::local, is_integer},
    {"is_wire", 1, Term::Reach::local, is_wire},
    {"has_wire", 1, Term::Reach::local, has_wire},
    {"is_number", 1, Term::Reach::local, is_number},
    {"smallest", 1, Term::Reach::local, smallest},
    {"largest", 1, Term::Reach::local, largest},
    {"resized", 2, Term::Reach::local, resized},
    {"folds_into", 2, Term::Reach::local, folds_into},
    {"runs_once", 1, Term::Reach::local, runs_once},
    {"cannot_fault", 1, Term::Reach::local, cannot_fault},
    {"next_return", 1, Term::Reach::local, next_return},
    {"return_count", 0, Term::Reach::local, return_count},
    {"returned", 0, Term::Reach::local, returned},
};

}  // namespace

std::span<const Term> local_terms() { return kLocalTerms; }

}  // namespace graft
