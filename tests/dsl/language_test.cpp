#include <doctest/doctest.h>

#include "engine/graph/netlist.h"
#include "engine/rules/term.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

/// What `#(expression)` is for an `#k` of this type and value.
std::string computed(const std::string& expression, const std::string& k = "7: i32") {
  Graph graph = graph_of("add(x, " + k + ")");
  rewrite(graph, rules_of(one_rule("r = add(x, #k) => r = sub(x, #(" + expression + "))")));
  if (count_of(graph, "sub") == 0) return "no match";
  return netlist_name(graph, graph.operand(first_of(graph, Op::sub), 1));
}

std::string phase_names(const RuleSet& rules) {
  std::string names;
  for (const Phase& phase : rules.phases) names += (names.empty() ? "" : " ") + phase.name;
  return names;
}

const OpInfo& last_op(const RuleSet& rules) {
  return (*rules.ops)[static_cast<Op>(rules.ops->size() - 1)];
}

}  // namespace

TEST_CASE("a file works with any line ends, tabs, comments in any script and no last newline") {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const std::string file = "version 1" + end + "// größer ✓" + end + "phase p {" + end +
                             "\trule r { r = not(/* 二 */ not(a)) => r = a }" + end + "} // end";
    CHECK(rules_of(file).phases.at(0).rules.size() == 1);
  }
  CHECK(rules_of("").phases.empty());
}

TEST_CASE("a name may begin with a keyword") {
  CHECK(turns(one_rule("iffy = sub(previous, letter) => iffy = add(previous, letter)"), "sub(x, y)",
              "add(x, y)") == "ok");
}

TEST_CASE("expressions group as documented and wrap at their type") {
  CHECK(computed("1 + #k * 2") == "15");
  CHECK(computed("#k - 2 - 1") == "4");
  CHECK(computed("1 << #k - 5") == "4");
  CHECK(computed("#k & 3 | 8") == "11");
  CHECK(computed("-#k / 2") == "-3");
  CHECK(computed("#k % 4") == "3");
  CHECK(computed("#k + 0x10") == "23");
  CHECK(computed("#k + 1", "127: i8") == "-128");
  CHECK(computed("smallest(x) / -1", "1: i8") == "-128");
  CHECK(computed("width(x)", "1: i16") == "16");
}

TEST_CASE("the bit functions work at the width of their argument") {
  CHECK(computed("log2(#k)", "40: i32") == "5");
  CHECK(computed("log2(#k)", "-128: i8") == "7");
  CHECK(computed("log2(#k)", "0: i8") == "-1");
  CHECK(computed("popcount(#k)", "-1: i16") == "16");
  CHECK(computed("leading_zeros(#k)", "7: i16") == "13");
  CHECK(computed("trailing_zeros(#k)", "40: i32") == "3");
  CHECK(computed("trailing_zeros(#k)", "0: i8") == "8");
  CHECK(computed("low_mask(#k)") == "127");
  CHECK(computed("low_mask(#k)", "8: i8") == "-1");
  CHECK(computed("abs(~#k)") == "8");
  CHECK(computed("min(#k, -2) * max(#k, -2)") == "-14");
  CHECK(computed("log2(#k)", "#n") == "no match");
  const auto holds = [](const std::string& test, const std::string& k) {
    Graph graph = graph_of("add(x, " + k + ")");
    return rewrite(graph, rules_of(one_rule("r = add(x, #k) if " + test + " => r = x"))).rewrites ==
           1;
  };
  CHECK(holds("is_power_of_two(#k)", "1"));
  CHECK(holds("is_power_of_two(#k)", "-128: i8"));
  CHECK_FALSE(holds("is_power_of_two(#k)", "-128: i16"));
  CHECK_FALSE(holds("is_power_of_two(#k)", "0"));
  CHECK(holds("is_low_mask(#k) && unsigned_less(#k, -1)", "63"));
  CHECK_FALSE(holds("is_low_mask(#k)", "62"));
}

TEST_CASE("folded gives the value of any pure op on numbers") {
  const std::string file = "import classes  table t: i32 { 5, 6, 7 }  op f(a) = mul(t(a), a)" +
                           one_rule("r = pure(xs...); let #k = folded(r) => r = #k");
  CHECK(turns(file, "sub(x, f(constant(4)))", "sub(x, 24)") == "ok");
  CHECK(turns(file, "fsub(x, sqrt(2.25))", "fsub(x, 1.5)") == "ok");
  CHECK(turns(file, "sub(x, div(1, 0))", "sub(x, div(1, 0))") == "ok");
  CHECK(turns(file, "sub(x, add(1, #n))", "sub(x, add(1, #n))") == "ok");
}

TEST_CASE("a rule that computes does not match an argument, nor divide by zero") {
  CHECK(computed("#k + 1", "#n") == "no match");
  CHECK(computed("1 / #k", "0") == "no match");
  const std::string rule = "r = add(x, #k) unless #k > 3 => r = sub(x, #k)";
  CHECK(turns(one_rule(rule), "add(x, #n)", "add(x, #n)") == "ok");
  CHECK(turns(one_rule(rule), "add(x, 3)", "sub(x, 3)") == "ok");
}

TEST_CASE("an example without a right side only has to get through the rules") {
  const RuleSet rules =
      rules_of("phase p { forbid sub  example a { add(x, y) } example b { sub(x, y) } }");
  const Phase& phase = rules.phases[0];
  Rewriter rewriter(rules);
  CHECK_FALSE(run_example(*phase.examples[0], rewriter, &phase).fault);
  CHECK(run_example(*phase.examples[1], rewriter, &phase).fault);
}

TEST_CASE("a table maps words, and a word that it lacks is no match") {
  const std::string file =
      R"(table t { "slt": "ult" })" + one_rule("r = icmp(a, b, #p) => r = icmp(a, b, #(t(#p)))");
  CHECK(turns(file, R"(icmp(x, y, "slt"))", R"(icmp(x, y, "ult"))") == "ok");
  CHECK(turns(file, R"(icmp(x, y, "eq"))", R"(icmp(x, y, "eq"))") == "ok");
}

TEST_CASE("a new op learns its effects and whether it commutes from its body") {
  CHECK(last_op(rules_of("op f(a, b, c) = sub(mul(a, b), c)")).commutes);
  CHECK_FALSE(last_op(rules_of("op f(a, b, c) = mul(sub(a, b), c)")).commutes);
  CHECK_FALSE(last_op(rules_of("op f(a, b) = sub(mul(a, b), a)")).commutes);
  const RuleSet nested = rules_of("op g(p, x) = div(load(p), x) op f(p, x) = store(g(p, x), p)");
  const OpInfo& op = last_op(nested);
  CHECK((op.reads && op.writes && op.faults && op.pinned));
  CHECK(op.body.size() == 3);
  CHECK(op.units == std::vector<std::string>{"f"});
}

TEST_CASE("an op that hides a load has a fixed width, and takes in no load of another") {
  const std::string rule = one_rule("r = store(add(load(p), 1), p) => r = bump(p)");
  const std::string wide = "op bump(p) = store(add(load(p), 1), p)" + rule;
  const std::string narrow = "op bump(p) = store(add(load(p): i8, 1), p)" + rule;
  const std::string bytes = "store(add(load(#p): i8, 1), #p)";
  CHECK(turns(wide, "store(add(load(#p), 1), #p)", "bump(#p)") == "ok");
  CHECK(turns(wide, bytes, bytes) == "ok");
  CHECK(turns(narrow, bytes, "bump(#p)") == "ok");

  Graph graph = graph_of("store(add(load(#p), 1), #p); return_value(load(#p))");
  CHECK(rewrite(graph, rules_of(wide)).rewrites == 1);
  CHECK(result_of(graph, "[[41]]") == 42);
}

TEST_CASE("an example that the rules do not meet shows both graphs") {
  const std::string fault =
      turns(one_rule("r = sub(a, b) => r = add(a, b)"), "sub(x, y)", "mul(x, y)");
  CHECK(contains(fault, "t.rules:2:9: example 'e' fails"));
  CHECK(contains(fault, "expected:\n    v2 = mul(x, y)"));
  CHECK(contains(fault, "but got:\n    v2 = add(x, y)"));
}

TEST_CASE("phases merge by name and go where they ask") {
  CHECK(phase_names(rules_of("phase a {} phase b {} phase a {}")) == "a b");
  CHECK(phase_names(rules_of("phase a {} phase b before a {} phase c before a {}")) == "b c a");
  CHECK(phase_names(rules_of("phase a {} phase z {} phase b after a {} phase c after a {}")) ==
        "a b c z");
  CHECK(phase_names(rules_of("phase a after b {} phase b {}")) == "b a");
}

TEST_CASE("the name of a shipped set stands for all its phases") {
  CHECK(phase_names(rules_of("import loops phase mine after loops {}"))
            .ends_with("loop_inputs mine"));
  CHECK(
      phase_names(rules_of("import steering phase mine before steering {}")).starts_with("mine "));
}

TEST_CASE("a phase can use the rules of another") {
  const std::string file = one_rule("r = not(not(a)) => r = a") +
                           "phase q { use p rule s { r = sub(a, b) => r = add(not(not(a)), b) } }";
  CHECK(turns(file, "sub(x, y)", "add(x, y)") == "ok");
}

TEST_CASE("users' names neither clash with those of the shipped sets nor change them") {
  const std::string own =
      "op widen(a) = add(a, 1) op join(a) = add(a, 2) class pure = fneg\n"
      "phase tidy { rule mine { r = fneg(fneg(a)) => r = a } }\n";
  const std::string shipped = "import loops import steering\n";
  for (const std::string& file : {own + shipped, shipped + own}) {
    Graph graph = graph_of(R"(i = phi_start(grant_once(0), prev add(grant_predicate(i, go), 1))
      go = icmp(i, 9, "slt"); return_value(grant_predicate(i, not(go))))");
    rewrite(graph, rules_of(file));
    CHECK(graph.form == Form::steering);
    CHECK(count_of(graph, "loop_control") == 1);
  }
  const auto size_of_loops = [](const RuleSet& rules) {
    return std::find_if(rules.phases.begin(), rules.phases.end(),
                        [](const Phase& phase) { return phase.name == "loops"; })
        ->rules.size();
  };
  CHECK(size_of_loops(rules_of(own + shipped)) == size_of_loops(rules_of(shipped)));
}

TEST_CASE("a computed immediate reads the matched value of a name that is replaced") {
  const std::string rule =
      "r = zext(x); x = add(a, b) => x = sub(a, b); r = add(zext(x): type(r), #(width(x)))";
  CHECK(turns("phase p once { rule r { " + rule + " } }", "zext(add(a: i8, b)): i64",
              "add(zext(sub(a: i8, b)): i64, 8)") == "ok");
  CHECK(contains(
      error_of([] { rules_of(one_rule("r = not(x) => y = not(x); r = add(y, #(width(y)))")); }),
      "'y' is made after '=>'"));
}

TEST_CASE("the reference lists every term and every shipped phase") {
  const std::string page = read_source(source_path("docs/rule-language.md")).text;
  for (const std::string& term : term_names())
    CHECK_MESSAGE(contains(page, "`" + term + "("), term);
  const std::string sets = read_source(source_path("docs/shipped-rules.md")).text;
  for (const Phase& phase : load_rules(shipped_sets()).phases) {
    CHECK_MESSAGE(contains(sets, "`" + phase.name + "`"), phase.name);
  }
}

}  // namespace graft::test
