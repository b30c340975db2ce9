// Each op's logic against the interpreter, on values at the edges of each type and on random ones.
#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "arch/fit.h"
#include "arch/mapper.h"
#include "engine/graph/op_table.h"
#include "interp/word.h"
#include "support/random.h"
#include "tests/rtl/hardware.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

const std::vector<std::string> kIntegers{"i1", "i8", "i16", "i32", "i64"};
const std::vector<std::string> kFloats{"f32", "f64"};

std::vector<Word> edges_of(Type type) {
  const unsigned width = type.width();
  const Word lowest = wrap(uint64_t{1} << (width - 1), width);
  if (!type.is_float()) return {0, 1, -1, 7, -100, lowest, ~lowest, (Word{1} << 24) + 1};
  std::vector<Word> words;
  for (const double value : {0.0, 1.0, 1.5, 127.5, 256.0, 0x1p31, 0x1p63, HUGE_VAL}) {
    words.push_back(float_word(value, width));
  }
  const Word least_normal = Word{1} << (width == 32 ? 23 : 52);
  words.insert(words.end(), {1, least_normal - 1, least_normal, words.back() - 1});
  for (size_t i = words.size(); i-- > 0;) words.push_back(words[i] ^ lowest);
  words.push_back(float_word(NAN, width));
  return words;
}

/// Bits with long runs of ones or zeros, since those make ties and carries.
Word random_word(Random& random) {
  const uint64_t run = ~uint64_t{0} >> random.below(64) & ~uint64_t{0} << random.below(40);
  return static_cast<Word>(random.one_in(2) ? random.next() | run : random.next() & ~run);
}

/// Every pair of edges, and then random pairs, of which many are close together.
std::array<Argument, 2> operands_of(Type type, bool divides) {
  std::vector<std::pair<Word, Word>> pairs;
  for (const Word a : edges_of(type)) {
    for (const Word b : edges_of(type)) pairs.emplace_back(a, b);
  }
  Random random(type.bits());
  for (int i = 0; i < 200; ++i) {
    const Word a = random_word(random);
    const auto near = static_cast<uint64_t>(random_word(random) >>
                                            (64 - type.width() + 5 + random.below(8)) % 64);
    pairs.emplace_back(a, random.one_in(3) ? random_word(random) : a ^ static_cast<Word>(near));
  }
  std::array<Argument, 2> arrays{Argument::array({}), Argument::array({})};
  for (const auto& [a, b] : pairs) {
    const Word divisor = wrap(static_cast<uint64_t>(b), type.width());
    arrays[0].values.push_back(decode(wrap(static_cast<uint64_t>(a), type.width()), type));
    arrays[1].values.push_back(decode(divides && divisor == 0 ? -1 : divisor, type));
  }
  return arrays;
}

Graph graph_with_units(const std::string& netlist) {
  const std::string units = read_source(source_path("tests/rtl/units.rules")).text;
  return rules_of(fmt::format("{0} example e {{ {1} => {1} }}", units, netlist))
      .examples[0]
      ->before;
}

Outcome run_on(Hardware& hardware, Graph graph, const Arguments& arguments) {
  // The numbers of a user's ops differ from table to table.
  const std::shared_ptr<const OpTable> own = std::exchange(graph.ops, hardware.rules.ops());
  for (Node& node : graph.nodes) node.op = graph.ops->find((*own)[node.op].name).value_or(node.op);
  legalize(graph, hardware.array);
  const Mapping mapping = map_graph(graph, hardware.array, {.effort = 0.1, .prove = false}).mapping;
  check_mapping(graph, mapping, hardware.array);
  uint64_t cycles = 0;
  Outcome outcome =
      hardware.run(rtl::LoadedKernel(hardware.design, Program(graph, mapping)), arguments, cycles);
  CHECK(outcome.steps == cycles);
  return outcome;
}

/// Runs a loop that stores each of the expressions, in which `a` and `b` have this type.
void check_expressions(Hardware& hardware, const std::string& type,
                       const std::vector<std::string>& expressions) {
  constexpr size_t kAtOnce = 5;
  for (size_t first = 0; first < expressions.size(); first += kAtOnce) {
    const auto some =
        std::span(expressions).subspan(first, std::min(kAtOnce, expressions.size() - first));
    const auto [a, b] = operands_of(Type::parse(type), contains(some[0], "div(") && type[0] == 'i');
    std::string netlist = fmt::format(
        R"(i, more = loop_control(true, "increment", 0, {0}, 1); a = load(gep(#as, i)): {1};
           b = load(gep(#bs, i)): {1}; store(b, gep(#copy, i));)",
        a.values.size(), type);
    Arguments arguments{a, b, b};
    for (const std::string& expression : some) {
      netlist +=
          fmt::format("v{0} = {1}; store(v{0}, gep(#out{0}, i));", arguments.size(), expression);
      arguments.push_back(Argument::integers(std::vector<int64_t>(a.values.size())));
    }
    netlist += "store(a, gep(#copy, i)); return_void(grant_predicate(more, not(more)))";
    const std::string fault =
        error_of([&] { run_on(hardware, graph_with_units(netlist), arguments); });
    CHECK_MESSAGE(fault == "no error", type, ": ", fmt::format("{}", fmt::join(some, "; ")));
  }
}

std::vector<std::string> with_words(const char* name, Op op) {
  std::vector<std::string> expressions;
  for (const AttributeWord& word : attribute_words(op)) {
    expressions.push_back(fmt::format(R"({}(a, b, "{}"))", name, word.text));
  }
  return expressions;
}

void check_floats(Hardware& hardware, const std::string& type,
                  const std::vector<std::string>& integers) {
  check_expressions(
      hardware, type,
      {"fadd(a, b)", "fsub(a, b)", "fmul(a, b)", "fneg(a)", R"(cast(a, "f2bool"): i1)"});
  check_expressions(hardware, type, with_words("fcmp", Op::fcmp));
  std::vector<std::string> expressions = with_words("fmax", Op::fmax);
  std::ranges::copy(with_words("fmin", Op::fmin), std::back_inserter(expressions));
  for (const std::string& to : integers) {
    expressions.insert(expressions.end(),
                       {R"(cast(a, "fptosi"): )" + to, R"(cast(a, "fptoui"): )" + to});
  }
  check_expressions(hardware, type, expressions);
}

int64_t returned(const std::string& statements, const std::string& arguments = "[]") {
  const Graph graph =
      graph_with_units(R"(i, more = loop_control(true, "increment", 0, 7, 1); )" + statements +
                       "; return_value(grant_predicate(prev v, not(more)))");
  return run_on(full_hardware(), graph, parse_arguments({"args", arguments}))
      .returned.value()
      .integer();
}

}  // namespace

TEST_CASE("the integer units agree with the interpreter at every size") {
  for (const std::string& type : kIntegers) {
    check_expressions(full_hardware(), type,
                      {"div(a, b)", "rem(a, b)", "udiv(a, b)", "urem(a, b)", "mul_add(a, b, a)",
                       "add(a, b)", "sub(a, b)", "mul(a, b)", "and(a, b)", "or(a, b)", "xor(a, b)",
                       "not(a)", "shl(a, b)", "ashr(a, b)", "lshr(a, b)"});
    check_expressions(full_hardware(), type, with_words("icmp", Op::icmp));
    std::vector<std::string> casts{R"(cast(a, "i2bool"): i1)"};
    for (const std::string& to : kIntegers) {
      const int change =
          static_cast<int>(Type::parse(to).width()) - static_cast<int>(Type::parse(type).width());
      if (change > 0) casts.insert(casts.end(), {"sext(a): " + to, "zext(a): " + to});
      if (change < 0) casts.push_back(R"(cast(a, "trunc"): )" + to);
    }
    for (const std::string& to : kFloats) {
      casts.insert(casts.end(), {R"(cast(a, "sitofp"): )" + to, R"(cast(a, "uitofp"): )" + to});
    }
    check_expressions(full_hardware(), type, casts);
  }
}

TEST_CASE("the float units round as the processor does") {
  for (const std::string& type : kFloats) {
    check_floats(full_hardware(), type, kIntegers);
    check_expressions(full_hardware(), type,
                      {"fmul_fadd(a, b, a)", "fadd_fadd(a, b, b)", "fdiv(a, b)",
                       type == "f32" ? R"(cast(a, "extf"): f64)" : R"(cast(a, "truncf"): f32)",
                       R"(cast(a, "bitcast"): i)" + type.substr(1), "sqrt(a)", "pow(a, b)",
                       "fma(a, b, a)", "lgamma(a)", "floor(a)"});
  }
}

TEST_CASE("a datapath of 32 bits has singles, and refuses doubles") {
  check_floats(bare_hardware(), "f32", {"i8", "i32"});
  check_expressions(bare_hardware(), "i32",
                    {"mul(a, b)", "shl(a, b)", "ashr(a, b)", "lshr(a, b)",
                     R"(cast(a, "sitofp"): f32)", R"(cast(a, "uitofp"): f32)"});
  CHECK(contains(
      error_of([] { run_on(bare_hardware(), graph_of("fneg(#x: f64)"), {Argument::floating(1)}); }),
      "needs 64 bits here"));
  CHECK(contains(error_of([] {
                   run_on(bare_hardware(), graph_of("shl(#x: i64, 40)"), {Argument::integer(1)});
                 }),
                 "needs 64 bits here"));
}

TEST_CASE("a user's ops run on units that come from their bodies") {
  CHECK(returned("v = running_sum(grant_once(100), i)") == 121);
  CHECK(returned("v = running_sum(grant_once(1), running_sum(grant_once(0), i))") == 57);
  CHECK(returned("s, g = sum_and_gap(i, mul(i, 3)); v = sub(mul(s, 100), g)") == 2412);
  CHECK(returned("v = weigh(add(i, 7))") == 7 * 8);
  CHECK(returned("bump(gep(#p, 0), i); v = load(#p): i32", "[[5]]") == 26);
  for (const char* type : {"i8", "i32"}) {
    check_expressions(full_hardware(), type,
                      {"clamp_to_byte(a)", "primes(a)", "scaled_product(a, b)", "half_gap(a, b)",
                       R"(pick(a, b, "ugt"))", R"(pick(a, b, "sle"))"});
  }
  CHECK(returned("x, on = stream(#p, 1, 8); v = add(grant_predicate(x, on), i)",
                 "[[0, 1, 2, 3, 4, 5, 6, 70]]") == 76);
}

TEST_CASE("an op that starts with a product shares the multiplier") {
  const Hardware& hardware = full_hardware();
  const auto unit = std::ranges::find(hardware.design.units, "mul", &rtl::Unit::name);
  CHECK(std::ranges::count(unit->ops, hardware.rules.ops()->find("scaled_product").value(),
                           &rtl::UnitOp::op) == 1);
  const std::string& text = unit->module.text;
  CHECK(text.find("  graft_ops_mul") == text.rfind("  graft_ops_mul"));
}

TEST_CASE("an op that starts with a sum of its first two operands shares the adder") {
  const Hardware& hardware = full_hardware();
  const auto unit = std::ranges::find(hardware.design.units, "add", &rtl::Unit::name);
  CHECK(std::ranges::count(unit->ops, hardware.rules.ops()->find("half_gap").value(),
                           &rtl::UnitOp::op) == 1);
}

TEST_CASE("what the hardware cannot hold is refused by name") {
  const auto refusal = [](const std::string& netlist, const std::string& arguments) {
    return error_of([&] {
      run_on(full_hardware(), graph_of(netlist), parse_arguments({"args", arguments}));
    });
  };
  CHECK(contains(refusal("add(#x: i24, 1)", "[1]"), "has no i24"));
  CHECK(contains(refusal("load(gep(#p, #i, 1, 0, 0)): i32", "[[1, 2], 0]"), "--size indices=4"));
  CHECK(contains(refusal("div(1, #x)", "[0]"), "division by zero"));
}

}  // namespace graft::test
