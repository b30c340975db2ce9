#include <doctest/doctest.h>

#include "engine/graph/graph.h"
#include "tests/frontend/scratch.h"

using namespace graft;
using namespace graft::test;

namespace {

std::string lowered_text(Graph graph) {
  legalize(graph);
  return to_text(graph);
}

/// A function of (%p: !llvm.ptr, %x: i32) -> i32 whose body starts on line 2.
std::string function(const std::string& body) {
  return "llvm.func @f(%p: !llvm.ptr, %x: i32) -> i32 {\n" + body + "\n}\n";
}

}  // namespace

TEST_CASE("every test kernel in the LLVM dialect gives its native results, with plain geps") {
  for (const std::string& path : case_files(".llvm.mlir")) {
    CAPTURE(path);
    const Graph graph = load_input(path).functions.at(0).graph;
    CHECK(check_runs(graph, nullptr, read_runs(runs_beside(path))).failure.value_or("") == "");
    CHECK_FALSE(contains(lowered_text(graph), "elem_type"));
  }
}

TEST_CASE_FIXTURE(Scratch, "generic form and the spellings of newer MLIRs are read") {
  CHECK(answer(load("a.mlir", R"(
    "llvm.func"() <{function_type = !llvm.func<i32 (i32)>, sym_name = "f"}> ({
    ^bb0(%x: i32):
      %y = "llvm.mul"(%x, %x) : (i32, i32) -> i32
      "llvm.return"(%y) : (i32) -> ()
    }) : () -> ())"),
               "[7]") == "49");
  CHECK(answer(load("a.mlir", R"(
    #file = #llvm.di_file<"k.c" in "", from_the_future>
    #loop = #llvm.loop_annotation<from_the_future = true>
    llvm.func @f(%p: !llvm.ptr, %x: i32) -> i32 attributes {a = #llvm.from_the_future<1>} {
      %one = llvm.mlir.constant(1 : i32) : i32
      %odd = llvm.or disjoint %x, %one : i32
      %i = llvm.zext nneg %odd : i32 to i64
      %c = llvm.trunc %i overflow<nuw> : i64 to i1
      llvm.intr.assume %c : i1
      %a = llvm.getelementptr inbounds|nuw %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
      llvm.br ^end {loop_annotation = #loop}
    ^end:
      %v = llvm.load %a : !llvm.ptr -> i32
      llvm.return %v : i32
    })"),
               "[[10, 11, 12, 13], 2]") == "13");
}

TEST_CASE_FIXTURE(Scratch, "an address that is no whole number of elements is counted in bytes") {
  const Graph graph = load("a.mlir", function(R"(
    %a = llvm.getelementptr %p[%x] : (!llvm.ptr, i32) -> !llvm.ptr, i8
    %b = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
    %v = llvm.load %b : !llvm.ptr -> i32
    llvm.return %v : i32)"));
  CHECK(answer(graph, "[[10, 11, 12, 13], 4]") == "13");
  CHECK(contains(lowered_text(graph), "operand_1_value = 2 : i64"));
}

TEST_CASE_FIXTURE(Scratch, "a narrow index is widened before it is scaled") {
  const Graph graph = load("a.mlir", function(R"(
    %i = llvm.trunc %x : i32 to i8
    %a = llvm.getelementptr %p[%i, -297] : (!llvm.ptr, i8) -> !llvm.ptr, !llvm.array<3 x i32>
    %v = llvm.load %a : !llvm.ptr -> i32
    llvm.return %v : i32)"));
  CHECK(answer(graph, "[[10, 11, 12, 13], 100]") == "13");
}

TEST_CASE_FIXTURE(Scratch, "hints, undefined values and unreachable blocks leave nothing behind") {
  const Graph graph = load("a.mlir", function(R"(
    %u = llvm.mlir.poison : i32
    %f = llvm.freeze %x : i32
    %c = llvm.icmp "sgt" %f, %u : i32
    "llvm.intr.assume"(%c) : (i1) -> ()
    llvm.switch %f : i32, ^never [ 4294967295: ^end(%f, %u : i32, i32) ]
  ^never:
    llvm.unreachable
  ^end(%r: i32, %unused: i32):
    llvm.return %r : i32)"));
  CHECK(answer(graph, "[[], -1]") == "-1");
  CHECK(graph.op_count() == 2);
}

TEST_CASE_FIXTURE(Scratch,
                  "a local's first contents are its initial values only if nothing came before") {
  const std::string start = R"(
    %one = llvm.mlir.constant(1 : i8) : i8
    %size = llvm.mlir.constant(8 : i64) : i64
    %a = llvm.alloca %one x !llvm.array<2 x i32> : (i8) -> !llvm.ptr )";
  const std::string end = R"(
    "llvm.intr.memset"(%a, %one, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
    %cell = llvm.getelementptr %a[%x] : (!llvm.ptr, i32) -> !llvm.ptr, i32
    %v = llvm.load %cell : !llvm.ptr -> i32
    llvm.return %v : i32)";
  const Graph folded = load("a.mlir", function(start + end));
  CHECK(folded.globals.at(0).initial == std::vector<uint64_t>{0x01010101, 0x01010101});
  const Graph stored = load("a.mlir", function(start + "llvm.store %x, %a : i32, !llvm.ptr" + end));
  CHECK(answer(stored, "[[], 0]") == "16843009");
}

TEST_CASE_FIXTURE(Scratch, "an i128 is aligned as the data layout says") {
  const auto last_field = [&](const std::string& entries) {
    return answer(load("a.ll", "target datalayout = \"e-i64:64" + entries + R"("
      define i64 @f(ptr %p) {
        %a = getelementptr {i64, i128, i64}, ptr %p, i64 0, i32 2
        %v = load i64, ptr %a
        ret i64 %v
      })"),
                  "[[0, 1, 2, 3, 4]]");
  };
  CHECK(last_field("") == "3");
  CHECK(last_field("-i128:128") == "4");
}

TEST_CASE_FIXTURE(Scratch, "an i64 is aligned as the data layout says, in IR and in MLIR") {
  CHECK(answer(load("a.ll", R"(target datalayout = "e-p:64:64-i64:32"
    define i32 @f(ptr %p) {
      %a = getelementptr {i32, i64, i32}, ptr %p, i64 0, i32 2
      %v = load i32, ptr %a
      ret i32 %v
    })"),
               "[[0, 1, 2, 3, 4]]") == "3");
  const std::string kernel = function(R"(
    %a = llvm.getelementptr %p[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64, i32)>
    %v = llvm.load %a : !llvm.ptr -> i32
    llvm.return %v : i32)");
  CHECK(answer(load("a.mlir", kernel), "[[0, 1, 2, 3, 4], 0]") == "4");
  const std::string spec = "dlti.dl_spec = #dlti.dl_spec<i64 = dense<[32, 64]> : vector<2xi64>>";
  CHECK(answer(load("a.mlir", "module attributes {" + spec + "} {\n" + kernel + "}"),
               "[[0, 1, 2, 3, 4], 0]") == "3");
}

TEST_CASE_FIXTURE(Scratch, "a signalling NaN keeps its bits, in a table and as an operand") {
  Graph graph = load("a.ll", R"(
    @table = constant [2 x float] [float 0x7FF4000000000000, float 1.0]
    define i32 @f(i64 %i, i1 %direct) {
      %a = getelementptr float, ptr @table, i64 %i
      %loaded = load float, ptr %a
      %x = select i1 %direct, float 0x7FF4000020000000, float %loaded
      %bits = bitcast float %x to i32
      ret i32 %bits
    })");
  graph = read_module({"written", lowered_text(graph)}).functions.at(0).graph;
  CHECK(answer(graph, "[0, 0]") == "2141192192");
  CHECK(answer(graph, "[0, 1]") == "2141192193");
}

TEST_CASE_FIXTURE(Scratch, "a long table is read from hexadecimal") {
  const Graph graph = load("a.mlir", R"(
    llvm.mlir.global constant @t(dense<"0x0100FEFF"> : tensor<2xi16>) : !llvm.array<2 x i16>
    )" + function(R"(
    %t = llvm.mlir.addressof @t : !llvm.ptr
    %a = llvm.getelementptr %t[%x] : (!llvm.ptr, i32) -> !llvm.ptr, i16
    %v = llvm.load %a : !llvm.ptr -> i16
    %w = llvm.sext %v : i16 to i32
    llvm.return %w : i32)"));
  CHECK(answer(graph, "[[], 1]") == "-2");
}

TEST_CASE_FIXTURE(Scratch, "faults in LLVM-dialect text get their place") {
  const auto fault = [&](const std::string& body) {
    return error_of([&] { load("a.mlir", function(body)); });
  };
  CHECK(contains(fault("llvm.return %y : i32"), "a.mlir:2:13: error: use of undeclared"));
  CHECK(contains(fault("llvm.return %p : !llvm.ptr"), "a.mlir:2:1: error: "));
  CHECK(contains(fault("%y = llvm.call @g(%x) : (i32) -> i32\nllvm.return %y : i32 }\n"
                       "llvm.func @g(i32) -> i32\nllvm.func internal @other() { llvm.return"),
                 "a.mlir:2: graft cannot compile the call to g, which this file does not define"));
}
