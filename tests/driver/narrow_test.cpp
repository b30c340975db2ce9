#include "flow/narrow.h"

#include <doctest/doctest.h>

#include "driver/narrowing.h"
#include "interp/random/random_program.h"
#include "interp/run.h"
#include "support/random.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr Type kWord = Type::integer(32);

/// Near the powers of two, where carries and signs change, or else of any size.
int64_t awkward_number(Random& random, unsigned width) {
  const uint64_t bits = random.one_in(2) ? (uint64_t{1} << random.below(64)) + random.below(5) - 2
                                         : random.next() >> random.below(64);
  return wrap(random.one_in(3) ? 0 - bits : bits, width);
}

/// Whether no op has a wide value, and none divides without a divider by other than a power of two.
bool suits(const Graph& graph, const Datapath& datapath) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (datapath.is_too_narrow_for(graph[id].type)) return false;
    if (datapath.divides || graph[id].op < Op::div || graph[id].op > Op::urem) continue;
    const Value divisor = graph.operand(id, 1);
    if (divisor.is_wire() || !std::has_single_bit(graph.immediate(divisor).bits)) return false;
  }
  return true;
}

/// `op(a, b)`, where each operand is an argument, an extended one, or a number.
Graph one_op(Op op, Type type, Random& random, bool by_number) {
  Graph graph;
  graph.form = Form::control_flow;
  graph.add(Op::block, {}, {});
  std::vector<Value> operands;
  for (uint32_t a = 0; a < 2; ++a) {
    const Type narrower = random.one_in(2) ? kWord : Type::integer(8 << random.below(2));
    const bool extends = narrower.width() < type.width() && random.one_in(2);
    graph.arguments.push_back(extends ? narrower : type);
    const Op extension = random.one_in(2) ? Op::sext : Op::zext;
    operands.push_back(extends ? graph.add(extension, type, {graph.argument(a)})
                               : graph.argument(a));
  }
  const int64_t number = awkward_number(random, type.width());
  if (by_number) operands[1] = graph.integer(type, number == 0 ? 3 : number);
  if (op == Op::icmp) {
    const char* tests[] = {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"};
    operands.push_back(graph.keyword(tests[random.below(10)]));
  }
  graph.result = op == Op::icmp ? Type::boolean() : type;
  graph.add(Op::return_, {}, {graph.add(op, graph.result, operands)});
  return graph;
}

void check_narrowed(const Graph& graph, const Datapath& datapath, Random& random) {
  loops::Cfg cfg(graph);
  narrow(cfg, datapath);
  const Graph narrowed = cfg.to_graph(false);
  CHECK(suits(narrowed, datapath));
  std::vector<Run> runs(24);
  for (Run& run : runs) {
    for (const Type type : graph.arguments) {
      const int64_t number = awkward_number(random, type.width());
      run.arguments.push_back(
          Argument::integer(number == 0 && !run.arguments.empty() ? -1 : number));
    }
  }
  complete_runs(graph, runs);
  CHECK(check_runs(narrowed, nullptr, runs).failure.value_or("") == "");
}

}  // namespace

TEST_CASE("every integer op gives the same in halves") {
  for (uint64_t seed = 0; seed < 1400; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const int kind = static_cast<int>(Op::add) + static_cast<int>(seed % 14);
    const Op op = kind > static_cast<int>(Op::lshr) ? Op::icmp : static_cast<Op>(kind);
    const Type type = Type::integer(random.one_in(4) ? 33 + random.below(31) : 64);
    const bool is_odd_shift = op >= Op::shl && op <= Op::lshr && type.width() != 64;
    check_narrowed(one_op(op, type, random, is_odd_shift || random.one_in(3)),
                   {32, random.one_in(2)}, random);
  }
}

TEST_CASE("division by a constant needs no divider") {
  for (uint64_t seed = 0; seed < 1600; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const auto op = static_cast<Op>(static_cast<uint64_t>(Op::div) + seed % 4);
    const Graph graph = one_op(op, Type::integer(8 << random.below(4)), random, true);
    check_narrowed(graph, {random.one_in(2) ? 32U : 64U, false}, random);
  }
}

TEST_CASE("random programs give the same on a narrow array") {
  const Rulebook rules;
  const Array edge = shipped_array("edge");
  for (uint64_t seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    const RandomProgram program = random_program(seed);
    std::vector<Run> runs;
    for (const Arguments& input : program.inputs) runs.push_back({input});
    complete_runs(program.graph, runs);
    Graph narrowed = program.graph;
    const std::string refusal = error_of([&] { narrow_input(narrowed, rules, edge, {}, {}); });
    if (contains(refusal, "cannot compute this cast")) continue;
    CHECK(refusal == "no error");
    CHECK(suits(narrowed, datapath_of(edge)));
    CHECK(check_runs(narrowed, nullptr, runs).failure.value_or("") == "");
  }
}

}  // namespace graft::test
