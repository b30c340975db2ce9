// A kernel on a fabric: where each task may run, and which IIs are out of reach.
#pragma once

#include <string>
#include <vector>

#include "arch/mapper.h"
#include "arch/search/fabric.h"
#include "arch/search/task_graph.h"

namespace graft::search {

/// Tasks that have too few tiles between them for any II below `ii`.
struct TileShortage {
  int ii = 1;
  std::vector<int> tasks;
  int tiles = 0;
};

/// A value whose users cannot all run soon enough after it at any II below `ii`.
struct Crowding {
  int ii = 1;
  int task = -1;
  int users = 0;  // that must run within `cycles` of it, at II `ii - 1`
  int cycles = 0;
  int places = 0;  // that are so near
};

class Problem {
 public:
  Problem(const TaskGraph& work, const Array& array, int side = Array::kMaxSide);

  const TaskGraph& kernel;
  Fabric fabric;
  /// Why no II will do, and the task concerned. If there is one, nothing below is set.
  std::string obstacle;
  int blocked_task = -1;

  /// The kernel's, where a wire's delay includes the least distance between its units.
  std::vector<Dependence> dependences;
  std::vector<std::vector<int>> nets;
  Recurrence recurrence;  // of those dependences
  TileShortage shortage;
  TileShortage pin_shortage;   // at II 1, where each input needs a link of its own
  TileShortage held_shortage;  // of an unpipelined unit, which each task holds for all its cycles
  Crowding crowding;
  IIBound bound;

  bool admits(int ii) const { return obstacle.empty() && ii >= bound.ii; }
  const TileSet& tiles_for(int task, int ii) const {
    return ii == 1 ? allowed_at_one_[task] : allowed_[task];
  }
  /// Whether this II would fill every slot of some tiles, and the latencies do not allow that.
  bool finishes_collide(int ii) const;
  /// No schedule at this II returns in fewer cycles.
  int least_length(int ii) const;

 private:
  bool find_units();
  bool require_ports();
  bool require_paths();
  void add_distances();
  void count_held_units();
  void count_pins();
  bool crowded(int ii);
  int places_within(int task, int cycles, int ii) const;
  bool block(int task, std::string reason);

  std::vector<TileSet> allowed_;
  std::vector<TileSet> allowed_at_one_;
};

/// Where and when each task issues.
struct Schedule {
  int ii = 0;
  std::vector<int> sites;
  std::vector<int> times;
};

/// How many more values are under way in the busiest slot than there are links and registers.
int excess_values(const Problem& problem, const Schedule& schedule);

}  // namespace graft::search
