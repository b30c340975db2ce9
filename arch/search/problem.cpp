// A tile is denied to a task only if no mapping could put it there, and the bound on II rises only
// by a count that holds for every mapping. So an II below the bound is impossible, and each count
// leaves a witness that a report can name. The bound from units is a bipartite matching of tasks to
// slots: when no augmenting path finds room, the tiles that were reached have fewer slots than
// there are tasks confined to them (Hall's theorem).
#include "arch/search/problem.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cassert>
#include <map>
#include <numeric>
#include <set>

#include "arch/fit.h"

namespace graft::search {
namespace {

/// Tasks grouped by the tiles that they may use.
struct Classes {
  explicit Classes(const std::vector<TileSet>& allowed) {
    for (const TileSet& set : allowed) {
      const auto found = std::find(tiles.begin(), tiles.end(), set);
      of_task.push_back(static_cast<int>(found - tiles.begin()));
      if (found == tiles.end()) tiles.push_back(set);
    }
  }

  std::vector<TileSet> tiles;
  std::vector<int> of_task;
};

/// Shares tasks out among tiles by augmenting paths, and raises II whenever one finds no room.
class SlotMatching {
 public:
  SlotMatching(const std::vector<TileSet>& allowed, int sites)
      : classes_(allowed),
        sites_(sites),
        load_(sites),
        held_(classes_.tiles.size(), std::vector<int>(sites)) {}

  TileShortage run() {
    TileSet full;
    for (const int group : classes_.of_task) {
      for (; !add(group); ++ii_) full = reached_;
    }
    TileShortage shortage{ii_, {}, static_cast<int>(full.count())};
    for (int task = 0; task < std::ssize(classes_.of_task); ++task) {
      if ((classes_.tiles[classes_.of_task[task]] & ~full).none()) shortage.tasks.push_back(task);
    }
    assert(ii_ == 1 || std::ssize(shortage.tasks) > int64_t{shortage.tiles} * (ii_ - 1));
    return shortage;
  }

 private:
  /// A task of `group` leaves `site`, to make room for one of the move `cause`.
  struct Reassignment {
    int group;
    int site;
    int cause;
  };

  bool add(int group) {
    reached_.reset();
    moves_.assign(1, {group, -1, -1});
    for (int move = 0; move < std::ssize(moves_); ++move) {
      for (int site = 0; site < sites_; ++site) {
        if (!classes_.tiles[moves_[move].group][site] || reached_[site]) continue;
        reached_[site] = true;
        if (load_[site] < ii_) {
          apply(move, site);
          return true;
        }
        for (int other = 0; other < std::ssize(held_); ++other) {
          if (held_[other][site] > 0 &&
              std::ranges::count(moves_, other, &Reassignment::group) == 0) {
            moves_.push_back({other, site, move});
          }
        }
      }
    }
    return false;
  }

  void apply(int move, int site) {
    ++load_[site];
    for (; move >= 0; move = moves_[move].cause) {
      ++held_[moves_[move].group][site];
      site = moves_[move].site;
      if (site >= 0) --held_[moves_[move].group][site];
    }
  }

  Classes classes_;
  int sites_;
  int ii_ = 1;
  std::vector<int> load_;
  std::vector<std::vector<int>> held_;  // by class and site
  std::vector<Reassignment> moves_;
  TileSet reached_;
};

std::string tile_names(const Fabric& fabric, const TileSet& set) {
  constexpr size_t kShown = 4;
  std::vector<std::string> names;
  for (int site = 0; site < fabric.size() && names.size() < kShown; ++site) {
    if (set[site])
      names.push_back(fmt::format("({}, {})", fabric.tile(site).x, fabric.tile(site).y));
  }
  return fmt::format("tile{} {}{}", set.count() == 1 ? "" : "s", fmt::join(names, ", "),
                     set.count() > kShown ? fmt::format(" and {} more", set.count() - kShown) : "");
}

}  // namespace

Problem::Problem(const TaskGraph& work, const Array& array, int side)
    : kernel(work), fabric(array, side), dependences(work.dependences), nets(work.nets()) {
  if (!find_units() || !require_paths() || !require_ports()) return;
  recurrence = slowest_recurrence(kernel.size(), dependences);
  bound.recurrence = recurrence.ii();
  add_distances();
  if (!obstacle.empty()) return;
  shortage = SlotMatching(allowed_, fabric.size()).run();
  count_held_units();
  bound.resource = std::max(shortage.ii, held_shortage.ii);
  bound.ii = std::max(recurrence.ii(), bound.resource);
  count_pins();
  if (finishes_collide(bound.ii)) ++bound.ii;
  while (bound.ii <= Array::kMaxControlItems && crowded(bound.ii)) ++bound.ii;
}

bool Problem::block(int task, std::string reason) {
  blocked_task = task;
  obstacle = std::move(reason);
  return false;
}

bool Problem::find_units() {
  if (const auto found = misfits(*kernel.graph, *fabric.array); !found.empty()) {
    const auto task = std::ranges::find(kernel.tasks, found[0].node, &Task::node);
    return block(static_cast<int>(task - kernel.tasks.begin()),
                 describe(found[0], *kernel.graph, *fabric.array));
  }
  std::map<Op, TileSet> by_op;
  for (int task = 0; task < kernel.size(); ++task) {
    const NodeId node = kernel.tasks[task].node;
    const auto [entry, fresh] = by_op.try_emplace(kernel.tasks[task].op);
    for (int site = 0; fresh && site < fabric.size(); ++site) {
      entry->second[site] = fabric.tile(site).runs(kernel.graph->info(node));
    }
    if (entry->second.none()) {
      return block(task, describe({node, Misfit::Kind::unit}, *kernel.graph, *fabric.array));
    }
    allowed_.push_back(entry->second);
  }
  return true;
}

/// All of an op's inputs arrive in one cycle, each by a link or a read port of its own.
bool Problem::require_ports() {
  std::vector<int> inputs(kernel.size());
  for (const Dependence& edge : dependences) inputs[edge.to] += edge.is_wire() ? 1 : 0;
  for (int task = 0; task < kernel.size(); ++task) {
    int most = 0;
    for (int site = 0; site < fabric.size(); ++site) {
      if (!allowed_[task][site]) continue;
      const int ports = fabric.sites[site].entries + fabric.sites[site].files();
      most = std::max(most, ports);
      allowed_[task][site] = ports >= inputs[task];
    }
    if (allowed_[task].any()) continue;
    return block(task, too_many_inputs(*kernel.graph, kernel.tasks[task].node, inputs[task], most));
  }
  return true;
}

/// Drops each tile from which a task could not reach its users, or be reached by its inputs.
bool Problem::require_paths() {
  if (fabric.connected) return true;
  std::vector<TileSet> reach(fabric.size());
  for (int from = 0; from < fabric.size(); ++from) {
    for (int to = 0; to < fabric.size(); ++to) {
      reach[from][to] = fabric.distance(from, to) < Fabric::kUnreachable;
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const Dependence& wire : dependences) {
      if (!wire.is_wire()) continue;
      TileSet senders;
      TileSet receivers;
      for (int site = 0; site < fabric.size(); ++site) {
        if (!allowed_[wire.from][site]) continue;
        receivers |= reach[site] & allowed_[wire.to];
        senders[site] = (reach[site] & allowed_[wire.to]).any();
      }
      if (senders.none()) {
        return block(wire.to,
                     fmt::format("{} must run on {}, and its input from {} on {}, but no "
                                 "links lead from there: the tiles cannot reach each other",
                                 kernel.graph->op_name(kernel.tasks[wire.to].node),
                                 tile_names(fabric, allowed_[wire.to]),
                                 kernel.graph->describe(kernel.tasks[wire.from].node),
                                 tile_names(fabric, allowed_[wire.from])));
      }
      changed |= senders != allowed_[wire.from] || receivers != allowed_[wire.to];
      allowed_[wire.from] = senders;
      allowed_[wire.to] = receivers;
    }
  }
  return true;
}

void Problem::add_distances() {
  const Classes classes(allowed_);
  std::map<std::pair<int, int>, int> least;
  bool longer = false;
  for (Dependence& wire : dependences) {
    if (!wire.is_wire()) continue;
    const auto [entry, fresh] = least.try_emplace(
        {classes.of_task[wire.from], classes.of_task[wire.to]}, Fabric::kUnreachable);
    int& transit = entry->second;
    for (int from = 0; fresh && from < fabric.size() && transit > 1; ++from) {
      for (int to = 0; allowed_[wire.from][from] && to < fabric.size(); ++to) {
        if (allowed_[wire.to][to]) transit = std::min(transit, fabric.transit(from, to));
      }
    }
    if (transit == Fabric::kUnreachable) {
      block(wire.to, fmt::format("no link or register can bring {} its input from {}",
                                 kernel.graph->op_name(kernel.tasks[wire.to].node),
                                 kernel.graph->describe(kernel.tasks[wire.from].node)));
    }
    wire.delay += transit - 1;
    longer |= transit > 1;
  }
  if (longer) recurrence = slowest_recurrence(kernel.size(), dependences);
}

void Problem::count_held_units() {
  const size_t units = std::min<size_t>(fabric.array->latencies.unpipelined.size(), 64);
  for (size_t unit = 0; unit < units; ++unit) {
    TileShortage found;
    TileSet tiles;
    std::vector<int> cycles;
    for (int task = 0; task < kernel.size(); ++task) {
      if ((kernel.tasks[task].held_units >> unit & 1) == 0) continue;
      found.tasks.push_back(task);
      tiles |= allowed_[task];
      cycles.push_back(kernel.tasks[task].latency);
    }
    found.tiles = static_cast<int>(tiles.count());
    std::ranges::sort(cycles, std::greater());
    // Of the slowest n tasks, some tile has its share of the cycles, and its share of the tasks.
    for (int n = 1, total = 0; n <= std::ssize(cycles); ++n) {
      total += cycles[n - 1];
      found.ii = std::max(
          {found.ii, (total - 1) / found.tiles + 1, ((n - 1) / found.tiles + 1) * cycles[n - 1]});
    }
    if (found.ii > held_shortage.ii) held_shortage = std::move(found);
  }
}

void Problem::count_pins() {
  if (bound.ii > 1) return;
  std::set<std::pair<int, NodeId>> foreign;
  std::vector<int> inputs(kernel.size());
  for (const Dependence& edge : dependences) {
    if (edge.is_wire() && edge.from != edge.to && foreign.emplace(edge.to, edge.value).second) {
      ++inputs[edge.to];
    }
  }
  allowed_at_one_ = allowed_;
  for (int task = 0; task < kernel.size(); ++task) {
    for (int site = 0; site < fabric.size(); ++site) {
      if (fabric.sites[site].entries < inputs[task]) allowed_at_one_[task][site] = false;
    }
    if (allowed_at_one_[task].none()) pin_shortage = {2, {task}, 0};
  }
  if (pin_shortage.ii == 1) pin_shortage = SlotMatching(allowed_at_one_, fabric.size()).run();
  bound.ii = pin_shortage.ii = std::min(pin_shortage.ii, 2);
}

/// On a tile whose slots are all taken, the finishing slots are the issue slots in another order.
/// Both then have the same sum, so the extra cycles of its ops add up to a multiple of II.
bool Problem::finishes_collide(int ii) const {
  const auto collide = [&](const std::vector<int>& tasks, int tiles) {
    int extra = 0;
    for (const int task : tasks) extra += kernel.tasks[task].latency - 1;
    return std::ssize(tasks) == int64_t{tiles} * ii && extra % ii != 0;
  };
  std::vector<int> all(kernel.size());
  std::iota(all.begin(), all.end(), 0);
  return collide(all, fabric.size()) || collide(shortage.tasks, shortage.tiles);
}

/// The most ops that can use a task's result within so many cycles.
int Problem::places_within(int task, int cycles, int ii) const {
  int most = 0;
  for (int from = 0; from < fabric.size(); ++from) {
    int places = 0;
    for (int to = 0; allowed_[task][from] && to < fabric.size(); ++to) {
      places += std::clamp(cycles - fabric.transit(from, to) + 1, 0, ii);
    }
    most = std::max(most, places);
  }
  return most;
}

bool Problem::crowded(int ii) {
  for (const std::vector<int>& net : nets) {
    const int task = dependences[net[0]].from;
    if (net.size() < 3 || std::ssize(net) <= places_within(task, 1, ii)) continue;
    std::vector<int> tails(kernel.size(), kNoPath);
    tails[task] = 0;
    extend_backwards(dependences, ii, tails);
    std::map<int, int> deadlines;  // by user: the most cycles that the value has to get there
    for (const int i : net) {
      const Dependence& wire = dependences[i];
      if (tails[wire.to] == kNoPath) continue;
      const int cycles = wire.rounds * ii - tails[wire.to] - kernel.tasks[task].latency + 1;
      int& deadline = deadlines.try_emplace(wire.to, cycles).first->second;
      deadline = std::min(deadline, cycles);
    }
    std::vector<int> sorted;
    for (const auto& entry : deadlines) sorted.push_back(entry.second);
    std::sort(sorted.begin(), sorted.end());
    for (int users = 1; users <= std::ssize(sorted); ++users) {
      const int cycles = sorted[users - 1];
      if (users < std::ssize(sorted) && sorted[users] == cycles) continue;
      const int places = places_within(task, cycles, ii);
      if (users <= places) continue;
      crowding = {ii + 1, task, users, cycles, places};
      return true;
    }
  }
  return false;
}

int Problem::least_length(int ii) const {
  std::vector<int> times(kernel.size(), 0);
  extend_forwards(dependences, ii, times);
  int length = 0;
  for (int task = 0; task < kernel.size(); ++task) {
    if (is_return(kernel.tasks[task].op)) length = std::max(length, times[task] + 1);
  }
  return length;
}

int excess_values(const Problem& problem, const Schedule& schedule) {
  const int ii = schedule.ii;
  int excess = -static_cast<int>(problem.fabric.link_ids.size());
  for (const Fabric::FabricSite& site : problem.fabric.sites) excess -= site.registers;
  std::vector<int> live(ii);
  for (const std::vector<int>& net : problem.nets) {
    const int producer = problem.dependences[net[0]].from;
    const int born = schedule.times[producer] + problem.kernel.tasks[producer].latency - 1;
    int life = 0;
    for (const int i : net) {
      const Dependence& wire = problem.dependences[i];
      life = std::max(life, schedule.times[wire.to] + wire.rounds * ii - born);
    }
    excess += life / ii;
    for (int cycle = 0; cycle < life % ii; ++cycle) ++live[(born + cycle) % ii];
  }
  return excess + *std::max_element(live.begin(), live.end());
}

}  // namespace graft::search
