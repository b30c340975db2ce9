// Graphs of several runs, whose work threads share out.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <utility>

#include "engine/analysis/value_numbering.h"
#include "engine/graph/netlist.h"
#include "engine/rewrite/editor.h"
#include "engine/rewrite/use_counts.h"
#include "flow/passes.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/random.h"
#include "tests/support/netlists.h"
#include "tests/support/threads.h"

namespace graft::test {
namespace {

constexpr Type kInt = Type::integer(32);
constexpr NodeId kSize = 4 * kRunLength + 100;

/// Mostly one of the last few values, and otherwise any.
Value pick(Random& random, const std::vector<Value>& values) {
  const size_t reach = random.one_in(8) ? values.size() : std::min<size_t>(values.size(), 4);
  return values[values.size() - 1 - random.below(reach)];
}

/// Arithmetic on an argument, with constants, twins and some ops that nothing uses.
Graph tangle(uint64_t seed) {
  Random random(seed);
  Graph graph;
  graph.arguments = {kInt};
  graph.result = kInt;
  Value total = graph.add(Op::constant, kInt, {graph.argument(0)});
  std::vector<Value> values{total};
  while (graph.size() < kSize) {
    Value other = pick(random, values);
    if (random.one_in(2)) {
      other = graph.add(Op::constant, kInt, {graph.integer(kInt, 2 * random.below(50) + 1)});
      if (random.one_in(3)) other = graph.add(Op::grant_once, kInt, {other});
    }
    Value made =
        graph.add(random.one_in(2) ? Op::mul : Op::sub, kInt, {pick(random, values), other});
    if (!random.one_in(5)) made = total = graph.add(Op::add, kInt, {made, total});
    values.push_back(made);
  }
  graph.add(Op::return_value, {}, {total});
  return graph;
}

/// Has no meaning, but ops of several results and pinned ones, also across the ends of runs.
Graph jumble(Random& random) {
  Graph graph;
  std::vector<Value> values{graph.add(Op::constant, kInt, {graph.integer(kInt, 1)})};
  while (graph.size() < kSize) {
    const bool at_border = (graph.size() + 1) % kRunLength == 0;
    const Op op = at_border || random.one_in(10) ? Op::loop_control
                  : random.one_in(6)             ? Op::store
                                                 : Op::add;
    const Value made = graph.add(op, kInt, {pick(random, values), pick(random, values)});
    values.push_back(made);
    if (op == Op::loop_control) values.push_back(graph.add(Op::result, kInt, {made}));
  }
  return graph;
}

std::vector<Op> ops_of(const Graph& graph) {
  std::vector<Op> ops(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) ops[id] = graph[id].op;
  return ops;
}

}  // namespace

TEST_CASE("the shipped rules make the same of a tangled graph on any number of threads") {
  const RuleSet rules = load_rules(std::vector<std::string>{"constants", "arithmetic"});
  for (uint64_t seed = 0; seed < 3; ++seed) {
    CAPTURE(seed);
    const Graph given = tangle(seed);
    Graph serial = given;
    Graph shared = given;
    CHECK(on_threads(1, [&] { return rewrite(serial, rules).rewrites; }) > kRunLength);
    on_threads(4, [&] { rewrite(shared, rules); });
    CHECK((netlist_text(shared) == netlist_text(serial)));
    CHECK(result_of(shared, "[7]") == result_of(given, "[7]"));
    // A new run counts the uses anew, and would find what wrong counts had hidden.
    CHECK(rewrite(shared, rules).rewrites == 0);
    CHECK(shared.size() == serial.size());
  }
}

TEST_CASE("rules that ask analyses make the same of many loops on any number of threads") {
  constexpr int kLoops = 800;
  std::string body = R"(%total0 = "neura.constant"() <{value = 0 : i32}> : () -> i32)";
  for (int n = 0; n < kLoops; ++n) {
    body += fmt::format(R"(
      %zero{0} = "neura.constant"() <{{value = 0 : i32}}> : () -> i32
      neura.br %zero{0}, %total{0} : i32, i32 to ^head{0}
    ^head{0}(%i{0}: i32, %total{1}: i32):
      %more{0} = "neura.icmp"(%i{0}, %arg0) <{{cmpType = "slt"}}> : (i32, i32) -> i1
      neura.cond_br %more{0} : i1 then to ^body{0} else to ^exit{0}
    ^body{0}:
      %sum{0} = "neura.add"(%total{1}, %i{0}) : (i32, i32) -> i32
      %next{0} = "neura.add"(%i{0}) {{rhs_value = 1 : i32}} : (i32) -> i32
      neura.br %next{0}, %sum{0} : i32, i32 to ^head{0}
    ^exit{0}:)",
                        n, n + 1);
  }
  body += fmt::format("\nreturn %total{} : i32", kLoops);
  Graph serial = lower_control_flow(function_of("(%arg0: i32) -> i32", body));
  REQUIRE(serial.size() > kRunLength);
  Graph shared = serial;
  const RuleSet rules = load_rules(std::vector<std::string>{"constants", "loops", "gates"});
  on_threads(1, [&] { rewrite(serial, rules); });
  on_threads(4, [&] { rewrite(shared, rules); });
  CHECK(count_of(shared, "loop_control") == kLoops);
  CHECK((netlist_text(shared) == netlist_text(serial)));
  CHECK(result_of(shared, "[3]") == 3 * kLoops);

  const RuleSet steering = load_rules(std::vector<std::string>{"steering"});
  on_threads(1, [&] { rewrite(serial, steering); });
  on_threads(4, [&] { rewrite(shared, steering); });
  CHECK(shared.form == Form::steering);
  CHECK((netlist_text(shared) == netlist_text(serial)));
}

TEST_CASE("of the jobs that fail, the first says why") {
  const auto fail = [](size_t job) {
    if (job >= 499) throw Error(std::to_string(job));
  };
  for (int turn = 0; turn < 20; ++turn)
    CHECK(error_of([&] { on_threads(4, [&] { for_each_job(1000, fail); }); }) == "499");
}

TEST_CASE("jobs are taken in order, each from its own slot, until one says to stop or fails") {
  const auto taken_of = [](size_t jobs, size_t last, size_t failing = SIZE_MAX) {
    std::array<size_t, kSlots> slots{};
    std::vector<size_t> taken;
    const auto prepare = [&](size_t job, size_t slot) {
      if (job >= failing) throw Error(std::to_string(job));
      slots[slot] = job;
    };
    on_threads(4, [&] {
      for_each_in_order(jobs, prepare, [&](size_t, size_t slot) {
        return taken.emplace_back(slots[slot]) < last;
      });
    });
    CHECK(std::ranges::is_sorted(taken, std::less_equal()));
    return taken.size();
  };
  for (const size_t jobs : {0, 1, 32, 33, 1000}) CHECK(taken_of(jobs, jobs) == jobs);
  CHECK(taken_of(1000, 499) == 500);
  CHECK(taken_of(1000, 499, 500) == 500);
  CHECK(error_of([&] { taken_of(1000, 1000, 499); }) == "499");
}

TEST_CASE("of two matches that share an op across the border of a run, only one is taken") {
  // Wherever the borders are, one of the three offsets puts a clash on each.
  const RuleSet rules = RuleLoader().parse(
      {"pairs.rules",
       "phase pairs { rule pair { r = sub(sub(x, #a), #b) => r = sub(x, #(#a + #b)) } }"});
  for (NodeId offset = 0; offset < 3; ++offset) {
    Graph graph;
    graph.arguments = {kInt};
    graph.result = kInt;
    Value value = graph.add(Op::constant, kInt, {graph.argument(0)});
    for (NodeId i = 0; i < offset; ++i) value = graph.add(Op::add, kInt, {value, value});
    for (NodeId i = 0; i < kSize; ++i)
      value = graph.add(Op::sub, kInt, {value, graph.integer(kInt, 1)});
    graph.add(Op::return_value, {}, {value});
    on_threads(4, [&] { rewrite(graph, rules); });
    CHECK(count_of(graph, "sub") == 1);
    CHECK(result_of(graph, "[0]") == -int64_t{kSize});
  }
}

TEST_CASE("use counts that threads bring up to date are those of a new count") {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Graph graph = jumble(random);
    UseCounts counts(graph);
    counts.recount();
    std::vector<Value> living;
    std::vector<UseChanges> changes(run_count(graph.size()));
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].op == Op::dead) continue;
      if (id > 0 && graph[id].op != Op::result && random.one_in(3)) {
        UseChanges& run = changes[id / kRunLength];
        run.begun.push_back(pick(random, living));
        run.ended.push_back(std::exchange(graph.operands(id)[0], run.begun.back()));
      }
      living.push_back(Value::wire(id));
    }
    Graph expected = graph;
    UseCounts anew(expected);
    anew.recount();
    REQUIRE(expected.op_count() < graph.op_count());

    on_threads(4, [&] { counts.update(changes); });
    CHECK(std::ranges::equal(counts.all(), anew.all()));
    CHECK((ops_of(graph) == ops_of(expected)));
  }
}

TEST_CASE("closing the gaps keeps the order and the wires, however many nodes are dead") {
  for (const uint32_t dead_in_hundred : {0, 1, 40, 90, 100}) {
    Random random(dead_in_hundred);
    Graph graph;
    Graph expected;
    Value last = graph.add(Op::input, kInt, {});
    expected.add(Op::input, kInt, {});
    while (graph.size() < 3 * kSize) {
      if (random.below(100) < dead_in_hundred) {
        graph.nodes.emplace_back();
        continue;
      }
      const uint32_t line = graph.size();
      last = graph.add(Op::not_, kInt, {last}, line);
      expected.add(Op::not_, kInt, {Value::wire(expected.size() - 1)}, line);
    }
    std::vector<NodeId> scratch;
    on_threads(4, [&] { compact(graph, scratch); });
    CHECK(std::ranges::equal(graph.nodes, expected.nodes, [](const Node& a, const Node& b) {
      return a.line == b.line && a.storage[0] == b.storage[0];
    }));
  }
}

TEST_CASE("twins are found in other runs, also through operands that are twins") {
  Graph graph;
  const Value x = graph.add(Op::input, kInt, {});
  const Value inner = graph.add(Op::not_, kInt, {x});
  const Value outer = graph.add(Op::add, kInt, {x, inner});
  graph.nodes.resize(2 * kRunLength);
  const Value inner_again = graph.add(Op::not_, kInt, {x});
  const Value outer_again = graph.add(Op::add, kInt, {inner_again, x});
  const Value other = graph.add(Op::add, kInt, {inner_again, inner});
  const ValueNumbering numbering(graph, std::array{Op::not_, Op::add});
  CHECK(numbering.first_like(inner_again.node()) == inner.node());
  CHECK(numbering.first_like(outer_again.node()) == outer.node());
  CHECK(numbering.first_like(other.node()) == other.node());
}

}  // namespace graft::test
