#include <doctest/doctest.h>

#include <map>

#include "dialect/module.h"
#include "flow/cfg.h"
#include "interp/arguments.h"
#include "interp/made_up.h"
#include "interp/run.h"
#include "tests/support/fixtures.h"
#include "tests/support/random_graph.h"

namespace graft {
namespace {

using loops::Cfg;
using Counts = std::map<std::string_view, int>;

/// Runs all passes one after another, and compares the graph with the runs after each.
void check_passes(const Graph& graph, std::vector<Run> runs, int factor, Counts& counts) {
  if (!Cfg::can_hold(graph)) return;
  complete_runs(graph, runs);
  Cfg cfg(graph);
  for (const char* name : {"index_pointers", "sink", "unrotate", "merge_counters", "count_signed",
                           "unroll_fully", "convert_branches", "flatten", "coalesce", "hoist",
                           "promote", "forward", "unroll", "drop_accesses", "slide_windows",
                           "unswitch", "split_sums", "share_indices", "offset_accesses"}) {
    CAPTURE(name);
    for (loops::Block& block : cfg.blocks) {
      block.mark.plan = {.unroll = factor, .slides = true, .offsets = true, .unswitched = true};
    }
    std::ranges::find(all_passes(), name, &Pass::name)->run(cfg, {.has_stages = true});
    REQUIRE(check_runs(cfg.to_graph(factor % 2 == 0), nullptr, runs).failure.value_or("") == "");
  }
  for (const LoopEvent& event : cfg.events) ++counts[event.pass];
}

TEST_CASE("the passes on loops keep the results of the test kernels") {
  Counts counts;
  int factor = 0;
  for (const std::string& path : test::case_files(".cfg.mlir")) {
    CAPTURE(path);
    const Graph graph = read_module(read_source(path)).functions[0].graph;
    check_passes(graph, parse_runs(read_source(test::runs_beside(path))), 2 + factor++ % 3, counts);
  }
  for (const char* pass :
       {"sink", "coalesce", "unrotate", "hoist", "promote", "forward", "unroll", "split_sums"}) {
    CAPTURE(pass);
    CHECK(counts[pass] > 0);
  }
}

TEST_CASE("the passes on loops keep the results of random programs") {
  Counts counts;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    RandomProgram program = test::scrambled_program(seed);
    program.graph.aliasing.may_overlap = seed % 4 == 0;
    std::vector<Run> runs;
    if (program.graph.aliasing.may_overlap) runs = make_up_runs(program.graph);
    for (const Arguments& input : program.inputs) runs.push_back({input});
    check_passes(program.graph, runs, 2 + static_cast<int>(seed % 3), counts);
  }
  for (const char* pass : {"hoist", "promote", "unroll", "unroll_fully", "drop_accesses"}) {
    CAPTURE(pass);
    CHECK(counts[pass] > 0);
  }
}

}  // namespace
}  // namespace graft
