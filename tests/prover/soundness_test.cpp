#include <doctest/doctest.h>

#include "tests/prover/judged.h"

namespace graft::test {
namespace {

void expect_proved(const std::string& rule, const std::string& head = "") {
  INFO(rule);
  CHECK(judged(rule, head) == "proved\n");
}

void expect_refuted(const std::string& rule, const std::string& cause,
                    const std::string& head = "") {
  const std::string told = judged(rule, head);
  INFO(rule, "\n", told);
  CHECK(told.starts_with("unsound\n"));
  CHECK(contains(told, cause));
}

std::string counted_loop(const std::string& test, const std::string& condition,
                         const std::string& end) {
  return "i = phi_start(grant_once(#start), prev add(body, #step)); go = icmp(i, #end, \"" + test +
         "\"); body = grant_predicate(i, go); if " + condition +
         " => i, go = loop_control(grant_always(true), \"increment\", #start, " + end +
         ", #step); body = i";
}

TEST_CASE("identities of wrapping integers are proved at every width") {
  expect_proved("r = add(mul(a, b), mul(a, c)) => r = mul(a, add(b, c))");
  expect_proved("r = mul(mul(x, #a), #b) => r = mul(x, #(#a * #b))");
  expect_proved("r = udiv(x, 8) => r = lshr(x, 3)");
  expect_proved("r = shl(x, #k) => r = mul(x, #(1 << #k))");
}

TEST_CASE("a literal does not match the number that it would wrap to") {
  expect_proved("r = mul(x, 2) => r = shl(x, 1)");
  expect_proved("r = mul(x, 256) => r = shl(x, 8)");
  CHECK(checked("phase p { rule twice { r = mul(x, 2) => r = shl(x, 1) }\n"
                "example bit { mul(x : i1, false) => mul(x, false) } }")
            .faults.empty());
}

TEST_CASE("a rule that is wrong at one width or for one number is refuted") {
  expect_refuted("r = and(x, 255) => r = x", "counterexample in i32");
  expect_refuted("r = shl(x, 32) => r = x", "counterexample in i64");
  expect_refuted("r = icmp(add(x, 1), x, \"sgt\") => r = icmp(x, x, \"eq\")", "wraps around");
  expect_refuted("r = icmp(x : i32, 918273, \"eq\") => r = icmp(x, x, \"ne\")", "x = 918273");
  expect_refuted("r = div(x, 2) => r = ashr(x, 1)", "changes the value of r");
  expect_refuted("r = sub(sub(x, #a), #b) => r = sub(x, #(#a - #b))", "#b = ");
  expect_refuted("r = sext(zext(x)) => r = sext(x)", "changes the value of r");
}

TEST_CASE("floats are compared bit for bit") {
  expect_proved("r = fadd(x, fneg(y)) => r = fsub(x, y)");
  expect_proved("r = sel(c, fadd(a, x), fadd(b, x)) => r = fadd(sel(c, a, b), x)");
  expect_refuted("r = fadd(x, 0.0) => r = x", "x = -0.0");
  expect_refuted("r = not(fcmp(a, b, \"olt\")) => r = fcmp(a, b, \"oge\")", "with a NaN");
  expect_refuted("r = fmul(fmul(a, b), c) => r = fmul(a, fmul(b, c))", "not associative");
}

TEST_CASE("validity must not change in either direction") {
  expect_refuted("r = mul(x, 0) => r = 0", "becomes valid");
  expect_refuted("r = grant_once(x) => r = x", "before in round");
  expect_refuted("r = phi(a, b) => r = add(a, b)", "no longer valid");
  expect_proved(
      "r = add(grant_predicate(a, c), grant_predicate(b, c)) => r = grant_predicate(add(a, b), c)");
}

TEST_CASE("a fault may be lost but not made") {
  expect_refuted("r = load(grant_predicate(p, c)) => r = grant_predicate(load(p), c)",
                 "outside its array");
  expect_refuted("r = div(a, grant_predicate(b, c)) => r = grant_predicate(div(a, b), c)",
                 "divides by zero");
  expect_refuted("r = constant(x) => r = grant_always(x)", "no constant");
  expect_proved("r = grant_predicate(unshared div(a, b), c) => r = div(a, grant_predicate(b, c))");
}

TEST_CASE("a defined op means its body") {
  expect_refuted("r = mul(unshared sub(a, b), c) => r = f(a, b, c)", "changes the value of r",
                 "op f(a, b, c) = mul(sub(b, a), c)");
  expect_proved("s = store(unshared add(unshared load(p), x), p) => s = bump(p, x)",
                "op bump(p, x) = store(add(load(p), x), p)");
  expect_refuted("s = store(unshared sub(unshared load(p), x), p) => s = bump(p, x)",
                 "left in memory", "op bump(p, x) = store(add(load(p), x), p)");
}

TEST_CASE("memory is compared after the round") {
  expect_refuted("s = store(v, gep(p, i)) => s = store(v, p)", "unsound");
  expect_refuted("s = store(grant_predicate(v, c), p) => s = store(v, p)", "unsound");
  expect_refuted("r = load(gep(gep(p, i), j)) => r = load_indexed(p, i, j)", "unsound");
  expect_proved("a = load(p); b = load(p) => b = a");
}

TEST_CASE("the order of many loads does not multiply the cases") {
  const std::string rest =
      "add(load(c), add(load(d), add(load(e), add(load(f), add(load(g), load(h))))))";
  expect_proved("r = add(load(a), add(load(b), " + rest + ")) => r = add(add(load(a), load(b)), " +
                rest + ")");
}

TEST_CASE("side conditions narrow what must be proved") {
  expect_refuted("r = div(x, #k) => r = sub(0, x)", "#k = ");
  expect_proved("r = div(x, #k); if #k == -1 => r = sub(0, x)");
  expect_proved("r = either(x, 0); unless r = mul(_, _) => r = x", "class either = add | mul");
  expect_refuted("r = either(x, 0) => r = x", "the op is mul", "class either = add | mul");
  expect_proved("r = grant_predicate(v, c); if only_if(v, c) => r = v");
  expect_refuted("r = icmp(a, b, #p) => r = icmp(b, a, #p)", "#p = \"slt\"");
}

TEST_CASE("a counted loop is proved by induction, and only with the right bounds") {
  expect_proved(counted_loop("slt", "uses(i) == 2 && #step > 0", "#end"));
  expect_refuted(counted_loop("slt", "uses(i) == 2", "#end"), "#step = -");
  expect_refuted(counted_loop("slt", "#step > 0", "#end"), "i is no longer valid");
  expect_refuted(counted_loop("sle", "uses(i) == 2 && #step > 0", "#end"), "go");
  expect_refuted(counted_loop("sle", "uses(i) == 2 && #step > 0", "#(#end + 1)"),
                 "#end = 2147483647");
}

TEST_CASE("a literal bound that is off by one is found beyond the solver's depth") {
  expect_refuted(
      "i = phi_start(grant_once(0), prev add(body, 1)); go = icmp(i, 100, \"sle\");"
      "body = grant_predicate(i, go); if uses(i) == 2"
      " => i, go = loop_control(grant_always(true), \"increment\", 0, 100, 1); body = i",
      "in round 101");
}

TEST_CASE("what the solver cannot finish is called tested") {
  const auto report =
      checked("phase p { rule it { r = sub(a, mul(div(a, b), b)) => r = rem(a, b) } }");
  CHECK(report.faults.empty());
  CHECK(report.rules[0].verdict == prover::Verdict::tested);
  CHECK(contains(report.rules[0].note, "the solver gave up"));
}

TEST_CASE("a rule that leans on an analysis is tested by runs, and a wrong one is caught") {
  const std::string match =
      "go = icmp(x, end, \"slt\"); let #s = stride(x, go); if #s > 0 && steady(end, x)";
  const std::string loop = " => _, go = loop_control(icmp(x, x, \"eq\"), \"increment\", x, ";
  CHECK(judged(match + loop + "end, #s)") == "tested\n");
  expect_refuted(match + loop + "add(end, 1), #s)", "the first rewrite at fault");
}

TEST_CASE("a rule that never fired is unknown") {
  const auto report =
      checked("phase p { rule it { r = fdiv(x, 123.5); if steady(x, r) => r = x } }");
  CHECK(report.rules[0].verdict == prover::Verdict::unknown);
  CHECK(contains(joined(report.warnings), "fired in no graph"));
}

}  // namespace
}  // namespace graft::test
