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

TEST_CASE("a rule that can never fire is a fault whatever is required") {
  const RuleSet rules = parse_rules(
      {"t.rules", R"(phase p { rule r { r = icmp(x, y, #p); if #p == "sltt" => r = true } })"});
  const auto report =
      prover::check_rules(rules, {.required = prover::Verdict::unknown, .caches = false});
  REQUIRE(report.faults.size() == 1);
  CHECK(report.faults[0].kind == prover::Finding::Kind::vacuous);
}

}  // namespace graft::test
