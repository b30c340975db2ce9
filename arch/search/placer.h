// Places tasks in space and time by annealing, with only a table of distances.
//
// No two tasks ever share a tile's issue slot. A dependence may be broken, at a penalty that grows
// for as long as it stays so. What is minimised besides stands for the routes to come: their
// length in links and in cycles, most of all on the way to the return.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "arch/search/problem.h"
#include "engine/support/random.h"

namespace graft::search {

class Placer {
 public:
  /// One that is `sparing` of links and registers finds routable schedules more often, and longer
  /// ones.
  Placer(const Problem& problem, int ii, uint64_t seed, bool sparing);

  /// Makes a first placement, around the tasks that have a site in `core` if that is given.
  /// False if the tasks did not fit.
  bool start(const Schedule* core);

  /// Returns whether it ends on a schedule that keeps every dependence.
  bool anneal(int sweeps);

  /// From now on little counts but how long each value lives.
  void save_registers() { saving_registers_ = true; }

  /// Makes the present places of these wires' ends dearer, and lets the tasks there settle anew.

  void loosen(std::span<const int> wires);

  /// Its times are positive, but do not start at 0.
  Schedule schedule() const;

 private:
  struct Edge {
    int from = 0;
    int to = 0;
    int offset = 0;  // the least difference of times, less the transit of a wire
    bool wire = false;
    int per_cycle = 0;
    int per_link = 0;
    int penalty = 0;
    int cost = 0;
  };
  struct Spot {
    int site = -1;
    int time = 0;
  };

  struct Surcharge {
    int cell = 0;
    int cost = 0;
  };

  int slot(int time) const {
    return static_cast<int>((time + origin_) % static_cast<unsigned>(ii_));
  }
  int cell(Spot spot) const { return spot.site * ii_ + slot(spot.time); }
  int finish_cell(int task, Spot spot) const {
    return cell({spot.site, spot.time + problem_.kernel.tasks[task].latency - 1});
  }
  bool allowed(int task, int site) const { return problem_.tiles_for(task, ii_)[site]; }
  int slack(const Edge& edge) const;
  int cost(const Edge& edge) const;
  void weigh_edges(bool sparing);

  std::vector<int> target_times() const;
  void adopt(const Schedule& core, std::vector<int>& targets);
  bool place_greedily(int task, int target);
  int evict_for(int task);
  void occupy(int task, int change);

  std::pair<int, int> window(int task, int site) const;
  int pick_site(int task);
  int pick_time(int task, int site);
  int time_in_slot(int task, Spot spot) const;
  int change_around(int task, int skipped) const;
  int finish_change(int task, Spot from, Spot to);
  void refresh(int task);
  int surcharge(int task, Spot spot) const;
  int tolerance();
  void try_move(int task);
  void try_shift(int task);
  bool gather(int task, int step);
  void weigh_lifetimes();
  bool review();
  int64_t total_cost() const;
  void restore(const std::vector<Spot>& spots);

  const Problem& problem_;
  const Fabric& fabric_;
  int ii_;
  unsigned origin_;  // a multiple of II that makes every time positive
  Random random_;
  bool mixed_latencies_ = false;
  bool saving_registers_ = false;
  int temperature_ = 0;

  std::vector<Edge> edges_;  // as Problem::dependences
  std::vector<std::vector<int>> incident_;
  std::vector<Spot> spots_;
  std::vector<int> issuing_;    // by cell: a task, or -1
  std::vector<int> finishing_;  // by cell: how many tasks
  std::vector<int> finish_penalty_;
  std::vector<std::vector<Surcharge>> surcharges_;  // by task
  std::vector<int> troubled_;  // the tasks that broke a constraint at the last review

  std::vector<int> group_;  // the tasks of a shift
  std::vector<uint8_t> in_group_;
};

}  // namespace graft::search
