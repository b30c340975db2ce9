// The rules do the same in predicate form, but in a stage they no longer see where a bound is from.
#include "flow/integers.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

bool make_signed(Cfg& cfg, const Structure& structure, const Loop& loop) {
  const std::optional<CountedLoop> count = structure.counted(loop);
  if (!count || count->test == "slt" || count->test == "sgt") return false;
  const Type type = cfg.type(count->counter);
  const int64_t sign = count->step > 0 ? 1 : -1;
  const auto holds = [&](Value a, Compare test, int64_t b) {
    return proves(structure, loop.preheader, a, test, cfg.pool.integer(type, b));
  };
  const auto largest = static_cast<int64_t>(Interval::of_width(type.width()).highest);
  const int64_t overshoot = count->step - (count->is_inclusive() ? 0 : sign);
  if (count->test == "ne") {
    const bool meets = count->step == sign || structure.constant_trips(loop);
    if (!meets || !proves(structure, loop.preheader, count->start,
                          sign > 0 ? Compare("sle") : "sge", count->end)) {
      return false;
    }
  } else if (count->test.is_unsigned()) {
    if (!holds(count->start, "sge", 0) || !holds(count->end, "sge", sign > 0 ? 0 : -overshoot) ||
        (sign > 0 && !holds(count->end, "sle", largest - overshoot))) {
      return false;
    }
  } else if (loop.exits.size() > 1 && !holds(count->end, "ne", sign > 0 ? largest : -largest - 1)) {
    return false;
  }
  const Value end =
      cfg.emit(loop.preheader, Op::add, type,
               {count->end, cfg.pool.integer(type, count->is_inclusive() ? sign : 0)});
  const Value goes_on =
      cfg.compare(loop.header, count->counter, end, sign > 0 ? Compare("slt") : "sgt");
  Block& header = cfg[loop.header];
  header.operands = {goes_on};
  if (count->body == 1) {
    std::swap(header.jumps[0], header.jumps[1]);
    header.taken = 1 - header.taken;
  }
  cfg.note("count_signed", loop.line, "made the test strict and signed");
  return true;
}

}  // namespace

bool count_signed(Cfg& cfg) {
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    return make_signed(cfg, structure, loop);
  });
}

}  // namespace graft::loops
