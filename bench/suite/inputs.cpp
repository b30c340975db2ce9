#include "bench/suite/inputs.h"

#include <fmt/core.h>
#include <fmt/os.h>

#include <array>
#include <optional>
#include <vector>

#include "dialect/module.h"
#include "support/output_file.h"
#include "support/random.h"

namespace graft::bench {
namespace {

constexpr int kStepsInLane = 8;

/// The loop's index is odd, so that a product with it loses no bits.
constexpr uint32_t index_in(size_t round) { return static_cast<uint32_t>(2 * round + 3); }

class BigGraphWriter {
 public:
  BigGraphWriter(const std::string& path, size_t rounds, bool located)
      : out_(fmt::output_file(path)), rounds_(rounds), located_(located) {
    out_.print(
        "module {{\n  func.func @kernel(%arg0: i32) -> i32 attributes "
        "{{accelerator = \"neura\", dataflow_mode = \"predicate\"}} {{\n");
    Carried index = carry(fmt::format("{} : i32", index_in(0)));
    index_ = index.value;
    last_ =
        op("icmp", {index_.wire, constant(index_in(rounds - 1)).wire}, "cmpType = \"eq\"", kBool);
    again_ = op("not", {last_}, "", kBool);
    send_back(index, op("add", {index_.wire, constant(2).wire}));
    for (size_t round = 0; round < rounds; ++round) index_.by_round[round] = index_in(round);

    const Carried argument = carry("\"%arg0\"");
    send_back(argument, argument.value.wire);
    argument_ = {argument.value.wire, std::vector<uint32_t>(rounds, kArgument)};
  }

  BigGraph write(size_t lines, GraphShape shape) {
    // Joining lanes as they come keeps this process small, which its children's peaks start from.
    std::vector<std::optional<Term>> by_height(1, argument_);
    for (uint32_t lanes = 1; lines_ < lines; ++lanes) {
      Term term = shape != GraphShape::chain ? binary('+', index_, constant(lanes)) : *by_height[0];
      for (int i = 0; i < kStepsInLane; ++i) term = step(term);
      size_t height = 0;
      for (; shape != GraphShape::chain && by_height[height]; by_height[height++].reset()) {
        term = binary('+', *by_height[height], term);
        if (height + 1 == by_height.size()) by_height.emplace_back();
      }
      by_height[height] = term;
    }
    std::optional<Term> total;
    for (const std::optional<Term>& term : by_height) {
      if (term) total = total ? binary('+', *term, *total) : *term;
    }
    op("return_value", {op("grant_predicate", {total->wire, last_})}, "", kNothing);
    op("yield", {}, "operandSegmentSizes = array<i32: 0, 0>", kNothing);
    out_.print("  }}\n}}\n");
    return {lines_ - 2 * carried_ - 1, static_cast<int32_t>(total->by_round.back())};
  }

 private:
  static constexpr std::string_view kInt = "!neura.data<i32, i1>";
  static constexpr std::string_view kBool = "!neura.data<i1, i1>";
  static constexpr std::string_view kNothing = "()";

  struct Wire {
    size_t number = 0;
    std::string_view type;
  };

  struct Term {
    Wire wire;
    std::vector<uint32_t> by_round;
  };

  struct Carried {
    Term value;
    Wire reserve;
  };

  Wire op(std::string_view name, std::initializer_list<Wire> operands,
          std::string_view properties = "", std::string_view type = kInt) {
    std::string names;
    std::string types;
    for (const Wire& operand : operands) {
      names += fmt::format("{}%{}", names.empty() ? "" : ", ", operand.number);
      types += fmt::format("{}{}", types.empty() ? "" : ", ", operand.type);
    }
    out_.print(
        "    {}\"neura.{}\"({}){} : ({}) -> {}{}\n",
        type == kNothing ? "" : fmt::format("%{} = ", lines_), name, names,
        properties.empty() ? "" : fmt::format(" <{{{}}}>", properties), types, type,
        located_ ? fmt::format(" loc(\"kernel.c\":{}:{})", lines_ / 3 + 1, lines_ % 61 + 3) : "");
    return {lines_++, type};
  }

  Term constant(uint32_t value) {
    return {op("constant", {}, fmt::format("value = {} : i32", value)),
            std::vector(rounds_, value)};
  }

  Term binary(char sign, Term a, Term b) {
    if (sign != '-' && random_.one_in(2)) std::swap(a, b);
    a.wire = op(sign == '+' ? "add" : sign == '-' ? "sub" : "mul", {a.wire, b.wire});
    for (size_t round = 0; round < rounds_; ++round) {
      uint32_t& x = a.by_round[round];
      const uint32_t y = b.by_round[round];
      x = sign == '+' ? x + y : sign == '-' ? x - y : x * y;
    }
    return a;
  }

  Carried carry(std::string_view start) {
    ++carried_;
    const Wire granted = op("grant_once", {op("constant", {}, fmt::format("value = {}", start))});
    const Wire reserve = op("reserve", {});
    return {{op("phi_start", {granted, reserve}), std::vector<uint32_t>(rounds_)}, reserve};
  }

  void send_back(const Carried& carried, Wire next) {
    op("ctrl_mov", {op("grant_predicate", {next, again_}), carried.reserve}, "", kNothing);
  }

  Term accumulate(const Term& term, uint32_t start) {
    Carried total = carry(fmt::format("{} : i32", start));
    for (size_t round = 0; round < rounds_; ++round) {
      total.value.by_round[round] = start;
      start += term.by_round[round];
    }
    Term sum = binary('+', term, total.value);
    send_back(total, sum.wire);
    return sum;
  }

  /// In ten steps: four constant operands, one accumulator, four lone products and a shared one.
  Term step(const Term& term) {
    const uint32_t kind = random_.below(10);
    const uint32_t number = 1 + random_.below(999);
    if (kind < 4) return binary(kind % 2 == 0 ? '+' : '-', term, constant(number));
    if (kind == 4) return accumulate(term, number);
    const Term product = binary('*', term, index_);
    Term sum = binary('+', product, argument_);
    for (int more = kind == 9 ? 2 : 0; more > 0; --more) sum = binary('+', sum, product);
    return sum;
  }

  fmt::ostream out_;
  size_t rounds_;
  bool located_;
  size_t lines_ = 0;
  size_t carried_ = 0;
  Random random_{1};
  Term index_;
  Term argument_;
  Wire last_;
  Wire again_;
};

}  // namespace

BigGraph write_big_graph(const std::string& path, size_t lines, GraphShape shape, size_t rounds) {
  return BigGraphWriter(path, rounds, shape == GraphShape::located).write(lines, shape);
}

void write_loops(const std::string& path, size_t count) {
  constexpr Type kInt = Type::integer(32);
  Graph graph;
  graph.form = Form::control_flow;
  graph.arguments = {Type::pointer(), kInt};
  graph.result = kInt;
  const auto constant = [&](int64_t value) {
    return graph.add(Op::constant, kInt, {graph.integer(kInt, value)});
  };
  graph.add(Op::block, {}, {});
  Value total = constant(1);
  for (size_t loop = 0; loop < count; ++loop) {
    // for (i = 0; i < n or a constant; ++i) a[i] = total += a[i];
    const Value zero = constant(0);
    graph.add(Op::br, {}, {Value::wire(graph.size() + 1), zero, total});
    const Value head = graph.add(Op::block, {}, {});
    const Value i = graph.add(Op::block_argument, kInt, {});
    total = graph.add(Op::block_argument, kInt, {});
    const Value end =
        loop % 2 == 0 ? graph.argument(1) : constant(static_cast<int64_t>(3 + loop % 5));
    const Value more = graph.add(Op::icmp, Type::boolean(), {i, end, graph.keyword("slt")});
    const NodeId test = graph.add(Op::cond_br, {}, {}).node();
    const Value body = graph.add(Op::block, {}, {});
    const Value cell = graph.add(Op::gep, Type::pointer(), {graph.argument(0), i});
    const Value sum = graph.add(Op::add, kInt, {total, graph.add(Op::load, kInt, {cell})});
    graph.add(Op::store, Type::boolean(), {sum, cell});
    graph.add(Op::br, {}, {head, graph.add(Op::add, kInt, {i, constant(1)}), sum});
    graph.set_operands(test, std::array{more, body, graph.add(Op::block, {}, {})});
  }
  graph.add(Op::return_, {}, {total});
  write_file_atomically(path, to_text(graph));
}

void write_idle_rules(const std::string& path, size_t count) {
  // A big graph has the two outer ops of each pattern, but none of those below.
  constexpr std::array kPresent = {"add", "sub", "mul"};
  constexpr std::array kAbsent = {"xor", "and", "or", "shl", "ashr", "lshr"};
  std::string text = "phase arithmetic {\n";
  for (size_t n = 0; n < count; ++n) {
    text += fmt::format("  rule idle_{} {{ r = {}({}({}({}(a, {}), c), d), e) => r = a }}\n", n,
                        kPresent[n % 3], kPresent[n / 3 % 3], kAbsent[n / 9 % 6],
                        kAbsent[n / 54 % 6], n / 324 + 2);
  }
  write_file_atomically(path, text + "}\n");
}

void write_sound_rules(const std::string& path, size_t count) {
  constexpr std::array kOps = {"add", "xor", "and", "or"};
  std::string text = "phase merged_constants {\n";
  for (size_t n = 0; n < count; ++n) {
    const size_t a = 2 * n + 3;
    const size_t b = 1000 + n;
    const std::array merged{a + b, a ^ b, a & b, a | b};
    text += fmt::format(
        "  rule merge_{0} {{ r = {1}({1}(x: i32, {2}), {3}) => r = {1}(x, {4}) }}\n"
        "  example merge_{0} {{ {1}({1}(x, {2}), {3}) => {1}(x, {4}) }}\n",
        n, kOps[n % 4], a, b, merged[n % 4]);
  }
  write_file_atomically(path, text + "}\n");
}

}  // namespace graft::bench
