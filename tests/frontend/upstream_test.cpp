#include <doctest/doctest.h>

#include "tests/frontend/scratch.h"

using namespace graft;
using namespace graft::test;

TEST_CASE_FIXTURE(Scratch, "affine, scf and llvm ops with calls, globals and a buffer") {
  const Graph graph = load("a.mlir", R"(#here = loc("other.c":70:1)
    module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>>} {
    memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
    func.func private @pair(%m: memref<2x2xi32>, %i: index) -> (i32, i32) {
      %a = affine.load %m[symbol(%i), 0] : memref<2x2xi32> loc(#here)
      %b = affine.load %m[symbol(%i), 1] : memref<2x2xi32>
      return %a, %b : i32, i32
    }
    func.func @host() { "other.op"() : () -> ()  return }
    func.func @kernel(%out: memref<?xi32>, %n: index) {
      %table = memref.get_global @table : memref<2x2xi32>
      %kept = memref.alloc() : memref<i32>
      affine.for %i = 0 to %n {
        %p:2 = func.call @pair(%table, %i) : (memref<2x2xi32>, index) -> (i32, i32)
        %sum = llvm.add %p#0, %p#1 : i32
        %up = arith.ceildivsi %sum, %p#1 : i32
        memref.store %up, %kept[] : memref<i32>
        %odd = arith.trunci %sum : i32 to i1
        scf.if %odd {
          %v = memref.load %kept[] : memref<i32>
          %w = arith.muli %v, %sum : i32
          memref.store %w, %out[%i] : memref<?xi32>
        }
      }
      memref.dealloc %kept : memref<i32>
      return
    }})");
  CHECK(memory_after(graph, "[[0, 0, 9], 2]") == "[[6, 14, 9], 2]");
  CHECK(error_of([&] { memory_after(graph, "[[0], 2]"); }).starts_with(folder + "a.mlir:22: "));
}

TEST_CASE_FIXTURE(Scratch, "sizes that a memref does not fix come from the lists of a run") {
  const Graph graph = load("a.mlir", R"(
    func.func @f(%m: memref<?x?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) {
      linalg.matvec ins(%m, %x : memref<?x?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
      return
    })");
  CHECK(graph.globals.empty());
  CHECK(
      contains(memory_after(graph, "[[[1, 2, 3], [4, 5, 6]], [1, 1, 2], [0, 0]]"), "[9.0, 21.0]"));
  CHECK(contains(error_of([&] { memory_after(graph, "[[1, 2], [1], [0, 0]]"); }),
                 "needs lists within lists"));
}

TEST_CASE_FIXTURE(Scratch, "a view is copied, and math ops are those of the unit") {
  const Graph graph = load("a.mlir", R"(
    func.func @f(%a: memref<2x3xf64>, %b: memref<2x2xf64>, %x: f64) -> f64 {
      %v = memref.subview %a[0, 1] [2, 2] [1, 1] : memref<2x3xf64> to memref<2x2xf64, strided<[3, 1], offset: 1>>
      memref.copy %v, %b : memref<2x2xf64, strided<[3, 1], offset: 1>> to memref<2x2xf64>
      %size = math.absf %x : f64
      %r = math.rsqrt %size : f64
      %t = math.tanh %size : f64
      %sum = arith.addf %r, %t : f64
      return %sum : f64
    })");
  const std::string arguments = "[[0, 1, 2, 3, 4, 5], [0, 0, 0, 0], -64]";
  CHECK(contains(memory_after(graph, arguments), "[1.0, 2.0, 4.0, 5.0]"));
  CHECK(answer(graph, arguments) == "1.125");
}

TEST_CASE_FIXTURE(Scratch, "a refusal names the line of the user's MLIR") {
  const auto fault = [&](const std::string& body) {
    return refusal("a.mlir", "func.func @f(%a: memref<4xi32>, %n: index) -> i32 {\n" + body +
                                 "\n%v = memref.load %b[%n] : memref<4xi32>\nreturn %v : i32\n}");
  };
  CHECK(fault("%d = memref.alloc(%n) : memref<?xi32>\n%b = memref.cast %d : memref<?xi32> to "
              "memref<4xi32>")
            .starts_with("a.mlir:2: the size of a local array must be a constant"));
  CHECK(fault(R"(%b = "my.op"(%a) : (memref<4xi32>) -> memref<4xi32>)") ==
        "a.mlir:2: graft cannot compile my.op: the array has no op for it");
  CHECK(fault(R"(%b = affine.for %i = 0 to %n iter_args(%old = %a) -> memref<4xi32> {
                   %new = memref.alloc() : memref<4xi32>
                   memref.copy %old, %new : memref<4xi32> to memref<4xi32>
                   affine.yield %new : memref<4xi32>
                 })")
            .starts_with("a.mlir:3: a buffer that is allocated in a loop"));
  CHECK(fault("%t = tensor.empty() : tensor<4xi32>")
            .starts_with("a.mlir:2:6: graft reads memrefs, not tensors"));
  CHECK(contains(
      error_of([&] { load("a.mlir", "func.func @f() {\n%x = arith.addi %y, %y : i32\nreturn }"); }),
      "a.mlir:2:17: error: use of undeclared"));
}

TEST_CASE_FIXTURE(Scratch,
                  "strides that a memref does not fix give each element a place of its own") {
  const auto doubled = [&](const std::string& strides, const std::string& cells) {
    const std::string type = "memref<2x3xi32, strided<[" + strides + "]>>";
    return memory_after(load("a.mlir", "func.func @f(%a: " + type + R"() {
      affine.for %i = 0 to 2 { affine.for %j = 0 to 3 {
        %v = affine.load %a[%i, %j] : )" + type +
                                           R"(
        %w = arith.addi %v, %v : i32
        affine.store %w, %a[%i, %j] : )" + type +
                                           " } }\n return }"),
                        cells);
  };
  CHECK(doubled("1, ?", "[[1, 1, 1, 1, 1, 1]]") == "[[2, 2, 2, 2, 2, 2]]");
  CHECK(doubled("?, ?", "[[1, 1, 1, 1, 1, 1]]") == "[[2, 2, 2, 2, 2, 2]]");
  CHECK(doubled("4, ?", "[[1, 1, 1, 1, 1, 1, 1]]") == "[[2, 2, 2, 1, 2, 2, 2]]");
}

TEST_CASE_FIXTURE(Scratch, "a view that is returned starts at its offset") {
  CHECK(answer(load("a.mlir", R"(
    func.func @f(%a: memref<8xi32>) -> memref<2xi32, strided<[1], offset: 5>> {
      %v = memref.subview %a[5] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1], offset: 5>>
      return %v : memref<2xi32, strided<[1], offset: 5>>
    })"),
               "[[0, 0, 0, 0, 0, 0, 0, 0]]") == "5");
}

TEST_CASE_FIXTURE(Scratch, "a buffer that is returned is an array that the caller sees") {
  const Graph graph = load("a.mlir", R"(func.func @f(%x: i32) -> memref<2xi32> {
    %buffer = memref.alloc() : memref<2xi32>
    linalg.fill ins(%x : i32) outs(%buffer : memref<2xi32>)
    return %buffer : memref<2xi32> })");
  CHECK(graph.globals.at(0).name == "returned");
  CHECK(graph.globals.at(0).storage == Global::Storage::exported);
  CHECK(globals_json(run(graph, nullptr, {Argument::integer(7)}).globals) ==
        R"({"returned": [7, 7]})");
}

TEST_CASE_FIXTURE(Scratch, "a ceiling quotient and a switch on an index are right at their edges") {
  const Graph quotient = load("a.mlir", R"(func.func @f(%a: i32, %b: i32) -> i32 {
    %r = arith.ceildivsi %a, %b : i32
    return %r : i32 })");
  CHECK(answer(quotient, "[-2147483648, 7]") == "-306783378");
  CHECK(answer(quotient, "[-2147483648, -7]") == "306783379");
  CHECK(answer(quotient, "[7, -2]") == "-3");
  CHECK(answer(quotient, "[6, 2]") == "3");
  const auto with_case = [](const std::string& number) {
    return R"(func.func @f(%a: index, %x: i32, %y: i32) -> i32 {
      %r = scf.index_switch %a -> i32
      case )" +
           number + R"( { scf.yield %x : i32 }
      default { scf.yield %y : i32 }
      return %r : i32 })";
  };
  const Graph choice = load("a.mlir", with_case("1"));
  CHECK(answer(choice, "[1, 10, 20]") == "10");
  CHECK(answer(choice, "[4294967297, 10, 20]") == "20");
  CHECK(contains(refusal("a.mlir", with_case("4294967297")), "too large for mlir-opt"));
}

TEST_CASE_FIXTURE(Scratch,
                  "softmax goes along its dimension, and a resource gives a global's values") {
  const Graph graph = load("a.mlir", R"(
    memref.global "private" constant @g : memref<2x2xf32> = dense_resource<w>
    func.func @f(%out: memref<2x2xf32>) {
      %g = memref.get_global @g : memref<2x2xf32>
      linalg.softmax dimension(0) ins(%g : memref<2x2xf32>) outs(%out : memref<2x2xf32>)
      return
    }
    {-# dialect_resources: { builtin: { w: "0x040000000000803F000000400000803F00007A44" } } #-})");
  CHECK(memory_after(graph, "[[9, 9, 9, 9]]") == "[[0.5, 0.0, 0.5, 1.0]]");
}
