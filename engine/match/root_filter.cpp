#include "engine/match/root_filter.h"

namespace graft {

void RootFilter::add(std::span<const Step> steps) {
  const Step& root = steps[0];
  uint64_t wanted = kAnyOperands;
  for (const Step& step : steps.subspan(1)) {
    if (step.in < root.out || step.in >= root.out + root.count) continue;
    if (step.kind == Step::Kind::immediate) wanted = bit_of(Op::dead) | bit_of(Op::constant);
    if (step.kind != Step::Kind::open) continue;
    wanted = 0;
    for (const Op op : step.ops) wanted |= bit_of(op);
    break;
  }
  for (const Op op : root.ops) wanted_operands_[static_cast<size_t>(op)] |= wanted;
}

}  // namespace graft
