#include "driver/compile.h"

#include <doctest/doctest.h>

#include "driver/rewrite.h"
#include "tests/frontend/scratch.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

const CompileOptions kQuick{.map = {.effort = 0.2, .prove = false}};

Rulebook rulebook(const std::string& text, bool default_rules = true) {
  const Scratch scratch;
  return Rulebook(std::vector{scratch.write("mine.rules", text)}, default_rules);
}

struct Kernel {
  explicit Kernel(const std::string& name)
      : path(data_path("cases/" + name + ".mlir")), runs(read_runs(runs_beside(path))) {}

  Function function() const { return read_module(read_source(path)).functions[0]; }

  /// `compile` itself throws unless the result gives what the runs expect.
  Compiled compiled(const Rulebook& rules, Target target = Target::predicate,
                    const Array& array = default_array()) const {
    CompileOptions options = kQuick;
    options.target = target;
    options.runs = runs;
    return compile(function().graph, rules, array, options);
  }

  std::string fault_of(const Graph& graph, const RuleSet& rules) const {
    const Module written = read_module({"out.mlir", to_text(graph)}, {rules.ops});
    return check_runs(written.functions[0].graph, nullptr, runs).failure.value_or("none");
  }

  std::string path;
  std::vector<Run> runs;
};

Array array_with(const std::string& added, const std::string& removed = "") {
  Array array = default_array();
  for (Tile& tile : array.tiles) {
    std::erase(tile.units, removed);
    tile.units.push_back(added);
  }
  return array;
}

/// A sum of 10 to 19 in the older dialect, with its grants doubled.
constexpr const char* kOlderSum = R"(
  %c1 = "neura.constant"() <{predicate = true, value = 1 : i32}> : () -> D
  %step = "neura.grant_once"(%c1) : (D) -> D
  %c10 = "neura.constant"() <{predicate = true, value = 10 : i32}> : () -> D
  %unused = "neura.grant_always"(%c10) : (D) -> D
  %start = "neura.grant_once"(%c10) : (D) -> D
  %c20 = "neura.constant"() <{predicate = true, value = 20 : i32}> : () -> D
  %end = "neura.grant_once"(%c20) : (D) -> D
  %ri = neura.reserve : D
  %rs = neura.reserve : D
  %re = neura.reserve : D
  %i = "neura.phi"(%ri, %start) : (D, D) -> D
  %s = "neura.phi"(%rs, %step) : (D, D) -> D
  %e = "neura.phi"(%re, %end) : (D, D) -> D
  %go = "neura.icmp"(%i, %e) <{cmpType = "slt"}> : (D, D) -> B
  %gi = neura.grant_predicate %i, %go : D, B -> D
  %gs = neura.grant_predicate %s, %go : D, B -> D
  %ge = neura.grant_predicate %end, %go : D, B -> D
  %g1 = neura.grant_predicate %step, %go : D, B -> D
  %ni = "neura.add"(%gi, %g1) : (D, D) -> D
  %ns = "neura.add"(%gs, %gi) : (D, D) -> D
  neura.ctrl_mov %ni -> %ri : D D
  neura.ctrl_mov %ns -> %rs : D D
  neura.ctrl_mov %ge -> %re : D D
  %stop = "neura.not"(%go) : (B) -> B
  %r = neura.grant_predicate %s, %stop : D, B -> D
  "neura.return"(%r) : (D) -> ())";

Graph older_sum() {
  std::string body;
  for (const char letter : std::string_view(kOlderSum)) {
    body += letter == 'D'   ? "!neura.data<i32, i1>"
            : letter == 'B' ? "!neura.data<i1, i1>"
                            : std::string(1, letter);
  }
  return function_of("() -> i32", body);
}

}  // namespace

TEST_CASE("a wrong rewrite is found among right ones, also on made-up inputs") {
  const Rulebook rules = rulebook(
      "phase fine { rule swap { r = icmp(a, b, \"slt\") => r = icmp(b, a, \"sgt\") } }\n"
      "phase late after gates { rule slip { r = mul(a, b) => r = sub(a, b) } }");
  const Kernel fir("fir/top_tested.cfg");
  for (const std::string& error : {error_of([&] { fir.compiled(rules); }), error_of([&] {
                                     compile(fir.function().graph, rules, default_array(), kQuick);
                                   })}) {
    CHECK(contains(error, "the result differs from the input"));
    CHECK(contains(error, "by rule 'slip' ("));
    CHECK(contains(error, "mine.rules:2)"));
  }
}

TEST_CASE("no rule is blamed if the input itself fails its runs") {
  Kernel fir("fir/top_tested.cfg");
  fir.runs[0].expected.value().returned = Number::of_integer(123456);
  CHECK(contains(error_of([&] { fir.compiled(Rulebook()); }), "the input fails the check"));
}

TEST_CASE("a shipped fusion is used only where the array has its unit") {
  const Rulebook rules;
  for (const auto& [name, op, unit] : {std::array{"fir", "loop_control", "loop_control"},
                                       {"fir", "load_indexed", "mem_indexed"},
                                       {"float_dot", "fmul_fadd", "fmul_fadd"},
                                       {"collatz", "sel", "sel"}}) {
    const Kernel kernel(std::string(name) + "/top_tested.cfg");
    const int with = count_of(kernel.compiled(rules).program.graph(), op);
    CHECK(count_of(kernel.compiled(rules, Target::mapped, array_with("add", unit)).program.graph(),
                   op) < with);
  }
}

TEST_CASE("fusion never gives a higher II than none, and the report knows both") {
  const Rulebook all;
  const Rulebook none({}, false);
  for (const char* name :
       {"gcd/rotated.cfg", "histogram/top_tested.folded", "no_loop/rotated.cfg"}) {
    const Compiled fused = Kernel(name).compiled(all, Target::mapped);
    const Compiled plain = Kernel(name).compiled(none, Target::mapped);
    CHECK(plain.stats.rewrites == 0);
    CHECK(fused.unfused_ops == plain.program.op_count());
    CHECK(fused.unfused_ii == plain.program.ii());
    CHECK(fused.program.ii() <= plain.program.ii());
  }
}

TEST_CASE("a user's op is fused, written, mapped and steered, whatever its body holds") {
  for (const auto& [name, op, pattern] :
       {std::array{"fir", "f(p, x) = mul(load(p), x)", "mul(load(p), x) => r = f(p, x)"},
        {"fir", "g(p, x) = mul(load(p), x) op f(p, x, y) = add(g(p, x), y)",
         "add(mul(load(p), x), y) => r = f(p, x, y)"},
        {"histogram", "f(a) = add(a, 1)", "add(a, 1) => r = f(a)"},
        {"fir", "f(a, c, b) = add(grant_predicate(a, c), b)",
         "add(grant_predicate(a, c), b) => r = f(a, c, b)"},
        {"prefix_sum", "f(a, b, p) = store(add(a, b), p)", "store(add(a, b), p) => r = f(a, b, p)"},
        {"prefix_sum", "f(p, q) = add(load(p), load(q))", "add(load(p), load(q)) => r = f(p, q)"},
        {"histogram", "f(p) = store(add(load(p), 1), p)", "store(add(load(p), 1), p) => r = f(p)"},
        {"histogram", "f(a, p) = gep(a, sext(load(p)))", "gep(a, sext(load(p))) => r = f(a, p)"},
        {"reverse", "f(p, q) = store(load(p), q)", "store(load(p), q) => r = f(p, q)"}}) {
    const std::string file = std::string("op ") + op + one_rule(std::string("r = ") + pattern);
    INFO(file);
    const Kernel kernel(std::string(name) + "/top_tested.folded");
    const Rulebook rules = rulebook(file);
    const Compiled mapped = kernel.compiled(rules, Target::mapped, array_with("f"));
    const auto times = [&](const char* rule) {
      return std::ranges::count_if(mapped.stats.fired,
                                   [&](const auto& fired) { return fired.rule->name == rule; });
    };
    // A gate inside the unit keeps the loop from being counted, so there II is lower without it.
    const bool is_dropped = !mapped.recipe.stages[0].variant.unused.empty();
    CHECK(is_dropped == contains(op, "grant_predicate"));
    CHECK(times("r") == (is_dropped ? 0 : 1));
    CHECK((is_dropped || count_of(mapped.program.graph(), "f") > 0 || times("take_apart") > 0));
    CHECK(kernel.compiled(rules, Target::steering).program.graph().form == Form::steering);
    CHECK(
        contains(error_of([&] { kernel.compiled(rules, Target::mapped); }), "needs the unit 'f'"));
    for (const char* more : {"", " import steering"}) {
      const RuleSet only = rules_of(file + more);
      Function function = kernel.function();
      rewrite_function(function, only);
      CHECK(kernel.fault_of(function.graph, only) == "none");
    }
  }
}

TEST_CASE("a user's phase runs after constants, or where it asks") {
  const Kernel fir("fir/top_tested.predicate");
  const auto fires = [&](const std::string& phase, const std::string& pattern) {
    const Rulebook rules = rulebook("op f(a, b, c) = add(mul(a, b), c) phase " + phase +
                                    " { rule f { r = " + pattern + " => r = f(a, b, c) } }");
    return count_of(fir.compiled(rules).program.graph(), "f") == 1;
  };
  CHECK(fires("mine", "add(mul(a, b), c)"));
  CHECK(fires("arithmetic", "add(mul(a, b), c)"));
  CHECK(fires("mine before arithmetic", "add(mul(a, b), c)"));
  CHECK_FALSE(fires("mine after arithmetic", "add(mul(a, b), c)"));
  CHECK(fires("mine after arithmetic", "mul_add(a, b, c)"));
  CHECK(contains(error_of([] { rulebook("phase mine after loopz {}"); }),
                 "there is no phase 'loopz'; did you mean 'loops'?"));
}

TEST_CASE("what a user forbids is judged on the result, not on the graphs that it is compared to") {
  const Kernel fir("fir/top_tested.cfg");
  const Rulebook met = rulebook("phase last after arithmetic { forbid mul, gep }");
  CHECK(count_of(fir.compiled(met, Target::mapped).program.graph(), "mul_add") == 1);
  const Rulebook unmet = rulebook("phase last after arithmetic { forbid return_value }");
  CHECK(
      contains(error_of([&] { fir.compiled(unmet); }), "return_value is left after phase 'last'"));
}

TEST_CASE("without default rules, the sets that a user imports still apply") {
  const Graph graph =
      Kernel("fir/top_tested.cfg").compiled(rulebook("import loops", false)).program.graph();
  CHECK(count_of(graph, "loop_control") == 1);
  CHECK(count_of(graph, "mul_add") == 0);
}

TEST_CASE("a graph in the older dialect is upgraded with a note, and then fuses in full") {
  const Compiled result = compile(older_sum(), Rulebook(), default_array());
  CHECK(result.notes == std::vector<std::string>{"f.mlir is in an older dialect; the upgrade phase "
                                                 "brought it up to date (3 rewrites)"});
  CHECK(result_of(result.program.graph(), "[]") == 146);
  CHECK(count_of(result.program.graph(), "loop_control") == 1);
  CHECK(count_of(result.program.graph(), "constant") == 0);
  CHECK(result.program.ii() <= 3);
}

TEST_CASE("a user's upgrade rule changes the meaning of older files only") {
  const Rulebook rules =
      rulebook("phase upgrade { rule r { r = constant(20) => r = constant(12) } }");
  CHECK(result_of(compile(older_sum(), rules, default_array()).program.graph(), "[]") == 22);
  CHECK(result_of(compile(graph_of("constant(20)"), rules, default_array()).program.graph(),
                  "[]") == 20);
}

TEST_CASE("each shipped set works alone on every form, and a second pass changes nothing") {
  for (const std::string set : {"constants", "loops", "arithmetic", "steering"}) {
    const RuleSet rules = load_rules(std::vector{set});
    for (const char* name :
         {"gemv/rotated.cfg", "gemv/top_tested.predicate", "histogram/rotated.folded"}) {
      INFO(set, " on ", std::string(name));
      const Kernel kernel(name);
      Function function = kernel.function();
      rewrite_function(function, rules);
      CHECK(kernel.fault_of(function.graph, rules) == "none");
      if (set == "loops") CHECK(count_of(function.graph, "loop_control") > 0);
      Function again = read_module({"out.mlir", to_text(function.graph)}).functions[0];
      CHECK(rewrite_function(again, rules).stats.rewrites == 0);
    }
  }
}

TEST_CASE("unknown ops, attributes and locations survive a rewrite, but cannot be steered") {
  Module module = read_module({"f.mlir", R"(
  func.func @f(%x: i32) -> i32 {
    %u = "my.thing"(%x) {size = 3} : (i32) -> i32 loc("a.c":1:1)
    %unused = "my.effect"(%x) : (i32) -> i32
    %m = "neura.mul"(%u, %u) : (i32, i32) -> i32
    %a = "neura.add"(%m, %u) : (i32, i32) -> i32 loc("a.c":2:1)
    %s = "neura.sub"(%a, %u) {my.tag = "kept"} : (i32, i32) -> i32
    "neura.return"(%s) : (i32) -> ()
  })"});
  Function& function = module.functions[0];
  CHECK(rewrite_function(function, rules_of("import arithmetic")).stats.rewrites == 1);
  const std::string text = to_text(module);
  for (const char* part :
       {"{size = 3}", "\"a.c\":1:1", "my.effect", "\"a.c\":2:1", "tag = \"kept\""}) {
    CHECK_MESSAGE(contains(text, part), text);
  }
  CHECK(error_of([&] { rewrite_function(function, rules_of("import steering")); }) ==
        "f.mlir:3: cannot bring my.thing to steering form: graft knows no meaning for it");
}

}  // namespace graft::test
