#include <doctest/doctest.h>

#include "prover/trial/interplay.h"
#include "tests/prover/judged.h"

namespace graft::test {
namespace {

prover::CheckReport completed(const std::string& text) {
  return prover::check_rules(parse_rules({"t.rules", text}), {.complete = true, .caches = false});
}

/// What is said of the `forbid`; empty if it is proved.
std::string gap_in(const std::string& text) {
  prover::CheckReport report = completed(text);
  std::erase_if(report.faults,
                [](const auto& fault) { return fault.kind != prover::Finding::Kind::incomplete; });
  CHECK(report.faults.size() + report.removed.size() == 1);
  return joined(report.faults);
}

std::string without_sub(const std::string& rules) {
  return gap_in("phase p { " + rules + " forbid sub }");
}

const std::string kAsSum = " => r = add(x, mul(y, -1)) }";

TEST_CASE("a forbid is proved if rules take every case of the op") {
  CHECK(without_sub("rule a { r = sub(x, y)" + kAsSum) == "");
  CHECK(without_sub("rule a { r = sub(x, %y)" + kAsSum + "rule b { r = sub(x, #y)" + kAsSum) == "");
  CHECK(without_sub("rule a { r = sub(x, y); if width(x) > 8" + kAsSum +
                    "rule b { r = sub(x, y); if width(x) <= 8" + kAsSum) == "");
}

TEST_CASE("a graph that keeps the op is printed") {
  CHECK(contains(without_sub("rule a { r = sub(x, #k) => r = add(x, #(-#k)) }"), "sub(x0, x1)"));
  CHECK(contains(without_sub("rule a { r = sub(x, y); if width(x) != 13" + kAsSum), "in i13"));
  // An argument of the function is an immediate, but no number.
  CHECK(contains(without_sub("rule a { r = sub(x, %y)" + kAsSum +
                             "rule b { r = sub(x, #k) => r = add(x, #(-#k)) }"),
                 "%arg"));
}

TEST_CASE("a rule that looks at values or uses gives no proof") {
  CHECK(contains(without_sub("rule a { r = sub(x, y); if y" + kAsSum), "forbids sub, but"));
  CHECK(contains(without_sub("rule a { r = sub(x, y); if uses(r) == 1" + kAsSum), "not proved"));
}

TEST_CASE("an earlier phase will do, unless a later one makes the op again") {
  const std::string first = "phase first { rule a { r = sub(x, y)" + kAsSum + " }";
  CHECK(gap_in(first + "phase p { forbid sub }") == "");
  CHECK(gap_in(first + "phase p { rule b { r = mul(x, -1) => r = sub(0, x) } forbid sub }") != "");
}

TEST_CASE("no op of LLVM outlasts its rules") {
  const RuleSet rules = RuleLoader().load("llvm");
  const std::vector<Forbidden>& forbidden = rules.phases.back().forbidden;
  REQUIRE(forbidden.size() == 61);
  for (const Forbidden& one : forbidden) {
    CHECK_MESSAGE(!prover::find_gap(rules, rules.phases.size() - 1, one.op),
                  (*rules.ops)[one.op].name);
  }
}

TEST_CASE("shadowing through an inner op is found") {
  const std::string outer = "rule outer { r = sub(mul(x: i32, 2), x) => r = x }";
  const std::string inner = " mul(x, 2) => r = add(x, x) } }";
  CHECK(contains(joined(checked("phase p { " + outer + " rule inner { r =" + inner).faults),
                 "rule 'outer' is shadowed"));
  CHECK(checked("phase p { " + outer + " rule inner { r = unshared" + inner).faults.empty());
}

TEST_CASE("overlapping rules are listed if their results differ") {
  const std::string general = "rule general { r = sub(x: i32, #k) => r = add(x, #(-#k)) } }";
  const auto report = checked("phase p { rule zero { r = sub(x, 0) => r = x } " + general);
  REQUIRE(report.overlaps.size() == 1);
  CHECK(contains(report.overlaps[0], "overlaps 'zero'"));
  CHECK(checked("phase p { rule one { r = sub(x, 1) => r = add(x, -1) } " + general)
            .overlaps.empty());
}

}  // namespace
}  // namespace graft::test
