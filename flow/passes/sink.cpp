// An op takes one slot of the array wherever it stands, but a value takes a gate in each loop that
// it lives through. So within one configuration, hoisting is undone: an op that needs at most one
// carried value moves down to the last block that dominates its uses. A load moves only into a loop
// that it stands before, and only if nothing on the way writes.

#include "flow/accesses.h"
#include "flow/simplify.h"
#include "flow/transforms.h"
#include "support/text.h"

namespace graft::loops {
namespace {

class Sinker {
 public:
  explicit Sinker(Cfg& cfg)
      : cfg_(cfg),
        structure_(cfg),
        accesses_(structure_),
        fixed_(cfg.types.size()),
        needed_(cfg.types.size(), kNoBlock),
        tested_(cfg.types.size()) {
    for (const Block& block : cfg.blocks) {
      for (const Instruction& op : block.ops) {
        fixed_[op.result.node()] = cfg.can_speculate(op) && carried_operands(op) == 0;
      }
    }
  }

  /// Users come before what they use, so a chain moves in one sweep.
  bool run() {
    std::vector<std::vector<Instruction>> arrivals(cfg_.size());  // each in reverse order
    std::vector<bool> moved(cfg_.types.size());
    for (BlockId id = cfg_.size(); id-- > 0;) {
      const Block& block = cfg_[id];
      for (const Value value : block.operands) use(value, id);
      for (const Jump& jump : block.jumps) {
        for (const Value value : jump.passed) use(value, id);
      }
      size_t count = 0;
      for (size_t place = block.ops.size(); place-- > 0;) {
        const Instruction& op = block.ops[place];
        const BlockId to = destination(id, place);
        for (const Value value : op.operands) {
          use(value, to);
          if (value.is_wire() && op.op() == Op::icmp) tested_[value.node()] = true;
        }
        if (to == id) continue;
        arrivals[to].push_back(op);
        moved[op.result.node()] = true;
        ++count;
      }
      if (count > 0)
        cfg_.note("sink", block.line, "moved " + counted(count, "op") + " to the place of use");
    }
    for (BlockId id = 0; id < cfg_.size(); ++id) {
      std::vector<Instruction>& ops = cfg_[id].ops;
      std::erase_if(ops, [&](const Instruction& op) { return moved[op.result.node()]; });
      ops.insert(ops.begin(), arrivals[id].rbegin(), arrivals[id].rend());
    }
    return std::ranges::count(moved, true) != 0;
  }

 private:
  std::ptrdiff_t carried_operands(const Instruction& op) const {
    return std::ranges::count_if(
        op.operands, [&](Value value) { return value.is_wire() && !fixed_[value.node()]; });
  }

  void use(Value value, BlockId block) {
    if (!value.is_wire()) return;
    BlockId& common = needed_[value.node()];
    if (common == kNoBlock) common = block;
    while (!structure_.dominates(common, block)) common = structure_.parent[common];
  }

  BlockId destination(BlockId from, size_t place) const {
    const Instruction& op = cfg_[from].ops[place];
    const uint32_t variable = op.result.node();
    const BlockId to = needed_[variable];
    // A bound has to stay outside its loop, and a counter's next value beside its test.
    if (to == kNoBlock || to == from || fixed_[variable] || tested_[variable] ||
        carried_operands(op) > 1)
      return from;
    const Loop* home = structure_.innermost[from];
    if (home != nullptr && !home->contains(to)) return from;
    const auto passed = std::ranges::find_if(structure_.loops, [&](const Loop& loop) {
      return loop.parent == home && loop.header > from && structure_.dominates(loop.header, to);
    });
    if (passed == structure_.loops.end()) return from;
    if (cfg_.can_speculate(op)) return to;
    return is_load(op.op()) && passed->preheader == from && passed->contains(to) &&
                   stays_unwritten(from, place, *passed)
               ? to
               : from;
  }

  bool stays_unwritten(BlockId block, size_t place, const Loop& loop) const {
    const ArrayReference& load = accesses_.at(block, place);
    return std::ranges::none_of(accesses_.all, [&](const ArrayReference& other) {
      const bool is_later =
          loop.contains(other.block) || (other.block == block && other.place > place);
      return is_later && other.writes && accesses_.points_to.overlap(load.targets, other.targets);
    });
  }

  Cfg& cfg_;
  const Structure structure_;
  const Accesses accesses_;
  std::vector<bool> fixed_;      // computed from arguments and constants alone
  std::vector<BlockId> needed_;  // the last block that dominates the uses seen so far
  std::vector<bool> tested_;
};

}  // namespace

bool sink(Cfg& cfg) {
  shape_loops(cfg);
  const bool changed = Sinker(cfg).run();
  simplify(cfg);
  return changed;
}

}  // namespace graft::loops
