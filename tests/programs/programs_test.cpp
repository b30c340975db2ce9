// Whole programs from C: stages, unrolling, and the dependences that set their II.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>
#include <set>

#include "dialect/module.h"
#include "driver/compile.h"
#include "interp/made_up.h"
#include "support/process.h"
#include "tests/frontend/scratch.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

const Rulebook& shipped() {
  static const Rulebook rules;
  return rules;
}

Graph from_c(const std::string& source) {
  const ScratchFolder folder;
  write_file_atomically(folder.path() / "kernel.c", source);
  return load_input(folder.path() / "kernel.c", {}).functions.at(0).graph;
}

/// A compiled kernel, with the passes on loops that led to it.
struct Built {
  explicit Built(const Graph& input, Array given = default_array(), CompileOptions options = {},
                 Target target = Target::mapped)
      : array(std::move(given)), compiled{Program()} {
    options.target = target;
    options.map.prove = false;
    compiled = compile(input, shipped(), array, options);
    replay(compiled.recipe, shipped(), array, {},
           [&](const LoopEvent& event) { passes.emplace(event.pass); });
  }

  int ii() const { return compiled.program.ii(); }

  Outcome run_on(const std::string& json) const {
    return run(compiled.program, array, parse_arguments({"args", json}));
  }
  int64_t answer(const std::string& json) const { return run_on(json).returned.value().integer(); }
  std::string memory(const std::string& json) const { return to_json(run_on(json).arguments); }

  Array array;
  std::set<std::string> passes;
  Compiled compiled;
};

int ii_of(const std::string& name) {
  return Built(
             read_module(read_source(data_path("cases/" + name + ".cfg.mlir"))).functions[0].graph)
      .ii();
}

}  // namespace

TEST_CASE("a light loop does not pay the II of a slow one") {
  const Built built(from_c(R"(int kernel(int *a, int n) {
    for (int i = 0; i < n; i++) a[i] += 1;
    int h = a[0];
    for (int r = 0; r < n; r++) h = ((h * 3 + r) ^ 5) * 7 & 1023;
    return h;
  })"),
                    shipped_array("staged"), {.unroll = 1});
  REQUIRE(built.compiled.program.sequencer());
  CHECK(built.answer("[[4, 0], 0]") == 4);
  CHECK(built.answer("[[4, 0], 2]") == 474);
  CHECK(built.memory("[[4, 0, 9], 2]") == "[[5, 1, 9], 2]");

  std::map<uint32_t, LoopReport> rows;
  double shares = 0;
  for (const LoopReport& row : built.compiled.loops) {
    shares += row.share;
    if (row.depth == 1) rows[row.line] = row;
  }
  CHECK(shares == doctest::Approx(1));
  CHECK(rows.at(2).ii == 1);
  CHECK(rows.at(4).ii == 4);
  CHECK(rows.at(4).limit == "recurrence");
  CHECK(rows.at(4).share > rows.at(2).share);
}

TEST_CASE("a loop that is too long for the control memory is cut into steps") {
  std::string body;
  for (int k = 1; k <= 5; ++k) body += fmt::format("h = (h * {} + i) ^ (h >> 3);", 2 * k + 1);
  const Graph input = from_c("unsigned kernel(unsigned h, int n) { for (int i = 0; i < n; i++) {" +
                             body + "} return h; }");
  Array array = shipped_array("staged");
  array.ctrl_mem_items = 4;
  const Built built(input, array);
  REQUIRE(built.compiled.program.sequencer());
  for (const Stage& stage : built.compiled.program.stages()) CHECK(stage.mapping.ii <= 4);
  CHECK(std::ranges::count(built.compiled.loops, "steps", &LoopReport::part) > 0);
  uint32_t h = 7;
  for (uint32_t i = 0; i < 3; ++i) {
    for (uint32_t k = 1; k <= 5; ++k) h = (h * (2 * k + 1) + i) ^ (h >> 3);
  }
  CHECK(static_cast<uint32_t>(built.answer("[7, 3]")) == h);

  array.capabilities.sequencer.reset();
  CHECK(contains(error_of([&] { Built(input, array); }), "ctrl_mem_items"));
}

TEST_CASE("an unrolled loop makes any number of trips") {
  const Graph input = from_c(R"(int kernel(int *a, int from, int to) {
    int sum = 0;
    for (int i = from; i <= to; i += 2) sum += a[i];
    return sum;
  })");
  for (const int factor : {2, 3, 4}) {
    const Built built(input, default_array(), {.unroll = factor}, Target::predicate);
    CHECK(built.passes.contains("unroll"));
    CHECK(built.passes.contains("split_sums"));
    for (int to = -1, sum = 0; to < 12; ++to) {
      CAPTURE(factor);
      CAPTURE(to);
      if (to % 2 == 1) sum += to * to;
      CHECK(built.answer(
                fmt::format("[[0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121], 1, {}]", to)) == sum);
    }
  }
}

TEST_CASE("the large part of an index does not go into the array's address") {
  const Graph input = from_c(R"(int kernel(const int *table, const long *times, long start) {
    int sum = 0;
    for (int i = 0; i < 256; i++) sum += table[times[i % 2] - start];
    return sum;
  })");
  const int64_t start = 1'700'000'000'000'000'000;
  CHECK(Built(input, shipped_array("staged"))
            .answer(fmt::format("[[5, 7], [{0}, {1}], {0}]", start, start + 1)) == 1536);
}

TEST_CASE("a float sum is split only on request") {
  const Graph input = from_c(R"(float kernel(float *a, int n) {
    float sum = 1e8f;
    for (int i = 0; i < n; i++) sum += a[i];
    return sum;
  })");
  const auto sum = [&](bool reassociate) {
    const Built built(input, default_array(), {.unroll = 2, .reassociate = reassociate},
                      Target::predicate);
    return std::stod(built.run_on("[[4.0, 4.0], 2]").returned.value().text());
  };
  CHECK(static_cast<float>(sum(false)) == 100'000'000.0F);
  CHECK(static_cast<float>(sum(true)) == 100'000'008.0F);
}

TEST_CASE("accesses that never meet make no recurrence, and those that do keep their order") {
  const Built shifted(
      from_c("void kernel(int *a, int n) { for (int i = 0; i < n; i++) a[i + n] = a[i] ^ 5; }"));
  CHECK(shifted.ii() == 1);
  CHECK(shifted.memory("[[1, 2, 0, 0], 2]") == "[[1, 2, 4, 7], 2]");

  const Built pairs(
      from_c("void kernel(int *a, int n) { for (int i = 0; i < n; i += 2) a[i | 1] = a[i] + 1; }"));
  CHECK(pairs.ii() == 1);
  CHECK(pairs.memory("[[1, 0, 5, 0], 4]") == "[[1, 2, 5, 6], 4]");

  const Built chained(
      from_c("void kernel(int *a, int n) { for (int i = 0; i < n; i++) a[i | 1] = a[i] + 1; }"));
  CHECK(chained.memory("[[1, 0, 5, 0], 4]") == "[[1, 3, 5, 7], 4]");
}

TEST_CASE("a row that reads the row above is limited by no memory dependence") {
  const Built built(from_c(R"(void kernel(int *a, int h, int w) {
    for (int i = 1; i < h; i++)
      for (int j = 0; j < w; j++) a[i * w + j] = (a[(i - 1) * w + j] * 3 + 1) ^ 7;
  })"),
                    shipped_array("staged"), {.unroll = 1});
  const auto inner = std::ranges::find(built.compiled.loops, 2, &LoopReport::depth);
  REQUIRE(inner != built.compiled.loops.end());
  CHECK(inner->ii == 1);
  for (const LoopReport& row : built.compiled.loops) CHECK(row.limit != "memory dependence");
  CHECK(built.memory("[[1, 2, 0, 0, 0, 0], 3, 2]") == "[[1, 2, 3, 0, 13, 6], 3, 2]");
  CHECK(built.memory("[[1, 0, 0], 3, 1]") == "[[1, 3, 13], 3, 1]");
}

TEST_CASE("a cell stays in a register, and a stored value is not loaded again") {
  const Built cell(from_c(R"(void kernel(int *restrict sum, int *a, int n) {
    for (int i = 0; i < n; i++) sum[0] += a[i];
  })"));
  CHECK(cell.ii() < 3);
  CHECK(cell.memory("[[10], [1, 2, 3], 3]") == "[[16], [1, 2, 3], 3]");
  CHECK(cell.memory("[[], [], 0]") == "[[], [], 0]");

  const Built sums(from_c(
      "void kernel(int *a, int n) { for (int i = 2; i < n; i++) a[i] = a[i - 1] + a[i - 2]; }"));
  CHECK(sums.passes.contains("forward"));
  CHECK(sums.ii() < 3);
  CHECK(sums.memory("[[1, 1, 0, 0, 0, 0], 6]") == "[[1, 1, 2, 3, 5, 8], 6]");
}

TEST_CASE("a nest that transposes becomes one loop") {
  const Built built(from_c(R"(void kernel(int *a, int *restrict b) {
    for (int i = 0; i < 2; i++)
      for (int j = 0; j < 3; j++) b[j * 2 + i] = a[i * 3 + j];
  })"));
  CHECK(built.passes.contains("coalesce"));
  CHECK(built.ii() == 1);
  CHECK(built.memory("[[1, 2, 3, 4, 5, 6], [0, 0, 0, 0, 0, 0]]") ==
        "[[1, 2, 3, 4, 5, 6], [1, 4, 2, 5, 3, 6]]");
}

TEST_CASE("a loop that promises ivdep runs its trips as lanes") {
  const auto scatter = [](std::string_view pragma) {
    return Built(from_c(fmt::format(R"(void kernel(int *a, const int *at, int n) {{
      {}
      for (int i = 0; i < n; i++) a[at[i]] = a[at[i]] * 3 + i;
    }})",
                                    pragma)),
                 default_array(), {.unroll = 4});
  };
  const Built plain = scatter("");
  for (const std::string pragma : {"#pragma GCC ivdep", "#pragma ivdep", "_Pragma(\"GCC ivdep\")",
                                   "#pragma clang loop vectorize(assume_safety)"}) {
    CAPTURE(pragma);
    const Built promised = scatter(pragma);
    CHECK(2 * promised.ii() <= plain.ii() + 1);
    CHECK(promised.memory("[[1, 2, 3, 4, 5], [4, 2, 0, 1, 3], 5]") ==
          "[[5, 9, 10, 16, 15], [4, 2, 0, 1, 3], 5]");
  }
  CHECK_FALSE(scatter("#pragma ivdep\n#pragma clang loop vectorize(disable)")
                  .passes.contains("interleave"));
}

TEST_CASE("ivdep keeps the dependences that a vector keeps") {
  const Built ahead(from_c(R"(void kernel(int *a, int k, int n) {
    #pragma GCC ivdep
    for (int i = 0; i < n; i++) a[i] = a[i + k] * 2;
  })"),
                    default_array(), {.unroll = 4});
  CHECK(ahead.passes.contains("interleave"));
  CHECK(ahead.memory("[[1, 2, 3, 4, 5, 6], 1, 5]") == "[[4, 6, 8, 10, 12, 6], 1, 5]");

  const Built summed(from_c(R"(void kernel(int *sum, int *a, int n) {
    #pragma GCC ivdep
    for (int i = 0; i < n; i++) { *sum += a[i]; a[i] = 0; }
  })"),
                     default_array(), {.unroll = 4});
  CHECK(summed.memory("[[10], [1, 2, 3, 4], 4]") == "[[20], [0, 0, 0, 0], 4]");

  const Built handed_on(from_c(R"(void kernel(int *a, int *b, int n) {
    #pragma GCC ivdep
    for (int i = 0; i < n; i++) { a[i + 1] = b[i]; b[i] = a[i]; }
  })"),
                        default_array(), {.unroll = 4});
  CHECK(handed_on.memory("[[1, 2, 3, 4, 5], [6, 7, 8, 9], 4]") ==
        "[[1, 6, 7, 8, 9], [1, 6, 7, 8], 4]");
}

TEST_CASE("a made-up input is no profile, so a loop is unrolled for more trips than it has") {
  const Graph scatter = from_c(R"(void kernel(int *a, const int *at, int n) {
    #pragma GCC ivdep
    for (int i = 0; i < n; i++) a[at[i]] *= 3;
  })");
  const std::vector<Run> one_trip{{parse_arguments({"args", "[[1, 2], [1], 1]"})}};
  const Array array = shipped_array("staged");
  CHECK(Built(scatter, array, {.runs = one_trip, .runs_are_made_up = true})
            .passes.contains("interleave"));
  CHECK_FALSE(Built(scatter, array, {.runs = one_trip}).passes.contains("interleave"));
}

TEST_CASE("a made-up run that is too long to finish is not run to its end in stages") {
  const Graph graph = from_c(R"(void kernel(int *a, int *b) {
    for (int i = 0; i < 1000000000; i++) a[i & 7] = i;
    for (int i = 0; i < 8; i++) b[b[i] & 7] = b[i] * b[i] * b[i] + 1;
  })");
  const Built built(graph, shipped_array("staged"),
                    {.runs = make_up_runs(graph, {.allows_partial = true}),
                     .step_limit = 30'000'000,
                     .unroll = 1,
                     .runs_are_made_up = true});
  CHECK(built.compiled.program.sequencer() != nullptr);
  CHECK(built.compiled.outcomes.at(0).is_partial);
}

TEST_CASE("no input is made up on which the kernel never ends") {
  const Graph graph = from_c(R"(void kernel(int *a, int step, int n) {
    if (step > 0) return;
    for (int i = 0; i < n; i -= step * a[1]) a[0] = a[1] = 0;
  })");
  const std::vector<Run> runs = make_up_runs(graph, {.allows_partial = true});
  REQUIRE(!runs.empty());
  CHECK(std::ranges::none_of(runs, [](const Run& each) { return each.expected->is_partial; }));
}

TEST_CASE("a rotated loop reaches the II of one that tests at the top") {
  CHECK(ii_of("gemm/rotated") == 2);
  CHECK(ii_of("leave_both_loops/rotated") == 3);
  CHECK(ii_of("blocks_out_of_order/rotated") == 1);
}

}  // namespace graft::test
