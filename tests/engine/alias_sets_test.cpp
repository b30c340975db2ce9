#include "engine/analysis/alias_sets.h"

#include <doctest/doctest.h>

#include "support/random.h"

namespace graft {

TEST_CASE("the alias sets of two arrays meet just if they can overlap") {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Graph graph;
    graph.aliasing.may_overlap = !random.one_in(4);
    std::vector<Value> arrays;
    // Past 64 bits the sets may only grow.
    const bool is_crowded = seed % 10 == 0;
    for (uint32_t a = 0; a < (is_crowded ? 40 : 5); ++a) {
      graph.arguments.push_back(Type::pointer());
      graph.aliasing.restricted.push_back(random.one_in(4));
      graph.aliasing.access_types.emplace_back(std::array{"", "int", "float"}[random.below(3)]);
      arrays.push_back(graph.argument(a));
    }
    for (uint64_t g = 0; g < (is_crowded ? 30 : 3); ++g) {
      graph.globals.push_back(
          {"g", Type::integer(32), 1, {}, static_cast<Global::Storage>(random.below(5))});
      arrays.push_back(graph.intern({Immediate::Kind::global, Type::pointer(), g}));
    }
    const AliasSets sets(graph);
    size_t wrong = 0;
    for (size_t a = 0; a < arrays.size(); ++a) {
      for (size_t b = 0; b < arrays.size(); ++b) {
        const bool meet = (sets.behind(arrays[a]) & sets.behind(arrays[b])) != 0;
        wrong += meet != can_overlap(graph, a, b) && !(meet && is_crowded) ? 1 : 0;
      }
    }
    CHECK_MESSAGE(wrong == 0, "seed ", seed);
  }
}

TEST_CASE("a pointer out of memory is apart from a restrict argument, unless that was stored") {
  Graph graph;
  graph.arguments = {Type::pointer(), Type::pointer()};
  graph.aliasing = {.may_overlap = true, .restricted = {true}};
  const Value loaded = graph.add(Op::load, Type::pointer(), {graph.argument(1)});
  const auto meets = [&](uint32_t argument) {
    const Value array = graph.argument(argument);
    const AliasSets sets(graph);
    return (sets.behind(loaded) & sets.behind(array)) != 0;
  };
  CHECK_FALSE(meets(0));
  CHECK(meets(1));
  const Value inner =
      graph.add(Op::gep, Type::pointer(), {graph.argument(0), graph.integer(Type::integer(64), 1)});
  graph.add(Op::store, Type::boolean(), {inner, graph.argument(1)});
  CHECK(meets(0));
}

}  // namespace graft
