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
std::string unit_for(const Graph& graph, const std::set<NodeId>& part, const std::string& name) {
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
  return fmt::format("op {}({}) -> ({}) {{\n{}}}\n", name, fmt::join(inputs, ", "),
                     fmt::join(results, ", "), body);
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
    const std::string unit = unit_for(graph, random_part(graph, random), "unit");
    if (unit.empty()) continue;
    const std::string text = unit + "phase first before constants { fuse unit }\n";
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

TEST_CASE("a further unit with its rule never raises the II of a test kernel") {
  const std::vector<std::string> kernels{"fir",  "collatz",   "axpy",      "prefix_sum", "arg_max",
                                         "relu", "fibonacci", "histogram", "gcd",        "stencil"};
  const std::vector<uint64_t> seeds = chosen_seeds(kernels.size());
  unsigned fused = 0;
  for (const uint64_t seed : seeds) {
    Random random(seed);
    const std::string name = kernels[seed % kernels.size()] + "/rotated.cfg";
    const Graph kernel = kernel_of(name);
    const Graph lowered = lower_control_flow(kernel);
    std::string text;
    int before = Units(text).compiled(kernel, runs_of(name), Target::mapped).program.ii();
    for (const std::string unit : {"one", "other"}) {
      const std::string declared = unit_for(lowered, random_part(lowered, random), unit);
      if (declared.empty()) continue;
      text += fmt::format("{}phase mine {{ fuse {} }}\n", declared, unit);
      const Program made = Units(text).compiled(kernel, runs_of(name), Target::mapped).program;
      CHECK_MESSAGE(made.ii() <= before, "seed ", seed, ", ", name, "\n", text);
      before = made.ii();
      fused += count_of(made.graph(), unit) > 0 ? 1 : 0;
    }
  }
  CHECK(fused * 5 >= seeds.size());  // most units do not pay, and are taken apart or left out
}

}  // namespace graft::test
