#include "explore/mining.h"

#include <doctest/doctest.h>

#include "driver/compile.h"
#include "engine/graph/graph.h"
#include "interp/random/random_program.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

using explore::MinedUnit;

std::vector<MinedUnit> units_in(std::initializer_list<const char*> netlists, size_t most_ops = 4) {
  std::vector<Graph> graphs;
  for (const char* netlist : netlists) graphs.push_back(graph_of(netlist));
  std::vector<const Graph*> all;
  for (const Graph& graph : graphs) all.push_back(&graph);
  return explore::mine_units(all, {most_ops});
}

std::set<std::string> bodies(const std::vector<MinedUnit>& units) {
  std::set<std::string> all;
  for (const MinedUnit& unit : units) all.insert(unit.body);
  return all;
}

}  // namespace

TEST_CASE("a part that a wire leaves and enters again is no unit") {
  const char* graph = "d = sub(x, y); mul(d, xor(d, z))";
  CHECK(bodies(units_in({graph}, 2)) ==
        std::set<std::string>{"mul(xor(a, b), a)", "{ r = sub(a, b); s = xor(r, c) }"});
  CHECK(bodies(units_in({graph}, 3)).contains("{ v1 = sub(a, b); r = mul(v1, xor(v1, c)) }"));
}

TEST_CASE("ops on the same operands make a unit of several results") {
  CHECK(bodies(units_in({"udiv(add(x, y), sub(x, y))"}, 2))
            .contains("{ r = add(a, b); s = sub(a, b) }"));
}

TEST_CASE("a recurrence can become the state of a unit") {
  std::vector<MinedUnit> units =
      units_in({"s = add(phi_start(first, prev s), x); return_value(s)"});
  const auto running = std::ranges::find(units, "running_phi_add", &MinedUnit::name);
  REQUIRE(running != units.end());
  CHECK(running->body == "{ r = add(phi_start(a, prev(r)), b) }");
  CHECK(explore::keep_proved_spellings(*running, {}));
}

TEST_CASE("a load and its counter can become a unit that streams") {
  std::vector<MinedUnit> units = units_in({R"(i, more = loop_control(go, "increment", 0, n, 1)
                                              sel(more, load_indexed(p, i), z))"},
                                          2);
  const auto stream = std::ranges::find(units, "stream_load", &MinedUnit::name);
  REQUIRE(stream != units.end());
  CHECK(stream->body ==
        R"({ v1, r = loop_control(a, "increment", b, c, 1); s = load_indexed(d, v1): i32 })");
  CHECK(explore::keep_proved_spellings(*stream, {}));
}

TEST_CASE("spellings of one function are one unit, with a proved rule for each") {
  std::vector<MinedUnit> units =
      units_in({R"(sel(icmp(x, y, "slt"), x, y))", R"(sel(icmp(x, y, "sgt"), y, x))",
                R"(sel(icmp(x, y, "sge"), y, x))", R"(sel(icmp(x, y, "ult"), x, y))"});
  REQUIRE(units.size() == 2);
  CHECK(units[0].graphs == std::set<size_t>{0, 1, 2});
  REQUIRE(explore::keep_proved_spellings(units[0], {}));
  CHECK(units[0].spellings.size() == 3);
}

TEST_CASE("a spelling that only seems alike is dropped") {
  std::vector<MinedUnit> units =
      units_in({R"(icmp(add(x, 1), y, "sgt"))", R"(icmp(add(x, 1), y, "sgt"))",
                R"(not(icmp(x, y, "slt")))"});
  REQUIRE(units[0].spellings.size() == 2);
  CHECK(explore::keep_proved_spellings(units[0], {}));
  CHECK(units[0].spellings.size() == 1);
}

TEST_CASE("a rule that an earlier unit would shadow is dropped") {
  const auto forced = [](const char* netlist, const char* name) {
    std::vector<MinedUnit> units = units_in({netlist});
    MinedUnit unit = *std::ranges::find(units, name, &MinedUnit::name);
    unit.is_forced = true;
    return unit;
  };
  const MinedUnit inner = forced("udiv(urem(x, y), z)", "urem_udiv");
  MinedUnit whole = forced("lshr(udiv(urem(x, y), z), w)", "urem_udiv_lshr");
  MinedUnit alone = whole;
  CHECK(explore::keep_proved_spellings(alone, {}));
  CHECK_FALSE(explore::keep_proved_spellings(whole, {}, inner.rules()));
}

TEST_CASE("only a number in which kernels differ becomes an operand") {
  CHECK(bodies(units_in({"xor(lshr(x, 3), 77)", "xor(lshr(x, 5), 77)"})) ==
        std::set<std::string>{"xor(lshr(a, 3), 77)", "xor(lshr(a, 5), 77)", "xor(lshr(a, b), 77)"});
}

TEST_CASE("the units of random programs can be written, and keep their results") {
  size_t tried = 0;
  size_t fused = 0;
  for (uint64_t seed = 1; seed <= 12; ++seed) {
    const RandomProgram program = random_program(seed, 10);
    std::vector<Run> runs;
    for (const Arguments& input : program.inputs) runs.push_back({input});
    complete_runs(program.graph, runs);
    const Compiled compiled = compile(program.graph, Rulebook(), default_array(),
                                      {.target = Target::predicate, .runs = runs});
    const Graph* graph = &compiled.program.graph();
    std::vector<MinedUnit> units = explore::mine_units({&graph, 1}, {3});
    for (size_t u = 0; u < units.size(); u += 5) {
      units[u].name = "mined";
      units[u].spellings.resize(1);
      INFO("seed ", seed, ":\n", units[u].rules());
      const RuleSet rules = rules_of(units[u].rules());
      Graph changed = *graph;
      changed.ops = rules.ops;
      ++tried;
      fused += rewrite(changed, rules).rewrites != 0 ? 1 : 0;
      CHECK(check_runs(changed, nullptr, runs).failure.value_or("") == "");
    }
  }
  CHECK(tried > 100);
  CHECK(fused > tried * 9 / 10);
}

}  // namespace graft::test
