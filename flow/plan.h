// What to do with each loop of a program, and the Cfg that comes of it.
#pragma once

#include "flow/cut.h"

namespace graft::loops {

/// By LoopMark::id.
using LoopPlans = std::vector<LoopPlan>;

struct PlanOptions {
  CutOptions cut;
  PassList prepare;  // these help whatever the plan is
  PassList plan;     // and these carry it out
};

/// A program after the passes that help whatever the plan is.
class Planner {
 public:
  struct Summary {
    int parent = -1;
    size_t children = 0;
    bool is_counted = false;
    bool has_constant_trips = false;
    bool can_jam = false;
    bool can_interchange = false;
    bool can_fuse = false;
    size_t ops = 0;
    size_t narrow_loads = 0;
    double trips = 0;  // for each entry
    double work = 0;   // ops in a run of the program
  };

  Planner(Cfg cfg, PlanOptions options);

  /// By LoopMark::id, as LoopPlans are.
  const std::vector<Summary>& loops() const { return loops_; }
  /// The plan that only gives each innermost loop so many copies of its body.
  LoopPlans unrolled(int factor) const;
  Cfg transformed(const LoopPlans& plan, bool has_stages) const;

 private:
  Cfg cfg_;
  PlanOptions options_;
  std::vector<Summary> loops_;
};

/// Marks where stages start, as the plans of the loops say.
void mark_stages(Cfg& cfg);

}  // namespace graft::loops
