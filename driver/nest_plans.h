// The plans for one nest of loops that are a step away from another.
#pragma once

#include "arch/array.h"
#include "flow/plan.h"

namespace graft {

class NestPlans {
 public:
  /// The nest is an innermost loop and those around it.
  NestPlans(const loops::Planner& planner, int innermost, const Array& array);

  /// Plans that differ too much to be reached from each other by small gains. Other loops keep what
  /// `others` has for them.
  std::vector<loops::LoopPlans> starts(const loops::LoopPlans& others) const;
  /// With other numbers of copies.
  std::vector<loops::LoopPlans> resized(const loops::LoopPlans& plan) const;
  /// With one of the other steps taken, or taken back.
  std::vector<loops::LoopPlans> varied(const loops::LoopPlans& plan) const;

 private:
  const loops::Planner::Summary& loop(size_t level) const { return loops_[nest_[level]]; }
  /// The level of the innermost loop that the plan leaves.
  size_t bottom(const loops::LoopPlans& plan) const;
  std::vector<int> factors(size_t level) const;
  bool is_too_large(const loops::LoopPlans& plan) const;
  void set_stage(loops::LoopPlans& plan, size_t level) const;

  const std::vector<loops::Planner::Summary>& loops_;
  const Array& array_;
  std::vector<size_t> nest_;  // the loops by level, from the inside out
};

}  // namespace graft
