#include "flow/plan.h"

#include <cassert>

#include "flow/accesses.h"
#include "flow/narrow.h"

namespace graft::loops {
namespace {

/// The earliest block that leads to the loop without passing another loop or a test of its parent.
BlockId start_of_lead(const Structure& structure, const Loop& loop) {
  BlockId start = loop.preheader;
  for (BlockId above = 0; start != 0; start = above) {
    above = structure.parent[start];
    if (structure.innermost[above] != loop.parent || structure.entering[start].size() > 1 ||
        (loop.parent != nullptr && above == loop.parent->header)) {
      break;
    }
  }
  return start;
}

bool has_unmarked_trip(const Cfg& cfg, const Loop& loop) {
  std::vector<bool> reached(cfg.size());
  reached[loop.header] = true;
  for (const BlockId id : loop.blocks) {
    reached[id] = reached[id] && !cfg[id].starts_stage;
    for (const Jump& jump : cfg[id].jumps) {
      if (reached[id] && jump.to > id) reached[jump.to] = true;
    }
  }
  return reached[loop.latch.from];
}

}  // namespace

Planner::Planner(Cfg cfg, PlanOptions options)
    : cfg_(std::move(cfg)), options_(std::move(options)) {
  run_passes(options_.prepare, cfg_, options_.cut.allowed);
  narrow(cfg_, options_.cut.allowed.datapath);  // passes count in 64 bits, and may divide
  shape_loops(cfg_);
  const Structure structure(cfg_);
  const Accesses accesses(structure);
  const std::vector<double> frequencies = block_frequencies(cfg_);
  const auto id_of = [&](const Loop* loop) {
    return static_cast<int>(loop - structure.loops.data());
  };
  for (const Loop& loop : structure.loops) {
    LoopMark& mark = cfg_[loop.header].mark;
    mark = {.id = id_of(&loop), .depth = loop.depth, .has_ivdep = mark.has_ivdep};
    const std::optional<CountedLoop> count = structure.counted(loop);
    Summary& summary = loops_.emplace_back(
        Summary{.parent = loop.parent != nullptr ? id_of(loop.parent) : -1,
                .children = loop.children.size(),
                .is_counted = count.has_value(),
                .has_constant_trips = structure.constant_trips(loop).has_value(),
                .can_jam = can_jam(structure, accesses, loop, 2),
                .can_interchange = can_interchange(structure, accesses, loop),
                .can_fuse = fusible_successor(structure, accesses, loop) != nullptr});
    if (count) summary.trips = expected_repeats(cfg_[loop.header], count->body);
    for (const BlockId id : loop.blocks) {
      const std::vector<Instruction>& ops = cfg_[id].ops;
      summary.ops += ops.size();
      summary.work += frequencies[id] * static_cast<double>(ops.size());
      for (const Instruction& op : ops)
        summary.narrow_loads += is_load(op.op()) && op.node.type.width() < 32 ? 1 : 0;
    }
  }
}

LoopPlans Planner::unrolled(int factor) const {
  LoopPlans plan;
  for (const Summary& loop : loops_) plan.push_back({.unroll = loop.children == 0 ? factor : 1});
  return plan;
}

Cfg Planner::transformed(const LoopPlans& plan, bool has_stages) const {
  assert(plan.size() == loops_.size());
  Cfg cfg = cfg_;
  for (Block& block : cfg.blocks) {
    if (block.mark.id < 0) continue;
    block.mark.plan = plan[static_cast<size_t>(block.mark.id)];
    for (int id = block.mark.id; id >= 0; id = loops_[static_cast<size_t>(id)].parent) {
      const LoopPlan& around = plan[static_cast<size_t>(id)];
      block.mark.shares_stage |= around.whole;
      // The promise is of this loop's own trips, and these steps give it others.
      if (around.interchanges || (id != block.mark.id && around.unroll > 1))
        block.mark.has_ivdep = false;
    }
  }
  PassOptions allowed = options_.cut.allowed;
  allowed.has_stages = has_stages;
  run_passes(options_.plan, cfg, allowed);
  narrow(cfg, allowed.datapath);
  return cfg;
}

void mark_stages(Cfg& cfg) {
  const auto is_stage = [&](const Loop& loop) {
    return loop.children.empty() || cfg[loop.header].mark.planned().whole;
  };
  const auto lies_in_stage = [&](const Loop& loop) {
    const Loop* around = loop.parent;
    while (around != nullptr && !is_stage(*around)) around = around->parent;
    return around != nullptr;
  };
  shape_loops(cfg);
  {
    const Structure structure(cfg);
    for (const Loop& loop : structure.loops) {
      if (lies_in_stage(loop)) continue;
      const LoopPlan chosen = cfg[loop.header].mark.planned();
      for (const Edge exit : loop.exits) {
        cfg[cfg.jump_of(exit).to].starts_stage |= !chosen.trails;
      }
      if (!is_stage(loop)) continue;
      const BlockId start =
          chosen.leads ? start_of_lead(structure, loop) : cfg.split_edge(loop.preheader, 0);
      cfg[start].starts_stage = start != 0;
    }
  }
  complete_marks(cfg);
  const Structure structure(cfg);
  for (const Loop& loop : structure.loops) {
    if (!is_stage(loop) && !lies_in_stage(loop) && has_unmarked_trip(cfg, loop)) {
      mark_each_trip(cfg, structure, loop);
    }
  }
}

}  // namespace graft::loops
