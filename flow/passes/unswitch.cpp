// The tests move before the loop. If they all come out as expected, a copy without them runs, and
// otherwise a fallback. `simplify` sees which branches the tests before each copy decide.
#include <set>

#include "flow/transforms.h"
#include "support/text.h"

namespace graft::loops {
namespace {

constexpr double kLikely = 0.9;
constexpr size_t kMaxTests = 4;

bool unswitch_loop(Cfg& cfg, const Structure& structure, const Loop& loop) {
  struct Test {
    Value condition;
    double taken;
  };
  std::vector<Test> tests;
  for (const BlockId id : loop.blocks) {
    const Block& block = cfg[id];
    if (block.jumps.size() == 2 && structure.is_invariant(block.operands[0], loop) &&
        std::max(block.taken, 1 - block.taken) >= kLikely && tests.size() < kMaxTests &&
        std::ranges::count(tests, block.operands[0], &Test::condition) == 0) {
      tests.push_back({block.operands[0], block.taken});
    }
  }
  if (tests.empty()) return false;
  const std::vector<BlockId> copies = cfg.copy_blocks(loop.blocks);
  for (const BlockId id : loop.blocks) cfg[copies[id]].mark.role = LoopMark::Role::fallback;
  const Jump enter = cfg[loop.preheader].jumps[0];
  const BlockId fallback = cfg.add_block({.jumps = {{copies[enter.to], enter.passed}}});
  BlockId next = cfg.add_block({.jumps = {enter}});
  for (const Test& test : tests) {
    Block branch{.jumps = {{next}, {fallback}}, .operands = {test.condition}, .taken = test.taken};
    branch.line = loop.line;
    if (test.taken < 0.5) std::swap(branch.jumps[0], branch.jumps[1]);
    next = cfg.add_block(std::move(branch));
  }
  cfg[loop.preheader].jumps = {{next}};
  cfg.note("unswitch", loop.line, "moved " + counted(tests.size(), "test") + " before the loop");
  return true;
}

}  // namespace

bool unswitch(Cfg& cfg) {
  std::set<int> done;
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    const LoopMark mark = cfg[loop.header].mark;
    return mark.planned().unswitched && done.insert(mark.id).second &&
           unswitch_loop(cfg, structure, loop);
  });
}

}  // namespace graft::loops
