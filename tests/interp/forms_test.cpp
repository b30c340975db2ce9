#include <doctest/doctest.h>

#include "tests/interp/sketch.h"

namespace graft::test {
namespace {

RunError::Kind fault_of(const Sketch& g, const std::string& json = "[]",
                        const RunOptions& options = {}) {
  try {
    g.outcome(json, options);
  } catch (const RunError& error) {
    return error.kind;
  }
  throw Error("the run has no fault");
}

/// Sums `addend` four times. A grant_once there starves the loop in its second round.
Sketch repeated_sum(Op addend) {
  Sketch g;
  const Value term = g(addend, i32, {g.number(5)});
  const Value back = g(Op::prev, i32, {});
  const Value sum = g(Op::phi_start, i32, {g(Op::grant_once, i32, {g.number(0)}), back});
  const Value next = g(Op::add, i32, {sum, term});
  const Value more = g(Op::icmp, i1, {next, g.number(20), g.keyword("ne")});
  g.feed(back, {g(Op::grant_predicate, i32, {next, more})});
  g.give(g.when_false(next, more));
  return g;
}

TEST_CASE("control flow that uses a value before it is defined gets a message") {
  Sketch g({}, Form::control_flow);
  g(Op::block, {}, {});
  g(Op::return_, {}, {Value::wire(3)});
  g(Op::block, {}, {});
  g(Op::return_, {}, {g(Op::constant, i32, {g.number(1)})});
  CHECK(g.answer() == "g:2: return: uses the value of constant on line 4 before it is defined");
}

TEST_CASE("a branch passes all its values at once") {
  Sketch g({}, Form::control_flow);
  g(Op::block, {}, {});
  g(Op::br, {}, {Value::wire(2), g.number(1), g.number(2)});
  const Value head = g(Op::block, {}, {});
  const Value a = g(Op::block_argument, i32, {});
  const Value b = g(Op::block_argument, i32, {});
  const Value swap = g(Op::icmp, i1, {a, b, g.keyword("slt")});
  g(Op::cond_br, {}, {swap, head, b, a, Value::wire(7)});
  g(Op::block, {}, {});
  g(Op::return_, {}, {g(Op::sub, i32, {a, b})});
  CHECK(g.answer() == "1");
  CHECK(g.outcome().steps == 4);
}

TEST_CASE("a starved op is named at once, mapped or not") {
  CHECK(repeated_sum(Op::grant_always).answer() == "20");
  Sketch g = repeated_sum(Op::grant_once);
  const std::string message =
      "g:5: add: starved: its operand from grant_once on line 1 is not valid after round 1, so the "
      "graph never returns";
  CHECK(g.answer("[]", {.step_limit = 100}) == message);
  g.schedule(4, {0, 0, 0, 1, 2, 3, 4, 4, 5, 6});
  CHECK(g.answer("[]", {.step_limit = 1000}) == message);
}

TEST_CASE("a loop that only ever changes its values reaches the step limit") {
  Sketch g = repeated_sum(Op::grant_always);
  g.operands(0)[0] = g.number(8);
  CHECK(fault_of(g, "[]", {.step_limit = 1000}) == RunError::Kind::step_limit);
  g.operands(0)[0] = g.number(0);
  CHECK(contains(g.answer(), "grant_predicate on line 9 never has a true condition"));
  CHECK(fault_of(g) == RunError::Kind::starvation);
}

TEST_CASE("two valid inputs of a phi are a fault") {
  Sketch g;
  g.give(g(Op::phi, i32, {g.number(1), g(Op::constant, i32, {g.number(2)})}));
  CHECK(g.answer() == "g:2: phi: two inputs are valid in one round: 1 and constant on line 1");
}

TEST_CASE("a prev may be fed by an immediate, by another prev or by nothing") {
  Sketch g;
  const Value never = g(Op::prev, i32, {});
  g.give(g(Op::prev, i32, {never, g(Op::prev, i32, {g.number(7)})}));
  CHECK(g.answer() == "7");
  CHECK(g.outcome().steps == 3);
}

TEST_CASE("a loop_control counts, and starts again unless it runs once") {
  Sketch g({ptr, i32});
  const auto loop = g.count(g.boolean(true), g.argument(1), g.number(0), -2);
  g(Op::store_indexed, i1, {loop.first, g.argument(0), loop.first});
  const Value ended = g.when_false(g.number(1), loop.second);
  g.give(
      g(Op::add, i32, {ended, g(Op::prev, i32, {g(Op::prev, i32, {g(Op::prev, i32, {ended})})})}));
  CHECK(fault_of(g, "[[0, 0, 0, 0], 3]") == RunError::Kind::starvation);
  g[0].runs_once = 0;
  CHECK(g.outcome("[[0, 0, 0, 0], 3]").steps == 6);
  CHECK(g.memory_after("[[0, 0, 0, 0], 3]") == "[[0, 1, 0, 3], 3]");
}

/// a[0] += 1, three times.
Sketch increments() {
  Sketch g({ptr});
  const auto loop = g.count(g.boolean(true), g.number(0), g.number(3));
  const Value cell = g(Op::grant_predicate, ptr, {g.argument(0), loop.second});
  g(Op::store, i1, {g(Op::add, i32, {g(Op::load, i32, {cell}), g.number(1)}), cell});
  g.give(g.when_false(g.number(0), loop.second));
  return g;
}

TEST_CASE("in mapped form a load sees only the stores of earlier cycles") {
  Sketch g = increments();
  g.schedule(3, {0, 0, 1, 2, 3, 4, 1, 2, 3});
  CHECK(g.memory_after("[[10]]") == "[[13]]");
  CHECK(g.outcome("[[10]]").steps == 13);
  g.schedule(2, {0, 0, 1, 2, 3, 4, 1, 2, 3});
  CHECK(g.memory_after("[[10]]") == "[[12]]");
}

TEST_CASE("in mapped form a store after the return is a fault") {
  Sketch g = increments();
  g.schedule(3, {0, 0, 1, 5, 6, 7, 1, 2, 3});
  CHECK(g.answer("[[0]]") == "g:6: store: stores in cycle 13, after the return in cycle 12");
}

TEST_CASE("in mapped form a result is there only after the op's latency") {
  Sketch g = increments();
  RunOptions options;
  options.latencies.named["add"] = 2;
  g.schedule(4, {0, 0, 1, 2, 3, 4, 1, 2, 3});
  CHECK(g.answer("[[0]]", options) ==
        "g:6: store: it reads add on line 5 in cycle 4, which is ready only in cycle 5");
  g.schedule(4, {0, 0, 1, 2, 3, 5, 1, 2, 3});
  CHECK(to_json(g.outcome("[[0]]", options).arguments) == "[[3]]");
}

TEST_CASE("two stores to one element in one cycle are a fault") {
  Sketch g({ptr});
  g(Op::store, i1, {g.number(1), g.argument(0)});
  g(Op::store, i1, {g.number(2), g.argument(0)});
  g.give(g.number(0));
  g.schedule(1, {0, 0, 0});
  CHECK(g.answer("[[0]]") == "g:2: store: it and store on line 1 store to one element in cycle 0");
}

TEST_CASE("a defined op runs as its body, in one cycle") {
  using Input = BodyStep::Input;
  OpInfo info{.name = "twice_negated", .slots = {{Sort::shared_int}}, .result = Sort::shared_int};
  info.body = {{Op::add, {{Input::Kind::parameter, 0}, {Input::Kind::parameter, 0}}},
               {Op::sub, {{.literal = Immediate::of_integer({}, 0)}, {Input::Kind::step, 0}}}};
  const auto table = std::make_shared<OpTable>(*OpTable::shipped());
  Sketch g({i32});
  g.ops = table;
  g.give(g(table->add(info), i32, {g.argument(0)}));
  CHECK(g.answer("[4]") == "-8");
  g.schedule(1, {0, 1});
  CHECK(g.answer("[4]") == "-8");
  CHECK(g.outcome("[4]").steps == 2);
}

TEST_CASE("steering form sums with a carry and an invariant") {
  Sketch g({i32}, Form::steering);
  const Value more =
      g.count(g(Op::initial, i1, {g.boolean(true)}), g.number(0), g.number(4)).second;
  const Value back = g(Op::prev, i32, {});
  const Value sum = g(Op::carry, i32, {g(Op::initial, i32, {g.number(0)}), more, back});
  const Value term = g(Op::invariant, i32, {g(Op::initial, i32, {g.argument(0)}), more});
  g.feed(back, {g(Op::true_steer, i32, {g(Op::add, i32, {sum, term}), more})});
  g.give(g(Op::false_steer, i32, {sum, more}));
  CHECK(g.answer("[6]") == "24");
  CHECK(g.outcome("[6]").steps == 16);
  g.feed(back, {});
  CHECK(g.answer("[6]") ==
        "g: deadlock before the return\n"
        "  return_value on line 12 waits for operand 0 from false_steer on line 11\n"
        "  false_steer on line 11 waits for operand 0 from carry on line 6\n"
        "  carry on line 6 waits for operand 2 from prev on line 4, which nothing feeds");
}

TEST_CASE("steering form must not depend on the firing order") {
  Sketch g({ptr}, Form::steering);
  const Value cell = g(Op::initial, ptr, {g.argument(0)});
  const Value loaded = g(Op::load, i32, {cell});
  const Value stored = g(Op::store, i1, {g.number(1), cell});
  g.give(g(Op::order, i32, {stored, loaded}));
  CHECK(g.answer("[[0]]") ==
        "g: the result depends on the firing order; when loads fire as late as "
        "possible, the return value: got 1, expected 0");
  g.operands(3)[0] = loaded;
  CHECK(g.answer("[[0]]") ==
        "g:3: store: fires after the return (when stores fire as late as possible)");
}

TEST_CASE("a graph of a million ops runs") {
  Sketch g({i32});
  Value value = g.argument(0);
  const Value one = g.number(1);
  for (int i = 0; i < 1'000'000; ++i) value = g(Op::add, i32, {value, one});
  g.give(value);
  CHECK(g.answer("[5]") == "1000005");
}

}  // namespace
}  // namespace graft::test
