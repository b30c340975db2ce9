#include <doctest/doctest.h>

#include <map>

#include "dialect/module.h"
#include "flow/transforms.h"
#include "interp/made_up.h"
#include "interp/random/random_program.h"
#include "interp/run.h"
#include "interp/runs_file.h"
#include "tests/support/fixtures.h"

namespace graft {
namespace {

using loops::Cfg;
using Counts = std::map<std::string_view, int>;

/// Runs all passes one after another, and compares the graph with the runs after each.
void check_passes(const Graph& graph, std::vector<Run> runs, int factor, Counts& counts) {
  if (!Cfg::can_hold(graph)) return;
  complete_runs(graph, runs);
  const auto always = [](const loops::LoopMark&) { return true; };
  const std::pair<std::string, std::function<void(Cfg&)>> passes[] = {
      {"simplify", [](Cfg&) {}},
      {"index_pointers", loops::index_pointers},
      {"sink", loops::sink},
      {"unrotate", loops::unrotate},
      {"merge_counters", loops::merge_counters},
      {"count_signed", loops::count_signed},
      {"unroll_fully", loops::unroll_fully},
      {"convert_branches", loops::convert_branches},
      {"flatten", loops::flatten},
      {"coalesce", loops::coalesce},
      {"hoist", loops::hoist},
      {"promote", loops::promote},
      {"forward", loops::forward},
      {"unroll", [&](Cfg& cfg) { unroll(cfg, [&](const loops::LoopMark&) { return factor; }); }},
      {"drop_accesses", loops::drop_accesses},
      {"unswitch", [&](Cfg& cfg) { unswitch(cfg, always); }},
      {"split_sums", [](Cfg& cfg) { split_sums(cfg, false); }},
      {"share_indices", [&](Cfg& cfg) { share_indices(cfg, always); }}};
  Cfg cfg(graph);
  for (const auto& pass : passes) {
    CAPTURE(pass.first);
    pass.second(cfg);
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
    RandomProgram program = random_program(seed);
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
