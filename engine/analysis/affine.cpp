#include "engine/analysis/affine.h"

#include <algorithm>

namespace graft {
namespace {

constexpr int kMaxDepth = 32;
constexpr size_t kMaxSymbols = 8;

Sum product(const Sum& a, const Sum& b) {
  Sum result{.width = std::min(a.width, b.width)};
  a.factors.empty() ? result.add(b, a.constant) : result.add(a, b.constant);
  return result;
}

}  // namespace

void Sum::add(const Sum& other, uint64_t factor) {
  width = std::min(width, other.width);
  constant += other.constant * factor;
  for (const auto& [symbol, multiple] : other.factors) {
    if ((factors[symbol] += multiple * factor) == 0) factors.erase(symbol);
  }
}

Sum Affine::symbol(Value value) const { return {{{value, 1}}, 0, graph_.type(value).width()}; }

Sum Affine::of(Value value, int depth) {
  const Value origin = origins_.of(value);
  if (origin.is_immediate()) {
    const Immediate& immediate = graph_.immediate(origin);
    if (immediate.kind != Immediate::Kind::integer) return symbol(origin);
    return {{}, immediate.bits, immediate.type.width()};
  }
  auto known = sums_.find(origin.node());
  if (known == sums_.end()) {
    Sum sum = depth < kMaxDepth ? computed(origin.node(), depth + 1) : symbol(origin);
    if (sum.factors.size() > kMaxSymbols) sum = symbol(origin);
    known = sums_.emplace(origin.node(), std::move(sum)).first;
  }
  const auto& factors = known->second.factors;
  if (std::all_of(factors.begin(), factors.end(),
                  [&](const auto& term) { return origins_.outlasts(term.first, value); })) {
    return known->second;
  }
  return symbol(origins_.outlasts(origin, value) ? origin : value);
}

Sum Affine::computed(NodeId id, int depth) {
  const auto operands = graph_.operands(id);
  const auto input = [&](size_t i) { return of(operands[i], depth); };
  const Op op = graph_[id].op;
  const Type type = graph_[id].type;
  Sum sum{.width = type.width()};
  switch (op) {
    case Op::add:
    case Op::sub:
      sum.add(input(0));
      sum.add(input(1), op == Op::add ? 1 : UINT64_MAX);
      return sum;
    case Op::gep:
      sum.add(input(0));
      for (size_t i = 1; i < operands.size(); ++i) sum.add(input(i));
      return sum;
    case Op::mul:
    case Op::mul_add: {
      const Sum a = input(0);
      const Sum b = input(1);
      if (!a.factors.empty() && !b.factors.empty()) break;
      sum.add(product(a, b));
      if (op == Op::mul_add) sum.add(input(2));
      return sum;
    }
    case Op::shl: {
      const Sum count = input(1);
      if (!count.factors.empty() || count.width < type.width() || count.constant >= type.width()) {
        break;
      }
      sum.add(input(0), uint64_t{1} << count.constant);
      return sum;
    }
    case Op::cast:
    case Op::sext:
    case Op::zext:
      if (!through_casts_ || !type.is_integer() || !graph_.type(operands[0]).is_integer()) break;
      sum.add(input(0));
      return sum;
    default:
      break;
  }
  return symbol(Value::wire(id));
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
  if (!sum.factors.empty() || sum.width < width) return std::nullopt;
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
