#include "tests/ops/units.h"

#include <cmath>

#include "engine/graph/op_table.h"

namespace graft::test {
namespace {

/// A graph in the syntax of rules that may use the ops of a rule file.
Graph graph_with(const std::string& file, const std::string& netlist) {
  return rules_of(file + " example e { " + netlist + " => " + netlist + " }").examples[0]->before;
}

/// A loop in which `i` counts from 0 to 4, and which returns the last `v`.
std::string loop_with(const std::string& statements) {
  return R"(i, more = loop_control(true, "increment", 0, 5, 1); )" + statements +
         "; return_value(grant_predicate(prev v, not(more)))";
}

void check_every_form(const std::string& file, const std::string& netlist, int64_t expected) {
  const Units units(file);
  const Graph graph = graph_with(file, netlist);
  CHECK(result_of(graph, "[]") == expected);
  std::vector<Run> runs(1);
  complete_runs(graph, runs);
  for (const Target target : {Target::mapped, Target::steering}) {
    CHECK(units.compiled(graph, runs, target).outcomes.at(0).returned.value().integer() ==
          expected);
  }
}

}  // namespace

TEST_CASE("an op of several results runs, maps and steers") {
  check_every_form("op div_rem(a, b) -> (q, r) { q = div(a, b); r = rem(a, b) }",
                   loop_with("q, r = div_rem(add(i, 19), 5); v = sub(mul(q, 10), r)"), 37);
}

TEST_CASE("an op with state runs, maps and steers") {
  check_every_form("op running_sum(first, x) -> (sum) { sum = add(phi(first, prev sum), x) }",
                   loop_with("v = running_sum(grant_once(100), i)"), 110);
  check_every_form("op step(first, x) = sub(x, phi(first, prev x))",
                   loop_with("v = step(grant_once(0), mul(i, i))"), 7);
}

TEST_CASE("an op with a test as an operand runs, maps and steers") {
  const std::string file = "op pick(a, #test, b) = sel(icmp(a, b, #test), a, b)";
  check_every_form(file, loop_with(R"(v = pick(sub(i, 9), "slt", 3))"), -5);
  check_every_form(file, loop_with(R"(v = pick(sub(i, 9), "ult", 3))"), 3);
  check_every_form("op both(x, #p, #q) = and(icmp(x, 4, #p), icmp(x, 9, #q))",
                   loop_with(R"(v = sel(both(i, "sge", "ne"), 7, 8))"), 7);
}

TEST_CASE("a loop_control in a body starts again unless its parent is a constant") {
  const std::string file = R"(
    op once(n) = mul(loop_control(true, "increment", 1, n, 1), 10)
    op tens(n, go) = mul(loop_control(go, "increment", 1, n, 1), 10))";
  // The unit gives 10, 20 and nothing. If it starts again, 10 and 20 follow.
  const auto fifth_round_of = [](const std::string& call) {
    return R"(i, more = loop_control(true, "increment", 0, 8, 1); last = icmp(i, 4, "eq")
              return_value(grant_predicate()" +
           call + R"(, last))
              return_value(grant_predicate(-1, not(more))))";
  };
  check_every_form(file, fifth_round_of("once(3)"), -1);
  check_every_form(file, fifth_round_of("tens(3, true)"), -1);
  check_every_form(file, fifth_round_of("tens(3, more)"), 20);
}

TEST_CASE("a streaming load is found in a kernel") {
  const Units units(R"(
    op stream(p, #from, #to) -> (x, more) {
      i, more = loop_control(true, "increment", #from, #to, 1); x = load_indexed(p, i)
    }
    phase streams on predicate after arithmetic { fuse stream })");
  const Graph graph = graph_of(R"(
    i, more = loop_control(grant_always(true), "increment", 1: i64, 4, 1)
    sum = phi_start(grant_once(0), prev add(sum, load(gep(#p, i))))
    return_value(grant_predicate(sum, not(more))))");
  std::vector<Run> runs{{parse_arguments({"args", "[[1, 20, 300, 4000]]"})}};
  complete_runs(graph, runs);
  const Compiled made = units.compiled(graph, runs, Target::mapped);
  CHECK(count_of(made.program.graph(), "stream") == 1);
  CHECK(made.outcomes.at(0).returned.value().integer() == 4320);
}

TEST_CASE("a table runs, maps and steers, alone and in a body") {
  const std::string file = "table primes: i32 { 2, 3, 5 }  op f(a) = mul(primes(a), a)";
  check_every_form(file, loop_with("v = add(f(i), primes(add(i, 1)))"), 17);
}

TEST_CASE("the index of a table has no sign") {
  const Graph graph = graph_with("table t: f32 { 0.5, 1.5, 2 }", "t(#i: i8)");
  CHECK(answer(graph, "[-1]") == "0.5");
  CHECK(answer(graph, "[1]") == "1.5");
}

TEST_CASE("a fusion of several results is found in a kernel") {
  const Units units(R"(op both(a, b) -> (sum, gap) { sum = add(a, b); gap = sub(a, b) }
                       phase mine { fuse both })");
  const std::string name = "butterflies/rotated.cfg";
  CHECK(count_of(units.compiled(kernel_of(name), runs_of(name), Target::mapped).program.graph(),
                 "both") > 0);
}

TEST_CASE("each math op has code of its arity, and gives the C library's result") {
  const OpTable& ops = *OpTable::shipped();
  size_t count = 0;
  for (const std::string& name : ops.names()) {
    const OpInfo& info = ops[ops.find(name).value()];
    if (info.units != std::vector<std::string>{"math"}) continue;
    ++count;
    REQUIRE(find_math_function(name) != nullptr);
    CHECK(find_math_function(name)->arity == info.slots.size());
  }
  CHECK(count == math_functions().size());
  const auto value = [](const std::string& netlist, const std::string& arguments) {
    return outcome_of(graph_of(netlist), arguments).returned.value().floating();
  };
  CHECK(value("sqrt(#x)", "[2]") == std::sqrt(2.0F));
  CHECK(value("sqrt(#x: f64)", "[2]") == std::sqrt(2.0));
  CHECK(value("pow(#x, #y)", "[2, 10]") == 1024);
  CHECK(value("round(#x)", "[-2.5]") == -3);
  CHECK(value("rint(#x)", "[-2.5]") == -2);
  CHECK(value("fma(#x, #x, #y)", "[4097, -16785408]") == 1);
  CHECK(std::isnan(value("log(#x)", "[-1]")));
}

TEST_CASE("a copy of mul_add has no higher II than mul_add") {
  const Units shipped("");
  const Units copied("op mac(a, b, c) = add(mul(a, b), c)  phase mine { fuse mac }");
  for (const std::string name :
       {"fir/rotated.cfg", "collatz/top_tested.cfg", "strided/rotated.cfg"}) {
    const auto ii = [&](const Units& units) {
      return units.compiled(kernel_of(name), runs_of(name), Target::mapped).program.ii();
    };
    CHECK_MESSAGE(ii(copied) <= ii(shipped), name);
  }
}

}  // namespace graft::test
