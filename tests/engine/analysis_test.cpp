#include <doctest/doctest.h>

#include "engine/analysis/clocks.h"
#include "engine/analysis/dependences.h"
#include "engine/analysis/ordering.h"
#include "engine/analysis/rounds.h"
#include "support/random.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

/// A loop with the index `i`, which returns after the last.
Graph loop_of(const std::string& body, int step = 1) {
  return graph_of("h = phi_start(grant_once(8: i64), prev add(i, " + std::to_string(step) +
                  R"()); go = icmp(h, #n, "slt"); i = grant_predicate(h, go); )" + body +
                  "; stop = not(go); return_void(grant_predicate(stop, stop))");
}

/// The fewest rounds after which the load can read what the store wrote.
int distance(const std::string& loaded, const std::string& stored, int step = 1,
             bool may_overlap = false) {
  Graph graph = loop_of("store(load(" + loaded + "), " + stored + ")", step);
  graph.aliasing.may_overlap = may_overlap;
  Analyses analyses(graph);
  return analyses.dependences().across_rounds(first_of(graph, Op::store),
                                              first_of(graph, Op::load));
}

std::string finding(const std::string& netlist) {
  return error_of([&] { verify_clocks(graph_of(netlist)); });
}

}  // namespace

TEST_CASE("a gate narrows a clock, and a phi of both arms restores it") {
  const Graph graph = graph_of(R"(c = icmp(x, y, "slt")
    a = add(grant_predicate(x, c), 1); b = sub(grant_predicate(y, not(c)), 1); phi(a, b))");
  Clocks clocks(graph);
  const auto clock = [&](Op op) { return clocks.valid(first_of(graph, op)); };
  CHECK_FALSE(clocks.overlap(clock(Op::add), clock(Op::sub)));
  CHECK(clocks.implies(clock(Op::add), clock(Op::icmp)));
  CHECK_FALSE(clocks.implies(clock(Op::icmp), clock(Op::add)));
  CHECK(clocks.same(clock(Op::phi), clock(Op::icmp)));
}

TEST_CASE("a loop is entered in the first round and goes round only later") {
  const Graph graph = loop_of("store(i, #a)");
  Clocks clocks(graph);
  CHECK(clocks.same(clocks.valid(first_of(graph, Op::grant_once)), clocks.first_round()));
  CHECK_FALSE(clocks.overlap(clocks.valid(first_of(graph, Op::prev)), clocks.first_round()));
  CHECK_FALSE(clocks.overlap(clocks.valid(first_of(graph, Op::store)), clocks.returning()));
}

TEST_CASE("affine indices give their distance in rounds") {
  CHECK(distance("gep(#a, sub(i, 3))", "gep(#a, i)") == 3);
  CHECK(distance("gep(#a, i)", "gep(#a, add(i, 3))") == 3);
  CHECK(distance("gep(#a, sub(i, 6))", "gep(#a, i)", 2) == 3);
  CHECK(distance("gep(#a, mul(i, 2))", "gep(#a, add(mul(i, 2), 4))") == 2);
  CHECK(distance("gep(#a, i)", "gep(#a, i)") == Rounds::kNoWay);
  CHECK(distance("gep(#a, add(i, 3))", "gep(#a, i)") == Rounds::kNoWay);
  CHECK(distance("gep(#a, sub(i, 3))", "gep(#a, i)", 2) == Rounds::kNoWay);
}

TEST_CASE("other indices, and arrays that may overlap, are assumed to collide at once") {
  CHECK(distance("gep(#a, and(i, 3))", "gep(#a, i)") == 1);
  CHECK(distance("gep(#a, add(i, #k))", "gep(#a, i)") == 1);
  CHECK(distance("gep(#a, i)", "gep(#b, i)") == Rounds::kNoWay);
  CHECK(distance("gep(#a, i)", "gep(#b, i)", 1, true) == 1);
}

TEST_CASE("order edges hold a dependence at its distance, and the return after the store") {
  const Graph graph = loop_of("store(load(gep(#a, sub(i, 3))), gep(#a, i))");
  const auto edges = order_edges(graph);
  const auto distance_to = [&](Op op, OrderEdge::Kind kind) {
    for (const OrderEdge& edge : edges) {
      if (graph[edge.from].op == Op::store && graph[edge.to].op == op && edge.kind == kind) {
        return edge.distance;
      }
    }
    return -1;
  };
  CHECK(distance_to(Op::load, OrderEdge::Kind::memory) == 3);
  CHECK(distance_to(Op::return_void, OrderEdge::Kind::before_return) == 1);
}

TEST_CASE("the verifier finds operands that are never valid together") {
  CHECK(
      finding("a = grant_predicate(x, c)\nb = grant_predicate(y, not(c))\nadd(a, b)") ==
      "t.rules:3: add never acts: the grant_predicate on line 1 and the grant_predicate on line 2 "
      "are never valid in the same round");
  CHECK(contains(finding("add(grant_once(1), prev grant_once(2))"), "add never acts"));
}

TEST_CASE("the verifier finds a phi with two valid inputs") {
  CHECK(finding("a = grant_once(1)\nb = grant_once(2)\nphi(a, b)") ==
        "t.rules:3: phi gets two valid inputs in one round: the grant_once on line 1 and the "
        "grant_once on line 2");
  CHECK(contains(finding("phi(x, grant_predicate(y, c))"), "two valid inputs"));
}

TEST_CASE("the verifier accepts what it cannot decide, and all of Neura's graphs") {
  CHECK(finding(R"(phi(grant_predicate(x, icmp(x, 0, "slt")),
                       grant_predicate(y, icmp(x, 5, "sgt"))))") == "no error");
  for (const char* suffix : {".predicate.mlir", ".folded.mlir"}) {
    for (const std::string& path : case_files(suffix)) {
      const Graph graph = read_module(read_source(path)).functions[0].graph;
      CHECK(error_of([&] { verify_clocks(graph); }) == "no error");
    }
  }
}

TEST_CASE("two formulas meet just where their conjunction can be true") {
  Bdd bdd;
  Random random(3);
  std::vector<Formula> formulas{kNever, kAlways};
  for (int i = 0; i < 5; ++i) formulas.push_back(bdd.new_condition());
  int apart = 0;
  for (int i = 0; i < 2000; ++i) {
    const Formula a = formulas[random.below(formulas.size())];
    const Formula b = formulas[random.below(formulas.size())];
    const bool meet = bdd.meet(a, b);
    REQUIRE(meet == (bdd.either(bdd.negate(a), bdd.negate(b)) != kAlways));
    apart += meet ? 0 : 1;
    formulas.push_back(i % 3 == 0 ? bdd.either(a, b) : bdd.without(a, b));
  }
  CHECK(apart > 100);
  CHECK(apart < 1900);
}

TEST_CASE("a diagram over a base gives the base's ids to its formulas, and leaves it as it is") {
  Random random(1);
  Bdd base;
  Bdd whole;
  std::vector<Formula> formulas;
  for (int i = 0; i < 6; ++i) {
    formulas.push_back(i % 2 == 0 ? base.new_state() : base.new_condition());
    i % 2 == 0 ? whole.new_state() : whole.new_condition();
  }
  const auto add_some = [&](Bdd& bdd) {
    for (int i = 0; i < 200; ++i) {
      const auto any = [&] { return formulas[random.below(formulas.size())]; };
      const std::array parts{any(), any(), any()};
      const Formula made = formulas.emplace_back(bdd.choose(parts[0], parts[1], parts[2]));
      CHECK(made == whole.choose(parts[0], parts[1], parts[2]));
      CHECK(bdd.states_of(made) == whole.states_of(made));
    }
  };
  add_some(base);
  const Formula next = Bdd(&base).new_condition();
  Bdd region(&base);
  add_some(region);
  CHECK(base.new_condition() == next);
}

}  // namespace graft::test
