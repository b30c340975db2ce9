#include <doctest/doctest.h>

#include "engine/graph/graph.h"
#include "engine/graph/netlist.h"
#include "tests/support/netlists.h"
#include "tests/support/threads.h"

namespace graft::test {
namespace {

std::string gives(const std::string& rule, const std::string& from, const std::string& to) {
  return turns(one_rule(rule), from, to);
}

std::string leaves(const std::string& rule, const std::string& netlist) {
  return gives(rule, netlist, netlist);
}

/// Returns its argument after `length` ops, each of which adds 1 to the one before.
Graph chain(int length, Op first = Op::add, Op others = Op::add) {
  const Type type = Type::integer(32);
  Graph graph;
  graph.arguments = {type};
  graph.result = type;
  Value last = graph.add(Op::constant, type, {graph.argument(0)});
  for (int i = 0; i < length; ++i) {
    last = graph.add(i == 0 ? first : others, type, {last, graph.integer(type, 1)});
  }
  graph.add(Op::return_value, {}, {last});
  return graph;
}

const std::string kAddTwice = "r = add(unshared add(x, #a), #b) => r = add(x, #(#a + #b))";

}  // namespace

TEST_CASE("an op that commutes matches both ways, and another only one") {
  CHECK(gives("r = add(not(a), b) => r = sub(b, a)", "add(x, not(y))", "sub(x, y)") == "ok");
  CHECK(leaves("r = sub(not(a), b) => r = add(b, a)", "sub(x, not(y))") == "ok");
}

TEST_CASE("a name that stands twice is one value") {
  CHECK(gives("r = and(a, a) => r = a", "not(and(x, x))", "not(x)") == "ok");
  CHECK(leaves("r = and(a, a) => r = a", "not(and(x, y))") == "ok");
}

TEST_CASE("wires, immediates, literals and types each match only their kind") {
  CHECK(leaves("r = sub(a, %b) => r = add(a, b)", "sub(x, 1)") == "ok");
  CHECK(leaves("r = sub(a, #b) => r = add(a, b)", "sub(x, y)") == "ok");
  CHECK(gives("r = sub(a, #b) => r = add(a, b)", "sub(x, #n)", "add(x, #n)") == "ok");
  CHECK(gives("r = xor(a, -1) => r = not(a)", "xor(x: i8, 255)", "not(x)") == "ok");
  CHECK(leaves("r = xor(a, -1) => r = not(a)", "xor(x: i32, 255)") == "ok");
  CHECK(leaves("r = fadd(a, -0.0) => r = a", "fneg(fadd(x, 0.0))") == "ok");
  CHECK(leaves("r = sub(a: i64, b) => r = add(a, b)", "sub(x: i32, y)") == "ok");
}

TEST_CASE("a constant is an immediate only where the dialect cannot fold it") {
  CHECK(leaves("r = sub(a, #k) => r = add(a, #k)", "sub(x, constant(3))") == "ok");
  CHECK(gives("r = mul_add(a, b, 0) => r = mul(a, b)", "mul_add(x, y, constant(0))", "mul(x, y)") ==
        "ok");
}

TEST_CASE("unshared, uses and unless look beyond the pattern") {
  const std::string shared = "n = not(x); sub(not(n), n)";
  CHECK(leaves("r = not(unshared not(a)) => r = a", shared) == "ok");
  CHECK(gives("r = not(n); n = not(a); if uses(n) == 2 => r = a", shared, "sub(x, not(x))") ==
        "ok");
  const std::string unless = "r = sub(a, b) unless a = not(_) => r = add(a, b)";
  CHECK(leaves(unless, "sub(not(x), y)") == "ok");
  CHECK(gives(unless, "sub(x, not(y))", "add(x, not(y))") == "ok");
}

TEST_CASE("lists take the operands around a match, and a class remakes its op") {
  CHECK(gives("r = phi(xs..., not(v), ys...) => r = phi(xs..., v, ys...)",
              "phi(a, b, c, not(d), e, not(f))", "phi(a, b, c, d, e, f)") == "ok");
  const std::string file = "class c = and | or " + one_rule("r = c(c(a, b), b) => r = c(a, b)");
  CHECK(turns(file, "or(or(x, y), y)", "or(x, y)") == "ok");
  CHECK(turns(file, "or(and(x, y), y)", "or(and(x, y), y)") == "ok");
}

TEST_CASE("a cyclic pattern replaces several values, and its dead cycle vanishes") {
  Graph graph = graph_of(R"(
    i = phi_start(grant_once(2), prev add(body, 3)); go = icmp(i, 11, "slt")
    body = grant_predicate(i, go)
    sum = phi_start(grant_once(0), prev add(sum, body))
    return_value(grant_predicate(sum, not(go))))");
  rewrite(graph, rules_of(one_rule(R"(
    i = phi_start(grant_once(#start), prev add(body, #step)); go = icmp(i, #end, "slt")
    body = grant_predicate(i, go); if uses(i) == 2
    => i, go = loop_control(grant_always(true), "increment", #start, #end, #step); body = i)")));
  CHECK(count_of(graph, "loop_control") == 1);
  CHECK(count_of(graph, "phi_start") == 1);
  CHECK(result_of(graph, "[]") == 2 + 5 + 8);
}

TEST_CASE("a cycle vanishes when the op that needed it gives way to another value") {
  const std::string counter = "n = phi(x, prev next); next = add(n, 1); ";
  CHECK(gives("r = sub(a, b) => r = a", counter + "mul(sub(y, n), x)", "mul(y, x)") == "ok");
  CHECK(gives("r = store(v, #p) => r = icmp(v, v, \"eq\")", counter + "store(n, #a); not(x)",
              "not(x)") == "ok");
}

TEST_CASE("the earlier rule wins at one op, and the earlier op where matches overlap") {
  CHECK(turns("phase p { rule a { r = sub(x, y) => r = or(x, y) }"
              "          rule b { r = sub(x, not(y)) => r = and(x, y) } }",
              "sub(x, not(y))", "or(x, not(y))") == "ok");
  CHECK(gives("r = fadd(unshared fadd(a, b), c) => r = fadd_fadd(a, b, c)",
              "fadd(fadd(fadd(a, b), c), d)", "fadd(fadd_fadd(a, b, c), d)") == "ok");
}

TEST_CASE("a user's rule takes its ops before a shipped rule at an earlier op can") {
  CHECK(turns("import arithmetic op f(a, b, c) = not(add(mul(a, b), c))"
              "phase arithmetic { rule f { r = not(add(mul(a, b), c)) => r = f(a, b, c) } }",
              "not(add(mul(x, y), z))", "f(x, y, z)") == "ok");
}

TEST_CASE("a phase that runs once does not rewrite its own results") {
  CHECK(turns("phase p once { rule r { r = sub(a, b) => r = sub(b, a) } }", "sub(sub(x, y), z)",
              "sub(z, sub(y, x))") == "ok");
}

TEST_CASE("a rewrite that would close a cycle is not made, and the others are") {
  CHECK(leaves("m = mul(a, b); s = add(m, c) => m = sub(s, c)", "add(mul(x, y), z)") == "ok");
  CHECK(gives("p = not(a); q = sub(a, b) => p = xor(a, b)",
              "or(sub(x, not(x)), and(not(y), sub(y, z)))",
              "or(sub(x, not(x)), and(xor(y, z), sub(y, z)))") == "ok");
}

TEST_CASE("a load does not pass a store that can name its array") {
  const std::string file =
      "op f(p, q) = sub(load(p), load(q))" + one_rule("r = sub(load(p), load(q)) => r = f(p, q)");
  const auto rewrites = [&](const std::string& stored, bool may_overlap) {
    Graph graph = graph_of("a = load(#p); store(9: i32, " + stored + "); sub(a, load(#q))");
    graph.aliasing.may_overlap = may_overlap;
    return rewrite(graph, rules_of(file)).rewrites;
  };
  CHECK(rewrites("#p", false) == 0);
  CHECK(rewrites("#other", false) == 1);
  CHECK(rewrites("#other", true) == 0);
}

TEST_CASE("an op that takes in a load still reads before a later store") {
  const RuleSet rules = rules_of("op f(p, x) = add(load(p), x)" +
                                 one_rule("r = add(unshared load(p), x) => r = f(p, x)"));
  Graph free = graph_of("a = load(#p); store(9: i32, #p); add(a, 1)");
  CHECK(rewrite(free, rules).rewrites == 1);
  CHECK(result_of(free, "[[4]]") == 5);
  Graph late = graph_of("a = load(#p); store(9: i32, #p); add(a, mul(load(#p), 2))");
  CHECK(rewrite(late, rules).rewrites == 0);
  CHECK(result_of(late, "[[4]]") == 4 + 18);
}

TEST_CASE("a match whose types do not fit is skipped") {
  CHECK(leaves("r = sext(a) => r = a", "not(sext(x: i8): i32)") == "ok");
}

TEST_CASE("a forbidden op that is left is named with both lines") {
  Graph graph = graph_of("a = not(x)\nmul(a, a)");
  CHECK(error_of([&] { rewrite(graph, rules_of("phase p {\n\n forbid mul }")); }) ==
        "t.rules:2: mul is left after phase 'p', and t.rules:3 forbids it");
}

TEST_CASE("rules that never settle are stopped, and only those that still fire are named") {
  for (const std::string endless : {"add(b, a)", "add(add(a, 0), add(b, 0))"}) {
    Graph graph = graph_of("add(not(not(x)), y)");
    const RuleSet rules = rules_of(
        "phase p { rule fine { r = not(not(a)) => r = a }\n"
        "rule spin { r = add(a, b) => r = " +
        endless + " } }");
    const std::string error = error_of([&] { rewrite(graph, rules); });
    CHECK(contains(error, "the rules of phase 'p' never reach a fixpoint"));
    CHECK(error.ends_with("these still fire: spin (t.rules:2)"));
  }
}

TEST_CASE("a change that walks down a long chain, one op a round, gets to its end") {
  Graph graph = chain(30'000, Op::sub);
  const RuleSet rules = rules_of(one_rule("r = add(sub(x, #a), #b) => r = sub(x, #(#a - #b))"));
  CHECK(rewrite(graph, rules).rewrites == 29'999);
  CHECK(graph.op_count() == 3);
  CHECK(result_of(graph, "[0]") == 29'998);
}

TEST_CASE("a large graph comes out the same for any number of threads") {
  const RuleSet rules = rules_of(
      one_rule("r = add(unshared add(x, #a), #b) if #a + #b < 12 => r = add(x, #(#a + #b))"));
  const auto with = [&](int threads) {
    Graph graph = chain(50'000);
    on_threads(threads, [&] { rewrite(graph, rules); });
    CHECK(graph.op_count() < 10'000);
    CHECK(result_of(graph, "[7]") == 50'007);
    return netlist_text(graph);
  };
  CHECK((with(1) == with(2)));
}

TEST_CASE("a run can be traced, and stopped after any rewrite") {
  for (uint64_t stop = 0; stop <= 7; ++stop) {
    Graph graph = chain(8);
    uint64_t events = 0;
    const auto trace = [&](const RewriteEvent& event) {
      ++events;
      CHECK(event.rule.name == "r");
      CHECK(contains(event.after, " = add("));
    };
    rewrite(graph, rules_of(one_rule(kAddTwice)), {.trace = trace, .stop_after = stop});
    CHECK(events == stop);
    CHECK(count_of(graph, "add") == 8 - stop);
    CHECK(result_of(graph, "[1]") == 9);
  }
}

TEST_CASE("legalize gives a wire to each immediate that needs one, and no more") {
  Graph graph = graph_of("sub(mul_add(#x, 3, 3), 1)");
  legalize(graph);
  CHECK(count_of(graph, "constant") == 2);
  CHECK(result_of(graph, "[5]") == 17);
  const std::string text = to_text(graph);
  legalize(graph);
  CHECK(to_text(graph) == text);

  Graph wireless = graph_of("sub(#a, #b)");
  legalize(wireless);
  CHECK(count_of(wireless, "constant") == 1);
  CHECK(result_of(wireless, "[5, 3]") == 2);
}

TEST_CASE("legalize puts a phi between a prev and a prev") {
  Graph graph = graph_of("return_value(prev prev grant_once(4))");
  legalize(graph);
  CHECK(count_of(graph, "phi") == 1);
  CHECK(result_of(graph, "[]") == 4);
}

TEST_CASE("a rewrite that would close a cycle leaves even a wide op as it was") {
  const std::string graph = "x = xor(a, b); sub(not(x), phi(x, p, q, r, s))";
  for (const char* options : {"", "choose"}) {
    CHECK(turns(std::string("phase p ") + options +
                    " { rule r { x = xor(a, b); y = not(x) => x = y } }",
                graph, graph) == "ok");
  }
}

}  // namespace graft::test
