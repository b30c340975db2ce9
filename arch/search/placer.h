// Places tasks in space and time by annealing, with only a table of distances.
//
// No two tasks ever share a tile's issue slot. A dependence or a tie may be broken, and a tile's
// output or unpipelined unit claimed twice, at a penalty that grows for as long as it stays so.
// What is minimised besides stands for the routes to come: their length in links and in cycles,
// most of all on the way to the return. On a scratchpad, accesses that would collide in one slot
// cost too.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "arch/search/bank_model.h"
#include "arch/search/problem.h"
#include "support/random.h"

namespace graft::search {

class Placer {
 public:
  /// One that is `sparing` of links and registers finds routable schedules more often, and longer
  /// ones.
  Placer(const Problem& problem, std::span<const Tie> ties, const BankModel& banks, int ii,
         uint64_t seed, bool sparing);

  /// Makes a first placement, around the tasks that have a site in `core` if that is given.
  /// False if the tasks did not fit.
  bool start(const Schedule* core);

  /// Returns whether it ends on a schedule that keeps every dependence. Until it has one, it puts
  /// up with about `endurance` sweeps in which the average tie is broken, and is then jammed.
  bool anneal(int sweeps, int endurance = INT_MAX);
  bool is_jammed() const { return breaks_left_ < 0; }

  /// From now on little counts but how long each value lives.
  void save_registers() { saving_registers_ = true; }

  /// Makes the present places of these wires' ends dearer, and lets the tasks there settle anew.
  void loosen(std::span<const int> wires);

  /// Its times are positive, but do not start at 0.
  Schedule schedule() const;

 private:
  struct WeightedEdge {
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

  /// A cycle in which a task holds its tile's output or one of its unpipelined units.
  struct Hold {
    int first_cell = 0;  // of that resource, in `holders_`
    int delay = 0;       // after the issue
  };
  struct TieState {
    int penalty = 0;
    int cost = 0;
    Tie::Option nearest;  // to holding, when the cost was set
  };

  int slot(int time) const {
    return static_cast<int>((time + origin_) % static_cast<unsigned>(ii_));
  }
  int cell(Spot spot) const { return spot.site * ii_ + slot(spot.time); }
  int held_cell(Hold hold, Spot spot) const {
    return hold.first_cell + cell({spot.site, spot.time + hold.delay});
  }
  bool allowed(int task, int site) const { return problem_.tiles_for(task, ii_)[site]; }
  int slack(const WeightedEdge& edge) const;
  int cost(const WeightedEdge& edge) const;
  /// The links and cycles by which an option fails to hold.
  int miss(Tie::Option option) const;
  bool joins(int tie, int task) const {
    return task >= 0 && std::ranges::binary_search(ties_[tie].tasks, task);
  }
  TieState judged(int tie) const;
  void weigh_edges(bool sparing);
  void list_holds();

  std::vector<int> target_times() const;
  void adopt(const Schedule& core, std::vector<int>& targets);
  bool place_greedily(int task, int target);
  int evict_for(int task);
  void occupy(int task, int change);

  std::pair<int, int> window(int task, int site) const;
  int pick_site(int task);
  int pick_time(int task, int site);
  int time_in_slot(int task, Spot spot) const;
  int change_around(int task, int skipped);
  bool accepts(int change, bool is_shift);
  int hold_change(int task, Spot from, Spot to);
  void refresh(int task);
  void refresh_all();
  int surcharge(int task, Spot spot) const;
  int bank_cost(int task) const;
  void try_move(int task);
  void try_shift(int task);
  bool gather(int task, int step);
  void weigh_lifetimes();
  bool review();
  bool mend_by_rounds();
  int64_t total_cost() const;
  void restore(const std::vector<Spot>& spots);

  const Problem& problem_;
  const Fabric& fabric_;
  const BankModel& banks_;
  int ii_;
  unsigned origin_;  // a multiple of II that makes every time positive
  Random random_;
  bool has_holds_ = false;  // false if no two tasks with different issue slots can collide
  bool saving_registers_ = false;
  int temperature_ = 0;
  int64_t breaks_left_ = 0;

  std::vector<WeightedEdge> edges_;  // as Problem::dependences
  std::vector<std::vector<int>> incident_;
  std::vector<Spot> spots_;
  std::vector<int> issuing_;              // by cell: a task, or -1
  std::vector<std::vector<Hold>> holds_;  // by task
  std::vector<int> holders_;              // by resource and cell: how many tasks
  std::vector<int> hold_penalty_;
  std::span<const Tie> ties_;
  std::vector<TieState> tie_states_;
  std::vector<std::vector<int>> ties_of_;       // by task
  std::vector<std::map<int, int>> surcharges_;  // by task and cell
  std::vector<int> troubled_;  // the tasks that broke a constraint at the last review

  std::vector<int> group_;  // the tasks of a shift
  std::vector<uint8_t> in_group_;
  std::vector<std::pair<int, int>> moved_;  // what `change_around` was given since `accepts`
};

}  // namespace graft::search
