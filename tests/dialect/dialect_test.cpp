#include <doctest/doctest.h>

#include "interp/run.h"
#include "tests/dialect/texts.h"

using namespace graft;
using namespace graft::test;

namespace {

Module with_leftovers(const std::string& text) {
  const auto find_global = [](const std::string& symbol) {
    if (symbol != "table") throw Error(symbol + " is not defined");
    return DeclaredGlobal{{"table", Type::integer(32), 6, {10, 11, 12, 13, 14, 15}}, {2, 3}};
  };
  return read_module({"g.mlir", text}, {.reads_leftovers = true, .find_global = find_global});
}

int64_t result_of(const Graph& graph, int64_t number) {
  const Arguments arguments{Argument::integer(number), Argument::integers({5, 6, 7, 8, 9})};
  return run(graph, nullptr, arguments).returned.value().integer();
}

const std::string kFused = predicate(R"(
  %0 = "neura.grant_once"() <{constant_value = "%arg0"}> : () -> $i32
  %1:2 = "neura.fused_op"(%0) <{pattern_name = "mul->fused_op:add->sub"}> ({
  ^bb0(%x: $i32):
    %5 = "neura.mul"(%x) {rhs_value = 3 : i32} : ($i32) -> $i32
    %6 = "neura.fused_op"(%5, %x) <{pattern_name = "add->sub"}> ({
    ^bb0(%a: $i32, %b: $i32):
      %7 = "neura.add"(%a, %a) : ($i32, $i32) -> $i32
      %8 = "neura.sub"(%7, %b) : ($i32, $i32) -> $i32
      "neura.yield"(%8) : ($i32) -> ()
    }) : ($i32, $i32) -> $i32
    neura.yield results(%6, %5 : $i32, $i32)
  }) : ($i32) -> ($i32, $i32)
  %5 = "neura.mul"(%1#0, %1#1) : ($i32, $i32) -> $i32
  neura.return_value %5 : $i32
  neura.yield)");

}  // namespace

TEST_CASE("the ops of a fused_op join the graph, and its pattern is kept as an op's definition") {
  const Function function = module_of(kFused).functions[0];
  CHECK(result_of(function.graph, 2) == 60);
  CHECK(function.graph[first_node(function.graph, Op::sub)].line == 10);
  CHECK(function.graph[first_node(function.graph, Op::return_value)].line == 16);
  REQUIRE(function.fused_patterns.size() == 1);
  CHECK(function.fused_patterns[0].name == "fused_mul_add_sub");
  CHECK(function.fused_patterns[0].definition ==
        "(x0) -> (v2, v0) {\n  v0 = mul(x0, 3)\n  v1 = add(v0, v0)\n  v2 = sub(v1, x0)\n}");
}

TEST_CASE("a fused_op must agree with its region") {
  CHECK(
      contains(fault_in(replaced(kFused, "results(%6, %5 : !neura.data<i32, i1>,", "results(%6 :")),
               "not what its region yields"));
  CHECK(contains(fault_in(replaced(kFused, "(%5, %x)", "(%5, %y)")), "%y is not defined"));
  CHECK(contains(fault_in(replaced(kFused, "%1#1", "%7")), "%7 is not defined"));
}

TEST_CASE("ops of llvm and arith among Neura's are read only on request") {
  const std::string text = control_flow(R"(
    %0 = arith.constant 3 : i32
    %1 = llvm.mlir.constant(1 : i32) : i32
    %2 = llvm.lshr %arg0, %0 : i32
    %3 = llvm.intr.smax(%2, %1) : (i32, i32) -> i32
    %4 = arith.extui %3 : i32 to i64
    %5 = "llvm.trunc"(%4) : (i64) -> i32
    %6 = llvm.mlir.undef : i32
    %7 = llvm.freeze %5 : i32
    %8 = "neura.add"(%7, %6) : (i32, i32) -> i32
    llvm.return %8 : i32)");
  const Graph graph = with_leftovers(text).functions[0].graph;
  std::string names;
  for (NodeId id = 1; id < graph.size(); ++id) names += graph.op_name(id) + ' ';
  CHECK(names == "constant constant llvm_lshr llvm_smax llvm_zext llvm_trunc constant add return ");
  CHECK(contains(rewritten(replaced(text, "llvm.return", "return")), "llvm.lshr %arg0, %0 : i32"));
}

TEST_CASE("a global of the file is an array of the graph, and is written back by its name") {
  const std::string text = control_flow(R"(
    %0 = "neura.gep"(%arg0) {lhs_value = @table, operand_1_value = 0, operand_2_value = 1} : (i32) -> !llvm.ptr
    %1 = "neura.load"(%0) : (!llvm.ptr) -> i32
    return %1 : i32)");
  Module module = with_leftovers(text);
  CHECK(result_of(module.functions[0].graph, 2) == 15);
  legalize(module.functions[0].graph);
  CHECK(contains(to_text(module), "lhs_value = @table"));
  CHECK(result_of(with_leftovers(to_text(module)).functions[0].graph, 1) == 14);
  CHECK(contains(error_of([&] { with_leftovers(replaced(text, "@table", "@other")); }),
                 "g.mlir:3:42: other is not defined"));
  CHECK(contains(error_of([&] { with_leftovers(replaced(text, ", operand_2_value = 1", "")); }),
                 "give it `strides`"));
}

TEST_CASE("the strides of a gep count elements as a property, and bytes as an attribute") {
  const auto load_at = [](const std::string& indices, const std::string& types,
                          const std::string& strides) {
    return result_of(graph_of(control_flow("%0 = \"neura.gep\"(%arg1, " + indices + ") " + strides +
                                           " : (!llvm.ptr, " + types + R"() -> !llvm.ptr
      %1 = "neura.load"(%0) : (!llvm.ptr) -> i32
      return %1 : i32)")),
                     1);
  };
  CHECK(load_at("%arg0", "i32", "{strides = [8]}") == 7);
  CHECK(load_at("%arg0, %arg0", "i32, i32", "{strides = [12, 4]}") == 9);
  CHECK(load_at("%arg0", "i32", "<{strides = [1]}>") == 6);
  CHECK(load_at("%arg0, %arg0", "i32, i32", "<{strides = [3, 1]}>") == 9);
}

TEST_CASE("an attribute that may change what an op means is refused") {
  const auto refusal = [](const std::string& line) {
    return error_of([&] { graph_of(predicate(line + "\nneura.yield")); });
  };
  CHECK(contains(
      refusal(R"(%0 = "neura.load"(%arg1) {constants = array<i64: 2>} : (!llvm.ptr) -> $i32)"),
      "neura.load has the attribute constants, which graft does not know"));
  CHECK(contains(refusal("neura.return_value %arg0 : i32 {placement = {x = 3, y = 1}}"),
                 "placement, which pins it to a tile"));
  CHECK(contains(refusal("%0 = neura.reserve {depth = 2} : $i1"), "the attribute depth"));
  CHECK(contains(refusal(R"(%0 = "neura.data_mov"(%arg0) {delay = 2} : (i32) -> i32)"),
                 "the attribute delay"));
}

TEST_CASE("what a function assumes of its arrays is written and read back") {
  Graph graph = graph_of(control_flow("return %arg0 : i32"));
  CHECK_FALSE(contains(to_text(graph), "graft."));
  graph.arguments.push_back(Type::pointer());
  graph.aliasing = {true, {false, true}, {Symbol(), Symbol(), Symbol("any \"pointer\"")}};
  graph.globals = {{"g", Type::integer(8), 1, {}, Global::Storage::exported}};
  const Graph again = graph_of(to_text(graph));
  CHECK(again.aliasing.may_overlap);
  CHECK(again.aliasing.restricted == std::vector{false, true, false});
  CHECK(again.aliasing.access_types == graph.aliasing.access_types);
  CHECK(again.globals.at(0).storage == Global::Storage::exported);
}

TEST_CASE("lines that differ only in their location each keep their own") {
  const std::vector<std::string> locations{R"(loc("a.c":1:2))",
                                           R"(loc("a.c":1:3))",
                                           "",
                                           R"(loc(fused["a.c":2:1, #loc7]))",
                                           R"x(loc("odd) loc(.c":3:1))x",
                                           R"(loc("say \"x\"":4:1))",
                                           R"(loc(callsite(#a at #b)))"};
  std::string body;
  for (size_t i = 0; i < locations.size(); ++i) {
    body +=
        "%" + std::to_string(i) + R"( = "neura.not"(%arg0) : (i32) -> i32 )" + locations[i] + '\n';
  }
  body +=
      R"(%a = "neura.not"(%arg0) : (i32) -> i32 %b = "neura.not"(%arg0) : (i32) -> i32 loc(#last)
             %c = "neura.not"(%arg0) : (i32) -> i32 // loc(#remark)
             %d = "neura.not"(%arg0) : (i32) -> i32 // loc(#other)
             "neura.return"(%d) : (i32) -> ())";
  std::string expected;
  for (const std::string& location : locations)
    expected += (location.empty() ? "" : " ") + location + '|';
  std::string seen;
  const std::string text = rewritten(control_flow(body));
  for (size_t at = 0; (at = text.find("(i32) -> i32", at)) != std::string::npos;) {
    at += 12;
    seen += text.substr(at, text.find('\n', at) - at) + '|';
  }
  CHECK(seen == expected + "| loc(#last)|||");
}

TEST_CASE("fcmp takes the tests of C") {
  const auto word_for = [](const std::string& word) {
    return operands_of(graph_of(control_flow(R"(
      %0 = "neura.constant"() <{value = 1.0 : f32}> : () -> f32
      %1 = "neura.fcmp"(%0, %0) <{cmpType = ")" +
                                             word + R"("}> : (f32, f32) -> i1
      return %arg0 : i32)")),
                       Op::fcmp);
  };
  CHECK(word_for("lt") == "constant, constant, \"olt\"");
  CHECK(word_for("ne") == "constant, constant, \"une\"");
}

TEST_CASE("dataflow ops on plain types make a function predicate form") {
  const Graph graph = graph_of(control_flow(R"(
    %0 = "neura.grant_once"(%arg0) : (i32) -> i32
    neura.return_value %0 : i32)"));
  CHECK(graph.form == Form::predicate);
  CHECK(result_of(graph, 4) == 4);
}

TEST_CASE("latencies, pointees and several results come back as they were") {
  const std::string text = predicated(R"(
func.func @f(%arg0: i32, %arg1: !llvm.ptr) -> (i32, i1) attributes {dataflow_mode = "predicate", graft.pointees = ["", "i16"]} {
  %0 = "neura.grant_once"() <{constant_value = "%arg0"}> : () -> $i32
  %1 = "neura.icmp"(%0, %0) <{cmpType = "eq"}> {latency = 3 : i32} : ($i32, $i32) -> $i1
  neura.return_value %0, %1 : $i32, $i1
}
)");
  const Graph graph = graph_of(rewritten(text));
  CHECK(graph.stated_latency(first_node(graph, Op::icmp)) == 3);
  CHECK(graph.pointees == std::vector<std::string>{"", "i16"});
  CHECK(graph.results() == std::vector{Type::integer(32), Type::boolean()});
  CHECK(contains(fault_in(replaced(text, "(i32, i1)", "(i32, i8)")),
                 "gives i32, i1, but the function returns i32, i8"));
}

TEST_CASE("staged form is written with each of its stages once") {
  const std::string text = to_text(module_of(form_text("light_then_heavy.staged.mlir")));
  const Module module = module_of(text);
  REQUIRE(module.functions.size() == 1);
  CHECK(module.functions[0].staged.value().stages.size() == 2);
  CHECK(to_text(module) == text);
  CHECK(contains(fault_in(replaced(text, "private @scramble", "private @other")),
                 "calls @scramble, which the file does not define"));
}

TEST_CASE("placed form is read and written with its tiles and links") {
  const std::string text = form_text("histogram.placed.mlir");
  const Function function = module_of(text).functions[0];
  REQUIRE(function.mapping);
  CHECK(function.mapping->ii == 0);
  CHECK(function.mapping->placements[first_node(function.graph, Op::loop_control)].tile == 16);
  CHECK(function.mapping->routes[1].hops.size() == 2);
  CHECK(rewritten(rewritten(text)) == rewritten(text));
  // An argument is on every tile.
  const std::string direct =
      replaced(replaced(text, "%arg1: !llvm.ptr)", "%arg1: !llvm.ptr, %go: i1)"), "mov\"(%end)",
               "mov\"(%go)");
  CHECK(contains(rewritten(direct), "\"neura.data_mov\"(%arg2)"));
  CHECK(rewritten(rewritten(direct)) == rewritten(direct));
}
