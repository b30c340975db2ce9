// Proofs of rules that use functions, known bits, immediates of units and computed types.
#include <doctest/doctest.h>

#include "tests/prover/judged.h"

namespace graft::test {

TEST_CASE("proofs rest on the contracts of known bits") {
  CHECK(judged("r = and(x: i16, #m); if (known_zeros(x) | #m) == -1 => r = x") == "proved\n");
  CHECK(
      judged("r = and(x: i16, #m); if (known_ones(x) | #m) == -1 => r = x").starts_with("unsound"));
  const std::string unsigned_quotient = " => r = udiv(x, #k)";
  CHECK(judged("r = div(x, #k); if non_negative(x) && #k > 0" + unsigned_quotient) == "proved\n");
  CHECK(judged("r = div(x, #k); if lower_bound(x) >= -1 && #k > 0" + unsigned_quotient)
            .starts_with("unsound"));
}

TEST_CASE("each branch of ?: is proved") {
  const std::string rule = "r = sub(x, #k) => r = add(x, #(minus(#k)))";
  CHECK(judged(rule, "function minus(#k) = #k == 0 ? 0 : -#k") == "proved\n");
  CHECK(judged(rule, "function minus(#k) = #k == 77 ? 0 : -#k").starts_with("unsound"));
}

TEST_CASE("unsigned shifts, computed types and immediates of units are proved") {
  const std::string shift = "r = lshr(and(x: i8, #m), #n) => r = and(lshr(x, #n), ";
  CHECK(judged(shift + "#(lshr(#m, #n)))") == "proved\n");
  CHECK(judged("r = lshr(or(x: i8, #m), #n) => r = or(lshr(x, #n), #(#m >> #n))")
            .starts_with("unsound"));
  CHECK(
      judged(R"(r = sub(x, y) => r = cast(add(sext(x): double(x), mul(sext(y), -1)), "trunc"))") ==
      "proved\n");
  CHECK(judged("r = ashr(unshared mul(a, b), #n) => r = mul_shift(a, b, #n)",
               "op mul_shift(a, b, #n) = ashr(mul(a, b), #n)") == "proved\n");
}

TEST_CASE("the order of two accesses is known to the proof") {
  const auto dead_store = [](const std::string& order) {
    return judged("old = store(u, p); new = store(v: type(u), p); if only_when(old, new) && " +
                  order + " => old = true; new = store(v, p)");
  };
  CHECK(dead_store("precedes(old, new)") == "proved\n");
  CHECK(dead_store("precedes(new, old)").starts_with("unsound"));
  // Two loads can stand in either order.
  for (const std::string order : {"precedes(a, b)", "precedes(b, a)"}) {
    CHECK(!judged("r = sub(a, b); a = load(p); b = load(q); if " + order + " => r = sub(b, a)")
               .starts_with("proved"));
  }
}

TEST_CASE("units with a test or a loop_control are proved") {
  const std::string pick = "op pick(a, b, #test) = sel(icmp(a, b, #test), a, b)";
  CHECK(judged("r = sel(icmp(a, b, #p), a, b) => r = pick(a, b, #p)", pick) == "proved\n");
  CHECK(judged("r = sel(icmp(a, b, #p), a, b) => r = pick(b, a, #p)", pick).starts_with("unsound"));
  const std::string units = R"(
    op once(n) = not(loop_control(true, "increment", 0, n, 1))
    op again(n, go) = not(loop_control(go, "increment", 0, n, 1)))";
  const std::string loop = R"(r = not(i); i, _ = loop_control(go, "increment", 0, n: i8, 1); )";
  CHECK(judged(loop + "=> r = again(n, go)", units) == "proved\n");
  CHECK(judged(loop + "if only_if(go, go) && runs_once(i) => r = once(n)", units) == "proved\n");
  CHECK(judged(loop + "if only_if(go, go) && always(go) => r = once(n)", units)
            .starts_with("unsound"));
}

TEST_CASE("a rule that can never fire is a fault whatever is required") {
  const RuleSet rules = parse_rules(
      {"t.rules", R"(phase p { rule r { r = icmp(x, y, #p); if #p == "sltt" => r = true } })"});
  const auto report =
      prover::check_rules(rules, {.required = prover::Verdict::unknown, .caches = false});
  REQUIRE(report.faults.size() == 1);
  CHECK(report.faults[0].kind == prover::Finding::Kind::vacuous);
}

}  // namespace graft::test
