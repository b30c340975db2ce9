// A recipe makes the same graphs again, so all that replays it agrees with `compile`.
#include <doctest/doctest.h>

#include <map>

#include "driver/explain_rule.h"
#include "driver/moves.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

/// Returns how many rules fired.
size_t check_recipe(const std::string& path, const Array& array) {
  static const Rulebook rules;
  INFO(path, " on ", array.name);
  const Graph input = read_module(read_source(path)).functions[0].graph;
  const Compiled compiled = compile(input, rules, array,
                                    {.target = usual_target(array),
                                     .map = {.effort = 0.1, .prove = false},
                                     .runs = {read_runs(runs_beside(path))[0]}});
  const std::vector<Graph> again = replay(compiled.recipe, rules, array);
  REQUIRE(again.size() == compiled.program.stages().size());
  // The placer adds buffers.
  for (size_t i = 0; i < again.size() && !compiled.placed; ++i) {
    CHECK(fingerprint(again[i]) == fingerprint(compiled.program.stages()[i].graph));
  }
  std::map<std::string, uint64_t> times;
  for (const RewriteStats::Fired& fired : compiled.stats.fired)
    times[fired.rule->name] += fired.times;
  for (const auto& entry : times) {
    const RuleExplanation told = explain_rule(entry.first, compiled.recipe, rules, array);
    CHECK_MESSAGE(told.fired_at.size() == entry.second, entry.first);
  }
  return times.size();
}

}  // namespace

TEST_CASE("explain agrees with compile on every firing of the test kernels") {
  size_t rules = 0;
  for (const std::string& path : case_files(".cfg.mlir"))
    rules += check_recipe(path, default_array());
  CHECK(rules > 500);
}

TEST_CASE("explain agrees with compile where it fits, cuts into stages or places") {
  for (const char* array : {"zeonica", "staged", "spatial"}) {
    for (const char* name : {"collatz/rotated", "sibling_loops/top_tested"}) {
      CHECK(check_recipe(data_path("cases/") + name + ".cfg.mlir", shipped_array(array)) > 0);
    }
  }
}

TEST_CASE("explain answers for each rule of the conversion to steering form, fired or not") {
  const Rulebook rules;
  const Graph input =
      read_module(read_source(data_path("cases/histogram/rotated.cfg.mlir"))).functions[0].graph;
  const Compiled compiled = compile(input, rules, default_array(), {Target::steering});
  std::map<std::string, size_t> times;
  for (const Phase& phase : rules.steering().phases) {
    for (const auto& rule : phase.rules) times[rule->name] = 0;
  }
  for (const RewriteStats::Fired& fired : compiled.stats.fired)
    times[fired.rule->name] += fired.times;
  for (const auto& entry : times) {
    const RuleExplanation told = explain_rule(entry.first, compiled.recipe, rules, default_array());
    CHECK_MESSAGE(told.fired_at.size() == entry.second, entry.first);
  }
}

}  // namespace graft::test
