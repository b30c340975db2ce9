// Each pass has NAME.before.mlir and NAME.after.mlir in tests/data/passes. A first line such as
// `// plan at depth 1: unroll=2 whole` gives the loops of that depth a plan.
#include <doctest/doctest.h>

#include <map>
#include <sstream>

#include "dialect/module.h"
#include "engine/graph/graph.h"
#include "flow/structure.h"
#include "interp/made_up.h"
#include "interp/run.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

using loops::LoopPlan;

void give_plans(loops::Cfg& cfg, const std::string& text) {
  const std::string_view start = "// plan at depth ";
  if (!text.starts_with(start)) return;
  const std::map<std::string, bool LoopPlan::*> steps{
      {"vanishes", &LoopPlan::vanishes}, {"interchanges", &LoopPlan::interchanges},
      {"fuses", &LoopPlan::fuses},       {"hoists", &LoopPlan::hoists},
      {"slides", &LoopPlan::slides},     {"packs", &LoopPlan::packs},
      {"offsets", &LoopPlan::offsets},   {"unswitched", &LoopPlan::unswitched}};
  std::istringstream words(text.substr(start.size(), text.find('\n') - start.size()));
  int depth = 0;
  LoopPlan plan;
  (words >> depth).ignore();
  for (std::string word; words >> word;) {
    if (word.starts_with("unroll=")) {
      plan.unroll = std::stoi(word.substr(7));
    } else {
      plan.*steps.at(word) = true;
    }
  }
  shape_loops(cfg);
  const loops::Structure structure(cfg);
  for (int id = 0; const loops::Loop& loop : structure.loops) {
    cfg[loop.header].mark.id = id++;
    if (loop.depth == depth) cfg[loop.header].mark.plan = plan;
  }
}

}  // namespace

TEST_CASE("each pass turns its fixture into the expected graph, which computes the same") {
  for (const Pass& pass : all_passes()) {
    const std::string stem = data_path("passes/" + std::string(pass.name));
    CAPTURE(stem);
    const Source source = read_source(stem + ".before.mlir");
    const Graph before = read_module(source).functions[0].graph;
    loops::Cfg cfg(before);
    if (pass.name != "index_pointers")
      std::ranges::find(all_passes(), "index_pointers", &Pass::name)->run(cfg, {});
    give_plans(cfg, source.text);
    CHECK(pass.run(cfg, {.has_stages = true}));
    Graph after = cfg.to_graph(true);
    std::vector<Run> runs = make_up_runs(before);
    REQUIRE(!runs.empty());
    CHECK(check_runs(after, nullptr, runs).failure.value_or("") == "");
    legalize(after);
    check_golden(stem + ".after.mlir", to_text(after));
  }
}

}  // namespace graft::test
