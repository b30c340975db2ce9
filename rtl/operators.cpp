#include "rtl/operators.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

namespace graft::rtl {
namespace {

std::vector<unsigned> widths_of(Sort sort, int datapath) {
  if (sort == Sort::boolean) return {1};
  if (sort != Sort::shared_float) return {kWidths.begin(), kWidths.end()};
  return datapath == 64 ? std::vector{32U, 64U} : std::vector{32U};
}

std::set<uint8_t> variants_of(const OpInfo& info, Op op) {
  std::set<uint8_t> variants;
  if (op == Op::cast) {
    for (uint8_t i = 0; i <= static_cast<uint8_t>(Conversion::float_to_unsigned); ++i)
      variants.insert(i);
  } else if (op >= Op::first_declared && info.table.empty()) {
    variants.insert(static_cast<uint8_t>(find_math_function(info.name) - math_functions().data()));
  } else {
    for (const AttributeWord& word : attribute_words(op)) variants.insert(word.meaning);
  }
  return variants.empty() ? std::set<uint8_t>{0} : variants;
}

/// The sorts of the first operand and of the result.
std::pair<Sort, Sort> sorts_of(const OpInfo& info, Op op, uint8_t variant) {
  if (op != Op::cast) return {info.slots[0].sort, info.result};
  using enum Conversion;
  const auto conversion = static_cast<Conversion>(variant);
  const bool from_float =
      conversion == float_nonzero || conversion == float_to_float || conversion >= float_to_signed;
  const bool to_float = conversion >= float_to_float && conversion <= unsigned_to_float;
  return {from_float ? Sort::shared_float : Sort::other,
          to_float ? Sort::shared_float : Sort::other};
}

using StepInput = BodyStep::Input;

bool is_shift(Op op) { return op >= Op::shl && op <= Op::lshr; }

std::optional<int64_t> integer_at(const BodyStep& step, size_t operand) {
  const StepInput& input = step.inputs[operand];
  if (input.kind != StepInput::Kind::literal || input.literal.kind != Immediate::Kind::integer)
    return std::nullopt;
  return input.literal.integer();
}

/// In the delay of an adder, roughly.
int delay_of(const OpTable& ops, const BodyStep& step) {
  if (divides(step.op)) return 16;
  if (can_pipeline(step.op)) return 4;
  if (is_shift(step.op)) return integer_at(step, 1) ? 0 : 1;
  return ops[step.op].lenient || (step.op >= Op::cast && step.op <= Op::zext) ? 0 : 1;
}

/// The steps that must be computed in the cycle of the issue, with all that they need.
std::vector<bool> pinned_steps(const OpTable& ops, std::span<const BodyStep> body) {
  std::vector<bool> pinned(body.size());
  for (size_t sweep = 0; sweep < body.size(); ++sweep) {
    for (size_t i = 0; i < body.size(); ++i) {
      const Op op = body[i].op;
      pinned[i] = pinned[i] || ops[op].stateful || ops[op].accesses_memory() || is_return(op) ||
                  op == Op::prev || op == Op::grant_once || op == Op::result;
      for (const StepInput& input : body[i].inputs) {
        if (pinned[i] && input.kind == StepInput::Kind::step) pinned[input.index] = true;
      }
    }
  }
  return pinned;
}

bool assign_stages(const OpTable& ops, std::span<const BodyStep> body, int latency, bool loads_late,
                   std::vector<StepPlan>& plans) {
  const auto latest = [&](size_t i, const auto& time_of) {
    int time = 0;
    for (const StepInput& input : body[i].inputs) {
      if (input.kind == StepInput::Kind::step && input.index < i)
        time = std::max(time, time_of(input.index));
    }
    return time;
  };
  std::vector<int> done;
  for (size_t i = 0; i < body.size(); ++i)
    done.push_back(latest(i, [&](size_t from) { return done[from]; }) + delay_of(ops, body[i]));
  const int total = std::max(1, std::ranges::max(done));
  const std::vector<bool> pinned = pinned_steps(ops, body);
  for (size_t i = 0; i < body.size(); ++i) {
    StepPlan& plan = plans[i];
    const int delay = delay_of(ops, body[i]);
    const int ready = latest(i, [&](size_t from) { return plans[from].last_stage; });
    const int even = std::min((done[i] - delay) * latency / total, latency - 1);
    plan.first_stage = plan.last_stage = pinned[i] || delay == 0 ? ready : std::max(ready, even);
    if (pinned[i] && ready > 0) return false;
    if (can_pipeline(body[i].op) && !pinned[i])
      plan.last_stage = std::max(plan.first_stage, (done[i] * latency - 1) / total);
    if (loads_late && is_load(body[i].op)) plan.last_stage = 1;
    if (plan.last_stage >= latency) return false;
  }
  // A `prev` may read a later step.
  return std::ranges::none_of(body, [&](const BodyStep& step) {
    return step.op == Op::prev && std::ranges::any_of(step.inputs, [&](const StepInput& input) {
             return input.kind == StepInput::Kind::step && plans[input.index].last_stage > 0;
           });
  });
}

void mark_full_width(const OpTable& ops, std::span<const BodyStep> body, int width,
                     std::vector<StepPlan>& plans) {
  std::set<std::pair<StepInput::Kind, uint32_t>> full;  // parameters and steps
  for (size_t before = SIZE_MAX; std::exchange(before, full.size()) != full.size();) {
    for (uint32_t i = 0; i < body.size(); ++i) {
      const OpInfo& info = ops[body[i].op];
      if (!is_shared(info.result) || !body[i].type.is_none() || !info.table.empty()) continue;
      std::vector<std::pair<StepInput::Kind, uint32_t>> alike{{StepInput::Kind::step, i}};
      for (size_t at = 0; at < body[i].inputs.size(); ++at) {
        const StepInput& input = body[i].inputs[at];
        if (is_shared(info.slot(at).sort) && input.kind != StepInput::Kind::literal)
          alike.emplace_back(input.kind, input.index);
      }
      const int64_t count = is_shift(body[i].op) ? integer_at(body[i], 1).value_or(0) : 0;
      plans[i].is_full_width =
          (count >= width / 2 && count < width) ||
          std::ranges::any_of(alike, [&](const auto& value) { return full.contains(value); });
      if (plans[i].is_full_width) full.insert(alike.begin(), alike.end());
    }
  }
}

void count_bits(std::span<const BodyStep> body, int width, std::vector<StepPlan>& plans) {
  for (size_t i = 0; i < body.size(); ++i) {
    const BodyStep& step = body[i];
    const auto stated = [&](const BodyStep& of) {
      return of.type.is_integer() ? std::min(width, static_cast<int>(of.type.width())) : width;
    };
    const auto bits = [&](size_t operand) {
      const StepInput& input = step.inputs[operand];
      if (const auto number = integer_at(step, operand))
        return static_cast<int>(std::bit_width(static_cast<uint64_t>(*number ^ *number >> 63))) + 1;
      return input.kind == StepInput::Kind::step && input.index < i ? plans[input.index].bits
                                                                    : width;
    };
    // A count means something else at another width, so that must be known.
    const bool is_sized = plans[i].is_full_width || step.type.is_integer();
    const int64_t count = is_shift(step.op) && is_sized ? integer_at(step, 1).value_or(0) : 0;
    int known = stated(step);
    if (step.op == Op::add || step.op == Op::sub) known = std::max(bits(0), bits(1)) + 1;
    if (step.op == Op::mul) known = bits(0) + bits(1);
    if (step.op == Op::sext) known = bits(0);
    if (step.op == Op::zext && step.inputs[0].kind == StepInput::Kind::step)
      known = stated(body[step.inputs[0].index]) + 1;
    if (step.op == Op::and_ && integer_at(step, 1) >= 0) known = bits(1);
    if (count > 0 && count < stated(step) && step.op != Op::shl)
      known = (step.op == Op::ashr ? bits(0) : stated(step) + 1) - static_cast<int>(count);
    plans[i].bits = std::clamp(known, 1, stated(step));
    if (step.op == Op::mul && known <= width) plans[i].factor_bits = {bits(0), bits(1)};
  }
}

}  // namespace

bool is_primitive(const OpTable& ops, Op op) {
  return !ops[op].units.empty() &&
         Operation{.op = op, .has_body = !ops[op].body.empty()}.is_primitive();
}

std::vector<Operation> operations_of(const OpTable& ops, Op op, const OperatorShape& shape) {
  const int width = shape.width;
  const OpInfo& info = ops[op];
  const bool is_table = !info.table.empty();
  if (is_table && info.table[0].type == Type::floating(64) && width < 64) return {};
  std::vector<Operation> operations;
  for (const uint8_t variant : variants_of(info, op)) {
    const auto [from, to] = sorts_of(info, op, variant);
    if (op == Op::cast && !shape.converts_floats &&
        (from == Sort::shared_float || to == Sort::shared_float)) {
      continue;
    }
    const bool tied = is_shared(info.slots[0].sort) && is_shared(info.result);
    for (const unsigned input_width : widths_of(from, width)) {
      for (const unsigned result_width : widths_of(is_table ? Sort::other : to, width)) {
        if (tied && !is_table && input_width != result_width) continue;
        operations.push_back({op, static_cast<uint8_t>(result_width),
                              static_cast<uint8_t>(input_width), variant,
                              is_table ? &info.table : nullptr});
      }
    }
  }
  return operations;
}

bool can_pipeline(Op op) {
  return op == Op::mul || divides(op) || op == Op::fadd || op == Op::fsub || op == Op::fmul;
}

Operators generate_operators(const OpTable& ops, const std::string& unit,
                             const OperatorShape& shape) {
  const int width = shape.width;
  Operators operators;
  std::map<int, std::string> labels;
  std::vector<std::string> names;
  for (const OpInfo& info : ops) {
    if (!is_primitive(ops, info.op) || info.units.back() != unit) continue;
    if (shape.stages > 1 && !can_pipeline(info.op)) continue;
    labels[static_cast<int>(names.size())] = "OP_" + info.name;
    names.push_back(info.name);
    operators.ops.push_back(info.op);
  }
  std::map<int, std::string> sizes;
  for (const unsigned each : kWidths) sizes[*size_of(each)] = fmt::format("BITS_{}", each);

  Datapath datapath({{{"op", index_bits(names.size())}, labels},
                     {{"size", kSizeBits}, sizes},
                     {{"variant", kVariantBits}},
                     {{"input_size", kSizeBits}, sizes}});
  WireDomain wires(datapath, shape);
  const WireDomain::Value operands[] = {{"a"}, {"b"}, {"c"}};
  for (size_t index = 0; index < operators.ops.size(); ++index) {
    for (const Operation& operation : operations_of(ops, operators.ops[index], shape)) {
      // The variant of a function of <math.h> only repeats its op.
      const int variant = operation.op < Op::first_declared ? operation.variant : 0;
      datapath.add_mode({static_cast<int>(index), *size_of(operation.width), variant,
                         *size_of(operation.input_width)});
      datapath.drive({"y", width}, wires.word(compute(wires, operation, operands)));
    }
  }
  operators.module =
      datapath.finish("graft_ops_" + unit + shape.suffix(),
                      fmt::format("The logic of {}, at every size.", fmt::join(names, ", ")),
                      {{"clk"}, {"advance"}, {"a", width}, {"b", width}, {"c", width}}, {"y"});
  return operators;
}

std::vector<StepPlan> plan_steps(const OpTable& ops, std::span<const BodyStep> body, int width,
                                 int latency, bool loads_late) {
  std::vector<StepPlan> plans(body.size());
  if (!assign_stages(ops, body, latency, loads_late, plans)) return {};
  mark_full_width(ops, body, width, plans);
  count_bits(body, width, plans);
  return plans;
}

std::optional<Op> shared_primitive(const OpTable& ops, Op op, int width,
                                   const Latencies& latencies) {
  const std::span<const BodyStep> body = ops[op].body;
  if (body.empty() || std::ranges::count(pinned_steps(ops, body), true) != 0) return std::nullopt;
  int after = 0;
  for (const BodyStep& step : body.subspan(1)) after += delay_of(ops, step);
  if (body[0].op == Op::add || body[0].op == Op::sub) {
    // With other operands, the multiplexers would take back most of what the adder saves.
    const bool has_same_operands = std::ranges::equal(
        body[0].inputs, std::array{0U, 1U}, [](const StepInput& input, uint32_t index) {
          return input.kind == StepInput::Kind::parameter && input.index == index;
        });
    return has_same_operands && after <= 1 ? std::optional(Op::add) : std::nullopt;
  }
  if (body[0].op != Op::mul) return std::nullopt;
  const int stages = latencies.of(ops, Op::mul);
  const StepPlan plan = plan_steps(ops, body, width, latencies.of(ops, op), false).at(0);
  const bool suits =
      plan.factor_bits[0] == 0 && plan.last_stage + 1 == stages && after <= (stages > 1 ? 1 : 0);
  return suits ? std::optional(Op::mul) : std::nullopt;
}

}  // namespace graft::rtl
