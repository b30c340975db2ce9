// An array runs both arms of a branch anyway. A `sel` for each value takes the place of two gates
// and a phi, and leaves the arms' ops ungated.
#include "flow/simplify.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

bool convert_sweep(Cfg& cfg) {
  const Dominators dominators(cfg);
  bool changed = false;
  for (BlockId id = cfg.size(); id-- > 0;) {
    if (cfg[id].jumps.size() != 2) continue;
    std::vector<Jump> ends = cfg[id].jumps;
    std::vector<BlockId> arms;
    for (Jump& end : ends) {
      const Block& arm = cfg[end.to];
      if (dominators.entering[end.to].size() == 1 && arm.jumps.size() == 1 &&
          arm.parameters.empty() && cfg.can_speculate_all(arm)) {
        arms.push_back(end.to);
        end = arm.jumps[0];
      }
    }
    if (ends[0].to != ends[1].to) continue;
    for (const BlockId arm : arms) {
      cfg[id].ops.insert(cfg[id].ops.end(), cfg[arm].ops.begin(), cfg[arm].ops.end());
    }
    for (size_t p = 0; p < ends[0].passed.size(); ++p) {
      Value& yes = ends[0].passed[p];
      const Value no = ends[1].passed[p];
      if (!yes || !no) {
        yes = yes ? yes : no;
      } else if (yes != no) {
        yes = cfg.emit(id, Op::sel, cfg.type(cfg[ends[0].to].parameters[p]),
                       {cfg[id].operands[0], yes, no});
      }
    }
    cfg[id].jumps = {ends[0]};
    cfg[id].operands.clear();
    cfg.note("convert_branches", cfg[id].line, "computed both arms of the branch");
    changed = true;
  }
  return changed;
}

}  // namespace

bool convert_branches(Cfg& cfg) {
  bool changed = false;
  for (simplify(cfg); convert_sweep(cfg); changed = true) simplify(cfg);
  return changed;
}

}  // namespace graft::loops
