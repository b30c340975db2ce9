#include "engine/rules/op_class.h"

#include <algorithm>

#include "engine/graph/primitives.h"

namespace graft {
namespace {

using Input = BodyStep::Input;

bool can_fault(const OpTable& ops, const BodyStep& step) {
  if (!divides(step.op)) return ops[step.op].faults;
  // A literal is cut to the width of the op, which is a byte or more in practice.
  const Input& divisor = step.inputs[1];
  return divisor.kind != Input::Kind::literal || (divisor.literal.bits & 0xff) == 0;
}

/// A load or a division in a body acts as soon as its own inputs are valid. Rules on strict ops
/// count on any one operand to hold the whole op back.
bool acts_as_one(const OpTable& ops, const OpInfo& info) {
  if (!info.faults || info.body.empty()) return true;
  const std::vector<bool> waits = steps_that_wait_for_all(info);
  for (size_t step = 0; step < waits.size(); ++step) {
    if (!waits[step] && can_fault(ops, info.body[step])) return false;
  }
  return true;
}

struct Property {
  std::string_view name;
  bool (*holds)(const OpTable&, const OpInfo&);
};

constexpr Property kProperties[] = {
    {"pure",
     [](const OpTable& ops, const OpInfo& op) { return op.is_pure() && acts_as_one(ops, op); }},
    {"strict",
     [](const OpTable& ops, const OpInfo& op) { return op.is_strict() && acts_as_one(ops, op); }},
    {"commutes", [](const OpTable&, const OpInfo& op) { return op.commutes; }},
    {"reads", [](const OpTable&, const OpInfo& op) { return op.reads; }},
    {"writes", [](const OpTable&, const OpInfo& op) { return op.writes; }},
    {"fused",
     [](const OpTable&, const OpInfo& op) { return !op.body.empty() && !op.units.empty(); }},
};

}  // namespace

std::vector<std::string> property_names() {
  std::vector<std::string> names;
  for (const Property& property : kProperties) names.emplace_back(property.name);
  return names;
}

std::vector<Op> members_of(const OpForm& form, const OpTable& ops) {
  std::vector<Op> members = form.ops;
  if (form.properties == 0) return members;
  for (const OpInfo& info : ops) {
    if (info.units.empty() || info.results != 1 || std::ranges::count(form.ops, info.op) != 0)
      continue;
    for (size_t i = 0; i < std::size(kProperties); ++i) {
      if ((form.properties >> i & 1U) == 0 || !kProperties[i].holds(ops, info)) continue;
      members.push_back(info.op);
      break;
    }
  }
  return members;
}

std::vector<bool> steps_that_wait_for_all(const OpInfo& info) {
  std::vector<bool> all(info.body.size(), true);
  std::vector<bool> waits(info.body.size());
  for (uint32_t operand = 0; operand < info.slots.size(); ++operand) {
    for (size_t step = 0; step < info.body.size(); ++step) {
      waits[step] = std::ranges::any_of(info.body[step].inputs, [&](const Input& input) {
        if (input.kind == Input::Kind::parameter) return input.index == operand;
        return input.kind == Input::Kind::step && input.index < step && waits[input.index];
      });
      all[step] = all[step] && waits[step];
    }
  }
  return all;
}

}  // namespace graft
