#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/prover/judged.h"

namespace graft::test {
namespace {

std::string faults_of(const std::string& first, const std::string& second) {
  return joined(
      checked("phase p { rule first { " + first + " }\nrule second { " + second + " } }").faults);
}

const std::string kShadowed = "rule 'second' is shadowed and can never fire";

TEST_CASE("a special rule after a general one is shadowed, but not before it") {
  const std::string general = "r = add(unshared mul(a, b), c) => r = mul_add(a, b, c)";
  const std::string special = "r = add(c, unshared mul(a, #k)) => r = mul_add(a, #k, c)";
  CHECK(contains(faults_of(general, special), kShadowed));
  CHECK(faults_of(special, general) == "");
}

TEST_CASE("a rule with matches of its own is not shadowed") {
  const std::string fuse = " => r = mul_add(a, b, c)";
  CHECK(faults_of("r = add(unshared mul(a, b), c)" + fuse, "r = add(mul(a, b), c)" + fuse) == "");
  CHECK(faults_of("r = add(mul(a, b), c : i32)" + fuse, "r = add(mul(a, b), c)" + fuse) == "");
  CHECK(faults_of("r = add(mul(a, b), %c)" + fuse, "r = add(mul(a, b), c)" + fuse) == "");
  CHECK(faults_of("r = add(mul(a, b), c); unless c = not(_)" + fuse,
                  "r = add(mul(a, b), c)" + fuse) == "");
}

TEST_CASE("conditions on numbers count in shadowing") {
  const auto above = [](const std::string& bound) {
    return "r = sub(x : i32, #k); if #k > " + bound + " => r = add(x, #(-#k))";
  };
  CHECK(contains(faults_of(above("100"), above("200")), kShadowed));
  CHECK(faults_of(above("200"), above("100")) == "");
}

TEST_CASE("a rule that asks an analysis hides no rule that shadows") {
  const auto report = checked(
      "phase p { rule wide { r = sub(x, 1); if always(x) || true => r = add(x, -1) }\n"
      "rule first { r = sub(x, #k) => r = add(x, #(-#k)) }\n"
      "rule second { r = sub(x, 1) => r = add(x, -1) } }");
  CHECK(
      contains(joined(report.faults), kShadowed + ": all its matches are taken first by 'first'"));
}

TEST_CASE("a long chain of rules is no cycle, until its end leads back") {
  const auto faults = [](int last) {
    std::string text = "phase p {";
    for (int k = 0; k < 40; ++k) {
      text += fmt::format("inexact rule r{} {{ r = add(x : i32, {}) => r = add(x, {}) }}\n", k, k,
                          k < 39 ? k + 1 : last);
    }
    return joined(checked(text + "}").faults);
  };
  CHECK(faults(40) == "");
  CHECK(contains(faults(0), "never reach a fixpoint"));
}

TEST_CASE("one rule can be endless by itself, and can grow the graph") {
  CHECK(contains(judged("r = add(a, b) => r = add(b, a)"), "never reach a fixpoint"));
  CHECK(contains(judged("r = fneg(a) => r = fneg(fneg(fneg(a)))"), "an endless cycle of 'it'"));
  CHECK(judged("r = sub(x, #k) => r = add(x, #(-#k))") == "proved\n");
}

TEST_CASE("a cycle with the shipped rules is a warning") {
  const auto report =
      checked("phase arithmetic { rule split { r = mul_add(a, b, c) => r = add(mul(a, b), c) } }");
  CHECK(report.faults.empty());
  CHECK(contains(joined(report.warnings), "'mul_add' (patterns/arithmetic.rules"));
}

TEST_CASE("an upgrade needs an example in place of a proof") {
  const std::string rule = "phase upgrade { rule drop { r = grant_once(x) => r = x }";
  CHECK(contains(joined(checked(rule + "}").faults), "needs an example"));
  CHECK(checked(rule + " example drop { not(grant_once(x)) => not(x) } }").faults.empty());
}

}  // namespace
}  // namespace graft::test
