
#include <doctest/doctest.h>

#include "dialect/module.h"
#include "interp/made_up.h"
#include "tests/interp/sketch.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

using Names = std::vector<std::string>;

/// Stores 1 into p[0] if `test` holds of the number and this constant.
Sketch guarded_store(const char* test, int64_t constant) {
  Sketch g({ptr, i32});
  const Value holds = g(Op::icmp, i1, {g.argument(1), g.number(constant), g.keyword(test)});
  g(Op::store, i1, {g(Op::grant_predicate, i32, {g.number(1), holds}), g.argument(0)});
  g.give(g.number(0));
  return g;
}

}  // namespace

TEST_CASE("the loops and stores that no run reached are named") {
  for (const char* shape : {"top_tested.cfg.mlir", "top_tested.predicate.mlir"}) {
    const Source source = read_source(data_path(std::string("cases/axpy/") + shape));
    const Graph graph = read_module(source).functions[0].graph;
    std::vector<Run> runs{{arguments_of("[1, [0], [0], 0]")}};
    const Names idle = never_acted(graph, runs);
    REQUIRE(idle.size() >= 2);
    CHECK(idle.front().starts_with("the loop on line "));
    CHECK(idle.back().starts_with("the store on line "));
    runs.push_back({arguments_of("[1, [0], [0], 1]")});
    CHECK(never_acted(graph, runs) == Names{});
  }
}

TEST_CASE("made-up inputs find the number on which a store turns") {
  for (const Sketch& g : {guarded_store("eq", 123456), guarded_store("sgt", 700)})
    CHECK(never_acted(g, make_up_runs(g, {.edge_count = 0})) == Names{});
  const Sketch dead = guarded_store("sgt", INT32_MAX);
  CHECK(never_acted(dead, make_up_runs(dead)) == Names{"the store on line 3"});
}

TEST_CASE("made-up inputs leave room before a pointer, and fill the globals that a caller can") {
  Sketch g({ptr});
  g.globals = {{"shared", i32, 2, {}, Global::Storage::exported},
               {"table", i32, 2, {}, Global::Storage::constant}};
  g.give(g(Op::load_indexed, i32, {g.argument(0), g.number(-40)}));
  const Arguments first = make_up_runs(g).at(0).arguments;
  CHECK(first[0].offset >= 40);
  REQUIRE(first.size() == 2);
  CHECK(first[1].name == Symbol("shared"));
}

TEST_CASE(
    "a run can set globals, and point into them, into other arguments and into its own list") {
  Sketch g({ptr, ptr});
  g.aliasing.may_overlap = true;
  g.globals = {{"NaNs", i32, 3, {7, 8, 9}, Global::Storage::exported}};
  g(Op::store, i1, {g(Op::load, i32, {g.argument(1)}), g.argument(0)});
  g.give(g.number(0));
  const auto failure = [&](const std::string& run) {
    std::string found;
    const std::string error = error_of([&] {
      found = check_runs(g, nullptr, parse_runs({"runs", run})).failure.value_or("right");
    });
    return found.empty() ? error : found;
  };
  CHECK(g.memory_after(R"([{"into": 1, "at": 2}, [4, 5, 6]])") ==
        R"([{"into": 1, "at": 2}, [4, 5, 4]])");
  CHECK(g.memory_after(R"([[0], {"array": [4, 5], "at": 1}])") ==
        R"([[5], {"array": [4, 5], "at": 1}])");
  const std::string start =
      R"({"args": [{"into": "NaNs", "at": 1}, [4]], "globals": {"NaNs": 1}, )";
  CHECK(failure(start + R"("expect": {"return": 0, "globals": {"NaNs": [1, 4, 9]}}})") == "right");
  CHECK(failure(start + R"("expect": {"return": 0, "globals": {"NaNs": [1, 8, 9]}}})") ==
        "run 1: global NaNs, element 1: got 4, expected 8");
  CHECK(failure(start + R"("expect": {"return": 0, "globals": {"other": [1]}}})") ==
        "run 1: global other: the kernel uses none of that name");
  CHECK(contains(failure(R"({"args": [[0], [0]], "globals": {"NaN": 1}})"), "did you mean 'NaNs'"));
  CHECK(contains(failure(R"({"args": [[0], [0]], "globals": {"NaNs": [1, 2, 3, 4]}})"),
                 "4 numbers for NaNs, which holds 3"));
  for (const char* host : {"0", "2", "-1", "0.5"}) {
    CHECK(contains(failure(std::string(R"({"args": [{"into": )") + host + "}, [0]]}"), "argument"));
  }
}

TEST_CASE(
    "a run must not break what the function assumes, but may share an array that is only read") {
  Sketch g({ptr, ptr});
  g.give(g(Op::add, i32, {g(Op::load, i32, {g.argument(0)}), g(Op::load, i32, {g.argument(1)})}));
  const std::string shared = R"([[3], {"into": 0}])";
  CHECK(g.answer(shared) == "6");
  g(Op::store, i1, {g.number(1), g.argument(0)});
  CHECK(contains(g.answer(shared),
                 "overlap in this run, but kernel assumes that its arrays are apart"));
  g.aliasing = {.may_overlap = true, .restricted = {true}};
  CHECK(contains(g.answer(shared), "`restrict`"));
  g.aliasing = {.may_overlap = true, .access_types = {Symbol("int"), Symbol("float")}};
  CHECK(contains(g.answer(shared), "different types"));
  g.aliasing = {.may_overlap = true};
  CHECK(g.answer(shared) == "6");
}

}  // namespace graft::test
