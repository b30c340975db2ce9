#include <doctest/doctest.h>
#include <tbb/global_control.h>

#include <bit>

#include "interp/arguments.h"
#include "interp/random/random_program.h"
#include "interp/run.h"
#include "support/random.h"
#include "tests/dialect/texts.h"

using namespace graft;
using namespace graft::test;

namespace {

constexpr Type kWord = Type::integer(32);

std::string without_indent(const std::string& text) {
  return replaced(replaced(text, "  ", ""), "\n ", "\n");
}

Graph chain_of(NodeId length) {
  Graph graph;
  const Value back = graph.add(Op::prev, kWord, {});
  Value last = back;
  for (NodeId i = 0; i < length; ++i)
    last = graph.add(Op::add, kWord, {last, graph.integer(kWord, i)});
  graph.set_operands(back.node(), std::vector{last});
  return graph;
}

}  // namespace

TEST_CASE("every test kernel is written to a text that reads back to itself") {
  for (const char* stage : {".cfg.mlir", ".predicate.mlir", ".folded.mlir"}) {
    for (const std::string& path : case_files(stage)) {
      CAPTURE(path);
      const std::string once = rewritten(read_source(path).text);
      CHECK(rewritten(once) == once);
      const auto runs = read_runs(runs_beside(path));
      CHECK(check_runs(graph_of(once), nullptr, runs).failure.value_or("") == "");
    }
  }
}

TEST_CASE("random programs give the same results after writing and reading") {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const RandomProgram program = random_program(seed);
    const Graph read = graph_of(to_text(program.graph));
    CHECK(to_text(read) == to_text(program.graph));
    CHECK(first_difference(run(read, nullptr, program.inputs[0]),
                           run(program.graph, nullptr, program.inputs[0]))
              .value_or("") == "");
  }
}

TEST_CASE("ops are spelled as Neura spells them") {
  const std::string text =
      predicate(R"(%0 = "neura.grant_once"() <{constant_value = "%arg1"}> : () -> $!llvm.ptr
%1 = "neura.gep"(%0) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 2 : i64} : ($!llvm.ptr) -> $!llvm.ptr
%2 = "neura.load"(%1) : ($!llvm.ptr) -> $i32
%3 = "neura.gep"(%2) <{operandSegmentSizes = array<i32: 0, 1>}> {elem_type = i8, lhs_value = "%arg1"} : ($i32) -> $!llvm.ptr
%4 = neura.load_indexed %3[%2 : $i32] $!llvm.ptr : $f32
%5 = neura.fmax<"maxnum"> (%4, %4 : $f32) : $f32 -> $f32
%6 = neura.fmin<"minimum"> (%5) {rhs_value = 1.500000e+00 : f32} : $f32 -> $f32
"neura.store_indexed"(%2) <{operandSegmentSizes = array<i32: 0, 0, 1>}> {lhs_value = 1 : i32, rhs_value = "%arg1"} : ($i32) -> ()
%7 = neura.zext %2 : $i32 -> $i64
%8 = neura.alloca %7 : $i64 -> $!llvm.ptr
neura.return_value %2 : $i32
neura.yield)");
  CHECK(without_indent(rewritten(text)) == text);
}

TEST_CASE("the text around a function, and its locations, pass through") {
  const std::string text = form_text("fir.whole_program.mlir");
  CHECK(rewritten(text) == text);
}

TEST_CASE("a function gets lines of its own") {
  CHECK(rewritten("module { func.func private @f() { return } }") ==
        "module { \nfunc.func private @f() attributes {accelerator = \"neura\"} {\n"
        "  \"neura.return\"() : () -> ()\n}\n }");
}

TEST_CASE("unknown ops and harmless attributes are kept") {
  const std::string text = predicate(
      R"(%0 = "neura.constant"() <{value = 1 : i32}> {note = "a, }", vendor.flag} : () -> $i32 loc("a.c":1:2)
%1, %2 = "vendor.split"(%0, %arg0) <{ways = [1, 2]}> {x = {y = 1.0}} : ($i32, i32) -> ($i32, $vector<4xf32>)
%3 = vendor.less lt, %1, %0 {fast} : $i32
"neura.input"(%2) : ($vector<4xf32>) -> ()
%4 = neura.reserve {vendor.depth = 2} : $i1
neura.ctrl_mov %3 -> %4 {vendor.priority = 1 : i8} : $i1 $i1
neura.yield {vendor.last})");
  CHECK(without_indent(rewritten(text)) == text);
  const Graph graph = graph_of(text);
  CHECK(graph.op_name(first_node(graph, Op::unknown)) == "vendor.split");
}

TEST_CASE("a node that became another op loses its attributes and keeps its location") {
  Graph graph = graph_of(control_flow(
      "%0 = \"neura.add\"(%arg0, %arg0) {nsw} : (i32, i32) -> i32 loc(unknown)\nreturn %0 : i32"));
  graph[first_node(graph, Op::add)].op = Op::sub;
  CHECK(contains(to_text(graph), "\"neura.sub\"(%arg0, %arg0) : (i32, i32) -> i32 loc(unknown)"));
}

TEST_CASE("the header follows the graph's form and mapping") {
  Module module = module_of(form_text("fir.mapped.mlir"));
  CHECK(contains(to_text(module), "mapping_info = {compiled_ii = 5 : i32"));
  module.functions[0].mapping.reset();
  for (const char* gone : {"mapping_info", "mapping_locs", "dfg_id", "data_mov"}) {
    CHECK_FALSE(contains(to_text(module), gone));
  }
  CHECK(contains(to_text(module), "%arg0: !llvm.ptr {llvm.nocapture"));
}

TEST_CASE("a mapped graph gives each user of a prev its own reserve") {
  Graph graph;
  const Value back = graph.add(Op::prev, kWord, {});
  graph.set_operands(back.node(), std::vector{graph.add(Op::add, kWord, {back, back})});
  Mapping mapping{.ii = 1, .columns = 1, .rows = 1, .placements = {{}, {0, 0, 0, 0}}};
  mapping.routes = {{1, 0, 0, {{Hop::Kind::reg, 0, 0, 0}}}, {1, 1, 0, {{Hop::Kind::reg, 8, 8, 0}}}};
  const Function read = module_of(to_text(graph, &mapping)).functions.at(0);
  CHECK(read.graph.size() == 3);
  CHECK(read.mapping.value().routes.at(1).hops.at(0).tile_register == 8);
  mapping.routes.pop_back();
  CHECK(error_of([&] { to_text(graph, &mapping); }) ==
        "kernel: cannot write the graph: add has no route for operand 1");
}

TEST_CASE("a store has a result only where steering form uses it") {
  const std::string store = R"(%s = "neura.store"(%arg0) {rhs_value = "%arg1"} : (i32) -> i1)";
  CHECK(contains(rewritten(steering(store)), "{rhs_value = \"%arg1\"} : (i32) -> ()"));
  CHECK(contains(rewritten(steering(store + "\n%n = \"neura.not\"(%s) : (i1) -> i1")),
                 "%1 = \"neura.store\""));
}

TEST_CASE("floats keep every bit") {
  Random random(3);
  for (int round = 0; round < 2000; ++round) {
    const double special[] = {0.0, -0.0, 1e22, 5e-324, 1.0 / 0.0, -1.0 / 0.0, __builtin_nan("7")};
    const Type type = Type::floating(round % 2 == 0 ? 32 : 64);
    const double any = round % 2 == 0 ? std::bit_cast<float>(static_cast<uint32_t>(random.next()))
                                      : std::bit_cast<double>(random.next());
    const Immediate number = Immediate::of_float(type, round < 14 ? special[round / 2] : any);
    Graph graph;
    graph.add(Op::constant, type, {graph.intern(number)});
    const Graph read = graph_of(to_text(graph));
    CHECK(read.immediate(read.operand(0, 0)).bits == number.bits);
  }
}

TEST_CASE("a function's own arrays read back and run") {
  Graph graph;
  graph.result = kWord;
  graph.globals = {{"empty \"one\"", Type::floating(64), 3},
                   {"table", kWord, 9, {4, ~uint64_t{6}}}};
  const Value index = graph.add(Op::constant, kWord, {graph.integer(kWord, 1)});
  const Value table = graph.intern({Immediate::Kind::global, Type::pointer(), 1});
  graph.add(Op::return_value, {}, {graph.add(Op::load_indexed, kWord, {table, index})});
  const Graph read = graph_of(to_text(graph));
  CHECK(read.globals.at(0).name == "empty \"one\"");
  CHECK(run(read, nullptr, {}).returned->integer() == -7);
}

TEST_CASE("the writer refuses a graph that the dialect cannot spell") {
  Graph graph;
  const Value one = graph.integer(kWord, 1);
  graph.add(Op::phi, kWord, {one}, 4);
  CHECK(error_of([&] { to_text(graph); }) ==
        "kernel:4: cannot write the graph: phi needs a wire as operand 0");
  graph.set_operands(0, std::vector{Value::wire(0)});
  CHECK(contains(error_of([&] { to_text(graph); }), "phi comes before its operand"));
  graph.form = Form::steering;
  CHECK(contains(error_of([&] { to_text(graph); }), "phi does not belong in steering form"));
}

TEST_CASE("a large graph is written alike by any number of threads") {
  const Graph graph = chain_of(40'000);
  const std::string text = to_text(graph);
  const tbb::global_control serial(tbb::global_control::max_allowed_parallelism, 1);
  CHECK((to_text(graph) == text));
  const Graph read = graph_of(text);
  CHECK(read.size() == graph.size());
  CHECK(read.operand(0, 0) == Value::wire(40'000));
}
