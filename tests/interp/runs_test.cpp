#include <doctest/doctest.h>

#include <set>

#include "dialect/module.h"
#include "interp/made_up.h"
#include "tests/interp/sketch.h"
#include "tests/support/random_graph.h"

namespace graft::test {
namespace {

std::string complaint(const std::string& text) {
  const std::string message = error_of([&] { parse_runs({"r", text}); });
  return message.substr(0, message.find('\n'));
}

Graph graph_at(const std::string& path) {
  return read_module(read_source(path)).functions[0].graph;
}

TEST_CASE("numbers in JSON keep every bit") {
  const std::string text =
      "[-9223372036854775808, [18446744073709551615, 9007199254740993], "
      "[0.1, -0.0, 1e+300, NaN, -Infinity, Infinity], []]";
  CHECK(to_json(arguments_of(text)) == text);
}

TEST_CASE("a run may leave out what it expects") {
  const auto runs =
      parse_runs({"r", "[{\"args\": [1]},\r\n\t{\"expect\": {\"return\": 2}, \"args\": [3]}]"});
  CHECK(!runs.at(0).expected);
  CHECK(runs.at(1).expected->returned == Number::of_integer(2));
  CHECK(to_json(runs[1].expected->arguments) == "[3]");
}

TEST_CASE("a bad runs file gets a message with its place") {
  CHECK(complaint("[{\"args\": [1,\n 2}]") == "r:2:3: bad JSON: unexpected '}'; expected ']'");
  CHECK(complaint("").starts_with("r:1:1: bad JSON: "));
  CHECK(complaint("[]").starts_with("r:1:1: expected a list of runs"));
  CHECK(complaint("[[1]]") == R"(r:1:2: expected an object with "args" and "expect")");
  CHECK(complaint("[{}]") == "r:1:2: this run has no \"args\"");
  CHECK(complaint(R"([{"args": [1, "a"]}])") == "r:1:15: expected a number or an array of numbers");
  CHECK(complaint(R"([{"args": [], "expct": {}}])") ==
        "r:1:15: unknown key \"expct\"; did you mean 'expect'?");
  CHECK(complaint(R"([{"args": [], "args": []}])") == "r:1:15: \"args\" is given twice");
  CHECK(complaint(R"([{"args": [1e999]}])") == "r:1:16: bad JSON: number overflow parsing '1e999'");
  CHECK(complaint(std::string(100000, '[')) == "r:1:65: nested more than 64 deep");
}

TEST_CASE("every test kernel gives its native results in every form") {
  for (const char* stage : {".cfg.mlir", ".predicate.mlir", ".folded.mlir"}) {
    for (const std::string& path : case_files(stage)) {
      INFO(path);
      CHECK(
          check_runs(graph_at(path), nullptr, read_runs(runs_beside(path))).failure.value_or("") ==
          "");
    }
  }
}

TEST_CASE("made-up inputs run on every test kernel, and are the same each time") {
  for (const std::string& path : case_files(".cfg.mlir")) {
    INFO(path);
    const Graph graph = graph_at(path);
    const std::vector<Run> runs = make_up_runs(graph);
    REQUIRE(runs.size() >= (graph.arguments.empty() ? 1 : MadeUpOptions().count));
    CHECK(!check_runs(graph, nullptr, runs).failure);
    CHECK(make_up_runs(graph).back().arguments == runs.back().arguments);
  }
}

TEST_CASE("made-up arrays grow as far as the graph reaches, and overlap on request") {
  Sketch g({ptr, ptr});
  g.give(
      g(Op::store_indexed, i1, {g(Op::load, i32, {g.argument(1)}), g.argument(0), g.number(5000)}));
  CHECK(make_up_runs(g).at(0).arguments[0].values.size() > 5000);
  CHECK(make_up_runs(g).back().arguments[1].inside == -1);
  g.aliasing.may_overlap = true;
  CHECK(make_up_runs(g, {.edge_count = 0}).back().arguments[1].inside == 0);
}

TEST_CASE("made-up data has the limits of its type, NaN, infinities and -0") {
  Sketch g({i32, f32, ptr});
  g(Op::store, i1, {g(Op::fadd, f32, {g.argument(1), g.argument(1)}), g.argument(2)});
  g.give(g.argument(0));
  std::string all;
  for (const Run& run : make_up_runs(g)) all += to_json(run.arguments);
  for (const char* part :
       {"[2147483647, ", "[-2147483648, ", "NaN", " Infinity", "-Infinity", "-0.0"}) {
    CHECK_MESSAGE(contains(all, part), part);
  }
}

TEST_CASE("stores may be left out or reordered, but a cell gets no other values") {
  const StoreLog reference = {{8, 1}, {16, 5}, {8, 2}, {8, 3}};
  CHECK(compare_stores({{16, 5}, {8, 1}, {8, 3}, {8, 99}, {24, 7}}, reference).compared == 3);
  CHECK_FALSE(compare_stores({{8, 3}, {8, 99}}, reference).stray);
  CHECK(compare_stores({{8, 2}, {8, 1}}, reference).stray.value_or(Store()).value == 1);
  CHECK(compare_stores({{16, 1}}, reference).stray.value_or(Store()).address == 16);
}

TEST_CASE("no inputs are made up for a graph that always faults") {
  Sketch g({i32});
  g.give(g(Op::div, i32, {g.argument(0), g.number(0)}));
  CHECK(make_up_runs(g).empty());
}

TEST_CASE("a check names the run that differs") {
  Sketch reference({i32});
  reference.give(reference(Op::mul, i32, {reference.argument(0), reference.number(2)}));
  std::vector<Run> runs{{arguments_of("[2]")}, {arguments_of("[3]")}};
  complete_runs(reference, runs);
  Sketch changed = reference;
  changed[0].op = Op::add;
  CHECK(check_runs(changed, nullptr, runs).failure == "run 2: the return value: got 5, expected 6");
  runs[1].arguments.clear();
  changed[0].op = Op::mul;
  CHECK(error_of([&] { check_runs(changed, nullptr, runs); }) ==
        "run 2: g: kernel takes 1 argument, but got 0");
}

TEST_CASE("random programs vary, and keep their meaning as text") {
  std::set<std::string> texts;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const RandomProgram program = scrambled_program(seed);
    const std::string text = to_text(program.graph);
    INFO(text);
    const Graph again = read_module({"random", text}).functions[0].graph;
    for (const Arguments& input : program.inputs) {
      CHECK(!first_difference(run(again, nullptr, input), run(program.graph, nullptr, input)));
    }
    CHECK(text == to_text(scrambled_program(seed).graph));
    texts.insert(text);
  }
  CHECK(texts.size() > 190);
}

}  // namespace
}  // namespace graft::test
