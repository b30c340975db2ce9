#include "engine/analysis/closed_forms.h"

#include <algorithm>
#include <cassert>

namespace graft {
namespace {

constexpr int kMaxFormDepth = 32;
constexpr size_t kMaxTerms = 12;
constexpr size_t kMaxDegree = 3;
constexpr Wide kMaxSmallMask = 16;
/// Beyond this, a slack says no more than an unknown does.
constexpr Wide kMaxSlack = Wide{1} << 24;

void add_multiple(ClosedForm& total, const ClosedForm& part, Wide factor) {
  total.width = std::min(total.width, part.width);
  // A slack that is subtracted lowers the least value.
  if (factor < 0) total.sum.add_multiple(part.slack, factor);
  total.sum.add_multiple(part.sum, factor);
  total.sum.wrap_to(total.width);
  total.slack = std::min(total.slack + part.slack * (factor < 0 ? -factor : factor), kMaxSlack);
}

/// The number that a form is, in all of `width` bits.
std::optional<Wide> as_number(const ClosedForm& form, unsigned width) {
  if (!form.sum.is_constant() || form.slack != 0 || form.width < width) return std::nullopt;
  return form.sum.wrapped(width).constant();
}

}  // namespace

std::vector<Value> ClosedForm::symbols() const {
  std::vector<Value> values;
  for (const uint32_t symbol : sum.symbols()) values.push_back(value_of_symbol(symbol));
  return values;
}

ClosedForm ClosedForms::of(Value value, int depth) {
  if (const std::optional<int64_t> number = function_.number(value)) return {*number};
  const Value origin = function_.origin(value);
  const auto [entry, is_new] = known_.try_emplace(origin.bits());
  ClosedForm& known = entry->second;
  // While it is being computed, a value that leads back to itself is its own symbol.
  if (is_new) known.sum = symbol_of(origin);
  const auto made = is_new && depth < kMaxFormDepth ? function_.made_by(origin) : std::nullopt;
  if (std::optional<ClosedForm> form = made ? computed(*made, depth + 1) : std::nullopt) {
    const bool is_small = form->sum.terms().size() <= kMaxTerms &&
                          form->sum.degree() <= kMaxDegree && form->slack < kMaxSlack;
    if (is_small) known = std::move(*form);
  }
  assert(precision_ == Precision::loose || known.slack == 0);
  assert(precision_ != Precision::exact || known.width >= function_.type_of(origin).width());
  const auto is_current = [&](Value part) { return function_.outlasts(part, value); };
  if (origin == value || std::ranges::all_of(known.symbols(), is_current)) return known;
  return {symbol_of(is_current(origin) ? origin : value)};
}

std::optional<Polynomial> ClosedForms::in_operands(Value value) {
  assert(precision_ == Precision::exact);
  const std::optional<Definition> made = function_.made_by(value);
  if (!made || !made->type.is_integer()) return std::nullopt;
  std::vector<ClosedForm> inputs;
  for (const Value operand : made->operands) {
    const std::optional<int64_t> number = function_.number(operand);
    inputs.push_back({number ? *number : symbol_of(operand)});
  }
  if (function_.truncates(*made)) return inputs[0].sum;
  const std::optional<ClosedForm> form = combined(made->op, inputs, made->type.width());
  return form ? std::optional(form->sum) : std::nullopt;
}

/// The value with more bits. Its width is 0 if it cannot be told with the precision in use.
ClosedForm ClosedForms::extended(Value value, Op extension, int depth) {
  ClosedForm form = of(value, depth);
  const unsigned from = function_.type_of(value).width();
  if (form.width == 64 && (extension == Op::sext || from == 64)) return form;
  form.width = std::min(form.width, from);
  const bool is_enough =
      precision_ == Precision::loose || (precision_ == Precision::low_word && from >= 32);
  return is_enough ? form : ClosedForm{.width = 0};
}

std::optional<ClosedForm> ClosedForms::computed(const Definition& made, int depth) {
  if (const Op extension = function_.extension(made); extension != Op::dead) {
    const ClosedForm form = extended(made.operands[0], extension, depth);
    return form.width != 0 ? std::optional(form) : std::nullopt;
  }
  const unsigned width = made.type.width();
  if (function_.truncates(made) || made.op == Op::gep) {
    ClosedForm form{.width = width};
    add_multiple(form, of(made.operands[0], depth), 1);
    for (size_t i = 1; made.op == Op::gep && i < made.operands.size(); ++i) {
      const ClosedForm index = extended(made.operands[i], Op::sext, depth);
      add_multiple(form, index.width != 0 ? index : ClosedForm{symbol_of(made.operands[i])}, 1);
    }
    return form;
  }
  const OpInfo& info = (*function_.pool().ops)[made.op];
  const bool has_body = !info.body.empty() && info.is_pure() && !info.stateful;
  constexpr Op kArithmetic[] = {Op::add, Op::sub, Op::mul, Op::shl, Op::or_, Op::xor_};
  if (!made.type.is_integer() || (!has_body && std::ranges::count(kArithmetic, made.op) == 0)) {
    return std::nullopt;
  }
  std::vector<ClosedForm> inputs;
  for (const Value operand : made.operands) {
    if (has_body && function_.type_of(operand) != made.type) return std::nullopt;
    inputs.push_back(of(operand, depth));
  }
  return has_body ? through_body(info, inputs, width) : combined(made.op, inputs, width);
}

std::optional<ClosedForm> ClosedForms::through_body(const OpInfo& info,
                                                    std::span<const ClosedForm> inputs,
                                                    unsigned width) {
  using Input = BodyStep::Input;
  std::vector<ClosedForm> steps;
  for (const BodyStep& step : std::span(info.body).first(info.output(0) + 1)) {
    std::vector<ClosedForm> operands;
    for (const Input& input : step.inputs) {
      if (input.kind == Input::Kind::literal && input.literal.kind != Immediate::Kind::integer) {
        return std::nullopt;
      }
      operands.push_back(input.kind == Input::Kind::parameter ? inputs[input.index]
                         : input.kind == Input::Kind::step    ? steps[input.index]
                                                           : ClosedForm{input.literal.integer()});
    }
    std::optional<ClosedForm> form = combined(step.op, operands, width);
    if (!form || (!step.type.is_none() && step.type.width() != width)) return std::nullopt;
    steps.push_back(std::move(*form));
  }
  return steps.back();
}

std::optional<ClosedForm> ClosedForms::combined(Op op, std::span<const ClosedForm> inputs,
                                                unsigned width) {
  if (inputs.size() != 2) return std::nullopt;
  const bool swaps = op == Op::mul && as_number(inputs[0], width);
  const ClosedForm& a = inputs[swaps ? 1 : 0];
  const ClosedForm& b = inputs[swaps ? 0 : 1];
  const std::optional<Wide> number = as_number(b, width);
  const bool is_natural = number && *number >= 0;
  ClosedForm form{.width = width};
  if (op == Op::add || op == Op::sub) {
    add_multiple(form, a, 1);
    add_multiple(form, b, op == Op::add ? 1 : -1);
  } else if (op == Op::mul && number) {
    add_multiple(form, a, *number);
  } else if (op == Op::mul && a.slack + b.slack == 0) {
    add_multiple(form, {a.sum * b.sum, std::min(a.width, b.width)}, 1);
  } else if (op == Op::shl && is_natural && *number < width) {
    add_multiple(form, a, Wide{1} << *number);
  } else if (op == Op::xor_ && number == -1) {
    form.sum = -1;
    add_multiple(form, a, -1);
  } else if (op == Op::or_ && is_natural) {
    // It adds those of its bits that the other operand lacks.
    const bool lacks_all = *number >> low_zeros(a) == 0;
    if (!lacks_all && (precision_ != Precision::loose || *number >= kMaxSmallMask)) {
      return std::nullopt;
    }
    form = lacks_all ? ClosedForm{*number, width} : ClosedForm{0, width, *number};
    add_multiple(form, a, 1);
  } else {
    return std::nullopt;
  }
  return form;
}

int ClosedForms::low_zeros(const ClosedForm& form, int depth) {
  int zeros = form.slack == 0 ? static_cast<int>(form.width) : 0;
  for (const auto& [monomial, factor] : form.sum.terms()) {
    int own = std::countr_zero(static_cast<uint64_t>(factor));
    for (const uint32_t symbol : monomial) own += low_zeros(value_of_symbol(symbol), depth);
    zeros = std::min(zeros, own);
  }
  return zeros;
}

int ClosedForms::low_zeros(Value symbol, int depth) {
  if (depth == 0) return 0;
  const auto zeros_of = [&](Value value) { return low_zeros(of(value), depth - 1); };
  if (of(symbol).sum != symbol_of(symbol)) return low_zeros(of(symbol), depth);
  if (const std::optional<Progression> counter = function_.progression(symbol)) {
    int zeros = std::countr_zero(static_cast<uint64_t>(counter->step));
    for (const Value part : counter->parts) zeros = std::min(zeros, zeros_of(part));
    return zeros;
  }
  const std::optional<Definition> made = function_.made_by(symbol);
  if (made && made->op == Op::and_) {
    const int first = zeros_of(made->operands[0]);
    return std::max(first, zeros_of(made->operands[1]));
  }
  return made && function_.extension(*made) != Op::dead ? zeros_of(made->operands[0]) : 0;
}

std::optional<ClosedForm> ClosedForms::address(const Access& access) {
  const Graph& pool = function_.pool();
  const Value base = function_.origin(access.base());
  const std::span<const Value> indices = access.indices();
  std::vector<int64_t> shape;
  if (indices.size() > 1) {
    shape = (pool.is_argument(base) ? pool.arguments[pool.immediate(base).bits]
                                    : function_.type_of(base))
                .shape();
    if (shape.size() != indices.size()) return std::nullopt;
  }
  ClosedForm form = of(access.base());
  int64_t stride = 1;
  for (size_t i = indices.size(); i-- > 0;) {
    // An index is signed at any width.
    const ClosedForm index = extended(indices[i], Op::sext, 0);
    add_multiple(form, index.width != 0 ? index : ClosedForm{symbol_of(indices[i])}, stride);
    if (i > 0 && (shape[i] < 0 || __builtin_mul_overflow(stride, shape[i], &stride))) {
      return std::nullopt;
    }
  }
  return form.slack < kMaxSlack ? std::optional(form) : std::nullopt;
}

std::optional<int64_t> ClosedForms::difference(Value a, Value b) {
  const unsigned width = function_.type_of(a).width();
  if (function_.type_of(b).width() != width) return std::nullopt;
  ClosedForm form = of(a);
  add_multiple(form, of(b), -1);
  const std::optional<Wide> number = as_number(form, width);
  return number ? std::optional(static_cast<int64_t>(*number)) : std::nullopt;
}

std::optional<std::pair<Value, int64_t>> ClosedForms::as_offset(Value value) {
  const std::vector<Value> symbols = of(value).symbols();
  const auto offset = symbols.size() == 1 ? difference(value, symbols[0]) : std::nullopt;
  if (!offset) return std::nullopt;
  return std::pair(symbols[0], *offset);
}

}  // namespace graft
