#include "frontend/native.h"

#include <doctest/doctest.h>

#include "dsl/load.h"
#include "tests/frontend/scratch.h"

using namespace graft;
using namespace graft::test;

namespace {

struct Compared : Scratch {
  Function read(const std::string& source, const InputOptions& options = {}) const {
    return load_input(write("a.c", source), options).functions.at(0);
  }

  Reference on(const Function& function, const std::string& arguments) {
    runs = {{parse_arguments({"args", arguments})}};
    return expect_results(function, runs);
  }

  std::vector<Run> runs;
};

/// Gives the first op of one kind another.
void spoil(Graph& graph, Op from, Op to) {
  const auto found = std::find_if(graph.nodes.begin(), graph.nodes.end(),
                                  [&](const Node& node) { return node.op == from; });
  REQUIRE(found != graph.nodes.end());
  found->op = to;
}

}  // namespace

TEST_CASE_FIXTURE(Compared, "the native source confirms made-up runs, and shows a wrong reading") {
  Function function = read(R"(
    struct buffer { unsigned char n; unsigned *data; };
    unsigned total;
    int write(int x) { return x & 3; }
    unsigned *kernel(struct buffer *b, _Bool *flags, float x) {
      for (int i = 0; i < write(b->n); i++) total ^= b->data[i] * (flags[i] ? 3 : 5);
      return x > 0 ? b->data + 2 : 0;
    })");
  const Reference reference = expect_results(function, runs);
  CHECK(reference.native_runs == runs.size());
  CHECK(reference.text() == "the natively compiled source");
  spoil(function.graph, Op::xor_, Op::or_);
  runs.clear();
  CHECK(contains(error_of([&] { expect_results(function, runs); }),
                 "graft's reading of kernel differs from the natively compiled source: global"));
  runs.clear();
  CHECK(expect_results(function, runs, {.native = false}).text() ==
        "graft's reading of the source, since native runs are turned off");
}

TEST_CASE_FIXTURE(Compared, "a difference is no fault where C leaves the result undefined") {
  const Function function = read(R"(
    int kernel(int how, int x, float f) {
      if (how == 0) return x + 1 > x;
      return (int)f;
    })");
  CHECK(on(function, "[0, 5, 0]").native_runs == 1);
  for (const char* arguments : {"[0, 2147483647, 0]", "[1, 0, 1e20]"}) {
    CHECK(on(function, arguments).why_not_native == "the source leaves the result undefined");
    CHECK(runs[0].expected);
  }
  CHECK(on(read("int f(int x, int set) { int unset; if (set) unset = x; return unset; }"), "[7, 0]")
            .imported_runs == 1);
  CHECK(on(read("long f(int *a) { return (long)a; }"), "[[1]]").imported_runs == 1);
}

TEST_CASE_FIXTURE(Compared, "the LLVM dialect is run natively too, also from a newer MLIR") {
  const Function function =
      load_input(data_path("cases/strided/rotated.llvm.mlir")).functions.at(0);
  CHECK(expect_results(function, runs).text() == "the natively compiled source");
}

TEST_CASE_FIXTURE(Compared, "the native source calls graft for a user's op") {
  const InputOptions options{
      .ops = load_rules(std::vector{write("unit.rules", "op gap(a, b) = fsub(a, b)")}).ops};
  const Function function =
      read("float gap(float, float); float f(float x) { return gap(x, 0.5f); }", options);
  CHECK(on(function, "[2]").native_runs == 1);
  CHECK(runs[0].expected->returned == Number::of_float(1.5));
}

TEST_CASE_FIXTURE(Compared, "a kernel too long to finish is judged by its first stores") {
  Function function = read(R"(
    void kernel(int a[8192][8192], int b[8192]) {
      for (int i = 0; i < 8192; i++)
        for (int j = 0; j < 8192; j++) b[j] = b[j] * 3 + a[j][i];
    })");
  CHECK(expect_results(function, runs).imported_runs == 1);
  const Verdict verdict = check_runs(function.graph, nullptr, runs);
  CHECK(verdict.outcomes.at(0).is_partial);
  CHECK(verdict.outcomes.at(0).compared_stores > 10'000);
  spoil(function.graph, Op::mul, Op::sub);
  CHECK(contains(check_runs(function.graph, nullptr, runs).failure.value_or(""),
                 "of argument 1 gets a value that the reference never gives it"));
}
