// A proof is worth only as much as its formulas say what the interpreter does.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "dsl/load.h"
#include "prover/instance.h"
#include "prover/proof/sides.h"
#include "prover/proof/symbolic_run.h"

namespace graft::prover {
namespace {

Argument as_argument(const Immediate& number) {
  return number.type.is_float() ? Argument::floating(number.floating())
                                : Argument::integer(number.integer());
}

/// Returns how many runs were compared.
int compare_on_corners(const Instance& instance, const smt::Context& context, Random& random) {
  const Sides sides = sides_of(instance).value();
  Graph graph = sides.before.graph;
  const Value result = Value::wire(graph.size() - 1);
  const Type type = graph.result = graph.type(result);
  graph.add(Op::return_value, {}, {result});
  smt::Unknowns unknowns(context);
  Arithmetic arithmetic(unknowns, Abstraction::none);
  SymbolicRun symbolic(graph, unknowns, arithmetic);
  const Interpreter interpreter(graph);
  int compared = 0;
  for (int draw = 0; draw < 24; ++draw) {
    Arguments arguments;
    std::vector<Signal> signals;
    for (const Type input : graph.arguments) {
      const Immediate number = smt::draw_number(random, input, true);
      arguments.push_back(as_argument(number));
      signals.push_back({context.number(number), context.truth(true)});
    }
    Registers none;
    const Round round = symbolic.step(0, signals, none);
    const smt::Model model = unknowns.with_true_results(context.model({}));
    INFO(graph.op_name(0), " in ", instance.type_text(), " of ", to_json(arguments));
    if (!round.faults.empty() && model.holds(round.faults[0].happens)) {
      CHECK_THROWS_AS(interpreter.run(arguments), RunError);
      continue;
    }
    const Number ran = interpreter.run(arguments).returned.value();
    const Immediate expected = type.is_float() ? Immediate::of_float(type, ran.floating())
                                               : Immediate::of_integer(type, ran.integer());
    const Immediate got = model.number(round.slots[result.node()].value, type);
    const bool both_nan =
        type.is_float() && std::isnan(got.floating()) && std::isnan(expected.floating());
    if (!both_nan) CHECK(got.text() == expected.text());
    ++compared;
  }
  return compared;
}

TEST_CASE("the formulas of every computing op agree with the interpreter on corner values") {
  const RuleSet rules = parse_rules({"all.rules", R"(
    class computing = add | sub | mul | div | rem | udiv | urem | and | or | xor | shl | ashr | lshr
      | not | fadd | fsub | fmul | fdiv | fneg | fmax | fmin | icmp | fcmp | sel | cast | sext | zext
      | sqrt | pow | fma | mul_add | fmul_fadd | fadd_fadd
    phase p { rule same { r = computing(xs...) => r = computing(xs...) } })"});
  const smt::Context context;
  Random random(1);
  int compared = 0;
  for (const Instance& instance : instances_of(*rules.phases[0].rules[0], rules.ops, 10'000).all) {
    const auto is_address = [](const Item& item) { return item.type.is_address(); };
    if (std::any_of(instance.items.begin(), instance.items.end(), is_address)) continue;
    compared += compare_on_corners(instance, context, random);
  }
  CHECK(compared > 5'000);
}

}  // namespace
}  // namespace graft::prover
