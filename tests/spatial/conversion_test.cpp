// What the conversion to steering form makes of control flow and memory order. `compile` checks the
// values of each result.
#include <doctest/doctest.h>

#include "tests/spatial/kernels.h"

namespace graft {
namespace {

using namespace test;

bool uses_validity_bits(const Compiled& compiled) {
  return std::ranges::any_of(compiled.stats.fired,
                             [](const auto& entry) { return entry.rule->name == "last_round"; });
}

/// a[i] = a[i - back] * 3 + 1
double pace_of_reading_back(int back) {
  const Graph graph = graph_of(R"(i, more = loop_control(true, "increment", 8, 200, 1)
    store_indexed(add(mul(load_indexed(#a, add(i, -)" +
                               std::to_string(back) + R"()), 3), 1), #a, i)
    return_void(grant_predicate(not(more), not(more))))");
  return steered(graph, spatial_array()).placed.value().loops.at(0).cycles;
}

}  // namespace

TEST_CASE("inner loops keep their loop_control") {
  for (const char* name : {"gemm/top_tested", "gemm/rotated", "memref_matmul/affine"}) {
    INFO(name);
    CHECK(count_of(steered_case(name, default_array()).program.graph(), "loop_control") == 3);
  }
  CHECK(count_of(steered_case("spmv/top_tested", default_array()).program.graph(),
                 "loop_control") == 2);
}

TEST_CASE("only a loop with two entries needs validity bits") {
  for (const char* name :
       {"leave_both_loops/rotated", "insertion_sort/top_tested", "butterflies/rotated",
        "around_inner_loop/rotated", "find_first/top_tested"}) {
    INFO(name);
    CHECK(!uses_validity_bits(steered_case(name, default_array())));
  }
  CHECK(uses_validity_bits(steered_case("jump_into_loop/rotated", default_array())));
}

TEST_CASE("a store after a loop waits for it, although it stands earlier in the text") {
  const Graph graph = graph_of(R"(
    n = load(grant_predicate(#p, grant_once(true))); skip = icmp(n, 99, "eq")
    i = phi(grant_predicate(0, not(skip)), prev add(body, 1))
    done = icmp(i, 5, "sgt"); store_indexed(7, #a, grant_predicate(2, done))
    body = grant_predicate(i, not(done)); store_indexed(body, #a, body)
    return_value(phi(grant_predicate(i, done), grant_predicate(1, skip))))");
  CHECK(count_of(steered(graph, default_array()).program.graph(), "store_indexed") == 2);
}

TEST_CASE("as many iterations overlap as the distance of the dependence allows") {
  const double one_back = pace_of_reading_back(1);
  CHECK(one_back >= 3);
  CHECK(pace_of_reading_back(3) <= 0.75 * one_back);
  CHECK(pace_of_reading_back(6) < 2);
}

TEST_CASE("a loop that waits for another is not slowed down by the token between them") {
  const Compiled compiled = steered_case("two_passes/top_tested", spatial_array());
  const std::vector<LoopPace>& loops = compiled.placed.value().loops;
  REQUIRE(loops.size() == 2);
  CHECK(loops[0].cycles < 1.5);
}

}  // namespace graft
