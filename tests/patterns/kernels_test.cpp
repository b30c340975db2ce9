// Adding a rule needs no new test here, only a kernel on which it fires.
#include <doctest/doctest.h>

#include <filesystem>
#include <set>

#include "driver/candidates.h"
#include "driver/rewrite.h"
#include "engine/graph/netlist.h"
#include "frontend/input.h"
#include "tests/support/fixtures.h"
#include "tests/support/random_graph.h"

namespace graft {
namespace {

std::vector<Graph> test_kernels(std::set<std::string>& fired) {
  std::vector<std::string> paths;
  for (const char* suffix : {".cfg.mlir", "rotated.predicate.mlir"}) {
    const std::vector<std::string> found = test::case_files(suffix);
    paths.insert(paths.end(), found.begin(), found.end());
  }
  for (const auto& entry : std::filesystem::directory_iterator(test::data_path("corners"))) {
    paths.push_back(entry.path());
  }
  const RuleSet upgrade = RuleLoader().load("upgrade");
  std::vector<Graph> graphs;
  for (const std::string& path : paths) {
    for (Function& function : read_module(read_source(path)).functions) {
      for (const auto& entry : rewrite(function.graph, upgrade).fired) {
        fired.insert(entry.rule->place.text());
      }
      graphs.push_back(std::move(function.graph));
    }
  }
  const RuleSet loops = RuleLoader(Examples::read).load("loops");
  for (const auto& example : loops.examples) {
    if (example->name.starts_with("narrow_")) graphs.push_back(example->before);
  }
  for (uint64_t seed = 1; seed <= 60; ++seed) graphs.push_back(random_program(seed).graph);
  for (uint64_t seed = 1; seed <= 600; ++seed) {
    if (auto program = test::random_predicate_graph(seed)) graphs.push_back(program->graph);
  }
  return graphs;
}

}  // namespace

TEST_CASE("every shipped rule fires on a test kernel, and none leaves a forbidden op") {
  std::set<std::string> fired;
  const Rulebook rules;
  const Rulebook no_fusions({}, false);
  for (const Graph& graph : test_kernels(fired)) {
    INFO(netlist_text(graph, "  "));
    for (const Target target : {Target::mapped, Target::steering}) {
      for (const Rulebook* book : {&rules, &no_fusions}) {
        const CompileOptions options{.target = target, .map = {.effort = 0}};
        std::vector<std::string> notes;
        for (const Candidate& made :
             CandidateBuilder(graph, *book, default_array(), options).candidates(notes)) {
          for (const auto& entry : made.stats.fired) fired.insert(entry.rule->place.text());
        }
        CHECK(notes == std::vector<std::string>());
      }
    }
  }
  std::vector<std::string> sets = shipped_sets();
  std::erase(sets, "llvm");  // the front end's own tests cover it
  std::erase(sets, "fold");  // the passes apply it, and keep no count
  for (const Phase& phase : load_rules(sets).phases) {
    if (phase.chooses || phase.name == "follow_ups") continue;  // see choices_test.cpp
    for (const auto& rule : phase.rules) {
      const bool has_fired = !fired.insert(rule->place.text()).second;
      CHECK_MESSAGE(has_fired, rule->place.text(), ": never fires: ", rule->name);
    }
  }
}

}  // namespace graft
