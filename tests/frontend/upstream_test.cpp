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
