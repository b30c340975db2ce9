#include "flow/plan.h"

#include "flow/frequencies.h"
#include "flow/simplify.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

/// Only the main copy of a loop follows the plan.
LoopPlan plan_of(const Plan& plan, const LoopMark& mark) {
  const bool is_planned = mark.id >= 0 && mark.role == LoopMark::Role::main;
  return is_planned ? plan[static_cast<size_t>(mark.id)] : LoopPlan();
}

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

Planner::Planner(Cfg cfg, const PlanOptions& options) : cfg_(std::move(cfg)), options_(options) {
  index_pointers(cfg_);
  unrotate(cfg_);
  merge_counters(cfg_);
  count_signed(cfg_);
  if (options.unrolls) unroll_fully(cfg_);
  if (options.limits.selects) {
    convert_branches(cfg_);
    flatten(cfg_);
  }
  hoist(cfg_);
  merge_counters(cfg_);  // a bound may have been a load
  count_signed(cfg_);
  promote(cfg_);
  forward(cfg_);
  drop_accesses(cfg_);
  hoist(cfg_);

  shape_loops(cfg_);
  const Structure structure(cfg_);
  const std::vector<double> frequencies = block_frequencies(cfg_);
  const auto id_of = [&](const Loop* loop) {
    return static_cast<int>(loop - structure.loops.data());
  };
  for (const Loop& loop : structure.loops) {
    cfg_[loop.header].mark = {.id = id_of(&loop), .depth = loop.depth};
    const std::optional<CountedLoop> count = structure.counted(loop);
    Summary& summary = loops_.emplace_back(Summary{loop.parent != nullptr ? id_of(loop.parent) : -1,
                                                   loop.children.empty(), count.has_value()});
    if (count) summary.trips = expected_repeats(cfg_[loop.header], count->body);
    for (const BlockId id : loop.blocks) {
      const std::vector<Instruction>& ops = cfg_[id].ops;
      summary.ops += ops.size();
      summary.work += frequencies[id] * static_cast<double>(ops.size());
      for (const Instruction& op : ops) summary.accesses += cfg_.info(op).accesses_memory() ? 1 : 0;
    }
  }
}

bool Planner::lies_in_whole(const Plan& plan, int id) const {
  for (; id >= 0; id = loops_[static_cast<size_t>(id)].parent) {
    if (plan[static_cast<size_t>(id)].whole) return true;
  }
  return false;
}

Cfg Planner::transformed(const Plan& plan, bool has_stages) const {
  Cfg cfg = cfg_;
  if (unroll(cfg, [&](const LoopMark& mark) { return plan_of(plan, mark).unroll; })) {
    unroll_fully(cfg);
    drop_accesses(cfg);
    hoist_arithmetic(cfg);
  }
  const auto is_unswitched = [&](const LoopMark& mark) { return plan_of(plan, mark).unswitched; };
  if (has_stages && unswitch(cfg, is_unswitched)) hoist(cfg);
  split_sums(cfg, options_.reassociates);
  share_indices(cfg, [&](const LoopMark& mark) {
    const bool shares_stage = mark.role != LoopMark::Role::fallback && lies_in_whole(plan, mark.id);
    return has_stages && !shares_stage && !plan_of(plan, mark).leads;
  });
  return cfg;
}

void Planner::mark_stages(Cfg& cfg, const Plan& plan) const {
  const auto is_stage = [&](const Loop& loop) {
    return loop.children.empty() || plan_of(plan, cfg[loop.header].mark).whole;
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
      const LoopPlan chosen = plan_of(plan, cfg[loop.header].mark);
      for (const Edge exit : loop.exits) {
        cfg[cfg[exit.from].jumps[exit.jump].to].starts_stage |= !chosen.trails;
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
