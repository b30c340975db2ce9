#include <doctest/doctest.h>

#include "interp/run.h"
#include "tests/dialect/texts.h"

using namespace graft;
using namespace graft::test;

TEST_CASE("a reserve and its ctrl_movs become one prev") {
  const Graph graph = graph_of(predicate(R"(
    %a = "neura.grant_once"() <{constant_value = 1 : i32}> : () -> $i32
    %r = neura.reserve : $i32
    %b = neura.phi_start %a, %r : $i32, $i32 -> $i32
    %c = "neura.data_mov"(%b) : ($i32) -> $i32
    neura.ctrl_mov %c -> %r : $i32 $i32
    "neura.ctrl_mov"(%a, %r) : ($i32, $i32) -> ()
    neura.yield)"));
  CHECK(graph.size() == 3);
  CHECK(operands_of(graph, Op::prev) == "phi_start, grant_once");
  CHECK(graph[first_node(graph, Op::phi_start)].line == 5);
  CHECK_FALSE(graph.older_dialect);
}

TEST_CASE("folded attributes become immediates of the op's type, in their places") {
  const Graph graph = graph_of(predicate(R"(
    %x = "neura.constant"() <{value = "%arg0"}> : () -> $i32
    %a = "neura.sub"(%x) {lhs_value = 7 : i64} : ($i32) -> $i32
    %b = "neura.icmp"(%a) <{cmpType = "ult"}> {rhs_value = 4294967295 : i32} : ($i32) -> $i1
    neura.store_indexed %a to [%x : $i32] {operand_2_value = 3 : i64, rhs_value = "%arg1"} : $i32)"));
  CHECK(operands_of(graph, Op::sub) == "7, constant");
  CHECK(graph.type(graph.operand(first_node(graph, Op::sub), 0)) == Type::integer(32));
  CHECK(operands_of(graph, Op::icmp) == "sub, -1, \"ult\"");
  CHECK(operands_of(graph, Op::store_indexed) == "sub, %arg1, 3, constant");
}

TEST_CASE("a string names an argument by its number, and an operand by its name") {
  const Graph graph = graph_of(R"(func.func @f(%arg1: i32, %n: i32) -> i32 {
    %0 = "neura.sub"(%arg1) {rhs_value = "%arg1"} : (i32) -> i32
    %1 = "neura.mul"(%0) {rhs_value = "%n"} : (i32) -> i32
    return %1 : i32
  })");
  CHECK(operands_of(graph, Op::sub) == "%arg0, %arg1");
  CHECK(operands_of(graph, Op::mul) == "sub, %arg1");
}

TEST_CASE("in steering form constants and direct arguments are single tokens") {
  const Graph graph = graph_of(steering(R"(
    %one = "neura.constant"() <{value = 1 : i32}> : () -> i32
    %a = "neura.add"(%arg0, %one) : (i32, i32) -> i32
    %b = "neura.mul"(%a) {rhs_value = "%arg0"} : (i32) -> i32)"));
  CHECK(operands_of(graph, Op::add) == "initial, initial");
  CHECK(operands_of(graph, Op::mul) == "add, %arg0");
}

TEST_CASE("a loop_control has its bounds in order, and runs once under a constant parent") {
  const std::string loop = R"(
    %p = "neura.PARENT"() <{constant_value = true}> : () -> $i1
    %n = "neura.constant"() <{value = 9 : i64}> : () -> $i64
    %l:2 = "neura.loop_control"(%p, %n) <{iterationType = "increment", start = 2 : i64,
        step = 3 : i64}> : ($i1, $i64) -> ($i64, $i1)
    %stop = "neura.not"(%l#1) : ($i1) -> $i1)";
  const Graph once = graph_of(predicate(replaced(loop, "PARENT", "grant_always")));
  CHECK(operands_of(once, Op::loop_control) == "grant_always, \"increment\", 2, constant, 3");
  CHECK(operands_of(once, Op::not_) == "result");
  CHECK(once[first_node(once, Op::loop_control)].runs_once == 1);
  const Graph again = graph_of(predicate(replaced(loop, "PARENT", "grant_once")));
  CHECK(again[first_node(again, Op::loop_control)].runs_once == 0);
}

TEST_CASE("line breaks, comments and tabs between tokens change nothing") {
  for (const char* name : {"triangular.predicate.mlir", "histogram.steering.mlir",
                           "gemv.generic.mlir", "fir.mapped.mlir"}) {
    CAPTURE(name);
    const Function plain = module_of(form_text(name)).functions.at(0);
    const std::string wanted = to_text(plain.graph, plain.mapping ? &*plain.mapping : nullptr);
    const std::string text = rewritten(form_text(name));
    const std::string body = text.substr(text.find("func.func"));
    const std::string whole = text.substr(0, text.find("func.func"));
    for (const std::string& changed :
         {replaced(body, "\n", " "), replaced(body, "\n", "\r\n"), replaced(body, " ", "\n"),
          replaced(body, ", ", " // }\"\n\t,\t"), replaced(body, "(", " (\n")}) {
      const std::string spared = replaced(changed, "Debian\nclang\nversion\n", "");
      const Function read = module_of(whole + spared).functions.at(0);
      CHECK(to_text(read.graph, read.mapping ? &*read.mapping : nullptr) == wanted);
    }
  }
}

TEST_CASE("aliases of types and attributes are looked up") {
  const Graph graph =
      graph_of("!word = !neura.data<i32, i1>\n#five = 5 : i32\n#same = #five\n" +
               predicate(R"(%0 = "neura.constant"() {value = #same} : () -> !word)"));
  CHECK(operands_of(graph, Op::constant) == "5");
  CHECK(graph[0].type == Type::integer(32));
}

TEST_CASE("the marked functions are read, or the named one, or the only one") {
  const std::string plain = "func.func @plain() { return }\n";
  const std::string marked = "func.func @one() attributes {accelerator = \"neura\"} { return }\n";
  const std::string all =
      "func.func private @outside(i32)\n" + marked + plain + replaced(marked, "@one", "@\"two 2\"");
  const Module module = module_of(all);
  REQUIRE(module.functions.size() == 2);
  CHECK(module.functions[1].graph.name == "two 2");
  CHECK(module.functions[1].text_before == "\n" + plain);
  CHECK(read_module({"g", all}, {.function = "plain"}).functions.at(0).graph.name == "plain");
  CHECK(graph_of(plain).name == "plain");
  CHECK(error_of([&] {
          read_module({"g", all}, {.function = "plane"});
        }) == "g: there is no function 'plane'; did you mean 'plain'?");
  CHECK(fault_in(plain + replaced(plain, "plain", "other")) ==
        "g.mlir: none of the functions (plain, other) has accelerator = \"neura\"; choose one with "
        "--function");
}

TEST_CASE("older spellings are read, and mark the graph for the upgrade") {
  const Module module = module_of(predicated(R"(
  func.func @count() -> i64 attributes {CompiledII = 2 : i32, accelerator = "neura"} {
    %go = "neura.constant"() <{predicate = true, value = true}> {mapping_locs = []} : () -> $i1
    %n = "neura.constant"() <{predicate = true, value = 4 : i64}> : () -> $i64
    %i, %more = neura.loop_controller(parent_valid = %go, start = %n, end = %n, step = %n)
        {iterationType = "increment"} : $i1, $i64, $i64, $i64 -> $i64, $i1
    "neura.return"(%i) : ($i64) -> ()
  })"));
  const Graph& graph = module.functions.at(0).graph;
  CHECK(graph.older_dialect);
  CHECK(graph.form == Form::predicate);
  CHECK(graph.nodes.back().op == Op::return_);
  CHECK_FALSE(module.functions[0].mapping);
  for (const char* gone : {"predicate = true", "CompiledII", "mapping_locs", "loop_controller"}) {
    CHECK_FALSE(contains(to_text(module), gone));
  }
}

TEST_CASE("branches make control-flow form, even with predicated types") {
  const Graph graph = graph_of(control_flow(R"(
    %0 = "neura.constant"() <{value = 6 : i32}> : () -> $i32
    neura.br %0 : $i32 to ^end
  ^end(%x: $i32):
    "neura.return"(%x) : ($i32) -> ())"));
  CHECK(graph.form == Form::control_flow);
  CHECK_FALSE(graph.older_dialect);
  CHECK(run(graph, nullptr, {Argument::integer(0), Argument::integers({0})}).returned->integer() ==
        6);
}

TEST_CASE("a mapped file gives a placement for each op and a route for each wire") {
  const Function function = module_of(form_text("fir.mapped.mlir")).functions.at(0);
  const Mapping& mapping = function.mapping.value();
  CHECK(mapping.ii == 5);
  CHECK(mapping.routes.size() == 22);
  const Placement& first = mapping.placements.at(0);
  CHECK(std::tuple(first.tile, first.x, first.y, first.time) == std::tuple(11, 3, 2, 0));
  const Route& back = mapping.routes.at(1);
  CHECK(function.graph.op(function.graph.operand(back.user, back.operand)) == Op::prev);
  REQUIRE(back.hops.size() == 2);
  CHECK(back.hops[1].kind == Hop::Kind::reg);
  CHECK(back.hops[1].time == 8);
}

TEST_CASE("numbered values may be far apart and in any order") {
  const std::string body = R"(
    %900000000 = "neura.add"(%arg0, %arg0) : (i32, i32) -> i32
    %07 = "neura.mul"(%900000000, %arg0) : (i32, i32) -> i32
    %7 = "neura.sub"(%07, %900000000) : (i32, i32) -> i32
    return %7 : i32)";
  CHECK(operands_of(graph_of(control_flow(body)), Op::sub) == "mul, add");
}
