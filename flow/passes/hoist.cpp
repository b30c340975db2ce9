// An op that can fault moves only to where the loop would have run it anyway, and a load only if
// no store of the loop can name its element.
#include "flow/accesses.h"
#include "flow/simplify.h"
#include "flow/transforms.h"
#include "support/text.h"

namespace graft::loops {
namespace {

bool hoist_from(Cfg& cfg, const Structure& structure, const Loop& loop) {
  std::optional<Accesses> accesses;
  struct Move {
    BlockId block;
    size_t place;
    bool needs_guard;
  };
  std::vector<Move> moves;
  for (const BlockId block : loop.blocks) {
    for (size_t place = 0; place < cfg[block].ops.size(); ++place) {
      const Instruction& op = cfg[block].ops[place];
      const bool divides = cfg.info(op).is_pure() && cfg.info(op).results == 1;
      if ((!is_load(op.op()) && !divides) || !structure.are_invariant(op.operands, loop)) continue;
      bool is_safe = block == loop.header;
      if (!divides) {
        if (!accesses) accesses.emplace(structure);
        const ArrayReference& load = accesses->at(block, place);
        if (std::ranges::any_of(accesses->inside(loop), [&](const ArrayReference* other) {
              return other->writes && accesses->may_meet(load, *other, loop);
            })) {
          continue;
        }
        is_safe = is_safe || accesses->is_touched_before(load, loop);
      }
      if (is_safe || (structure.runs_every_trip(block, loop) && can_guard_entry(structure, loop))) {
        moves.push_back({block, place, !is_safe});
      }
    }
  }
  if (moves.empty()) return false;
  // What needs no guard goes first, as it may be the bound that shows a guard to be needless.
  const bool any_safe = std::ranges::any_of(moves, [](Move move) { return !move.needs_guard; });
  if (any_safe) std::erase_if(moves, [](Move move) { return move.needs_guard; });
  const BlockId before = any_safe ? loop.preheader : guard_entry(cfg, structure, loop);
  size_t loads = 0;
  for (const Move move : moves) {
    Instruction& op = cfg[move.block].ops[move.place];
    loads += is_load(op.op()) ? 1 : 0;
    Instruction moved = op;
    moved.result = cfg.new_variable(op.node.type);
    op = {{.op = Op::constant, .type = op.node.type}, op.result, {moved.result}};
    cfg[before].ops.push_back(std::move(moved));
  }
  if (loads > 0)
    cfg.note("hoist", loop.line, "moved " + counted(loads, "load") + " out of the loop");
  if (loads < moves.size()) {
    cfg.note("hoist", loop.line,
             "moved " + counted(moves.size() - loads, "division") + " out of the loop");
  }
  simplify(cfg);
  hoist_arithmetic(cfg);
  return true;
}

}  // namespace

// A loop that tests at the top may make no trip, and then must not touch what its body would. The
// guard is a copy of the header, run once more before the loop.

bool can_guard_entry(const Structure& structure, const Loop& loop) {
  const std::vector<Instruction>& ops = structure.cfg[loop.header].ops;
  return !structure.body_jump(loop) || std::ranges::none_of(ops, [&](const Instruction& op) {
    return structure.cfg.info(op).writes;
  });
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

bool hoist_arithmetic(Cfg& cfg) {
  shape_loops(cfg);
  const Structure structure(cfg);
  std::map<Value, BlockId> moved;
  for (BlockId block = 0; block < cfg.size(); ++block) {
    std::erase_if(cfg[block].ops, [&](const Instruction& op) {
      if (!cfg.can_speculate(op)) return false;
      const Loop* outermost = nullptr;
      for (const Loop* loop = structure.innermost[block]; loop != nullptr; loop = loop->parent) {
        if (std::ranges::any_of(op.operands, [&](Value value) {
              return loop->contains(moved.contains(value) ? moved[value]
                                                          : structure.block_of(value));
            })) {
          break;
        }
        outermost = loop;
      }
      if (outermost == nullptr) return false;
      cfg[moved[op.result] = outermost->preheader].ops.push_back(op);
      return true;
    });
  }
  simplify(cfg);
  return !moved.empty();
}

bool hoist(Cfg& cfg) {
  hoist_arithmetic(cfg);
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    return hoist_from(cfg, structure, loop);
  });
}

bool hoist_again(Cfg& cfg) {
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    return cfg[loop.header].mark.planned().hoists && hoist_from(cfg, structure, loop);
  });
}

}  // namespace graft::loops
