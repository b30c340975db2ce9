#include <fmt/core.h>

#include <algorithm>

#include "engine/analysis/rounds.h"

namespace graft {
namespace {

constexpr size_t kMaxComparedInputs = 64;

std::string name_of(const Graph& graph, Value value) {
  if (!value.is_wire()) return graph.immediate(value).text();
  return graph.op(value) == Op::prev
             ? fmt::format("the reserve on line {}", graph[value.node()].line)
             : "the " + graph.describe(value.node());
}

/// Whether both are valid in some round, if the graph gets as far as using them.
bool surely_collide(Clocks& clocks, Formula a, Formula b) {
  return clocks.implies(a, b) || clocks.implies(b, a) ||
         clocks.implies(clocks.first_round(), clocks.bdd.both(a, b));
}

}  // namespace

void verify_clocks(const Graph& graph) {
  if (graph.form != Form::predicate) return;
  Clocks clocks(graph);
  Rounds rounds(clocks);
  // In code that no run reaches, nothing goes wrong.
  const auto reached = [&](Formula clock) {
    return clocks.possible(clock) && rounds.distance(clocks.first_round(), clock) != Rounds::kNoWay;
  };
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    const bool joins = is_phi(op) || op == Op::prev;
    if (!joins && (clocks.possible(clocks.valid(id)) ||
                   (graph.info(id).lenient && op != Op::grant_predicate))) {
      continue;
    }
    const auto operands = graph.operands(id);
    if (op == Op::grant_predicate && !reached(clocks.is_true(operands[1]))) continue;
    for (size_t second = 1; second < std::min(operands.size(), kMaxComparedInputs); ++second) {
      for (size_t first = 0; first < second; ++first) {
        const Formula a = clocks.valid(operands[first]);
        const Formula b = clocks.valid(operands[second]);
        if ((joins ? !surely_collide(clocks, a, b) : clocks.overlap(a, b)) || !reached(a) ||
            !reached(b)) {
          continue;
        }
        graph.fail(id,
                   fmt::format(joins ? fmt::runtime("{} gets two valid inputs in one round: "
                                                    "{} and {}")
                                     : fmt::runtime("{} never acts: {} and {} are never "
                                                    "valid in the same round"),
                               op == Op::prev ? "reserve" : graph.op_name(id),
                               name_of(graph, operands[first]), name_of(graph, operands[second])));
      }
    }
  }
}

}  // namespace graft
