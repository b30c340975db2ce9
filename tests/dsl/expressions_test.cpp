// Functions, `?:`, computed types, infinities, and the terms on bits and ranges.
#include <doctest/doctest.h>

#include "tests/support/netlists.h"

namespace graft::test {
namespace {

/// Whether `#(expression)` gives this number, where `#k` is `k` in the type.
bool computes(const std::string& expression, const std::string& k, const std::string& type,
              const std::string& expected, const std::string& head = "") {
  return turns(head + one_rule("r = sub(x, #k) => r = xor(x, #(" + expression + "))"),
               "sub(x: " + type + ", " + k + ")", "xor(x, " + expected + ")") == "ok";
}

/// Whether the condition holds of `v`.
bool holds_of(const std::string& value, const std::string& condition) {
  return turns(one_rule("r = not(v); if " + condition + " => r = v"), "not(" + value + ")",
               value) == "ok";
}

bool is_refused(const std::string& file, const std::string& words) {
  return contains(error_of([&] { rules_of(file); }), words);
}

}  // namespace

TEST_CASE("?: takes one branch, and groups to the right") {
  const std::string sign = "#k > 0 ? 1 : #k < 0 ? -1 : 7";
  CHECK(computes(sign, "5", "i32", "1"));
  CHECK(computes(sign, "-5", "i32", "-1"));
  CHECK(computes(sign, "0", "i32", "7"));
  CHECK(computes("#k != 0 ? 100 / #k : #k", "0", "i32", "0"));
  CHECK(computes("#k > 0 ? 3: i8 : 4", "1", "i8", "3"));
  CHECK(turns(one_rule(R"(r = sub(x, #k) => r = zext(icmp(x, 0, #(#k > 0 ? "slt" : "ult"))))"),
              "sub(x, -1)", R"(zext(icmp(x, 0, "ult")))") == "ok");
}

TEST_CASE("a function is written out where it is called") {
  const std::string head = R"(function low_half(#n) = #n > 1 ? low_mask(#n / 2) : 0
                              function high_half(x) = ~low_half(width(x)) )";
  CHECK(computes("low_half(#k)", "8", "i32", "15", head));
  CHECK(computes("low_half(#k)", "1", "i32", "0", head));
  CHECK(computes("high_half(r)", "0", "i16", "-256", head));
  CHECK(is_refused("function f(#n) = f(#n)", "unknown term 'f'"));
  CHECK(is_refused("function f(#n) = #m", "'m' is never bound"));
  CHECK(is_refused(head + one_rule("r = not(x); if low_half(1, 2) => r = x"), "takes 1 argument"));
  CHECK(is_refused("function f(#n) = #n + #n + #n + #n function g(#n) = f(f(f(f(f(f(#n))))))",
                   "more than 1,000 parts"));
}

TEST_CASE("constants shift and extend without a sign") {
  CHECK(computes("lshr(#k, 4)", "-16", "i8", "15"));
  CHECK(computes("lshr(-1, #k)", "28", "i32", "15"));
  CHECK(turns(one_rule("r = zext(and(x, #m)) => r = and(zext(x): type(r), #(zext(#m, r)))"),
              "zext(and(x: i8, -2)): i32", "and(zext(x): i32, 254)") == "ok");
}

TEST_CASE("a type can be twice or half as wide as another") {
  const std::string widen =
      one_rule(R"(r = not(x) => r = cast(sext(x): double(x), "trunc"): type(x))");
  RuleSet rules = rules_of(widen);
  Graph graph = graph_of("not(x: i16)");
  rewrite(graph, rules);
  CHECK(graph[first_of(graph, Op::sext)].type == Type::integer(32));
  CHECK(turns(widen, "not(x: i64)", "not(x)") == "ok");
  const std::string halved = one_rule("r = sext(x); x: half(r) => r = zext(x)");
  CHECK(turns(halved, "sext(x: i16): i32", "zext(x): i32") == "ok");
  CHECK(turns(halved, "sext(x: i8): i32", "sext(x): i32") == "ok");
}

TEST_CASE("inf is a number") {
  const std::string rule = one_rule("r = fmax(x, -inf) => r = fmin(x, inf)");
  CHECK(turns(rule, "fmax(x, -inf)", "fmin(x, inf)") == "ok");
  CHECK(turns(rule, "fmax(x, inf)", "fmax(x, inf)") == "ok");
  CHECK(turns(rule, "fmax(x, y)", "fmax(x, y)") == "ok");
}

TEST_CASE("known bits and ranges follow the ops") {
  CHECK(holds_of("lshr(x, 24)", "known_zeros(v) == -256 && upper_bound(v) == 255"));
  CHECK(holds_of("or(shl(x, 4), 2)", "known_zeros(v) == 13 && known_ones(v) == 2"));
  CHECK(holds_of("add(mul(x, 8), mul(y, 12))", "known_zeros(v) == 3"));
  CHECK(holds_of("sext(x: i8): i32", "lower_bound(v) == -128 && !non_negative(v)"));
  CHECK(holds_of("zext(x: i8): i32", "non_negative(v)"));
  CHECK(holds_of(R"(grant_predicate(x, icmp(x, 3, "sgt")))", "lower_bound(v) == 4"));
  CHECK_FALSE(holds_of("add(x, 1)", "non_negative(v)"));
}

TEST_CASE("precedes tells which of two stores is dead") {
  const std::string rule = one_rule(R"(old = store(u, p); new = store(v: type(u), p)
      if precedes(old, new) && only_when(old, new) => old = true; new = store(v, p))");
  CHECK(turns(rule, "store(x, p); store(y, p)", "store(y, p)") == "ok");
  for (const std::string kept : {"store(x, p); v = load(p); store(y, p); return_value(v)",
                                 "store(x, p); store(grant_predicate(y, c), p)"}) {
    CHECK(turns(rule, kept, kept) == "ok");
  }
}

TEST_CASE("a unit can have an immediate") {
  const std::string unit = "op mul_shift(a, b, #n) = ashr(mul(a, b), #n) ";
  const std::string fusing = unit + "phase p { fuse mul_shift }";
  CHECK(turns(fusing, "ashr(mul(x, y), 14)", "mul_shift(x, y, 14)") == "ok");
  CHECK(turns(fusing, "ashr(mul(x, y), z)", "ashr(mul(x, y), z)") == "ok");
  CHECK(turns(unit + one_rule("r = ashr(mul(a, b), n) => r = mul_shift(a, b, n)"),
              "ashr(mul(x, y), z)", "ashr(mul(x, y), z)") == "ok");
  CHECK(is_refused(unit + one_rule("r = not(%x) => r = mul_shift(x, x, x)"), "not a wire"));
  CHECK(is_refused("op f(#n, a) = add(a, #n)", "the first operand"));
}

TEST_CASE("a message says what belongs in #(...), and what does not") {
  CHECK(is_refused(one_rule("r = sub(x, #k) => r = add(x, -#k)"), "write #(-#k)"));
  CHECK(
      is_refused(one_rule("r = mul(x, #k) => r = shl(x, popcount(#k))"), "write #(popcount(#k))"));
  CHECK(is_refused(one_rule("r = mul(x, #k) => r = shl(x, #(udiv(#k, 2)))"), "'udiv' is an op"));
}

}  // namespace graft::test
