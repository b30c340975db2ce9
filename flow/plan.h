// What to do with each loop of a program, and the Cfg that comes of it.
#pragma once

#include "flow/cut.h"

namespace graft::loops {

/// By default an innermost loop is a stage of its own, and the code between such loops is others.
struct LoopPlan {
  int unroll = 1;
  bool whole = false;       // it is one stage with the loops in it
  bool unswitched = false;  // it has a copy for the likely outcome of tests that it does not change
  bool leads = false;       // its stage has the code before it too
  bool trails = false;      // and the code after it

  auto operator<=>(const LoopPlan&) const = default;
};

using Plan = std::vector<LoopPlan>;

struct PlanOptions {
  StageLimits limits;
  bool has_stages = true;
  bool unrolls = true;  // short loops go
  bool reassociates = false;
};

/// A program after the passes that help whatever the plan is.
class Planner {
 public:
  struct Summary {
    int parent = -1;
    bool is_innermost = true;
    bool is_counted = false;
    size_t ops = 0;
    size_t accesses = 0;
    double trips = 0;  // for each entry
    double work = 0;   // ops in a run of the program
  };

  Planner(Cfg cfg, const PlanOptions& options);

  /// By LoopMark::id, as a Plan is.
  const std::vector<Summary>& loops() const { return loops_; }
  Cfg transformed(const Plan& plan, bool has_stages) const;
  void mark_stages(Cfg& cfg, const Plan& plan) const;

 private:
  bool lies_in_whole(const Plan& plan, int id) const;

  Cfg cfg_;
  PlanOptions options_;
  std::vector<Summary> loops_;
};

}  // namespace graft::loops
