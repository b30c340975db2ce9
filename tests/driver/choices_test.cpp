// Rewriting by the array: what it lacks is replaced, and what it has is used where that pays.
#include <doctest/doctest.h>

#include <map>
#include <numeric>

#include "arch/config/writers.h"
#include "arch/fit.h"
#include "driver/candidates.h"
#include "engine/graph/netlist.h"
#include "support/random.h"
#include "tests/frontend/scratch.h"
#include "tests/support/netlists.h"
#include "tests/support/random_graph.h"

namespace graft::test {
namespace {

const CompileOptions kUnproved{.map = {.effort = 0.3, .prove = false}};

const Rulebook& shipped() {
  static const Rulebook rules;
  return rules;
}

Array lacking(std::vector<std::string> ops) {
  Array array = default_array();
  array.capabilities.without_ops = std::move(ops);
  return array;
}

Graph kernel(const std::string& name) {
  return read_module(read_source(data_path("cases/" + name + ".cfg.mlir"))).functions[0].graph;
}

/// `compile` itself throws unless the mapping gives the results of the input.
int ii_of(const Graph& graph, const Array& array, const Rulebook& rules = shipped()) {
  return compile(graph, rules, array, {.map = {.prove = false}}).program.ii();
}

/// Stores `value` for each element `x` of an array.
Graph loop_of(const std::string& value) {
  return graph_of(R"(i, more = loop_control(true, "increment", 0, 8, 1); done = not(more)
                     x = load_indexed(#a, i); return_void(grant_predicate(done, done))
                     store_indexed()" +
                  value + ", #b, i)");
}

}  // namespace

TEST_CASE("an op that the array lacks is computed by others, for every kind of number") {
  struct Lack {
    std::vector<std::string> ops;
    std::vector<std::string> values;
  };
  const std::vector<Lack> lacks{
      {{"mul"}, {"mul(x, 10)", "mul(x, -7)", "mul(x, 0x55555555)", "mul(x, 3)", "mul(x, -1)"}},
      {{"shl", "ashr", "lshr"},
       {"shl(x, 3)", "shl(x, 35)", "lshr(x, 31)", "ashr(x, 5)", "ashr(x, 31)", "shl(x, y)",
        "ashr(x, y)", "lshr(x, and(y, 6))"}},
      {{"mul", "shl"}, {"mul(x, 20)", "shl(x, 4)"}},
      {{"div", "rem", "udiv", "urem"}, {"div(x, 8)", "rem(x, 4)", "udiv(x, 2)", "urem(x, 16)"}},
      {{"and", "xor"}, {"and(x, 255)", "and(x, y)", "xor(x, -1)", "xor(x, y)"}},
      {{"or", "sub"}, {"or(x, y)", "sub(x, y)"}},
      {{"sel"}, {R"(sel(icmp(x, y, "slt"), x, 7))"}},
      {{"zext", "not"}, {R"(add(x, zext(not(icmp(x, y, "slt")))))"}},
      {{"icmp.ne", "icmp.slt", "icmp.sle", "icmp.sgt", "icmp.sge", "icmp.ugt", "icmp.uge"},
       {R"(sel(icmp(x, y, "sge"), 1, x))", R"(sel(icmp(x, y, "ne"), 1, x))",
        R"(sel(icmp(x, 0, "ne"), 1, y))", R"(sel(icmp(x, y, "ugt"), 1, x))"}},
      {{"mul_add"}, {"mul_add(x, y, 5)"}}};
  const Rulebook no_fusions({}, false);
  for (const Lack& lack : lacks) {
    for (const std::string& value : lack.values) {
      INFO(value, " without ", lack.ops[0]);
      const Graph graph = graph_of("x = grant_once(#a); y = grant_once(#b); " +
                                   ("return_value(add(add(x, y), " + value + "))"));
      const Array array = lacking(lack.ops);
      const Graph fitted = compile(graph, no_fusions, array, {Target::predicate}).program.graph();
      CHECK_MESSAGE(misfits(fitted, array).empty(), netlist_text(fitted));
      for (const char* pair : {"[0, 0]", "[-1, 1]", "[-2147483648, 31]", "[2147483647, -37]",
                               "[-1001, 38]", "[77, 77]"}) {
        CHECK(result_of(fitted, pair) == result_of(graph, pair));
      }
    }
  }
}

TEST_CASE("a kernel is refused by the name of an op that has no equivalent") {
  const std::string error = error_of([] {
    ii_of(loop_of("mul(x, x)"), lacking({"mul", "mul_add"}));
  });
  CHECK_MESSAGE(contains(error, "can run mul"), error);
}

TEST_CASE("a graph that was fused for a richer array is taken apart for the plain one") {
  for (const char* name : {"fir/top_tested", "two_passes/top_tested", "count_down/rotated"}) {
    const Graph rich =
        compile(kernel(name), shipped(), default_array(), {Target::predicate}).program.graph();
    REQUIRE(count_of(rich, "loop_control") > 0);
    CHECK(count_of(compile(rich, shipped(), shipped_array("plain"), kUnproved).program.graph(),
                   "phi_start") > 0);
  }
}

TEST_CASE("a fusion stays only at the places where it pays") {
  const Graph polynomial = loop_of(
      "fadd(fmul(fadd(fmul(fadd(fmul(fadd(fmul(x, x), x), 2.5), 3.5), 4.5), 5.5), 6.5), 7.5)");
  const Compiled result = compile(polynomial, shipped(), default_array());
  CHECK(count_of(result.program.graph(), "fmul_fadd") == 1);
  CHECK(result.program.ii() == 1);

  // Fused with a slow product, the sum would wait for it in every round.
  Array slow = default_array();
  slow.latencies = read_latencies({"slow.yaml", "fmul: 3"}, *shipped().ops());
  CHECK(ii_of(kernel("float_dot/top_tested"), slow) == 1);
}

TEST_CASE("a scarce unit does as much as it can without raising the II") {
  Array scarce = default_array();
  for (Tile& tile : std::span(scarce.tiles).subspan(1)) std::erase(tile.units, "mem_indexed");
  const Compiled result = compile(kernel("vector_add/top_tested"), shipped(), scarce);
  CHECK(result.program.ii() == 1);
  CHECK(count_of(result.program.graph(), "load_indexed") +
            count_of(result.program.graph(), "store_indexed") ==
        1);
}

TEST_CASE("recurrences leave the cycle of their loop's test") {
  for (const auto& [name, rich, plain] : {std::tuple{"fir/top_tested", 1, 2},
                                          {"fibonacci/top_tested", 1, 2},
                                          {"safe_divide/top_tested", 1, 2},
                                          {"collatz/top_tested", 2, 4},
                                          {"gemv/top_tested", 2, 4}}) {
    const std::string path = name;
    INFO(path);
    CHECK(ii_of(kernel(path), default_array()) <= rich);
    CHECK(ii_of(kernel(path), shipped_array("plain")) <= plain);
  }
}

TEST_CASE("the product that comes round a recurrence is added last") {
  const Graph graph = graph_of(R"(
    i, more = loop_control(true, "increment", 0, 8, 1); done = not(more)
    y = phi_start(grant_once(1), prev next); x = load_indexed(#a, i)
    next = ashr(add(add(add(mul(y, #p), mul(x, #q)), mul(x, #r)), mul(x, #s)), 3)
    return_value(grant_predicate(y, done)))");
  CHECK(ii_of(graph, default_array()) <= 3);
}

TEST_CASE("a mapping for the array zeonica avoids what that simulator lacks or gets wrong") {
  for (const std::string name : {"gemm/top_tested", "collatz/rotated", "relu/top_tested"}) {
    for (const std::string array_name : {"plain", "zeonica"}) {
      INFO(name, " on ", array_name);
      const Array array = shipped_array(array_name);
      const Compiled result = compile(kernel(name), shipped(), array, kUnproved);
      const auto notes = config::zeonica_notes(
          config::configure(result.program.graph(), *result.program.mapping(), array), {});
      const auto is_about_ops = [](const std::string& note) {
        return note.ends_with("--arch zeonica");
      };
      CHECK(std::ranges::any_of(notes, is_about_ops) == (array_name == "plain"));
    }
  }
}

TEST_CASE("a refusal names an op that has no equivalent, and not one that has") {
  const Graph graph = loop_of(R"(lshr(sel(icmp(x, 5, "ne"), x, 0), 3))");
  const std::string error = error_of([&] { ii_of(graph, lacking({"icmp.ne", "lshr", "udiv"})); });
  CHECK_MESSAGE(contains(error, "can run lshr"), error);
}

TEST_CASE("a user's equivalence is used only where the array needs it or gains by it") {
  const Scratch scratch;
  const Rulebook rules(std::vector{scratch.write(
      "mine.rules", "phase mine choose { rule half { r = fdiv(x, 2.0) => r = fmul(x, 0.5) } }")});
  const Graph graph = loop_of("fdiv(x, 2.0)");
  CHECK(count_of(compile(graph, rules, default_array(), kUnproved).program.graph(), "fdiv") == 1);
  CHECK(count_of(compile(graph, rules, lacking({"fdiv"}), kUnproved).program.graph(), "fmul") == 1);
}

TEST_CASE("a user's fusion that matches only after the shipped ones is used at an equal II") {
  const Scratch scratch;
  const Rulebook rules(std::vector{scratch.write("mine.rules", R"(
    op running_sum(first, x) -> (sum) { sum = add(phi(first, prev sum), x) }
    phase accumulators { fuse running_sum })")});
  Array array = default_array();
  for (Tile& tile : array.tiles) tile.units.emplace_back("running_sum");
  const Graph graph = scratch.load("sums.c", R"(void sums(const int *a, int *b, long n) {
    int sum = 0;
    for (long i = 0; i < n; i++) b[i] = sum += a[i];
  })",
                                   {.ops = rules.ops()});
  CHECK(count_of(compile(graph, rules, array, kUnproved).program.graph(), "running_sum") == 1);
}

TEST_CASE("every move on a random program keeps its results, not only those that are chosen") {
  const Moves moves(shipped().choose(), *shipped().ops(), default_array());
  size_t made = 0;
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    const RandomProgram program = random_program(seed);
    std::vector<Run> runs;
    for (const Arguments& input : program.inputs) runs.push_back({input});
    complete_runs(program.graph, runs);
    const CandidateBuilder builder(program.graph, shipped(), default_array(), kUnproved);
    Rewritten draft = builder.fuse({.ends = static_cast<RoundEnds>(seed % 4),
                                    .left_out = {seed % 3 == 0 ? "speculate" : "loops"}});
    Random random(seed);
    for (int step = 0; step < 25; ++step, ++made) {
      std::vector<NodeId> roots(draft.graph.size());
      std::iota(roots.begin(), roots.end(), 0);
      const Patches found = moves.find(draft.graph, roots);
      if (found.patches.empty()) break;
      // The rule is drawn first, or the gates would crowd out the rare ones.
      std::map<uint32_t, uint32_t> of_rule;
      for (uint32_t i = 0; i < found.patches.size(); ++i) {
        if (of_rule.try_emplace(found.patches[i].rule, i).second || random.one_in(3)) {
          of_rule[found.patches[i].rule] = i;
        }
      }
      const PatchRef patch{&found,
                           std::next(of_rule.begin(), random.below(of_rule.size()))->second};
      if (!moves.apply(draft, {&patch, 1}, {})) continue;
      const std::string rule = draft.stats.last->name;
      moves.clean_up(draft, {});
      const Verdict verdict = check_runs(draft.graph, nullptr, runs);
      REQUIRE_MESSAGE(!verdict.failure, "seed ", seed, ", ", rule, ": ",
                      verdict.failure.value_or(""));
    }
  }
  CHECK(made > 500);
}

}  // namespace graft::test
