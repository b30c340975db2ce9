// A loop that tests at the top may make no trip, and then must not touch what its body would. The
// guard is a copy of the header, run once more before the loop.
#include "flow/frequencies.h"
#include "flow/integers.h"
#include "flow/transforms.h"

namespace graft::loops {

bool can_guard_entry(const Structure& structure, const Loop& loop) {
  const std::vector<Instruction>& ops = structure.cfg[loop.header].ops;
  return !structure.body_jump(loop) ||
         std::none_of(ops.begin(), ops.end(),
                      [&](const Instruction& op) { return structure.cfg.info(op).writes; });
}

BlockId guard_entry(Cfg& cfg, const Structure& structure, const Loop& loop) {
  const std::optional<size_t> body = structure.body_jump(loop);
  const std::optional<CountedLoop> count = structure.counted(loop);
  if (!body ||
      (count && proves(structure, loop.preheader, count->start, count->test, count->end))) {
    return loop.preheader;
  }
  const BlockId guarded = cfg.add_block({.jumps = cfg[loop.preheader].jumps, .line = loop.line});
  Block guard = cfg[loop.header];
  guard.mark = {};
  guard.jumps[*body] = {guarded};
  const double trips = expected_repeats(cfg[loop.header], *body);
  set_odds(guard, *body, std::min(trips, 1.0));
  set_repeats(cfg[loop.header], *body, std::max(trips, 1.0));
  const BlockId first_test = cfg.add_block(std::move(guard));
  cfg[loop.preheader].jumps[0].to = first_test;
  return guarded;
}

}  // namespace graft::loops
