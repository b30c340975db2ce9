// Messages that say how to mend a rule.
#include <doctest/doctest.h>

#include "tests/prover/judged.h"

namespace graft::test {

TEST_CASE("a rule that is wrong only in validity is told its guard") {
  CHECK(judged("r = sub(add(x, y), y) => r = x").ends_with("add: if only_when(x, y)\n"));
  CHECK(judged("r = mul(x, 0) => r = 0").ends_with("add: if always(x)\n"));
  CHECK_FALSE(contains(judged("r = sub(add(x, y), y) => r = not(x)"), "if you add"));
}

TEST_CASE("all the syntax errors of a file are shown") {
  const std::string told = error_of([] {
    parse_rules({"t.rules",
                 "op f(a = add(a, a)\nphase p {\nrule a { r = add(x, => r = x }\n"
                 "rule b { r = add(x, 0) => r = x }\nrule c { r = not(x) -> r = x }\n}"});
  });
  for (const char* place : {"t.rules:1:", "t.rules:3:", "t.rules:5:"}) CHECK(contains(told, place));
  CHECK_FALSE(contains(told, "t.rules:4:"));
  CHECK_FALSE(contains(told, "t.rules:6:"));
}

}  // namespace graft::test
