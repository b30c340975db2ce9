#include <doctest/doctest.h>

#include <cstdlib>

#include "dsl/load.h"
#include "engine/graph/graph.h"
#include "tests/frontend/scratch.h"

using namespace graft;
using namespace graft::test;
namespace fs = std::filesystem;

TEST_CASE("C kernels give their native results, also after writing and reading") {
  int kernels = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(data_path("c"))) {
    const fs::path& path = entry.path();
    if (!is_source_file(path)) continue;
    CAPTURE(path.filename());
    ++kernels;
    Module module = load_input(path);
    legalize(module.functions.at(0).graph);
    const std::string text = to_text(module);
    const auto runs = read_runs(fs::path(path).replace_extension("json"));
    const Graph graph = read_module({"lowered", text}).functions.at(0).graph;
    CHECK(check_runs(graph, nullptr, runs).failure.value_or("") == "");
    // Only structs with fields of several sizes need addresses in bytes.
    CHECK(contains(text, "elem_type") ==
          (path.stem() == "mixed_fields" || path.stem() == "tables"));
  }
  CHECK(kernels >= 22);
}

TEST_CASE_FIXTURE(Scratch, "ops have the lines of the C source") {
  const Graph graph = load("a.c",
                           "static int half(int x, int y) {\n return x / y;\n}\n"
                           "int kernel(int *a) {\n return half(\na[0], 3) ^ 1;\n}\n");
  CHECK(graph.file == folder + "a.c");
  CHECK(error_of([&] { answer(graph, "[[]]"); }).starts_with(folder + "a.c:6: "));
}

TEST_CASE_FIXTURE(Scratch, "include folders and defines reach clang as they are") {
  write("scale.h", "#define SCALE 7\n");
  const InputOptions options{.include_dirs = {folder}, .defines = {"OFFSET=(1 > 0 ? 2 : 3)"}};
  const Graph graph =
      load("$(a) b.c", "#include <scale.h>\nint f(int x) { return SCALE * x + OFFSET; }", options);
  CHECK(answer(graph, "[3]") == "23");
}

TEST_CASE_FIXTURE(Scratch, "the kernel is the named function, or the only one besides main") {
  const std::string two =
      "int twice(int x) { return 2 * x; }\nint thrice(int x) { return 3 * x; }\n";
  CHECK(answer(load("a.c", two, {.function = "thrice"}), "[5]") == "15");
  CHECK(refusal("a.c", two) ==
        "a.c: there are several functions (twice, thrice); choose one with --function");
  CHECK(refusal("a.c", two, {.function = "twise"}) ==
        "a.c: there is no function 'twise'; did you mean 'twice'?");
  CHECK(load("a.c", "int f(int x) { return x; } int main() { return f(0); }").name == "f");
  CHECK(answer(load("a.cc", "namespace { int f(int x) { return -x; } }", {.function = "f"}),
               "[5]") == "-5");
  CHECK(refusal("a.cc", "int f(int) { return 1; } int f(long) { return 2; }", {.function = "f"}) ==
        "a.cc: there are several functions (_Z1fi, _Z1fl); choose one with --function");
  CHECK(refusal("a.c", "int x;") == "a.c: the file defines no function");
}

TEST_CASE_FIXTURE(Scratch, "what the array cannot do is refused with its source line") {
  const auto second_line = [&](const std::string& first, const std::string& second) {
    const std::string message = refusal("a.c", first + "\n" + second + "\n}");
    CHECK(message.starts_with("a.c:2: "));
    return message.substr(message.find(' ') + 1);
  };
  CHECK(second_line("int g(int); int f(int x) {", "return g(x);") ==
        "graft cannot compile the call to g, which this file does not define");
  CHECK(second_line("int f(int n) {", "return n < 2 ? 1 : f(n / 2) / f(n - 1) + n;") ==
        "graft cannot compile recursion other than a tail call: this call to f is inside f");
  CHECK(second_line("int f(int (*g)(int)) {", "return g(1);") ==
        "graft cannot compile a call through a pointer");
  CHECK(second_line("long f(void) {", "return __builtin_readcyclecounter();") ==
        "graft cannot compile readcyclecounter: the array has no op for it");
  CHECK(second_line("int f(int x) {", R"(__asm__("" : "+r"(x)); return x;)") ==
        "graft cannot compile inline assembly");
  CHECK(contains(second_line("double f(double x) {", "return x * 1.1L + 3;"),
                 "cannot compute with f80"));
  CHECK(contains(second_line("int f(int n, int k) {", "volatile int a[n]; return a[k];"),
                 "the size of a local array must be a constant"));
  CHECK(contains(second_line("extern int t[9]; int f(void) {", "return t[3];"),
                 "t is declared but not defined"));
  CHECK(contains(second_line("int f(volatile int *p) {", "return *p + *p;"), "a volatile access"));
  CHECK(contains(second_line("int f(_Atomic int *p) {", "return *p;"), "an atomic access"));
  CHECK(contains(
      second_line("union u { int *p; char *q; }; int f(union u *a) {", "return a->p[a[1].q[0]];"),
      "reads a pointer out of an argument whose type graft cannot tell"));
  CHECK(second_line("int big[200000000]; int f(int i) {", "return big[i]++;") ==
        "big is larger than the limit of 64 MiB");
  CHECK(contains(second_line("int f(int *a) {", "return __sync_fetch_and_add(a, 1);"), "atomic"));
}

TEST_CASE_FIXTURE(Scratch, "a global that a constructor sets is not taken for zero") {
  const std::string start = "int outside(); int early = outside(), plain = 4;\n";
  CHECK(contains(refusal("a.cc", start + "int kernel() { return early; }"),
                 "a.cc:2: early is set by code that runs before main"));
  CHECK(answer(load("a.cc", start + "int kernel() { return plain; }"), "[]") == "4");
}

TEST_CASE_FIXTURE(Scratch, "what the kernel does not reach is never imported") {
  const Source source = read_source(write("a.c", R"(
    int unused[2000000];
    static int in[2], out[2];
    int kernel(int x) { volatile int own = x; out[x] = in[x] + own; return own; }
    int main() { __asm__ volatile("" ::: "memory"); in[1] = unused[7]; return kernel(1) + out[1]; })"));
  const Graph graph = load_input(source.name).functions.at(0).graph;
  CHECK(graph.globals.size() == 2);
  // The optimiser must not take `in` for constant, nor `out` for unread.
  const Outcome outcome = run(graph, nullptr, {Argument::integer(1)});
  CHECK(contains(globals_json(outcome.globals), "[0, 1]"));
  for (const Global& global : graph.globals) CHECK(global.storage == Global::Storage::exported);
  CHECK(answer(load("a.ll", R"(
    @0 = global i32 1
    @1 = global i32 7
    define i32 @kernel() {
      %x = load i32, ptr @1 ; a comment with a } in it
      ret i32 %x
    }
    define i64 @main() { %t = call i64 @llvm.readcyclecounter() ret i64 %t }
    declare i64 @llvm.readcyclecounter())"),
               "[]") == "7");
}

TEST_CASE_FIXTURE(Scratch, "a file whose name starts with @ is no list of arguments") {
  write("k.c", "--no-such-flag");
  write("@k.c", "int kernel(int x) { return x + 1; }");
  const fs::path before = fs::current_path();
  fs::current_path(folder);
  CHECK(error_of([] { CHECK(answer(load_input("@k.c").functions.at(0).graph, "[1]") == "2"); }) ==
        "no error");
  fs::current_path(before);
}

TEST_CASE_FIXTURE(Scratch, "restrict is recorded, and like a vector pragma it changes no op") {
  const auto text = [&](const std::string& word, const std::string& pragma) {
    Graph graph =
        load("a.c", "void kernel(float *" + word + " a, float *" + word + " sum, int n) {\n" +
                        pragma + "\nfor (int i = 0; i < n; i++) a[i] += *sum; }");
    CHECK(graph.aliasing.restricted.at(0) == !word.empty());
    graph.aliasing = {};
    legalize(graph);
    return to_text(graph);
  };
  CHECK(text("restrict", "#pragma clang loop vectorize(enable) vectorize_width(4)") ==
        text("", ""));
}

TEST_CASE_FIXTURE(Scratch, "functions of math.h are ops of the unit math") {
  const Graph graph = load("a.c", R"(#include <math.h>
    long kernel(double x, float y, int n) {
      return lround(sqrt(x) + pow(2, n) + fmod(x, 7) + floorf(y) + tanhf(0 * y) + erf(x));
    })");
  CHECK(answer(graph, "[16, 2.5, 3]") == "17");
}

TEST_CASE_FIXTURE(Scratch,
                  "a function that is only declared and has the name of an op is that op") {
  const InputOptions options{.ops = load_rules(std::vector{write("units.rules", R"(
    op gap(a, b) = sub(a, b)
    op sqrt(x) = fadd(x, x)
    op both(a, b) -> (sum, product) { sum = add(a, b); product = mul(a, b) })")})
                                        .ops};
  const Graph graph = load("a.c", R"(
    struct pair { int sum, product; };
    int gap(int, int); double sqrt(double); struct pair both(int, int);
    int kernel(int x) { struct pair p = both(x, 3); return gap(p.product, p.sum) + sqrt(x); })",
                           options);
  CHECK(answer(graph, "[10]") == "37");
  CHECK(answer(load("a.c",
                    "int both(int, int, int *); int f(int x) { int p; return both(x, 3, &p) - p; }",
                    options),
               "[10]") == "-17");
  CHECK(refusal("a.c", "int gap(int, long);\nint f(int x) { return gap(x, x); }", options) ==
        "a.c:2: the arguments and the result of this call do not suit the op gap, which has 2 "
        "operands and 1 result");
}

TEST_CASE_FIXTURE(Scratch, "old C is read too") {
  const std::string source = R"(
    kernel(x) { return 3 * x; }
    main() { int *p = undeclared(); void (*q)(char *) = kernel; })";
  CHECK(answer(load("a.c", source), "[5]") == "15");
}

TEST_CASE_FIXTURE(Scratch, "clang's own message is passed on") {
  const std::string message = error_of([&] { load("a.c", "int f() {\n return y;\n}"); });
  CHECK(contains(message, "a.c: clang rejects it:\n"));
  CHECK(contains(message, "a.c:2:9: error: use of undeclared identifier 'y'"));
}

TEST_CASE_FIXTURE(Scratch, "LLVM IR needs no optimising, and its own lines are named") {
  const std::string start =
      "define i32 @f(i32 %x) {\n  %p = alloca i32\n  store i32 %x, ptr %p\n"
      "  %y = load i32, ptr %p\n";
  const Graph graph = load("a.ll", start + "  %z = mul i32 %y, %y\n  ret i32 %z\n}");
  CHECK(answer(graph, "[9]") == "81");
  CHECK(graph.op_count() == 2);
  CHECK(
      refusal("a.ll", start + "  %z = call i32 @g(i32 %y)\n  ret i32 %z\n}\ndeclare i32 @g(i32)") ==
      "a.ll:5: graft cannot compile the call to g, which this file does not define");
  CHECK(refusal("a.ll", start + "  %h = sitofp i32 %y to half\n  %z = fptoui half %h to i32\n" +
                            "  ret i32 %z\n}")
            .starts_with("a.ll:5: graft cannot compute with f16"));
  CHECK(contains(error_of([&] { load("a.ll", start + "  ret i32 %z\n}"); }), "a.ll:5:11: error"));
  CHECK(contains(refusal("a.ll", "target datalayout = \"e-p:32:32\"\n" + start + "  ret i32 %y\n}"),
                 "32-bit or big-endian"));
}

TEST_CASE_FIXTURE(Scratch, "IR of a newer LLVM is called that") {
  CHECK(refusal("a.ll",
                "define void @f(ptr from_the_future %p) {\n ret void\n}\n"
                "!0 = !{!\"clang version 99.1.0\"}")
            .starts_with("a.ll:1: this IR is too new for LLVM"));
}

TEST_CASE_FIXTURE(Scratch,
                  "C needs nothing on PATH, and a missing tool is named with its package") {
  const char* found = std::getenv("PATH");
  const std::string path = found != nullptr ? found : "";
  fs::permissions(write("clang", "#!/bin/sh\nexit 1\n"), fs::perms::owner_all);
  setenv("PATH", folder.c_str(), 1);
  CHECK(refusal("a.c", "int f(int x) { return x; }") == "no error");
  CHECK(contains(error_of([] { load_input(data_path("cases/fir/rotated.llvm.mlir")); }),
                 "install the package mlir-19-tools"));
  CHECK(error_of([] { load_input(data_path("forms/fir.whole_program.mlir")); }) == "no error");
  setenv("PATH", path.c_str(), 1);
}

TEST_CASE_FIXTURE(Scratch, "only the user's ops and <math.h> may be called without a body") {
  CHECK(refusal("a.c", "short add(short, short);\nshort f(short x) { return add(x, x); }") ==
        "a.c:2: graft cannot compile the call to add, which this file does not define");
  CHECK(refusal("a.c", "float erf(float);\nfloat f(float x) { return erf(x); }") ==
        "a.c:2: this is not the type that <math.h> gives erf");
  const InputOptions options{
      .ops = load_rules(std::vector{write("unit.rules", "op gap(a, b) = sub(a, b)")}).ops};
  const std::string source = write("a.c", "int gap(int, int); int f(int x) { return gap(x, 1); }");
  CHECK(load_input(source, options).functions.at(0).called_ops == std::vector<std::string>{"gap"});
}

TEST_CASE_FIXTURE(Scratch, "arguments have the access types by which C tells arrays apart") {
  const Graph graph = load("a.c", R"(
    struct cell { short key; short value; };
    void f(int *a, const float *b, char *c, struct cell *d, int *punned, int *kept, int **keeper) {
      *a = *b + *c + d->key + d->value + punned[0] + ((short *)punned)[7] + *kept;
      *keeper = kept;
    })");
  std::string types;
  for (const Symbol type : graph.aliasing.access_types) types += std::string(type.text()) + ",";
  CHECK(types == "int,float,,short,,,any pointer,");
}
