// Integer sums, products and bitwise ops match in any grouping.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "engine/graph/graph.h"
#include "support/random.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

const std::string kDots = R"(
  op dot2(a, b, c, d) = add(mul(a, b), mul(c, d))
  op dot4(a, b, c, d, e, f, g, h) = add(dot2(a, b, c, d), dot2(e, f, g, h))
  op dot2_add(a, b, c, d, s) = add(dot2(a, b, c, d), s) )";

std::string dots(const std::string& unit) { return kDots + "phase p { fuse " + unit + " }"; }

}  // namespace

TEST_CASE("a unit finds its products anywhere in a sum") {
  CHECK(turns(dots("dot2"), "add(add(mul(a, b), x), mul(c, d))", "add(dot2(a, b, c, d), x)") ==
        "ok");
  const std::string chain = "add(add(add(add(s, mul(a, b)), mul(c, d)), mul(e, f)), mul(g, h))";
  CHECK(turns(dots("dot4"), chain, "add(s, dot4(a, b, c, d, e, f, g, h))") == "ok");
  CHECK(turns(dots("dot2_add"), chain, "dot2_add(e, f, g, h, dot2_add(a, b, c, d, s))") == "ok");
}

TEST_CASE("a difference is a sum with a negative term") {
  CHECK(turns(dots("dot2"), "add(sub(mul(a, b), x), mul(c, d))", "sub(dot2(a, b, c, d), x)") ==
        "ok");
  CHECK(turns(dots("dot2"), "sub(sub(x, mul(a, b)), mul(c, d))", "sub(x, dot2(a, b, c, d))") ==
        "ok");
  const std::string opposite = "sub(add(x, mul(a, b)), mul(c, d))";
  CHECK(turns(dots("dot2"), opposite, opposite) == "ok");
  CHECK(turns("op cross(a, b, c, d) = sub(mul(a, b), mul(c, d)) phase p { fuse cross }", opposite,
              "add(x, cross(a, b, c, d))") == "ok");
}

TEST_CASE("a match in a balanced sum does not hide the next from its accumulator") {
  CHECK(turns(dots("dot2_add"), "add(add(add(mul(a, b), mul(c, d)), add(mul(e, f), mul(g, h))), s)",
              "dot2_add(e, f, g, h, dot2_add(a, b, c, d, s))") == "ok");
}

TEST_CASE("shared sums, floats and sums without a match keep their grouping") {
  for (const std::string graph :
       {"t = add(mul(a, b), x); sub(add(t, mul(c, d)), t)", "add(add(add(mul(a, b), x), y), z)"}) {
    CHECK(turns(dots("dot2"), graph, graph) == "ok");
  }
  const std::string real = "fadd(fadd(fmul(a, b), x), fmul(c, d))";
  CHECK(turns("op f(a, b, c, d) = fadd(fmul(a, b), fmul(c, d)) phase p { fuse f }", real, real) ==
        "ok");
}

TEST_CASE("names and conditions decide which terms go together") {
  CHECK(turns(one_rule("r = xor(and(x, a), and(x, b)) => r = and(x, sub(a, b))"),
              "xor(xor(and(p, a), and(q, b)), and(p, c))",
              "xor(and(p, sub(a, c)), and(q, b))") == "ok");
  CHECK(turns(one_rule("r = mul(mul(x, #a), #b) => r = mul(x, #(#a * #b))"),
              "mul(mul(mul(x, 3), y), 5)", "mul(mul(x, 15), y)") == "ok");
}

TEST_CASE("a rule that only regroups still comes to an end") {
  CHECK(turns(one_rule("r = add(unshared add(x, #k), %y) => r = add(add(x, y), #k)"),
              "add(add(x, 1), y)", "add(add(x, y), 1)") == "ok");
}

TEST_CASE("what comes round a recurrence is added last") {
  CHECK(turns(dots("dot2"),
              "r = add(add(add(phi(z, prev r), mul(a, b)), x), mul(c, d)); return_value(r)",
              "r = add(phi(z, prev r), add(dot2(a, b, c, d), x)); return_value(r)") == "ok");
}

TEST_CASE("random sums and differences keep their value") {
  const std::string cross = "op cross(a, b, c, d) = sub(mul(a, b), mul(c, d)) ";
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    Random random(seed);
    std::vector<std::string> terms{"constant(#x)", "7"};
    for (int i = random.between(2, 9); i > 0; --i)
      terms.push_back(fmt::format("mul(constant(#x), {})", 1 << 2 * i));
    while (terms.size() > 1) {
      std::swap(terms[random.below(terms.size())], terms.back());
      std::string& other = terms[random.below(terms.size() - 1)];
      other = fmt::format("{}({}, {})", random.one_in(2) ? "add" : "sub", other, terms.back());
      terms.pop_back();
    }
    for (const char* units : {"dot2", "dot2_add", "cross", "dot4, cross, dot2"}) {
      Graph graph = graph_of(terms[0]);
      const int64_t expected = result_of(graph, "[31]");
      rewrite(graph, rules_of(cross + dots(units)));
      legalize(graph);
      CHECK_MESSAGE(result_of(graph, "[31]") == expected, units, " in ", terms[0]);
    }
  }
}

TEST_CASE("random sums keep their value, and use every product that fits a unit") {
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    Random random(seed);
    const int products = random.between(2, 13);
    std::vector<std::string> terms{"constant(#x)", "not(constant(#y))"};
    for (int i = 0; i < products; ++i) terms.push_back(fmt::format("mul(not(#x), {})", i + 2));
    while (terms.size() > 1) {
      std::swap(terms[random.below(terms.size())], terms.back());
      std::string& other = terms[random.below(terms.size() - 1)];
      other = fmt::format("add({}, {})", other, terms.back());
      terms.pop_back();
    }
    for (const auto& [unit, size] : {std::pair("dot2", 2), std::pair("dot4", 4)}) {
      Graph graph = graph_of(terms[0]);
      rewrite(graph, rules_of(dots(unit)));
      legalize(graph);
      CHECK(count_of(graph, unit) == products / size);
      CHECK(result_of(graph, "[0, 0]") == 1 + products * (products + 3) / 2);
    }
  }
}

}  // namespace graft::test
