#include <doctest/doctest.h>

#include <map>
#include <set>

#include "dialect/module.h"
#include "driver/compile.h"
#include "flow/plan.h"
#include "support/random.h"
#include "tests/flow/random_nest.h"
#include "tests/support/seeds.h"

namespace graft::test {
namespace {

loops::LoopPlans random_plan(const loops::Planner& planner, Random& random) {
  loops::LoopPlans plan;
  for (const loops::Planner::Summary& loop : planner.loops()) {
    plan.push_back({.unroll = random.one_in(2) ? 1 : random.between(2, 4),
                    .vanishes = loop.parent >= 0 && random.one_in(3),
                    .interchanges = !random.one_in(4),
                    .fuses = !random.one_in(4),
                    .hoists = random.one_in(2),
                    .slides = random.one_in(2),
                    .packs = !random.one_in(4),
                    .offsets = random.one_in(2),
                    .chains = random.one_in(2),
                    .unswitched = random.one_in(4)});
  }
  return plan;
}

}  // namespace

TEST_CASE("any plan keeps the results of random nests, on inputs that no pass has seen") {
  const Pipeline pipeline = load_pipeline();
  std::map<std::string, size_t> kernels_changed;
  const std::vector<uint64_t> seeds = chosen_seeds(300);
  for (const uint64_t seed : seeds) {
    CAPTURE(seed);
    const RandomNest nest = random_nest(seed);
    Random random(seed);
    loops::Cfg input(nest.graph);
    if (seed % 2 == 0) input.max_elements = 1 << 15;
    const loops::Planner planner(
        input, {{.allowed = {.unrolls = false}}, pipeline.prepare, pipeline.plan});
    const loops::Cfg planned = planner.transformed(random_plan(planner, random), true);
    const Graph graph = planned.to_graph(seed % 3 != 0);
    REQUIRE(check_runs(graph, nullptr, nest.runs).failure.value_or("") == "");
    std::set<std::string> passes;
    for (const LoopEvent& event : planned.events) passes.emplace(event.pass);
    for (const std::string& pass : passes) ++kernels_changed[pass];
  }
  for (const std::string pass : {"fuse_loops", "interchange", "unroll_away", "unroll_and_jam",
                                 "slide_windows", "offset_accesses", "pack_loads"}) {
    MESSAGE(pass, " changed ", kernels_changed[pass], " of ", seeds.size(), " kernels");
    CHECK(kernels_changed[pass] >= seeds.size() / 25);
  }
}

}  // namespace graft::test
