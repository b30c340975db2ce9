// GRAFT_SEEDS=FIRST:COUNT tries other seeds. A failure prints its seed and its program.
#include <doctest/doctest.h>

#include "dialect/module.h"
#include "driver/candidates.h"
#include "engine/analysis/clocks.h"
#include "engine/graph/graph.h"
#include "engine/graph/netlist.h"
#include "interp/arguments.h"
#include "support/random.h"
#include "tests/support/fixtures.h"
#include "tests/support/random_graph.h"
#include "tests/support/seeds.h"

namespace graft {
namespace {

const Array& roomy_array() {
  static const Array array = [] {
    Array mesh = standard_mesh(6, 6);
    mesh.ctrl_mem_items = 256;
    return mesh;
  }();
  return array;
}

Graph written_and_read(const Graph& graph) {
  return read_module({"written.mlir", to_text(graph)}).functions[0].graph;
}

/// Throws unless every graph that `compile` could choose gives the program's results.
void check_every_form(const RandomProgram& program) {
  static const Rulebook rules;
  CompileOptions options{.map = {.effort = 0.2, .prove = false}};
  for (const Arguments& input : program.inputs) options.runs.push_back({input});
  complete_runs(program.graph, options.runs);
  const auto check = [&](const Candidate& candidate, const Graph& graph, const Mapping* mapping) {
    const Verdict verdict = check_runs(graph, mapping, options.runs, {.firing_orders = 3});
    if (!verdict.failure) return;
    throw Error(*verdict.failure + (mapping != nullptr ? "\nmapped, " : "\n") + "without " +
                std::to_string(candidate.variant.left_out.size()) + " sets:\n" +
                netlist_text(graph));
  };
  for (const Target target : {Target::mapped, Target::steering}) {
    options.target = target;
    std::vector<std::string> notes;
    const std::vector<Candidate> candidates =
        CandidateBuilder(program.graph, rules, roomy_array(), options).candidates(notes);
    if (!notes.empty()) throw Error(notes[0]);
    for (const Candidate& candidate : candidates) {
      check(candidate, candidate.graph, nullptr);
      if (program.graph.form != Form::control_flow) continue;
      const std::string finding = test::error_of([&] { verify_clocks(candidate.graph); });
      if (finding != "no error") throw Error(finding + "\n" + netlist_text(candidate.graph));
    }
    const Candidate& best = candidates[0];
    check(best, written_and_read(best.graph), nullptr);
    if (target == Target::steering) continue;
    const Mapping mapping = map_graph(best.graph, roomy_array(), options.map).mapping;
    check(best, best.graph, &mapping);
  }
}

void require_agreement(uint64_t seed, RandomProgram program) {
  const std::string error = test::error_of([&] { check_every_form(program); });
  const bool agrees = error == "no error";
  if (!agrees) legalize(program.graph);
  CHECK_MESSAGE(agrees, "seed ", seed, ": ", error, "\nthe program:\n", to_text(program.graph),
                "its first input: ", to_json(program.inputs[0]));
}

}  // namespace

TEST_CASE("random programs agree in control-flow, predicate, mapped and steering form") {
  for (const uint64_t seed : test::chosen_seeds(200)) {
    require_agreement(seed, test::scrambled_program(seed));
  }
}

TEST_CASE("random programs agree in every form when they are called with arrays that overlap") {
  size_t overlapping = 0;
  for (const uint64_t seed : test::chosen_seeds(50)) {
    RandomProgram program = random_program(seed);
    program.graph.aliasing.may_overlap = true;
    Random random(seed);
    for (Arguments& input : program.inputs) {
      Arguments shared = input;
      const int host = random.between(0, 1);
      shared[static_cast<size_t>(1 - host)] = Argument::overlapping(host, random.below(3));
      const RunOptions brief{.step_limit = 10'000};
      if (test::error_of([&] { run(program.graph, nullptr, shared, brief); }) != "no error")
        continue;
      input = shared;
      ++overlapping;
    }
    require_agreement(seed, program);
  }
  CHECK(overlapping >= 2 * test::chosen_seeds(50).size());
}

TEST_CASE("programs that once failed agree in every form") {
  // Rules that undid each other, an index that wrapped, and dead loops that the verifier refused.
  for (const uint64_t seed : {57, 74, 367, 648, 4650, 5957, 7246}) {
    const std::string stem = test::data_path("once_failed/" + std::to_string(seed));
    RandomProgram program{read_module(read_source(stem + ".mlir")).functions[0].graph};
    for (const Run& stored : read_runs(stem + ".json")) program.inputs.push_back(stored.arguments);
    require_agreement(seed, program);
  }
  // A phi_start of an immediate, which must get tokens before it becomes a merge.
  require_agreement(14850, test::random_predicate_graph(14850).value());
}

TEST_CASE("random predicate graphs agree when fused, mapped and steered") {
  for (const uint64_t seed : test::chosen_seeds(1000)) {
    if (auto program = test::random_predicate_graph(seed)) require_agreement(seed, *program);
  }
}

}  // namespace graft
