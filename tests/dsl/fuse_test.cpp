#include <doctest/doctest.h>

#include "engine/graph/expand.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

std::string fusing(const std::string& op) { return "op " + op + " phase p { fuse f }"; }

const OpInfo& described(const RuleSet& rules) { return (*rules.ops)[rules.ops->find("f").value()]; }

bool refuses(const std::string& file, const std::string& words) {
  return contains(error_of([&] { rules_of(file); }), words);
}

}  // namespace

TEST_CASE("fuse finds the body, unless an inner value is needed outside") {
  const std::string file = fusing("f(a, b, c) = mul(sub(a, b), c)");
  CHECK(turns(file, "mul(z, sub(x, y))", "f(x, y, z)") == "ok");
  const std::string shared = "d = sub(x, y); add(mul(d, z), d)";
  CHECK(turns(file, shared, shared) == "ok");
  CHECK(turns("phase p { fuse mul_add }", "add(z, mul(x, y))", "mul_add(x, y, z)") == "ok");
}

TEST_CASE("fuse finds a value that the body repeats as one op") {
  const std::string file = fusing(R"(f(a, b) = sel(icmp(add(a, b), 255, "sgt"), 255, add(a, b)))");
  const std::string clamped = R"(s = add(x, y); r = sel(icmp(s, 255, "sgt"), constant(255), s))";
  CHECK(turns(file, clamped, "f(x, y)") == "ok");
  CHECK(turns(file, clamped + "; sub(r, s)", clamped + "; sub(r, s)") == "ok");
}

TEST_CASE("fuse joins the ops of several results, whichever operand is a wire") {
  const std::string file = fusing("f(a, b) -> (sum, gap) { sum = add(a, b); gap = sub(a, b) }");
  CHECK(turns(file, "div(add(y, x), sub(x, y))", "s, g = f(x, y); div(s, g)") == "ok");
  CHECK(turns(file, "div(add(5, y), sub(5, y))", "s, g = f(5, y); div(s, g)") == "ok");
  CHECK(turns(file, "div(add(x, y), sub(x, z))", "div(add(x, y), sub(x, z))") == "ok");
}

TEST_CASE("results may have types of their own") {
  const std::string file = fusing(R"(f(a, b) -> (sum, over, wide) {
    sum = add(a, b); over = icmp(sum, a, "ult"); wide = zext(sum): i64 })");
  CHECK(turns(file, R"(s = add(x, y); sel(icmp(s, x, "ult"), zext(s): i64, sext(s): i64))",
              "s, c, w = f(x, y); sel(c, w, sext(s): i64)") == "ok");
}

TEST_CASE("fuse finds state behind either kind of phi") {
  const std::string file = fusing("f(first, x) -> (sum) { sum = add(phi(first, prev sum), x) }");
  for (const std::string phi : {"phi", "phi_start"}) {
    CHECK(turns(file, "s = add(x, " + phi + "(grant_once(0), prev s)); not(s)",
                "not(f(grant_once(0), x))") == "ok");
  }
  CHECK(turns(fusing("f(x) = sub(x, prev x)"), "sub(v, prev v)", "f(v)") == "ok");
}

TEST_CASE("fuse keeps the order of memory") {
  const std::string file = fusing("f(p, a, b) -> (s) { s = add(a, b); store(s, p) }");
  CHECK(turns(file, "s = add(x, y); v = load(#p); store(s, #p); sub(s, v)",
              "v = load(#p); sub(f(#p, x, y), v)") == "ok");
}

TEST_CASE("fuse hands the word of a test on") {
  const std::string file = "op f(a, b, #test) = sel(icmp(a, b, #test), a, b) phase p { fuse f }";
  CHECK(turns(file, R"(sel(icmp(x, y, "ugt"), x, y))", R"(f(x, y, "ugt"))") == "ok");
  CHECK(refuses(file + R"(example e { f(x, y, "olt") })", "unknown cmpType 'olt'"));
  CHECK(refuses("op f(a, test) = icmp(a, a, test)", "or an operand such as #test"));
  CHECK(refuses("op f(a, #k) = icmp(a, #k, #k)", "also used as another kind of word"));
  CHECK(refuses("op f(a, x, #p) = and(icmp(a, a, #p), fcmp(x, x, #p))", "another kind of word"));
  CHECK(refuses("op f(a, #how) = cast(a, #how): i8", "must be quoted"));
}

TEST_CASE("fuse finds a loop_control only if it starts again as the body's does") {
  const std::string file =
      R"(op f(n) = not(loop_control(true, "increment", 0, n, 1)) phase p { fuse f })";
  const auto loop = [](const std::string& parent) {
    return "not(loop_control(" + parent + R"(, "increment", 0, x, 1)))";
  };
  CHECK(turns(file, loop("grant_always(true)"), "f(x)") == "ok");
  for (const std::string parent : {"false", "phi(constant(true))"}) {
    CHECK(turns(file, loop(parent), loop(parent)) == "ok");
  }
}

TEST_CASE("a unit is not made on an operand whose type its body cannot take") {
  const std::string file = "op f(p, x) = sext(add(load(p): i8, x)): i32 " +
                           one_rule("r = sext(add(load(p), x)) => r = f(p, x)");
  const std::string wider = "sext(add(load(p), x: i16)): i32";
  CHECK(turns(file, wider, wider) == "ok");
  CHECK(turns(file, "sext(add(load(p), x: i8)): i32", "f(p, x)") == "ok");
  CHECK(refuses(file + "example e { f(p, x: i16) }", "this is i16, where i8 is needed"));
}

TEST_CASE("a copy of a shipped fused op has the same description") {
  const RuleSet rules = rules_of("op f(a, b, c) = add(mul(a, b), c)");
  const OpInfo& shipped = (*rules.ops)[Op::mul_add];
  const OpInfo& copy = described(rules);
  CHECK(copy.body == shipped.body);
  CHECK(copy.commutes == shipped.commutes);
  CHECK(copy.result == shipped.result);
  CHECK(copy.is_pure());
}

TEST_CASE("an op learns from its body whether it has state, and whether it waits for all") {
  CHECK(described(rules_of("op f(x) = sub(x, prev x)")).stateful);
  CHECK(described(rules_of("op f(a, b) -> (s, d) { s = add(a, b); d = sub(a, b) }")).is_pure());
  const RuleSet apart = rules_of("op f(a, b) -> (s, n) { s = add(a, b); n = not(a) }");
  CHECK(described(apart).lenient);
  CHECK_FALSE(described(apart).stateful);
}

TEST_CASE("a faulty body or table gets a message") {
  CHECK(refuses("op f(a) { x = not(a) }", "name the results"));
  CHECK(refuses("op f(a) -> (x, y) { x = not(a) }", "'y' is never bound"));
  CHECK(refuses("op f(a) -> (x, a) { x = not(a) }", "an op of its own"));
  CHECK(refuses("op f(a) -> (x) { x = not(a); y = not(x) }", "nothing uses"));
  CHECK(refuses("op f(a) -> (x) { x = add(a, x) }", "must pass through 'prev'"));
  CHECK(refuses("op f(a, p) -> (x, y) { x = not(a); y = store(a, p) }", "a store has no value"));
  CHECK(refuses("table t: i8 { 1, 256 }", "no value of type i8"));
  CHECK(refuses("table t: i8 { 1.5 }", "no value of type i8"));
  CHECK(refuses("table t: i8 { }", "from 1 to 65,536 entries"));
  CHECK(refuses("phase p { fuse add }", "nothing to fuse"));
}

}  // namespace graft::test
