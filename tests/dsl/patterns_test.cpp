#include <doctest/doctest.h>

#include "tests/support/netlists.h"

namespace graft::test {
namespace {

const std::string kTwice = "pattern twice(x) = add(x, x) | mul(x, 2) | shl(x, 1)\n";
const std::string kScaled = R"(
  pattern scaled(x, #k) -> (r) { r = mul(x, #k) } | { r = shl(x, #n); let #k = 1 << #n }
)";

std::string fault_in(const std::string& file) {
  const std::string error = error_of([&] { rules_of(file); });
  return error.substr(0, error.find('\n'));
}

}  // namespace

TEST_CASE("a rule matches each alternative of a pattern, and is reported once") {
  const std::string file = kTwice + one_rule("r = sub(twice(x), x) => r = not(x)");
  for (const std::string spelling : {"add(a, a)", "mul(2, a)", "shl(a, 1)"}) {
    CHECK(turns(file, "sub(" + spelling + ", a)", "not(a)") == "ok");
  }
  CHECK(turns(file, "sub(shl(a, 2), a)", "sub(shl(a, 2), a)") == "ok");
  Graph graph = graph_of("xor(sub(add(a, a), a), sub(shl(b, 1), b))");
  const RewriteStats stats = rewrite(graph, rules_of(file));
  REQUIRE(stats.fired.size() == 1);
  CHECK(stats.fired[0].times == 2);
}

TEST_CASE("two uses of a pattern choose apart, and share no inner name") {
  const std::string file =
      kScaled + one_rule("r = add(scaled(x, #a), scaled(x, #n)) => r = mul(x, #(#a + #n))");
  CHECK(turns(file, "add(shl(v, 3), mul(v, 5))", "mul(v, 13)") == "ok");
  CHECK(turns(file, "add(shl(v, 3), shl(v, 1))", "mul(v, 10)") == "ok");
}

TEST_CASE("a literal argument is matched, or compared with what the pattern computes") {
  const std::string file = kScaled + one_rule("r = scaled(x, 8) => r = not(x)");
  CHECK(turns(file, "sub(shl(v, 3), mul(w, 8))", "sub(not(v), not(w))") == "ok");
  CHECK(turns(file, "shl(v, 2)", "shl(v, 2)") == "ok");
}

TEST_CASE("an alternative may be a parameter itself") {
  const std::string flips = "pattern flips(x) = x | xor(xor(x, -1), -1)\n";
  for (const std::string rule : {"r = sub(flips(x), x)", "r = sub(y, x); y = flips(x)"}) {
    const std::string file = flips + one_rule(rule + " => r = and(x, 0)");
    CHECK(turns(file, "sub(v, v)", "and(v, 0)") == "ok");
    CHECK(turns(file, "sub(xor(xor(v, -1), -1), v)", "and(v, 0)") == "ok");
    CHECK(turns(file, "sub(v, w)", "sub(v, w)") == "ok");
  }
}

TEST_CASE("a pattern may have lists, several results or none, and lend its class") {
  const std::string file = R"(
    class bitwise = and | or
    pattern both(a, b) -> (s, d) { s = add(a, b); d = sub(a, b) }
    pattern joins(j, v, others...) { j = phi(v, others...) }
    pattern masked(x, #m) = bitwise(x, #m)
    phase p {
      rule sum { s, d = both(a, b); r = add(s, d) => r = shl(a, 1) }
      rule join { joins(r, not(x), rest...) => r = phi(x, rest...) }
      rule mask { r = zext(masked(x, 1)) => r = bitwise(zext(x), 1) }
    })";
  CHECK(turns(file, "add(add(x, y), sub(x, y))", "shl(x, 1)") == "ok");
  CHECK(turns(file, "phi(not(x), y, z)", "phi(x, y, z)") == "ok");
  CHECK(turns(file, "zext(or(x, 1)): i64", "or(zext(x): i64, 1)") == "ok");
}

TEST_CASE("a pattern can be asked like a term, and denied") {
  const std::string doubled = kTwice + "pattern doubled(x) { twice(x) }\n";
  const std::string asks =
      doubled + one_rule("r = not(x); if !doubled(x) || false => r = sub(0, x)");
  CHECK(turns(asks, "not(v)", "sub(0, v)") == "ok");
  CHECK(turns(asks, "or(not(v), shl(v, 1))", "or(not(v), shl(v, 1))") == "ok");

  const std::string names = kTwice + one_rule("r = mul(x, 4); let d = twice(x) => r = add(d, d)");
  CHECK(turns(names, "or(mul(v, 4), shl(v, 1))", "d = shl(v, 1); or(add(d, d), d)") == "ok");
  CHECK(turns(names, "mul(v, 4)", "mul(v, 4)") == "ok");

  const std::string denies = kTwice + one_rule("r = not(x); unless x = twice(_) => r = sub(0, x)");
  CHECK(turns(denies, "or(not(mul(v, 2)), not(mul(v, 3)))",
              "or(not(mul(v, 2)), sub(0, mul(v, 3)))") == "ok");
}

TEST_CASE("alternatives that cannot match together are left out") {
  const std::string sums = "pattern sum(a, b) = add(a, b) | fadd(a, b)\n";
  const RuleSet rules = rules_of(sums + one_rule("r = sum(sum(a, b), c) => r = a"));
  CHECK(rules.phases[0].rules.size() == 2);
  CHECK(contains(fault_in(sums + one_rule("r = load(sum(a, b)) => r = load(a)")), "type mismatch"));
}

TEST_CASE("a number that is folded into one op equals the constant of another") {
  const std::string file = one_rule(R"(r = sel(icmp(a, b, "slt"), a, b) => r = and(a, b))");
  CHECK(turns(file, R"(sel(icmp(x, 7, "slt"), x, constant(7)))", "and(x, constant(7))") == "ok");
}

TEST_CASE("a misused pattern gets a message at its use") {
  CHECK(fault_in(kTwice + one_rule("r = twice(a, b) => r = a")) ==
        "t.rules:2:24: twice takes 1 operand, not 2");
  CHECK(contains(fault_in(kTwice + one_rule("r = not(a) => r = twice(a)")), "can only be matched"));
  CHECK(contains(fault_in("pattern p(a, b) = not(a)"), "says nothing of 'b'"));
  CHECK(contains(fault_in("pattern p(a) = p(a)"), "unknown op 'p'"));
  CHECK(contains(fault_in("pattern add(a) = not(a)"), "already an op"));
  CHECK(contains(fault_in("pattern p(a) { not(a) }" + one_rule("r = not(p(a)) => r = a")),
                 "no result"));
}

TEST_CASE("patterns that multiply without bound are refused") {
  std::string nested = "x";
  for (int i = 0; i < 7; ++i) nested = "twice(" + nested + ")";
  CHECK(contains(fault_in(kTwice + one_rule("r = " + nested + " => r = x")), "1,024"));
  for (const std::string use : {"@(x); @(x)", "if @(x) && @(x)"}) {
    std::string file = "pattern p0(x) { if width(x) > 1 }\n";
    for (int i = 1; i < 40; ++i) {
      std::string body = use;
      while (contains(body, "@")) body.replace(body.find('@'), 1, "p" + std::to_string(i - 1));
      file += "pattern p" + std::to_string(i) + "(x) { " + body + " }\n";
    }
    CHECK(contains(fault_in(file), "more than"));
  }
}

TEST_CASE("a class that is asked for takes in the ops that are declared later") {
  const std::string file = R"(
    import tidy
    op mine(a, b) = xor(add(a, b), b)
    op load_add(p, x) = add(load(p), x))";
  CHECK(turns(file, "sub(mine(x, y), mine(x, y))", "m = mine(x, y); sub(m, m)") == "ok");
  CHECK(turns(file, "fsub(sqrt(x), sqrt(x))", "s = sqrt(x); fsub(s, s)") == "ok");
  CHECK(contains(fault_in("class c = @puer"), "did you mean 'pure'?"));
}

TEST_CASE("an op whose load or division does not wait for every operand is not strict") {
  const auto is_strict = [](const std::string& body) {
    const std::string file = "class strict = @strict  op f(a, b, c) = " + body +
                             one_rule("r = not(strict(xs...)) => r = 0");
    Graph graph = rules_of(file + "example e { not(f(x, y, z)) => not(x) }").examples[0]->before;
    return rewrite(graph, rules_of(file)).rewrites == 1;
  };
  CHECK(is_strict("div(add(a, b), c)"));
  CHECK(is_strict("add(div(a, 3), add(b, c))"));
  CHECK_FALSE(is_strict("add(div(a, b), c)"));
}

TEST_CASE("files may use the newer keywords and op names as names") {
  CHECK(turns(R"(op floor(pattern, fuse) = and(pattern, fuse)
                 class round = add | sub
                 table log2 { "slt": "ult" }
                 phase choose {
                   rule inexact { r = round(a, floor(b, b)) => r = round(a, b) }
                   rule fuse { r = icmp(a, b, #p) => r = icmp(a, b, #(log2(#p))) }
                 })",
              R"(icmp(sub(x, floor(y, y)), x, "slt"))", R"(icmp(sub(x, y), x, "ult"))") == "ok");
}

TEST_CASE("a rule cannot make a word that graph files do not have") {
  CHECK(contains(fault_in(one_rule(R"(r = fcmp(a, b, "olt") => r = fcmp(a, b, "lt"))")),
                 "unknown cmpType 'lt'"));
  const std::string file =
      one_rule(R"(r = icmp(cast(a: f32, _), cast(b: f32, _), #p) => r = fcmp(a, b, #p))");
  const std::string kept = R"(icmp(cast(x: f32, "fptosi"), cast(y: f32, "fptosi"), "slt"))";
  CHECK(turns(file, kept, kept) == "ok");
}

TEST_CASE("a phase that exists cannot ask for another place") {
  CHECK(contains(fault_in("phase a {} phase b {} phase b before a {}"), "already runs after 'a'"));
  CHECK(fault_in("phase a {} phase b {} phase b after a {}") == "no error");
}

}  // namespace graft::test
