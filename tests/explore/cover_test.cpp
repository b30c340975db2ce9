// Where matches overlap, `compile` keeps those that serve the array best.
#include <doctest/doctest.h>

#include <utility>

#include "driver/compile.h"
#include "explore/mining.h"
#include "support/random.h"
#include "tests/frontend/scratch.h"
#include "tests/support/netlists.h"
#include "tests/support/seeds.h"

namespace graft::test {
namespace {

/// On the default array, with every op of the rules on each tile.
Compiled compiled_with(const std::string& text, Graph graph) {
  const Rulebook rules({}, true, "", {"units.rules", text});
  Array array = default_array();
  for (size_t op = OpTable::shipped()->size(); op < rules.ops()->size(); ++op) {
    for (Tile& tile : array.tiles) tile.units.push_back((*rules.ops())[static_cast<Op>(op)].name);
  }
  graph.ops = rules.ops();
  return compile(graph, rules, array, {.map = {.prove = false}});
}

constexpr const char* kChain = R"(
  op whole(s, a, x, b, c) = or(and(sub(xor(s, a), x), b), c)
  op xor_sub(a, b, c) = sub(xor(a, b), c)
)";

}  // namespace

TEST_CASE("a small unit that matches earlier leaves a large one its place, and serves elsewhere") {
  const Graph graph = Scratch().load("chain.c", R"(int kernel(int *x, int n, int a, int b, int c) {
    int s = 0;
    for (int i = 0; i < n; i++) s = (((s ^ a) - x[i]) & b) | c;
    return (s ^ b) - n;
  })");
  CHECK(compiled_with(kChain + std::string("phase mine { fuse whole }"), graph).program.ii() == 2);
  const Program both =
      compiled_with(kChain + std::string("phase mine { fuse whole, xor_sub }"), graph).program;
  CHECK(both.ii() == 2);
  CHECK(count_of(both.graph(), "whole") == 1);
  CHECK(count_of(both.graph(), "xor_sub") == 1);
}

// GRAFT_SEEDS=FIRST:COUNT tries other seeds.
TEST_CASE("a further unit with its rule does not raise the II") {
  const std::vector<std::string> kernels = case_files(".cfg.mlir");
  for (const uint64_t seed : chosen_seeds(3)) {
    Random random(seed);
    const std::string& path = kernels[random.below(kernels.size())];
    const Graph input = read_module(read_source(path)).functions[0].graph;
    // Units of the graph before the shipped fusions compete with those too.
    const Rulebook constants(std::vector<std::string>{"constants"}, false);
    const Program plain = compile(input, constants, default_array(), {Target::predicate}).program;
    std::vector<explore::MinedUnit> units = explore::mine_units(std::array{&plain.graph()}, {4});
    std::string ops;
    std::string names;
    int ii = compiled_with("", input).program.ii();
    for (int added = 0; added < 3 && !units.empty(); ++added) {
      explore::MinedUnit unit = units[random.below(units.size())];
      if (!unit.spellings[0].is_body) continue;
      unit.name = "unit" + std::to_string(added);
      ops += unit.rules().substr(0, unit.rules().find("\nphase"));
      names = names.empty()      ? unit.name
              : random.one_in(2) ? names + ", " + unit.name
                                 : unit.name + ", " + names;
      const std::string text = ops + "phase mine { fuse " + names + " }";
      const int before = std::exchange(ii, compiled_with(text, input).program.ii());
      CHECK_MESSAGE(ii <= before, "seed ", seed, ", ", path, ":\n", text);
    }
  }
}

}  // namespace graft::test
