// On a datapath of 32 bits no array has more than 2^30 elements. A counter that starts near zero,
// and that leads to another element in every trip, therefore stays below kFarCount. So an end
// beyond that can be moved in to it, and the test needs only the low halves.
#include "flow/narrow.h"

namespace graft::loops {
namespace {

constexpr Wide kNearStart = Wide{1} << 29;
constexpr Wide kFarCount = (Wide{1} << 31) - (Wide{1} << 28);
constexpr Wide kSteepestSlope = Wide{1} << 13;  // and the longest step; their product cannot wrap

/// What one more of the counter adds to the value, if that is a small number.
std::optional<Wide> slope_of(const Structure& structure, const Loop& loop, Value counter,
                             Value value, int depth = 0) {
  constexpr int kDeepest = 8;
  if (value == counter) return 1;
  if (structure.is_invariant(value, loop)) return 0;
  const Instruction* op = structure.definition(value);
  if (op == nullptr || depth == kDeepest || op->node.type != structure.cfg.type(counter) ||
      op->operands.size() != 2) {
    return std::nullopt;
  }
  const auto left = slope_of(structure, loop, counter, op->operands[0], depth + 1);
  const auto right = slope_of(structure, loop, counter, op->operands[1], depth + 1);
  const std::optional<int64_t> number = structure.cfg.number(op->operands[1]);
  if (!left || !right) return std::nullopt;
  std::optional<Wide> slope;
  if (op->op() == Op::add) slope = *left + *right;
  if (op->op() == Op::sub) slope = *left - *right;
  if (op->op() == Op::mul && number) slope = *left * *number;
  if (op->op() == Op::shl && number >= 0 && number < 32)
    slope = *left * (Wide{1} << number.value_or(0));
  return slope >= -kSteepestSlope && slope <= kSteepestSlope ? slope : std::nullopt;
}

bool walks_an_array(const Structure& structure, const Loop& loop, Value counter) {
  const auto walks = [&](const Instruction& op) {
    if (op.op() != Op::load_indexed && op.op() != Op::store_indexed) return false;
    const auto address = op.access().address();
    return slope_of(structure, loop, counter, address.back()).value_or(0) != 0 &&
           structure.are_invariant(address.first(address.size() - 1), loop);
  };
  return std::ranges::any_of(loop.blocks, [&](BlockId block) {
    return structure.runs_every_trip(block, loop) &&
           std::ranges::any_of(structure.cfg[block].ops, walks);
  });
}

}  // namespace

bool bound_counters(Cfg& cfg, const Datapath& datapath) {
  if (datapath.width == 64) return false;
  const ValueRanges ranges(cfg);
  const Structure structure(cfg);
  bool changed = false;
  for (const Loop& loop : structure.loops) {
    const std::optional<CountedLoop> count = structure.counted(loop);
    if (!count || !datapath.is_too_narrow_for(cfg.type(count->counter))) continue;
    const Interval word = Interval::of_width(datapath.width);
    const bool is_unsigned = count->test.is_unsigned();
    if ((ranges.of(count->counter).lies_in(word) && ranges.of(count->end).lies_in(word)) ||
        count->step < 0 || count->step > kSteepestSlope ||
        !ranges.of(count->start).lies_in({is_unsigned ? 0 : -kNearStart, kNearStart}) ||
        !walks_an_array(structure, loop, count->counter)) {
      continue;
    }
    const IntegerWriter wide{cfg, loop.preheader, cfg.type(count->counter)};
    const auto moved_in = [&](Value end, Compare beyond, Wide limit) {
      const Value is_beyond = cfg.compare(wide.block, end, wide.number(limit), beyond);
      return wide(Op::sel, {is_beyond, wide.number(limit), end});
    };
    Value end = moved_in(count->end, is_unsigned ? Compare("ugt") : Compare("sgt"), kFarCount);
    if (!is_unsigned) end = moved_in(end, "slt", -kFarCount);
    const Type type = Type::integer(datapath.width);
    const Compare test = count->test.as_signed();
    const Value goes_on = cfg.compare(loop.header, cfg.resize(loop.header, count->counter, type),
                                      cfg.resize(loop.preheader, end, type),
                                      count->body == 0 ? test : test.inverted());
    cfg[loop.header].operands = {goes_on};
    cfg.note("narrow", loop.line, "bounded the counter by the size of an array");
    changed = true;
  }
  return changed;
}

}  // namespace graft::loops
