#include "engine/analysis/affine.h"

#include <algorithm>
#include <bit>

#include "engine/analysis/counters.h"

namespace graft {
namespace {

constexpr int kMaxFormDepth = 32;
constexpr size_t kMaxSymbols = 8;
constexpr uint64_t kMaxSmallMask = 16;

/// Beyond this, a slack says no more than an unknown does.
constexpr uint64_t kMaxSlack = uint64_t{1} << 24;

/// Of two linear sums, or of any and a number.
Sum product(const Sum& a, const Sum& b) {
  if (a.is_number() && !b.is_number()) return product(b, a);
  Sum result{.width = b.width};
  result.add(a, b.constant);
  Sum moving = b;
  moving.constant = 0;
  result.add(moving, a.constant);
  for (const auto& [left, left_factor] : a.factors) {
    for (const auto& [right, right_factor] : b.factors) {
      result.add({.products = {{std::minmax(left, right), left_factor}}}, right_factor);
    }
  }
  return result;
}

}  // namespace

void Sum::add(const Sum& other, uint64_t factor) {
  width = std::min(width, other.width);
  constant += other.constant * factor;
  for (const auto& [symbol, multiple] : other.factors) {
    if ((factors[symbol] += multiple * factor) == 0) factors.erase(symbol);
  }
  for (const auto& [symbols, multiple] : other.products) {
    if ((products[symbols] += multiple * factor) == 0) products.erase(symbols);
  }
  const bool subtracts = static_cast<int64_t>(factor) < 0;
  if (subtracts) constant += other.slack * factor;
  slack =
      std::min(slack + other.slack * std::min(subtracts ? -factor : factor, kMaxSlack), kMaxSlack);
}

std::vector<Value> Sum::symbols() const {
  std::vector<Value> all;
  for (const auto& term : factors) all.push_back(term.first);
  for (const auto& term : products) {
    for (const Value symbol : {term.first.first, term.first.second}) {
      if (std::count(all.begin(), all.end(), symbol) == 0) all.push_back(symbol);
    }
  }
  return all;
}

Sum Affine::symbol(Value value) const { return {{{value, 1}}, 0, graph_.type(value).width()}; }

Sum Affine::of(Value value, int depth) {
  const Value origin = origins_.of(value);
  if (origin.is_immediate()) {
    const Immediate& immediate = graph_.immediate(origin);
    if (immediate.kind != Immediate::Kind::integer) return symbol(origin);
    return {{}, immediate.bits, immediate.type.width()};
  }
  // While it is being computed, a node that leads back to itself is its own symbol.
  if (!sums_.contains(origin.node())) {
    sums_.emplace(origin.node(), symbol(origin));
    std::optional<Sum> sum =
        depth < kMaxFormDepth ? computed(origin.node(), depth + 1) : std::nullopt;
    if (sum && sum->factors.size() + sum->products.size() <= kMaxSymbols &&
        sum->slack < kMaxSlack) {
      sums_[origin.node()] = std::move(*sum);
    }
  }
  const Sum& sum = sums_[origin.node()];
  if (!origins_.is_held(value)) return sum;
  const std::vector<Value> symbols = sum.symbols();
  if (std::all_of(symbols.begin(), symbols.end(),
                  [&](Value part) { return origins_.outlasts(part, value); })) {
    return sum;
  }
  return symbol(origins_.outlasts(origin, value) ? origin : value);
}

std::optional<Sum> Affine::computed(NodeId id, int depth) {
  const auto operands = graph_.operands(id);
  const Op op = graph_[id].op;
  const Type type = graph_[id].type;
  if (op == Op::cast || op == Op::sext || op == Op::zext) {
    const Type from = graph_.type(operands[0]);
    if (!through_casts_ || !type.is_integer() || !from.is_integer()) return std::nullopt;
    if (op == Op::cast && graph_.immediate(operands[1]).keyword().text().ends_with("2bool")) {
      return std::nullopt;
    }
    Sum sum = of(operands[0], depth);
    // A symbol stands for a signed number, so it is also its own sign extension.
    const Value only = sum.factors.size() == 1 ? sum.factors.begin()->first : Value();
    const bool is_exact = op == Op::sext && from.width() >= 32 && only && sum.factors[only] == 1 &&
                          sum.constant == 0 && sum.is_linear() && sum.width == from.width() &&
                          graph_.type(only) == from;
    sum.width = is_exact ? type.width() : std::min(sum.width, type.width());
    return sum;
  }
  const OpInfo& info = graph_.info(id);
  const bool has_body = !info.body.empty() && info.is_pure() && !info.stateful && type.is_integer();
  if (!has_body && op != Op::gep && op != Op::add && op != Op::sub && op != Op::mul &&
      op != Op::shl && op != Op::or_) {
    return std::nullopt;
  }
  std::vector<Sum> inputs;
  for (const Value operand : operands) {
    if (has_body && graph_.type(operand) != type) return std::nullopt;
    inputs.push_back(of(operand, depth));
  }
  return has_body ? through_body(info, inputs, type.width()) : combined(op, inputs, type.width());
}

std::optional<Sum> Affine::through_body(const OpInfo& info, std::span<const Sum> inputs,
                                        unsigned width) {
  using Kind = BodyStep::Input::Kind;
  std::vector<Sum> steps;
  for (const BodyStep& step : std::span(info.body).first(info.output(0) + 1)) {
    std::vector<Sum> operands;
    for (const BodyStep::Input& input : step.inputs) {
      if (input.kind == Kind::literal && input.literal.kind != Immediate::Kind::integer) {
        return std::nullopt;
      }
      operands.push_back(input.kind == Kind::parameter ? inputs[input.index]
                         : input.kind == Kind::step    ? steps[input.index]
                                                       : Sum{{}, input.literal.bits});
    }
    std::optional<Sum> sum = combined(step.op, operands, width);
    if (!sum || (!step.type.is_none() && step.type.width() != width)) return std::nullopt;
    steps.push_back(std::move(*sum));
  }
  return steps.back();
}

std::optional<Sum> Affine::combined(Op op, std::span<const Sum> inputs, unsigned width) {
  Sum sum{.width = width};
  if (op == Op::add || op == Op::sub || op == Op::gep) {
    for (const Sum& input : inputs) {
      sum.add(input, op == Op::sub && &input != inputs.data() ? UINT64_MAX : 1);
    }
    return sum;
  }
  if (inputs.size() != 2) return std::nullopt;
  const Sum& a = inputs[0];
  const Sum& b = inputs[1];
  const bool has_number = b.is_number() && b.width >= width;
  if (op == Op::mul &&
      (a.is_number() || b.is_number() || (through_casts_ && a.is_linear() && b.is_linear()))) {
    sum.add(product(a, b));
  } else if (op == Op::shl && has_number && b.constant < width) {
    sum.add(a, uint64_t{1} << b.constant);
  } else if (op == Op::or_ && through_casts_ && has_number && b.constant < kMaxSmallMask) {
    // It adds those of its bits that the other operand lacks.
    sum.add(a);
    (static_cast<int>(std::bit_width(b.constant)) <= low_zeros(a, 2) ? sum.constant : sum.slack) +=
        b.constant;
  } else {
    return std::nullopt;
  }
  return sum;
}

int Affine::low_zeros(const Sum& sum, int depth) {
  if (!sum.is_linear()) return 0;
  int zeros = std::min(std::countr_zero(sum.constant), static_cast<int>(sum.width));
  for (const auto& [part, factor] : sum.factors) {
    int own = 0;
    if (const auto loop = depth > 0 ? CountingOp::of(graph_, part) : std::nullopt) {
      own = std::min(low_zeros(of(loop->start), depth - 1), low_zeros(of(loop->stride), depth - 1));
    } else if (const std::optional<Induction> moves = depth > 0 ? induction(part) : std::nullopt) {
      own = std::countr_zero(static_cast<uint64_t>(moves->step));
      for (const Induction::Input& start : moves->starts) {
        own = std::min(own, low_zeros(of(start.value), depth - 1));
      }
    }
    zeros = std::min(zeros, own + std::countr_zero(factor));
  }
  return zeros;
}

std::optional<Sum> Affine::address(NodeId access) {
  const Op op = graph_[access].op;
  if (!is_load(op) && !is_store(op)) return std::nullopt;
  const auto operands = graph_.operands(access).subspan(is_store(op) ? 1 : 0);
  Sum sum = of(operands[0]);
  if (operands.size() == 1) return sum;
  const Value base = origins_.of(operands[0]);
  const bool argument =
      base.is_immediate() && graph_.immediate(base).kind == Immediate::Kind::argument;
  const std::vector<int64_t> shape =
      (argument ? graph_.arguments[graph_.immediate(base).bits] : Type()).shape();
  if (operands.size() > 2 && shape.size() != operands.size() - 1) return std::nullopt;
  uint64_t stride = 1;
  for (size_t i = operands.size() - 1; i > 1; --i) {
    if (shape[i - 1] < 0) return std::nullopt;
    sum.add(of(operands[i]), stride);
    stride *= static_cast<uint64_t>(shape[i - 1]);
  }
  sum.add(of(operands[1]), stride);
  return sum;
}

std::optional<int64_t> Affine::difference(Value a, Value b) {
  const unsigned width = graph_.type(a).width();
  Sum sum = of(a);
  sum.add(of(b), UINT64_MAX);
  if (!sum.is_number() || sum.width < width) return std::nullopt;
  return wrap(sum.constant, width);
}

std::vector<Induction::Input> header_inputs(const Graph& graph, Value header) {
  const Op op = graph.op(header);
  std::vector<Induction::Input> inputs;
  if (op != Op::prev && !is_phi(op)) return inputs;
  for (const Value value : graph.operands(header.node())) {
    if (op == Op::prev || graph.op(value) != Op::prev) {
      inputs.push_back({value, op == Op::prev});
      continue;
    }
    for (const Value feed : graph.operands(value.node())) inputs.push_back({feed, true});
  }
  return inputs;
}

std::optional<Induction> Affine::induction(Value symbol) {
  if (origins_.of(symbol) != symbol) return std::nullopt;
  Induction induction;
  for (const Induction::Input& input : header_inputs(graph_, symbol)) {
    const auto step = input.delayed ? difference(input.value, symbol) : std::nullopt;
    if (step && *step != 0 && (induction.step == 0 || induction.step == *step)) {
      induction.step = *step;
      induction.steps.push_back(input.value);
    } else {
      induction.starts.push_back(input);
    }
  }
  if (induction.steps.empty()) return std::nullopt;
  return induction;
}

}  // namespace graft
