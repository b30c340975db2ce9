// Any connected part of a graph can become a unit. GRAFT_SEEDS=FIRST:COUNT tries other seeds.
#include <fmt/ranges.h>

#include <set>

#include "engine/graph/netlist.h"
#include "flow/passes.h"
#include "interp/random/random_program.h"
#include "support/random.h"
#include "tests/ops/units.h"
#include "tests/support/seeds.h"

namespace graft::test {
namespace {

bool can_join(const Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  return op == Op::prev || is_phi(op) || op == Op::grant_predicate || op == Op::grant_once ||
         graph.info(id).is_strict();
}

std::set<NodeId> random_part(const Graph& graph, Random& random) {
  std::vector<std::pair<NodeId, NodeId>> edges;
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (const Value value : graph.operands(id)) {
      if (value.is_wire() && can_join(graph, id) && can_join(graph, value.node())) {
        edges.emplace_back(id, value.node());
      }
    }
  }
  if (edges.empty()) return {};
  const auto [first, second] = edges[random.below(edges.size())];
  std::set<NodeId> part{first, second};
  const size_t size = 2 + random.below(4);
  for (int tries = 0; tries < 1000 && part.size() < size; ++tries) {
    const auto [a, b] = edges[random.below(edges.size())];
    if (part.contains(a) || part.contains(b)) part.insert({a, b});
  }
  return part;
}

/// Its results are the values that the rest of the graph uses.
std::string unit_for(const Graph& graph, const std::set<NodeId>& part) {
  std::set<std::string> inputs;
  std::set<std::string> results;
  std::string body;
  for (NodeId id = 0; id < graph.size(); ++id) {
    std::vector<std::string> operands;
    for (const Value value : graph.operands(id)) {
      const bool inner = value.is_wire() && part.contains(value.node());
      const bool word = !value.is_wire() && graph.type(value).is_none();
      operands.push_back(word ? graph.immediate(value).text() : fmt::format("v{}", value.bits()));
      if (inner && !part.contains(id)) results.insert(operands.back());
      if (!inner && !word && part.contains(id)) inputs.insert(operands.back());
    }
    if (!part.contains(id)) continue;
    const bool typed = graph.info(id).result == Sort::given && !graph[id].type.is_address();
    body += fmt::format("  v{} = {}({}){}\n", id, graph.op_name(id), fmt::join(operands, ", "),
                        typed ? ": " + graph[id].type.text() : "");
  }
  if (inputs.empty() || results.empty()) return {};
  return fmt::format("op unit({}) -> ({}) {{\n{}}}\nphase first before constants {{ fuse unit }}\n",
                     fmt::join(inputs, ", "), fmt::join(results, ", "), body);
}

}  // namespace

TEST_CASE("a random part of a random program fuses, runs, maps and steers") {
  const std::vector<uint64_t> seeds = chosen_seeds(12);
  unsigned fused = 0;
  for (const uint64_t seed : seeds) {
    const RandomProgram program = random_program(seed, 3);
    std::vector<Run> runs;
    for (const Arguments& input : program.inputs) runs.push_back({input});
    complete_runs(program.graph, runs);
    const Graph graph = lower_control_flow(program.graph);
    Random random(seed);
    const std::string text = unit_for(graph, random_part(graph, random));
    if (text.empty()) continue;
    const std::string fault = error_of([&] {
      const Units units(text);
      fused += count_of(units.compiled(graph, runs, Target::predicate).program.graph(), "unit") > 0
                   ? 1
                   : 0;
      units.compiled(graph, runs, Target::steering);
      if (graph.op_count() < 60) units.compiled(graph, runs, Target::mapped);
    });
    CHECK_MESSAGE(fault == "no error", "seed ", seed, "\n", text);
  }
  CHECK(fused * 3 >= seeds.size());
}

}  // namespace graft::test
