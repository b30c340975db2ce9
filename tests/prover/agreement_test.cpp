// A proof is worth only as much as its formulas say what the interpreter does.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "dsl/load.h"
#include "engine/graph/netlist.h"
#include "engine/graph/number_domain.h"
#include "interp/machine.h"
#include "prover/instance.h"
#include "prover/proof/search.h"
#include "prover/proof/sides.h"
#include "prover/proof/symbolic_run.h"
#include "prover/smt/circuit.h"
#include "tests/prover/trace.h"

namespace graft::prover {
namespace {

Argument as_argument(const Immediate& number) {
  return number.type.is_float() ? Argument::floating(number.floating())
                                : Argument::integer(number.integer());
}

bool are_alike(Word a, Word b, Type type) {
  const auto is_nan = [&](Word word) { return std::isnan(as_double(word, type.width())); };
  return a == b || (type.is_float() && is_nan(a) && is_nan(b));
}

/// Returns how many runs were compared.
int compare_on_corners(const Instance& instance, const smt::Context& context, Random& random) {
  const Sides sides = sides_of(instance).value();
  Graph graph = sides.before.graph;
  const Value result = Value::wire(graph.size() - 1);
  const Type type = graph.result = graph.type(result);
  graph.add(Op::return_value, {}, {result});
  const Interpreter interpreter(graph);
  int compared = 0;
  for (int draw = 0; draw < 20; ++draw) {
    smt::Unknowns unknowns(context);
    Arithmetic arithmetic(unknowns, Abstraction::none);
    SymbolicMemory memory(unknowns, arithmetic);
    SymbolicRun symbolic(graph, unknowns, arithmetic, memory);
    std::vector<Word> words;
    Arguments arguments;
    std::vector<Signal> signals;
    for (const Type input : graph.arguments) {
      const Oddness oddness = draw < 10 ? Oddness::corners : Oddness::edges;
      const Immediate number = immediate_of(draw_number(random, input, oddness), input);
      arguments.push_back(as_argument(number));
      // Formulas on numbers are built otherwise than those on unknowns.
      const bool known = random.one_in(3);
      const std::string name = "in" + std::to_string(signals.size());
      if (!known) words.push_back(bits_of(number));
      signals.push_back(
          {known ? context.number(number) : unknowns.value(name, input), context.truth(true)});
    }
    Registers none;
    symbolic.add_registers(std::vector<std::string>(symbolic.program.size()), none);
    const Round round = symbolic.step(0, signals, none);
    words.resize(unknowns.all().size());
    const smt::Model model = unknowns.model(words);
    INFO(graph.op_name(0), " in ", instance.type_text(), " of ", to_json(arguments));
    if (!round.faults.empty() && model.holds(round.faults[0].happens)) {
      CHECK_THROWS_AS(interpreter.run(arguments), RunError);
      continue;
    }
    const Number ran = interpreter.run(arguments).returned.value();
    const Immediate expected = type.is_float() ? Immediate::of_float(type, ran.floating())
                                               : Immediate::of_integer(type, ran.integer());
    const smt::Expr value = round.slots[result.node()].value;
    smt::Circuit circuit(unknowns, {&value, 1}, 1);
    for (const size_t input : circuit.inputs()) circuit.unknown(input)[0] = words[input];
    circuit.run();
    CHECK(are_alike(model.word(value), bits_of(expected), type));
    CHECK(are_alike(circuit.output(0)[0], bits_of(expected), type));
    if (!type.is_float() && draw % 5 == 0) {
      // The restatement over the integers may allow more results, but never fewer.
      const smt::Expr ran_so = unknowns.pinned_to(model) && same(value, model.evaluate(value));
      CHECK(context.solve_over_integers(ran_so, 100'000, false).kind !=
            smt::Answer::Kind::impossible);
    }
    ++compared;
  }
  return compared;
}

TEST_CASE("the formulas of every computing op agree with the interpreter on corner values") {
  const RuleSet rules = parse_rules({"all.rules", R"(
    class computing = add | sub | mul | div | rem | udiv | urem | and | or | xor | shl | ashr | lshr
      | not | fadd | fsub | fmul | fdiv | fneg | fmax | fmin | icmp | fcmp | sel | cast | sext | zext
      | sqrt | pow | fma | floor | ceil | trunc | round | rint | mul_add | fmul_fadd | fadd_fadd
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

TEST_CASE("the solver's circuits for the functions of IEEE 754 compute what the C library does") {
  const smt::Context context;
  Random random(1);
  const Type type = Type::floating(32);
  for (const char* name : {"floor", "trunc", "round", "rint", "sqrt", "fma"}) {
    const MathFunction& function = *find_math_function(name);
    for (int draw = 0; draw < (function.arity == 1 ? 12 : 4); ++draw) {
      smt::Expr given = context.truth(true);
      std::vector<smt::Expr> reals;
      std::vector<Word> words;
      for (unsigned i = 0; i < function.arity; ++i) {
        const smt::Expr bits = context.unknown("in" + std::to_string(i), type);
        const smt::Expr number =
            number_like(bits, words.emplace_back(draw_number(random, type, Oddness::edges)));
        // An equation would be solved before any circuit is made.
        const smt::Expr product = apply(smt::Fn::mul, bits, number_like(bits, 3));
        given = given && same(product, apply(smt::Fn::mul, number, number_like(bits, 3)));
        reals.push_back(float_of(bits));
      }
      const smt::Expr expected =
          float_of(context.bits(NumberDomain::call(function, words.data(), 32), 32));
      const smt::Expr agrees = same(smt::ieee_function(name, reals), expected);
      INFO(name, " of ", as_single(words[0]));
      CHECK(context.solve(given && !agrees, 20'000'000, 0).kind == smt::Answer::Kind::impossible);
    }
  }
}

constexpr Type kWide = Type::integer(64);
constexpr Type kElements[] = {Type::integer(8), Type::integer(16), Type::integer(32), kWide};
constexpr size_t kArrayBytes = 24;
constexpr size_t kArrays = 2;

/// A small graph of addresses, accesses, gates and state. Its arguments are its arrays.
class GraphMaker {
 public:
  explicit GraphMaker(Random& random) : random_(random) {}

  Graph make() {
    for (size_t array = 0; array < kArrays; ++array) {
      graph_.arguments.push_back(Type::pointer());
      graph_.pointees.push_back(kElements[random_.below(4)].text());
      addresses_.push_back(graph_.argument(static_cast<uint32_t>(array)));
    }
    const Value later = graph_.add(Op::prev, kWide, {Value::wire(3)});
    const Value first = graph_.add(Op::grant_once, kWide, {graph_.integer(kWide, 0)});
    numbers_.push_back(graph_.add(Op::phi_start, kWide, {first, later}));
    graph_.add(Op::add, kWide, {numbers_[0], graph_.integer(kWide, 1)});
    for (int count = random_.between(4, 9); count > 0; --count) add_op();
    return std::move(graph_);
  }

 private:
  Value any_of(const std::vector<Value>& values) { return values[random_.below(values.size())]; }

  /// Mostly a small one. The others reach the limit of an offset, or wrap around.
  Value index() {
    if (random_.one_in(6)) return any_of(numbers_);
    if (!random_.one_in(8)) return graph_.integer(kWide, random_.between(0, 2));
    const uint64_t far = uint64_t{1} << random_.between(39, 63);
    return graph_.integer(kWide, static_cast<int64_t>(random_.one_in(2) ? far : 0 - far));
  }

  Type type() {
    return random_.one_in(4) ? Type::integer(1 + random_.below(20)) : kElements[random_.below(4)];
  }

  void add_op() {
    const Value address = any_of(addresses_);
    const Value number = any_of(numbers_);
    const auto keep = [&](Op op, Type type, std::initializer_list<Value> operands) {
      (type.is_address() ? addresses_ : numbers_).push_back(graph_.add(op, type, operands));
    };
    const auto test = [&] {
      return graph_.add(Op::icmp, Type::boolean(),
                        {numbers_[0], index_of_round(), graph_.keyword("ne")});
    };
    const char* const steps[] = {"i8", "i16", "array<3 x i8>", "array<1048576 x i64>"};
    switch (random_.below(10)) {
      case 0:
        return keep(Op::gep, Type::pointer(), {address, index()});
      case 1:
        return keep(Op::gep_typed, Type::pointer(),
                    {address, index(), graph_.keyword(steps[random_.below(4)])});
      case 2:
        return keep(Op::load, type(), {address});
      case 3:
        return keep(Op::load_indexed, type(), {address, index()});
      case 4:
        return keep(Op::cast, kWide, {address, graph_.keyword("ptrtoint")});
      case 5:
        return keep(Op::grant_predicate, graph_.type(number), {number, test()});
      case 6:
        return keep(Op::prev, graph_.type(number), {number});
      case 7: {
        const Value end = graph_.integer(kWide, random_.between(0, 3));
        keep(
            Op::loop_control, kWide,
            {test(), graph_.keyword("increment"), graph_.integer(kWide, 0), end, index_of_round()});
        graph_.add(Op::result, Type::boolean(), {numbers_.back()});
        return;
      }
      default:
        const Value stored = random_.one_in(2)
                                 ? number
                                 : graph_.integer(type(), static_cast<int64_t>(random_.next()));
        graph_.add(Op::store_indexed, Type::boolean(), {stored, address, index()});
    }
  }

  Value index_of_round() { return graph_.integer(kWide, random_.between(1, 2)); }

  Random& random_;
  Graph graph_;
  std::vector<Value> addresses_;
  std::vector<Value> numbers_;
};

/// Runs a graph on formulas, whose unknown arrays are pinned to those of a run.
class PinnedRun {
 public:
  PinnedRun(const Graph& graph, Machine& machine) : graph_(graph), machine_(machine) {
    run_.steady.assign(kArrays, true);
    for (NodeId id = 0; id < graph.size(); ++id) run_.runs_once[id] = context_.truth(false);
    run_.add_registers(std::vector<std::string>(run_.program.size()), registers_);
    for (size_t array = 0; array < kArrays; ++array) {
      const smt::Expr start = context_.bits(address_of(array), 64);
      arguments_.push_back({start, context_.truth(true)});
      const auto stride = static_cast<uint64_t>(machine.memory.stride(address_of(array)));
      pin(memory_.element_scale(start), std::countr_zero(stride));
      pin(memory_.array_size(start), kArrayBytes);
    }
  }

  /// The signals of the next round, from the machine's memory as it is. Nothing after a fault.
  std::optional<std::vector<test::Trace::Sample>> step(int number) {
    for (const auto& [cell, bits] : cells()) pin(memory_.read(number, cell, {}), bits);
    round_ = run_.step(number, arguments_, registers_);
    const smt::Answer answer = context_.solve(pinned_, 10'000'000);
    REQUIRE(answer.kind == smt::Answer::Kind::found);
    model_ = answer.model;
    for (const auto& fault : round_.faults) {
      if (model_.holds(fault.happens)) return std::nullopt;
    }
    std::vector<test::Trace::Sample> signals;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const bool valid = model_.holds(round_.slots[id].valid);
      signals.push_back({valid ? model_.word(round_.slots[id].value) : 0, valid});
    }
    return signals;
  }

  bool leaves_the_same_memory() {
    return std::ranges::all_of(cells(), [&](const auto& cell) {
      return model_.word(memory_.read(round_.number, cell.first, round_.accesses)) == cell.second;
    });
  }

 private:
  void pin(smt::Expr value, int64_t bits) {
    pinned_ = pinned_ && same(value, number_like(value, bits));
  }

  std::vector<std::pair<Cell, Word>> cells() {
    std::vector<std::pair<Cell, Word>> all;
    for (size_t array = 0; array < kArrays; ++array) {
      for (size_t offset = 0; offset < kArrayBytes; offset += 8) {
        Word bits = 0;
        std::memcpy(&bits, &machine_.memory.bytes(array)[offset], 8);
        all.emplace_back(
            Cell{context_.bits(address_of(array) + static_cast<Word>(offset), 64), kWide}, bits);
      }
    }
    return all;
  }

  const Graph& graph_;
  Machine& machine_;
  const smt::Context context_;
  smt::Unknowns unknowns_{context_};
  Arithmetic arithmetic_{unknowns_, Abstraction::none};
  SymbolicMemory memory_{unknowns_, arithmetic_};
  SymbolicRun run_{graph_, unknowns_, arithmetic_, memory_};
  Registers registers_;
  std::vector<Signal> arguments_;
  smt::Expr pinned_ = context_.truth(true);
  Round round_;
  smt::Model model_;
};

TEST_CASE("formulas agree with the interpreter on random small graphs with memory and state") {
  int rounds = 0;
  int faults = 0;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    Random random(seed);
    const Graph graph = GraphMaker(random).make();
    Arguments arguments;
    for (const std::string& pointee : graph.pointees) {
      const unsigned width = Type::parse(pointee).width();
      std::vector<int64_t> elements(kArrayBytes * 8 / width);
      for (int64_t& element : elements) element = wrap(random.next(), width);
      arguments.push_back(Argument::integers(elements));
      arguments.back().type = Type::parse(pointee);
    }
    test::RoundByRound ran(graph, arguments);
    PinnedRun formulas(graph, ran.machine);
    for (int number = 0; number < 3; ++number, ++rounds) {
      INFO("seed ", seed, ", round ", number + 1, " of\n", netlist_text(graph));
      const auto signals = formulas.step(number);
      if (!signals) {
        CHECK_THROWS_AS(ran.step(), RunError);
        ++faults;
        break;
      }
      const std::vector<test::Trace::Sample> expected = ran.step();
      for (NodeId id = 0; id < graph.size(); ++id) {
        CHECK((*signals)[id] == (expected[id].valid ? expected[id] : test::Trace::Sample()));
      }
      CHECK(formulas.leaves_the_same_memory());
    }
  }
  CHECK(rounds > 150);
  CHECK(faults > 10);
}

}  // namespace
}  // namespace graft::prover
