#include "flow/narrow.h"

#include <cassert>

#include "dsl/load.h"
#include "flow/integers.h"

namespace graft::loops {

bool narrow(Cfg& cfg, const Datapath& datapath) {
  if (datapath.takes_everything()) return false;
  bool changed = bound_counters(cfg, datapath);
  changed |= replace_divisions(cfg, datapath);
  changed |= split_wide_values(cfg, datapath);
  return changed;
}

ValueRanges::ValueRanges(Cfg& cfg) : cfg_(cfg) {
  shape_loops(cfg);
  const Structure structure(cfg);
  BlockFacts facts(structure);
  const auto add = [&](Value value) {
    if (cfg.type(value).is_integer()) ranges_[value] = facts.system.range(facts.at(value, 0));
  };
  for (const Block& block : cfg.blocks) {
    std::ranges::for_each(block.parameters, add);
    std::ranges::for_each(block.ops, add, &Instruction::result);
  }
}

Interval ValueRanges::of(Value value) const {
  if (const auto number = cfg_.number(value)) return {*number, *number};
  const auto known = ranges_.find(value);
  return known != ranges_.end() ? known->second : Interval::of_width(cfg_.type(value).width());
}

Value IntegerWriter::resized(Value value, bool is_signed) const {
  const bool adds_zeros = !is_signed && cfg.type(value).width() < type.width();
  return adds_zeros ? (*this)(Op::zext, {value}) : cfg.resize(block, value, type);
}

std::vector<Value> IntegerWriter::spell(std::string_view name,
                                        const std::vector<Value>& operands) const {
  using Kind = BodyStep::Input::Kind;
  static const std::shared_ptr<const OpTable> ops = RuleLoader().load("division").ops;
  const OpInfo& info = (*ops)[ops->find(name).value()];
  assert(info.takes(operands.size()));
  std::vector<Value> steps;
  for (const BodyStep& step : info.body) {
    std::vector<Value> inputs;
    for (const BodyStep::Input& input : step.inputs) {
      inputs.push_back(input.kind == Kind::parameter ? operands[input.index]
                       : input.kind == Kind::step    ? steps[input.index]
                                                     : cfg.pool.intern(input.literal.as(type)));
    }
    // These bodies have only truths besides the one type.
    const bool is_truth =
        step.op == Op::icmp || (step.op == Op::or_ && cfg.type(inputs[0]).is_boolean());
    steps.push_back(cfg.emit(block, step.op, is_truth ? Type::boolean() : type, inputs));
  }
  std::vector<Value> results;
  for (size_t i = 0; i < info.results; ++i) results.push_back(steps[info.output(i)]);
  return results;
}

Value IntegerWriter::high_product(Value a, Value b, bool is_signed) const {
  const unsigned digit = type.width() / 2;
  return spell(is_signed ? "signed_high_product" : "unsigned_high_product",
               {a, b, number(digit), number((Wide{1} << digit) - 1)})[0];
}

}  // namespace graft::loops
