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

TEST_CASE("a difference is found however many rounds it takes") {
  const std::string loop = "i, _ = loop_control(c, \"increment\", 0, #n, 1); if width(i) == 32; ";
  expect_refuted(loop + "r = and(i, 4095) => r = i", "it changes the value of r");
  expect_refuted(loop + "r = icmp(i, 100000000, \"slt\") => r = icmp(i, i, \"eq\")",
                 "it changes the value of r");
  expect_proved(loop + "r = icmp(i, 0, \"sge\") => r = icmp(i, i, \"eq\")");
}

TEST_CASE("what the solver cannot finish is called tested") {
  const auto report = checked(
      "phase p once { rule it { r = udiv(udiv(a, #b), #c) => r = udiv(udiv(a, #c), #b) } }", 0.05);
  CHECK(report.faults.empty());
  CHECK(report.rules[0].verdict == prover::Verdict::tested);
  CHECK(contains(report.rules[0].note, "the solver gave up"));
  CHECK(report.rules[0].note.starts_with("proved up to "));
}

TEST_CASE("a rule that is wrong only at an odd width is refuted") {
  expect_refuted("r = shl(x, and(n, #m)); if #m == width(x) - 1 => r = shl(x, n)",
                 "the value of r");
  expect_refuted("r = add(x, 1); if width(x) == 24 => r = x", "counterexample in i24");
  expect_refuted("r = sext(x); if width(x) == 5 && width(r) == 63 => r = zext(x)", "i63");
  expect_refuted("r = add(x, 0x4000000000000) => r = xor(x, 0x4000000000000)", "the value of r");
  expect_proved("r = add(x, #k); if #k == smallest(x) => r = sub(x, #k)");
}

TEST_CASE("sums and products are proved at 64 bits for all widths, but only without conditions") {
  expect_proved("r = sub(add(x, 0x4000000000000), y) => r = add(sub(x, y), 0x4000000000000)");
  expect_refuted("r = mul(x : i24, 3) => r = add(x, x)", "counterexample in i24");
  expect_refuted("r = mul(x, 3); if width(x) == 5 => r = add(x, x)", "counterexample in i5");
}

TEST_CASE("a number with few values is tried with each of them") {
  const std::string mask = "r = and(x, #m); if width(x) == 61 && is_power_of_two(#m + 1) ";
  expect_proved(mask + "=> r = urem(x, #(#m + 1))");
  expect_refuted(mask + "=> r = urem(x, #(#m + 1 + resized(log2(#m) / 59, x)))", "in i61");
}

TEST_CASE("a pattern that is asked like a term means its conditions") {
  const std::string head =
      "pattern is_one(#k) = { if 1 / #k == 1 }\n"
      "pattern used(x) = { u = add(x, _) }";
  expect_proved("r = mul(x, #k); if is_one(#k) || false => r = x", head);
  // Where its condition has no value it does not match.
  expect_refuted("r = mul(x, #k); if #k == 0 && !is_one(#k) => r = x", "#k = 0", head);
  expect_refuted("r = sub(x, y); if used(x) || false => r = x", "the value of r", head);
}

TEST_CASE("a value in the place of a word is no case") {
  const auto report = checked(
      "phase p once { rule it { i, m = loop_control(p, xs..., grant_once(#v), ys...)"
      " => i, m = loop_control(p, #v, xs..., ys...) } }",
      0.01);
  CHECK(report.rules.at(0).verdict != prover::Verdict::proved);
}

TEST_CASE("where products are too hard for the solver, it looks among small numbers") {
  expect_refuted(
      "r = store_indexed(v, a, i, j, k); if width(i) == 64 && width(j) == 64 => "
      "row = gep(gep(a, add(i, #(index_step(a, 0)))) : ptr, "
      "mul(j, #(index_step(a, 1)))) : ptr; r = store(v, gep(row, k) : ptr)",
      "unsound");
}

TEST_CASE("a folded float keeps its value") {
  expect_proved("r = fadd(#a, #b); let #k = folded(r) => r = #k");
  expect_refuted("r = fadd(#a, #b); let #k = folded(r) => r = #(-#k)", "the value of r");
}

TEST_CASE("a loop that overflows only with one bit to spare is refuted") {
  expect_refuted(
      "low = cast(x, \"trunc\"); go = icmp(low, end, \"ne\"); if stride(x, go) == 1 && steady(end, "
      "x)"
      "; let #first = lowest(x, x); if #first == highest(x, x)"
      "; if #first >= 0 && #first <= resized(largest(end), x) => go = icmp(x, "
      "add(zext(add(end, #(-resized(#first, end)))) : type(x), #first), \"slt\")",
      "i9");
}

TEST_CASE("the bits of a NaN count, unless arithmetic made it") {
  expect_refuted("r = fneg(x) => r = fsub(-0.0, x)", "the bits of a NaN differ");
  expect_refuted("r = cast(fmul(x : f32, 1.0), \"bitcast\") : i32 => r = cast(x, \"bitcast\")",
                 "NaN");
  expect_proved("r = fneg(fneg(x)) => r = x");
  expect_proved(
      "r = cast(fneg(x : f32), \"bitcast\"); r : i32"
      " => r = xor(cast(x, \"bitcast\") : i32, #(smallest(r)))");
}

TEST_CASE("the functions that IEEE 754 fixes have their meaning, and others their true results") {
  expect_proved("r = sel(c, sqrt(a), sqrt(b)) => r = sqrt(sel(c, a, b))");
  expect_proved("r = floor(floor(x)) => r = floor(x)");
  expect_proved("r = fneg(floor(fneg(x))) => r = ceil(x)");
  expect_refuted("r = fmul(sqrt(x), sqrt(x)) => r = x", "the value of r");
  expect_refuted("r = fma(a, b, c) => r = fadd(fmul(a, b), c)", "the value of r");
  expect_refuted("r = floor(round(x)) => r = floor(x)", "the value of r");
  expect_refuted("r = exp(log(x)) => r = x", "the value of r");
  CHECK(judged("r = sin(fneg(x : f64)) => r = fneg(sin(x))", "", 0.05) == "tested\n");
}

TEST_CASE("float ops with the same exact result are proved equal") {
  expect_proved("r = fmul(x, 2.0) => r = fadd(x, x)");
  expect_proved("r = fdiv(x, -4.0) => r = fmul(fneg(x), 0.25)");
  expect_refuted("r = fdiv(x, 3.0) => r = fmul(x, #(1.0 / 3.0))", "the value of r");
  expect_refuted("r = fmul(fmul(x, 0.5), 2.0) => r = x", "the value of r");
}

TEST_CASE("the neighbours of a float constant are tried") {
  expect_refuted(R"(r = fcmp(sqrt(x), 2.0, "ogt") => r = fcmp(x, 4.0, "ogt"))", "x = 4.0000005");
}

TEST_CASE("a division by a magic number is proved, or refuted where it is one off") {
  const auto magic = [](const std::string& divisor, const std::string& factor_and_shift) {
    return "r = udiv(x : i32, " + divisor + ") => r = cast(lshr(mul(zext(x) : i64, " +
           factor_and_shift + "), \"trunc\")";
  };
  expect_proved(magic("10", "3435973837), 35"));
  expect_refuted(magic("365", "3012360625), 40"), "the value of r");
}

TEST_CASE("shifts in a row add up, unless their counts pass the width") {
  const std::string shifts = "r = shl(shl(x : i37, #a), #b); if #a >= 0 && #b >= 0 && #a < 37";
  expect_proved(shifts + " && #b < 37 - #a => r = shl(x, #(#a + #b))");
  expect_refuted(shifts + " && #b < 37 => r = shl(x, #(#a + #b))", "the value of r");
  expect_proved("r = add(shl(a : i37, n), shl(b, n)) => r = shl(add(a, b), n)");
  expect_refuted("r = add(lshr(a : i37, n), lshr(b, n)) => r = lshr(add(a, b), n)",
                 "the value of r");
}

TEST_CASE("a quotient means the same at every width") {
  expect_proved("r = udiv(zext(a), zext(b)); a : type(b) => r = zext(udiv(a, b))");
  expect_refuted("r = div(sext(a), sext(b)); a : type(b) => r = sext(div(a, b))", "the value of r");
}

TEST_CASE("memory is bytes, and an index counts elements") {
  expect_refuted(
      "v = load(p) : i32; t = store(b : i8, p); r = load(p) : i32 => r = v; t = store(b, p)",
      "it changes the value");
  expect_refuted(
      R"(r = sub(cast(gep(#p, i : i64), "ptrtoint"), cast(#p, "ptrtoint")); r : i64 => r = i)",
      "the value of r");
  expect_refuted(R"(r = gep_typed(p, i, "i32") => r = gep_typed(p, i, "i8"))", "byte 12 of array");
  expect_refuted(R"(r = load(p) : i8 => r = cast(load(p) : i32, "trunc"))", "outside its array");
  expect_refuted("r = load_indexed(p, i) => r = load_indexed(p, 0, i)", "more indices");
  expect_proved(R"(r = cast(unshared load(p) : i32, "trunc"); r : i8 => r = load(p))");
  expect_proved("s = store(v, p); r = load(p); r : type(v); if same_clock(v, p) => r = v");
}

TEST_CASE("an address must not stray where the old ones did not") {
  expect_proved("r = gep(gep(p, i : i64), j : i64) => r = gep(p, add(i, j))");
  expect_refuted("r = load_indexed(a, add(i : i64, j)) => r = load_indexed(gep(a, i) : ptr, j)",
                 "outside its array");
  expect_refuted("r = gep(p, zext(i : i1)) => r = gep(p, i)", "the value of r");
}

TEST_CASE("a value can have any number of uses, and a cast any word that the rule names") {
  expect_refuted("r = add(%x, y); if uses(x) > 70000 => r = sub(x, y)", "the value of r");
  expect_refuted(
      R"(r = cast(x : i8, #w); if #w == "i8_to_i32" || #w == "zext"; r : i32 => r = zext(x))",
      "i8_to_i32");
  expect_refuted("r = phi(xs...) => r = five(xs...)", "unsound",
                 "op five(a, b, c, d, e) = add(add(a, b), add(add(c, d), e))");
}

TEST_CASE("a rule with state is run for many rounds, on extreme inputs that change") {
  expect_refuted(
      "s = mul(phi_start(grant_once(1), prev s), 3); s : i64"
      " => t = mul(phi_start(grant_once(1 : i32), prev t), 3); s = zext(t)",
      "in round 21: s = 10460353203");
  const std::string sum = "s = add(phi_start(grant_once(0), prev s), zext(x : i8)); s : i32";
  expect_refuted(sum + " => t = add(phi_start(grant_once(0), prev t), zext(x) : i16); s = zext(t)",
                 "in round 258: s = 65790");
  expect_refuted(
      "s = add(phi_start(grant_once(0), prev s), sext(x : i8)); s : i32"
      "; r = sel(icmp(s, 32767, \"sgt\"), 32767, s); if uses(s) == 3"
      " => u = add(phi_start(grant_once(0), prev r), sext(x) : i32)"
      "; r = sel(icmp(u, 32767, \"sgt\"), 32767, u)",
      "the value of r");
}

TEST_CASE("a counterexample fails the check even where the formulas leave something open") {
  expect_refuted(
      "r = load(#p); s = store(add(r, 1), #p)"
      " => r = phi_start(load(grant_once(#p)), prev r); s = store(add(r, 1), #p)",
      "perhaps no graph goes wrong so");
}

TEST_CASE("a rule that can never fire fails the check") {
  for (const char* rule : {R"(r = icmp(x, y, #p); if #p == "sltt" => r = icmp(y, x, "eq"))",
                           "r = mul(x : i32, #k); if is_power_of_two(#k) && #k == 6 => r = x",
                           "r = add(x, y); if always(x) && never(x) => r = x",
                           R"(r = sext(x) => r = cast(x, "trunc"))"}) {
    const std::string told = judged(rule);
    INFO(told);
    CHECK(told.starts_with("unknown\n"));
    CHECK(contains(told, "it can never fire"));
  }
}

TEST_CASE("the engine makes no ill-formed conversion, and a user's rule matches none") {
  const auto report = checked(R"(phase p {
    rule shorter { r = cast(sext(x), "trunc") => r = cast(x, "trunc") }
    rule no_sign { r = icmp(zext(x), 0, "slt") => r = icmp(x, x, "ne") }
    example narrows { cast(sext(x : i16) : i32, "trunc") : i8 => cast(x, "trunc") : i8 }
    example would_widen {
      cast(sext(x : i8) : i64, "trunc") : i32 => cast(sext(x) : i64, "trunc") : i32
    }
    example keeps_its_width { icmp(zext(x : i8) : i8, 0, "slt") => icmp(zext(x) : i8, 0, "slt") }
  })");
  CHECK(joined(report.faults) == "");
  CHECK(report.examples == 3);
}

TEST_CASE("a rule on control flow is judged on values alone, but not where it is used elsewhere") {
  const std::string fold = "phase fold on control_flow { rule zero { r = mul(x, 0) => r = 0 } }";
  CHECK(checked(fold).rules.at(0).verdict == prover::Verdict::proved);
  CHECK(checked(fold + "phase later { use fold }").rules.at(0).verdict == prover::Verdict::unsound);
  CHECK(checked("phase fold on control_flow { rule one { r = mul(x, 0) => r = 1 } }")
            .rules.at(0)
            .verdict == prover::Verdict::unsound);
}

TEST_CASE("ops with several results, state or a table are proved from their bodies") {
  const std::string ops =
      "op add_sub(a, b) -> (sum, gap) { sum = add(a, b); gap = sub(a, b) }\n"
      "op running(first, x) -> (sum) { sum = add(phi(first, prev sum), x) }\n";
  expect_proved("s = add(a, b); g = sub(a, b) => s, g = add_sub(a, b)", ops);
  expect_refuted("s = add(a, b); g = sub(a, b) => g, s = add_sub(a, b)", "the value of", ops);
  expect_proved("s = add(phi(f, prev s), x) => s = running(f, x)", ops);
  expect_refuted("s = add(phi(f, prev s), x) => s = running(x, f)", "unsound", ops);
}

TEST_CASE("the alternatives of a pattern get the worst of their verdicts") {
  const std::string rule = "r = twice(x) => r = add(x, x)";
  const auto report = checked(
      "pattern twice(x) = mul(x, 2) | shl(x, 2) | sub(x, sub(0, x))\n"
      "phase p { rule it { " +
      rule + " } }");
  REQUIRE(report.rules.size() == 1);
  CHECK(report.rules[0].verdict == prover::Verdict::unsound);
  expect_proved(rule, "pattern twice(x) = mul(x, 2) | sub(x, sub(0, x))");
}

TEST_CASE("a rule is proved from the contracts of its terms, and refuted where they fall short") {
  const std::string match = "go = icmp(x, end, \"slt\"); let #s = stride(x, go); if #s > 0";
  const std::string loop = " => _, go = loop_control(icmp(x, x, \"eq\"), \"increment\", x, ";
  expect_proved(match + " && steady(end, x)" + loop + "end, #s)");
  expect_refuted(match + loop + "end, #s)", "the value of go");
  expect_refuted(match + " && steady(end, x)" + loop + "add(end, 1), #s)", "the value of go");
  expect_refuted("r = div(x, 4); if always(x) || !always(x) => r = ashr(x, 2)", "the value of r");
  expect_refuted("r = sub(x, y); if on_one_cycle(x, y) && depth(x) > 2 => r = x", "unsound");
}

TEST_CASE("a rule on tokens keeps streams, and what each token waits for") {
  const auto on_tokens = [](const std::string& rule) {
    const auto report = checked("phase p on steering { rule it { " + rule + " } }");
    return report.rules.at(0).verdict_text() + " " + report.rules[0].note;
  };
  CHECK(on_tokens("r = merge(c, true_steer(%v, c), false_steer(v, c)) => r = v")
            .starts_with("proved"));
  CHECK(on_tokens("r = carry(a, c, prev true_steer(r, d)); c = prev d => r = invariant(a, c)")
            .starts_with("proved"));
  // The same token may come before the loop has ended, but not a token for each iteration.
  CHECK(on_tokens("r = false_steer(invariant(x, prev c), c) => r = x").starts_with("proved"));
  CHECK(contains(on_tokens("r = true_steer(invariant(x, prev c), c) => r = x"), "unsound"));
  CHECK(contains(on_tokens("r = false_steer(carry(x, prev c, n), c) => r = x"), "unsound"));
  CHECK(contains(on_tokens("r = order(%a, %b) => r = b"), "r no longer waits for a"));
  CHECK(contains(on_tokens("r = order(load(%p), p) => r = p"), "no longer waits for the load"));
  CHECK(contains(on_tokens("r = true_steer(merge(c, a, _), c) => r = a"), "unsound"));
  CHECK(contains(on_tokens("r = carry(a, c, n) => r = invariant(a, c)"), "unsound"));
  // In step, the two deciders would have to be equal. Streams need only as many trues.
  CHECK(!on_tokens(
             "r = sub(merge(c, %x, %y), merge(d, x, y)) => r = and(merge(c, x, y), merge(d, 0, 0))")
             .starts_with("proved"));
}

TEST_CASE("a merge whose decider is always there passes one side") {
  const auto verdict = [](const std::string& rule) {
    return checked("phase p on steering { rule it { " + rule + " } }").rules.at(0).verdict_text();
  };
  CHECK(verdict("r = merge(true, x, _) => r = x") == "proved");
  CHECK(verdict("r = merge(true, _, x) => r = x") == "unsound");
  CHECK(verdict("r = merge(#c, %x, %y) => r = x") == "unsound");
}

TEST_CASE("a helper that states its meaning is proved from it") {
  const std::string head = "helper when(v, pace) = order(pace, v)";
  expect_proved("r = add(when(x, p), y) => r = when(add(x, y), p)", head);
  expect_proved("r = sub(%x, y); let p = narrower(r, x) => r = sub(when(x, p), y)", head);
  expect_refuted("r = when(x, p) => r = x", "it changes validity", head);
}

TEST_CASE("two feeds of a prev may both be valid in the round of the return") {
  expect_refuted("r = prev(a, b) => r = prev phi(a, b)", "phi has two valid inputs");
  expect_proved("r = prev(a, b) => r = phi(prev a, prev b)");
  expect_proved("r = prev phi(a, b) => r = prev(a, b)");
}

TEST_CASE("a complement and a zero extension keep their meaning at any width") {
  const auto report = checked(
      "phase p once { rule it { r = cast(and(zext(x : i32), #m), \"trunc\"); r : i32"
      "; if ~#m == 0 => r = x }"
      " rule sum { r = icmp(add(zext(x : i8), 1), 0, \"sge\") => r = icmp(x, x, \"eq\") } }");
  CHECK(report.rules.at(0).verdict == prover::Verdict::proved);
  CHECK(report.rules.at(1).verdict == prover::Verdict::unsound);  // 255 + 1 in an i9
  const auto order = checked(
      "phase p once { rule it { r = icmp(xor(a, -1), xor(b, -1), \"slt\") => r = icmp(b, a, "
      "\"slt\") } }");
  CHECK(order.rules.at(0).note == "2 cases");
}

TEST_CASE("a shift by any count goes through bitwise ops, and to the left through sums") {
  expect_proved("r = add(shl(a, n), shl(b, n)) => r = shl(add(a, b), n)");
  expect_proved("r = xor(ashr(a, n), ashr(b, n)) => r = ashr(xor(a, b), n)");
  expect_refuted("r = add(lshr(a, n), lshr(b, n)) => r = lshr(add(a, b), n)", "the value of r");
}

TEST_CASE("a signed quotient by a power of two is a shift of the raised dividend") {
  const std::string quotient = "r = div(x : i64, #k); if is_power_of_two(#k) && #k > 1 => r = ";
  expect_proved(quotient + "ashr(add(x, and(ashr(x, 63), #(#k - 1))), #(log2(#k)))");
  expect_proved(quotient + "ashr(sel(icmp(x, 0, \"slt\"), add(x, #(#k - 1)), x), #(log2(#k)))");
  expect_refuted(quotient + "ashr(add(x, and(ashr(x, 63), #k)), #(log2(#k)))", "the value of r");
}

TEST_CASE("a sum of inputs is found to overflow beyond the longest run") {
  expect_refuted(
      "s = add(phi_start(grant_once(0), prev s), zext(x : i2)); s : i64"
      " => t = add(phi_start(grant_once(0 : i32), prev t), zext(x) : i32); s = zext(t)",
      "the value of s");
}

TEST_CASE("an inexact rule is no fault, and meets any requirement") {
  const auto report = checked("phase p { inexact rule it { r = fmul(x, 0.0) => r = fsub(x, x) } }");
  CHECK(report.faults.empty());
  CHECK(report.rules.at(0).verdict_text() == "inexact");
  CHECK(meets(report.rules[0].verdict, prover::Verdict::proved));
}

TEST_CASE("a rule that never fired is unknown, which is a fault") {
  const auto report =
      checked("helper h(x): type(x)\nphase p { rule it { r = h(fdiv(x, 123.5)) => r = x } }", 0.1);
  CHECK(report.rules[0].verdict == prover::Verdict::unknown);
  CHECK(contains(joined(report.faults), "fired in no graph"));
}

}  // namespace
}  // namespace graft::test
