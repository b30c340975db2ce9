// Values that move by constant steps in one loop follow from any one of them. The one that the test
// reads is kept, so that a loop_control can take its place and no other has to be carried.
#include <utility>

#include "flow/integers.h"
#include "flow/narrow.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

/// Makes a parameter of the header a variable that `compute` sets at the header's start.
template <typename Compute>
void replace_parameter(Cfg& cfg, const Loop& loop, size_t place, Compute compute) {
  const std::vector<Instruction> ops = std::exchange(cfg[loop.header].ops, {});
  Value& parameter = cfg[loop.header].parameters[place];
  const Value old = std::exchange(parameter, cfg.new_variable(cfg.type(parameter)));
  cfg.assign(loop.header, old, compute(parameter));
  cfg[loop.header].ops.insert(cfg[loop.header].ops.end(), ops.begin(), ops.end());
}

/// `i + 1 < n` counts `i + 1`, and `trunc(i) < n` is `i < sext(n)` while i stays within that type.
bool test_the_counter(Cfg& cfg, const Structure& structure, const Loop& loop) {
  const std::optional<size_t> body = structure.body_jump(loop);
  const Instruction* given = body ? structure.definition(cfg[loop.header].operands[0]) : nullptr;
  if (given == nullptr || given->op() != Op::icmp) return false;
  const size_t side = structure.is_invariant(given->operands[0], loop) ? 1 : 0;
  const Value end = given->operands[1 - side];
  const Type narrow = cfg.type(end);
  if (!structure.is_invariant(end, loop) || !narrow.is_integer()) return false;
  Compare test = cfg.test(*given);
  if (side == 1) test = test.mirrored();
  Value tested = given->operands[side];
  const Instruction* cast = structure.definition(tested);
  const bool truncates = cast != nullptr && structure.truncates(*structure.made_by(tested));
  if (truncates) tested = cast->operands[0];
  const auto [counter, offset] = structure.offset_of(tested);
  const std::vector<Value>& parameters = cfg[loop.header].parameters;
  const auto place =
      static_cast<size_t>(std::ranges::find(parameters, counter) - parameters.begin());
  if (place == parameters.size() || structure.step_of(loop, place) == 0) return false;
  const Type type = cfg.type(counter);
  const int64_t step = structure.step_of(loop, place);
  const IntegerWriter before{cfg, loop.preheader, type};
  const Value first = structure.first_value(loop, place);

  if (offset != 0) {
    cfg[loop.preheader].jumps[0].passed[place] = before(Op::add, {first, before.number(offset)});
    replace_parameter(cfg, loop, place, [&, shift = offset](Value shifted) {
      const Value next = cfg.emit(loop.latch.from, Op::add, type, {shifted, before.number(step)});
      cfg.jump_of(loop.latch).passed[place] = next;
      return cfg.emit(loop.header, Op::sub, type, {shifted, before.number(shift)});
    });
    return true;
  }
  const Interval range = Interval::of_width(narrow.width());
  const Compare going_on = *body == 0 ? test : test.inverted();
  const bool must_end = loop.exits.size() == 1 && going_on == (step > 0 ? Compare("sle") : "sge");
  if (!truncates || (step != 1 && step != -1) ||
      (going_on != (step > 0 ? Compare("slt") : "sgt") && !must_end) ||
      !proves(structure, loop.preheader, first, "sge", before.number(range.lowest)) ||
      !proves(structure, loop.preheader, first, "sle", before.number(range.highest))) {
    return false;
  }
  const Value wide = cfg.compare(loop.header, counter, cfg.resize(loop.preheader, end, type), test);
  cfg[loop.header].operands = {wide};
  return true;
}

bool derive_counter(Cfg& cfg, const Structure& structure, const Loop& loop) {
  const std::optional<CountedLoop> count = structure.counted(loop);
  for (size_t place = 0; count && place < cfg[loop.header].parameters.size(); ++place) {
    const int64_t step = structure.step_of(loop, place);
    const Type type = cfg.type(cfg[loop.header].parameters[place]);
    const bool never_wraps =
        std::abs(count->step) == 1 && (count->test == "slt" || count->test == "sgt");
    if (place == count->parameter || step == 0 || step == INT64_MIN || step % count->step != 0 ||
        (type.width() > cfg.type(count->counter).width() && !never_wraps)) {
      continue;
    }
    const int64_t ratio = step / count->step;
    const auto moved = [&](BlockId block, Value base, Value counter, int64_t factor) {
      const Value scaled =
          cfg.emit(block, Op::mul, type,
                   {cfg.resize(block, counter, type), cfg.pool.integer(type, std::abs(factor))});
      return cfg.emit(block, factor < 0 ? Op::sub : Op::add, type, {base, scaled});
    };
    const Value base =
        moved(loop.preheader, structure.first_value(loop, place), count->start, -ratio);
    replace_parameter(cfg, loop, place,
                      [&](Value) { return moved(loop.header, base, count->counter, ratio); });
    return true;
  }
  return false;
}

}  // namespace

bool merge_counters(Cfg& cfg) {
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    const bool retests = !structure.counted(loop) && test_the_counter(cfg, structure, loop);
    if (!retests && !derive_counter(cfg, structure, loop)) return false;
    cfg.note("merge_counters", loop.line,
             retests ? "made the test one of the counter itself" : "took one counter from another");
    return true;
  });
}

}  // namespace graft::loops
