// Timing-driven simulated annealing, as in FPGA placers.
//
// Timing a run is too slow to do for each move. So the annealer minimises a weighted sum of the
// queues' delays, and times the run once for each temperature: a queue on the longest paths gains
// weight, and the others slowly lose it. A last descent times every move of a critical op exactly.
// Queues count as longer than they are by the buffers that may follow. Every move keeps the
// placement legal: one op and a limited number of flow ops on each tile.
#include "arch/spatial/layout.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "engine/analysis/recurrences.h"
#include "support/parallel.h"
#include "support/random.h"

namespace graft::spatial {
namespace {

constexpr int kTemperatures = 48;
constexpr double kMovesPerCell = 40;  // at each temperature
constexpr double kColdest = 0.04;
constexpr double kLinkCost = 0.15;  // in cycles
constexpr double kWeightKept = 0.85;
constexpr double kRecurrenceWeight = 0.15;  // for each token, before any timing
constexpr double kTimedFirings = 1.5e6;     // the budget of the last descent
constexpr double kTimedMovesPerCell = 60;
constexpr int kBuffersAssumed = 3;

class Annealer {
 public:
  Annealer(const Floor& floor, Profile& profile, Sites sites, const AnnealOptions& options)
      : floor_(floor),
        netlist_(floor.netlist),
        profile_(profile),
        options_(options),
        random_(options.seed),
        sites_(std::move(sites)),
        weights_(netlist_.queues.size()),
        queues_(netlist_.queues.size()) {
    seat_all();
    const int flow_ops = netlist_.flow_ops();
    const auto spare = std::ssize(floor.tiles) * floor.limits.flow_ops_per_tile - flow_ops;
    stages_ = spare * 8 >= flow_ops ? 1 + kBuffersAssumed : 1;
    weigh_recurrences();
  }

  Annealed run() {
    const double hottest = 1 + *std::ranges::max_element(prior_);
    const auto moves = static_cast<int>(kMovesPerCell * options_.effort * sites_.size()) + 1;
    Sites best = sites_;
    double least = HUGE_VAL;
    for (int step = 0; step < kTemperatures; ++step) {
      throw_if_interrupted();
      const double heat = hottest * std::pow(kColdest / hottest, step / (kTemperatures - 1.0));
      const double cost = exact_cost();
      if (cost < least) std::tie(least, best) = std::pair(cost, sites_);
      reweigh();
      for (int i = 0; i < moves; ++i) try_weighted_move(heat);
    }
    if (least < exact_cost()) {
      sites_ = std::move(best);
      seat_all();
    }
    descend();
    return {sites_, weights_};
  }

 private:
  struct Shift {
    uint32_t cell;
    int tile;
  };

  void seat_all() {
    holders_.assign(floor_.array.tiles.size(), {});
    for (uint32_t cell = 0; cell < sites_.size(); ++cell) holders_[sites_[cell]].push_back(cell);
  }

  /// This also serves the loops that run longer in use than in the profile, or only there.
  void weigh_recurrences() {
    Arcs arcs;
    for (const Netlist::Queue& queue : netlist_.queues) arcs.emplace_back(queue.from, queue.to);
    const auto components = strong_components(static_cast<uint32_t>(sites_.size()), arcs);
    for (uint32_t queue = 0; queue < arcs.size(); ++queue) {
      const bool cyclic = components[arcs[queue].first] == components[arcs[queue].second];
      const double tokens = std::max<double>(8, static_cast<double>(profile_.tokens(queue)));
      prior_.push_back(cyclic ? options_.speed * kRecurrenceWeight * tokens : 0);
    }
    weights_ = prior_;
    prior_.push_back(0);  // so that there is a largest
  }

  void reweigh() {
    const Timing::Criticality critical = profile_.criticality(queues_.size());
    for (size_t queue = 0; queue < weights_.size(); ++queue) {
      const double wanted = prior_[queue] + 2 * options_.speed * critical.token[queue];
      const double kept = wanted > weights_[queue] ? 0.5 : kWeightKept;
      weights_[queue] = kept * weights_[queue] + (1 - kept) * wanted;
    }
  }

  int length(uint32_t queue) const {
    return floor_.distance(sites_[netlist_.queues[queue].from], sites_[netlist_.queues[queue].to]);
  }

  double wire_cost(uint32_t queue, int links) const {
    const bool crowds = links > 0 && !options_.crowding.empty();
    return kLinkCost * links + (crowds ? options_.crowding[sites_[netlist_.queues[queue].to]] : 0);
  }

  double exact_cost() {
    double wires = 0;
    for (uint32_t queue = 0; queue < queues_.size(); ++queue) {
      const int links = length(queue);
      queues_[queue] = {netlist_.delay(queue, links), stages_ * floor_.limits.queue_depth + links};
      wires += wire_cost(queue, links) + prior_[queue] * queues_[queue].delay;
    }
    return options_.speed * profile_.cycles(queues_) + wires;
  }

  /// A queue between two cells of the move counts from its reader only.
  double weighted_cost_of_move() const {
    double cost = 0;
    const auto add = [&](uint32_t queue) {
      const int links = length(queue);
      cost += weights_[queue] * netlist_.delay(queue, links) + wire_cost(queue, links);
    };
    for (const Shift& shift : move_) {
      for (const uint32_t queue : netlist_.cells[shift.cell].inputs) add(queue);
      for (const uint32_t queue : netlist_.cells[shift.cell].outputs) {
        const uint32_t reader = netlist_.queues[queue].to;
        if (std::ranges::find(move_, reader, &Shift::cell) == move_.end()) add(queue);
      }
    }
    return cost;
  }

  template <typename Items>
  auto any_of(const Items& items) {
    return items[random_.below(items.size())];
  }

  /// Mostly a tile at or near an op to which the cell is wired.
  int tile_for(uint32_t cell) {
    const Netlist::Cell& moved = netlist_.cells[cell];
    const size_t wires = moved.inputs.size() + moved.outputs.size();
    if (wires == 0 || random_.one_in(12)) return any_of(floor_.tiles);
    const size_t wire = random_.below(wires + 1);
    int tile = sites_[wire == wires ? cell
                      : wire < moved.inputs.size()
                          ? netlist_.queues[moved.inputs[wire]].from
                          : netlist_.queues[moved.outputs[wire - moved.inputs.size()]].to];
    for (int steps = random_.between(moved.flow ? 0 : 1, 2); steps > 0; --steps) {
      if (!floor_.links_of[tile].empty())
        tile = floor_.array.links[any_of(floor_.links_of[tile])].to;
    }
    return tile;
  }

  /// Moves the cell, and another back if need be, or swaps all that two tiles hold.
  bool propose(uint32_t cell) {
    const int from = sites_[cell];
    const int to = tile_for(cell);
    if (from == to) return false;
    move_.clear();
    if (random_.one_in(3)) {
      for (const uint32_t held : holders_[from]) move_.push_back({held, to});
      for (const uint32_t held : holders_[to]) move_.push_back({held, from});
    } else {
      const bool flow = netlist_.cells[cell].flow;
      move_.push_back({cell, to});
      const int room = flow ? floor_.limits.flow_ops_per_tile : 1;
      int slot = static_cast<int>(random_.below(room));
      for (const uint32_t held : holders_[to]) {
        if (netlist_.cells[held].flow == flow && slot-- == 0) move_.push_back({held, from});
      }
    }
    return std::ranges::all_of(move_,
                               [&](Shift shift) { return floor_.allows(shift.cell, shift.tile); });
  }

  /// Doing this twice undoes it.
  void swap_sites() {
    for (Shift& shift : move_) std::swap(sites_[shift.cell], shift.tile);
  }

  void keep_move() {
    for (const Shift& shift : move_) std::erase(holders_[shift.tile], shift.cell);
    for (const Shift& shift : move_) {
      holders_[sites_[shift.cell]].push_back(shift.cell);
      assert(std::ssize(holders_[sites_[shift.cell]]) <= 1 + floor_.limits.flow_ops_per_tile);
    }
  }

  /// How much worse a move may make things.
  double tolerance(double heat) {
    return -heat * std::log((random_.below(1 << 20) + 1.0) / (1 << 20));
  }

  void try_weighted_move(double heat) {
    if (!propose(random_.below(sites_.size()))) return;
    const double before = weighted_cost_of_move();
    swap_sites();
    const double rise = weighted_cost_of_move() - before;
    rise <= 0 || (rise < 10 * heat && rise < tolerance(heat)) ? keep_move() : swap_sites();
  }

  /// The ends of the queues that are critical, and longer than they must be.
  std::vector<uint32_t> critical_cells() const {
    const Timing::Criticality critical = profile_.criticality(queues_.size());
    std::vector<uint32_t> cells;
    for (uint32_t queue = 0; queue < queues_.size(); ++queue) {
      if (queues_[queue].delay == netlist_.delay(queue, 0)) continue;
      const int copies = static_cast<int>(std::ceil(std::log2(1 + critical.token[queue])));
      cells.insert(cells.end(), copies, netlist_.queues[queue].from);
      cells.insert(cells.end(), copies, netlist_.queues[queue].to);
    }
    return cells;
  }

  void descend() {
    if (options_.speed == 0 || profile_.firings() == 0) return;
    const double affordable = kTimedFirings / static_cast<double>(profile_.firings());
    const double moves = options_.effort * std::min(affordable, kTimedMovesPerCell * sites_.size());
    double cost = exact_cost();
    std::vector<uint32_t> critical = critical_cells();
    for (int tried = 0, timed = 0; timed < moves && tried < 8 * moves && !critical.empty();
         ++tried) {
      if (!propose(any_of(critical))) continue;
      // A move that tears a heavy recurrence apart is not worth timing.
      const double before = weighted_cost_of_move();
      swap_sites();
      const bool hopeless = weighted_cost_of_move() - before > 0.2 * cost;
      timed += hopeless ? 0 : 1;
      const double after = hopeless ? HUGE_VAL : exact_cost();
      if (after > cost + 2 * kLinkCost * (1 - timed / moves)) {
        swap_sites();
        continue;
      }
      keep_move();
      cost = after;
      critical = critical_cells();
    }
  }

  const Floor& floor_;
  const Netlist& netlist_;
  Profile& profile_;
  const AnnealOptions& options_;
  Random random_;
  Sites sites_;
  std::vector<std::vector<uint32_t>> holders_;  // the cells on each tile
  std::vector<double> prior_;
  std::vector<double> weights_;
  std::vector<QueueTiming> queues_;
  int stages_ = 1;
  std::vector<Shift> move_;
};

}  // namespace

Annealed anneal(const Floor& floor, Profile& profile, Sites sites, const AnnealOptions& options) {
  if (sites.empty()) return {};
  return Annealer(floor, profile, std::move(sites), options).run();
}

}  // namespace graft::spatial
