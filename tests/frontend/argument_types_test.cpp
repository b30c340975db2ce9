#include <doctest/doctest.h>

#include "engine/graph/graph.h"
#include "interp/pointee.h"
#include "tests/frontend/scratch.h"

using namespace graft;
using namespace graft::test;

namespace {

Graph written_and_read(Graph graph) {
  legalize(graph);
  return read_module({"written", to_text(graph)}).functions.at(0).graph;
}

}  // namespace

TEST_CASE_FIXTURE(Scratch, "elements have their declared type, whatever LLVM merges") {
  const std::string source = R"(
    typedef struct { int quotient, rest; } Split;
    typedef struct { float re, im; } Complex;
    __attribute__((noinline)) Split split(int a, int b) { return (Split){a / b, a % b}; }
    __attribute__((noinline)) Complex turned(Complex z) { return (Complex){-z.im, z.re}; }
    void kernel(short *s, double d[][3], Split *out, Complex *z, void *hidden, int *index, int a) {
      s[0] = 0; s[1] = 0; s[2] = 0; s[3] = 0;
      d[0][0] = 0; d[0][1] = 0; d[0][2] = 0;
      out[0] = split(a, 5);
      out[1] = out[0];
      z[0] = turned(z[1]);
      char *bytes = hidden;
      bytes[0] = 0; bytes[1] = 0;
      index[0] = (a & 1) << 2 | (a & 2) | (a & 4) >> 2;
    })";
  const Graph graph = written_and_read(load("a.c", source));
  CHECK(graph.pointees == std::vector<std::string>{"i16", "f64", "i32", "f32", "i8", "i32", ""});
  CHECK(memory_after(
            graph,
            "[[1, 2, 3, 4, 5], [1, 2, 3, 4], [0, 0, 0, 0], [0, 0, 1, 2], [1, 2, 3], [0], 17]") ==
        "[[0, 0, 0, 0, 5], [0.0, 0.0, 0.0, 4], [3, 2, 3, 2], [-2.0, 1.0, 1, 2], [0, 0, 3], [4], "
        "17]");
}

TEST_CASE_FIXTURE(Scratch, "in LLVM IR, typed pointers or else alignments show the elements") {
  const std::string typed =
      "define void @f(i16* %p) {\n %w = bitcast i16* %p to i64*\n store i64 0, i64* %w\n ret "
      "void\n}";
  CHECK(memory_after(load("a.ll", typed), "[[1, 2, 3, 4, 5]]") == "[[0, 0, 0, 0, 5]]");
  const Graph opaque = load("a.ll", R"(target datalayout = "e-i64:64"
    define void @f(ptr %s, ptr %d) {
      store i64 0, ptr %s, align 2
      call void @llvm.memset.p0.i64(ptr align 8 %d, i8 0, i64 16, i1 false)
      ret void
    }
    declare void @llvm.memset.p0.i64(ptr, i8, i64, i1))");
  CHECK(memory_after(opaque, "[[1, 2, 3, 4, 5], [1.5, 2.5, 3.5]]") ==
        "[[0, 0, 0, 0, 5], [0.0, 0.0, 3.5]]");
}

TEST_CASE_FIXTURE(Scratch, "a memset may end within an element") {
  const Graph graph = load("a.c", "void f(int *a, long n) { __builtin_memset(a, 1, n); }");
  CHECK(memory_after(graph, "[[0, 0], 5]") == "[[16843009, 1], 5]");
}

TEST_CASE_FIXTURE(Scratch, "each field of a struct has its own type") {
  const Graph graph = load("a.c", R"(
    struct alike { int a; float b; };
    struct unlike { short a; int b; };
    void f(struct alike *p, struct unlike *q, int i) { p->b += p->a; q[i].b += q[i].a; })");
  CHECK(memory_after(graph, "[[2, 1], [[1, 2], [3, 4]], 1]") == "[[2, 3.0], [[1, 2], [3, 7]], 1]");
  CHECK(memory_after(graph, "[[2, 1], [3, 4], 0]") == "[[2, 3.0], [3, 7], 0]");
  // As memory, in cells of the narrowest access.
  CHECK(memory_after(graph, "[[2, 1], [3, 0, 4, 0], 0]") == "[[2, 3.0], [3, 0, 7, 0], 0]");
}

TEST_CASE_FIXTURE(Scratch, "a list in the place of a pointer is the array that it points to") {
  const Graph rows = written_and_read(load("a.c", R"(
    int f(short **rows, int i) { short *t = rows[0]; rows[0] = rows[1] + 1; rows[1] = t; return t[i]++; })"));
  CHECK(memory_after(rows, "[[[1, 2], [3, 4, 5], null], 1]") == "[[[4, 5], [1, 3], null], 1]");
  CHECK(contains(error_of([&] { answer(rows, "[[[1], [3]], 1]"); }),
                 "element 1 is outside a list in argument 0, which has 1 element"));
  CHECK(contains(error_of([&] { answer(rows, "[[1, 2], 0]"); }),
                 "where a pointer needs a list or null"));

  const Graph buffers = load("a.c", R"(
    struct buffer { float *data; int n; };
    float f(struct buffer *b, struct buffer by_value) { return b[1].data[b[0].n] + by_value.data[0]; })");
  CHECK(answer(buffers, "[[[1], 1, [2, 3], 0], [0.5], 0]") == "3.5");
  CHECK(answer(buffers, "[[[[1], 1], [[2, 3], 0]], [0.5], 0]") == "3.5");

  const Graph list = load("a.c", R"(
    struct node { char weight; struct node *next; };
    int f(struct node *n) { int sum = 0; for (; n; n = n->next) sum += n->weight; return sum; })");
  CHECK(list.pointees.at(0) == "16: 0 i8, 8 *0");
  CHECK(answer(list, "[[1, [20, [100, null]]]]") == "121");
}

TEST_CASE_FIXTURE(Scratch, "without types, the accesses show the pointers in an argument") {
  const Graph graph = load("a.ll", R"(
    define i32 @f(ptr %rows, ptr %s) {
      %row = load ptr, ptr %rows
      %x = load i32, ptr %row
      %field = getelementptr {i32, ptr}, ptr %s, i64 0, i32 1
      %data = load ptr, ptr %field
      %second = getelementptr i32, ptr %data, i32 %x
      %y = load i32, ptr %second
      ret i32 %y
    })");
  CHECK(answer(graph, "[[[1]], [9, [5, 6]]]") == "6");
}

TEST_CASE("the text of a pointee is read back, and checked") {
  for (const char* text : {"", "f32", "48: 0 i8, 8 *0, 16 3xi32, 32 *1, 40 *; 8: 0 f64"}) {
    CHECK(Pointee::parse(text).text() == text);
  }
  for (const char* text : {"f16", "4: 0 i64", "8: 0 *1", "8: 0 i32, 2 i32", "8: 0 0xi32", "0: "}) {
    CHECK(contains(error_of([&] { Pointee::parse(text); }), "does not describe an argument"));
  }
}
