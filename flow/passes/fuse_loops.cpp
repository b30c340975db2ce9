// Two loops of one count become one, in whose trips the body of the second follows that of the
// first. That is right unless a trip of the second depends on a later trip of the first.
#include <utility>

#include "flow/accesses.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

/// The straight code after a loop, up to the header of the next or to a branch.
std::vector<BlockId> blocks_after(const Structure& structure, const Loop& loop) {
  const Cfg& cfg = structure.cfg;
  std::vector<BlockId> blocks{cfg[loop.header].jumps[loop.exits[0].jump].to};
  while (structure.entering[blocks.back()].size() == 1 && cfg[blocks.back()].jumps.size() == 1) {
    blocks.push_back(cfg[blocks.back()].jumps[0].to);
  }
  return blocks;
}

void fuse(Cfg& cfg, const Structure& structure, const Loop& first, const Loop& second) {
  const CountedLoop count = *structure.counted(second);
  std::vector<BlockId> between = blocks_after(structure, first);
  between.pop_back();
  std::vector<Instruction>& before = cfg[first.preheader].ops;
  for (const BlockId id : between)
    before.insert(before.end(), cfg[id].ops.begin(), cfg[id].ops.end());

  // What the second loop carries goes around the first in variables.
  const BlockId end = cfg.split_edge(second.latch.from, second.latch.jump);
  Jump enter{second.header};
  for (size_t p = 0; p < cfg[second.header].parameters.size(); ++p) {
    const Value carried = cfg.new_variable(cfg.type(cfg[second.header].parameters[p]));
    enter.passed.push_back(p == count.parameter ? structure.counted(first)->counter : carried);
    if (const Value start = structure.first_value(second, p))
      cfg.assign(first.preheader, carried, start);
    if (const Value next = cfg[end].jumps[0].passed[p]) cfg.assign(end, carried, next);
  }
  cfg[second.header].mark = {};
  cfg[first.header].mark.has_ivdep = false;
  const BlockId last_test = cfg.add_block(Block(cfg[second.header]));
  cfg[last_test].always_take(1 - count.body);
  cfg[second.header].always_take(count.body);
  cfg[end].jumps[0] = std::exchange(cfg.jump_of(first.latch), enter);
  cfg[first.header].jumps[first.exits[0].jump] = {last_test, enter.passed};
}

}  // namespace

const Loop* fusible_successor(const Structure& structure, const Accesses& accesses,
                              const Loop& loop) {
  const Cfg& cfg = structure.cfg;
  const std::optional<CountedLoop> ours = regular_count(structure, loop);
  if (!ours) return nullptr;
  std::vector<BlockId> blocks = blocks_after(structure, loop);
  const Loop* next = structure.innermost[blocks.back()];
  if (next == nullptr || next->header != blocks.back() || next->contains(loop.header))
    return nullptr;
  const std::optional<CountedLoop> theirs = regular_count(structure, *next);
  if (!theirs || ours->start != theirs->start || ours->end != theirs->end ||
      ours->step != theirs->step || ours->test != theirs->test ||
      cfg.type(ours->counter) != cfg.type(theirs->counter)) {
    return nullptr;
  }
  // The two headers, and what stands between them, run in another order or more often.
  bool is_free = true;
  blocks.push_back(loop.header);
  for (const BlockId id : blocks) {
    is_free &= (id == loop.header || id == next->header || cfg[id].parameters.empty()) &&
               cfg.can_speculate_all(cfg[id]);
  }
  blocks.pop_back();
  blocks.insert(blocks.end(), next->blocks.begin(), next->blocks.end());
  for (const BlockId id : blocks) {
    for_each_use(cfg[id], [&](Value value) { is_free &= structure.is_invariant(value, loop); });
  }
  const Direction backwards[] = {{&loop, next, Direction::kEarlier}};
  for (const ArrayReference* first : accesses.inside(loop)) {
    for (const ArrayReference* second : accesses.inside(*next)) {
      is_free = is_free && !can_depend(accesses, *first, *second, backwards);
    }
  }
  return is_free ? next : nullptr;
}

bool fuse_loops(Cfg& cfg) {
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    if (!cfg[loop.header].mark.planned().fuses) return false;
    const Loop* next = fusible_successor(structure, Accesses(structure), loop);
    if (next == nullptr) return false;
    fuse(cfg, structure, loop, *next);
    cfg.note("fuse_loops", next->line, "made the loop a part of the one before");
    return true;
  });
}

}  // namespace graft::loops
