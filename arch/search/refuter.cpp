// Each task has a variable for each tile, and one for "at or after t" for each time that its
// recurrences leave it, relative to the first task of its component. Every clause is something that
// all mappings obey, up to a shift in time and a mirror image of the array. So if the formula has
// no model there is no mapping, and a model keeps each dependence among its tasks with enough
// cycles for the links between them.
#include "arch/search/search.h"

#include <algorithm>
#include <cadical.hpp>
#include <cassert>
#include <map>
#include <numeric>

namespace graft::search {
namespace {

constexpr int kTrue = 1;
constexpr int kSatisfiable = 10;
constexpr int kUnsatisfiable = 20;
constexpr int kMaxTasks = 3000;
constexpr int kTight = 1;                 // cycles to spare
constexpr int64_t kMaxCells = 60'000;     // tasks by tiles by slots, in one formula
constexpr int64_t kMaxLooseSlots = 1500;  // tasks by slots, where times range widely
constexpr int kMaxTimes = 10'000;  // of all tasks, which a dependence over many rounds can exceed
constexpr int kSmallKernel = 12;

/// The longest paths between the tasks of each strong component.
class Paths {
 public:
  Paths(const Problem& problem, const std::vector<uint32_t>& components, int ii)
      : from_(problem.kernel.size()) {
    std::vector<Dependence> inner;
    for (const Dependence& edge : problem.dependences) {
      if (components[edge.from] == components[edge.to]) inner.push_back(edge);
    }
    for (const Dependence& edge : inner) {
      std::vector<int>& row = from_[edge.from];
      if (!row.empty()) continue;
      row.assign(from_.size(), kNoPath);
      row[edge.from] = 0;
      extend_forwards(inner, ii, row);
    }
    spare_.assign(from_.size(), kLoose);
    for (const Dependence& edge : inner) {
      if (edge.from == edge.to) continue;
      const int spare = edge.rounds * ii - edge.delay - longest(edge.to, edge.from);
      spare_[edge.from] = std::min(spare_[edge.from], spare);
    }
  }

  static constexpr int kLoose = 1 << 20;

  int longest(int from, int to) const { return from == to ? 0 : from_[from][to]; }
  /// The cycles to spare on the tightest recurrence through a task; kLoose if it is on none.
  int spare(int task) const { return spare_[task]; }

 private:
  std::vector<std::vector<int>> from_;
  std::vector<int> spare_;
};

/// The placement and timing of some of the tasks.
class PlacementFormula {
 public:
  /// The first task of each component among `tasks` anchors the times of the others.
  PlacementFormula(const Problem& problem, const std::vector<uint32_t>& components,
                   const Paths& paths, int ii, const std::vector<int>& tasks)
      : problem_(problem), fabric_(problem.fabric), ii_(ii), tasks_(tasks), of_(components.size()) {
    solver_.set("quiet", 1);
    solver_.configure("plain");
    solver_.set("phase", 0);
    solver_.set("stabilize", 1);
    solver_.set("lucky", 0);
    solver_.add(kTrue);
    solver_.add(0);
    std::map<uint32_t, int> anchors;
    for (const int task : tasks) {
      const int anchor = anchors.try_emplace(components[task], task).first->second;
      const int offsets = anchor == tasks[0] ? 0 : ii - 1;
      times_ += offsets - paths.longest(task, anchor) - paths.longest(anchor, task);
      if (times_ > kMaxTimes) return;
      declare(task, paths.longest(anchor, task), offsets - paths.longest(task, anchor));
      if (anchor != task) keep_apart(anchor, task, paths.longest(anchor, task), kTrue);
    }
    for (const Dependence& edge : problem.kernel.dependences) {
      if (components[edge.from] != components[edge.to]) continue;
      if (of_[edge.from].site == 0 || of_[edge.to].site == 0) continue;
      require(edge, -paths.longest(edge.to, edge.from));
    }
    forbid_sharing(false);
    if (std::any_of(tasks.begin(), tasks.end(), [&](int t) { return latency(t) > 1; })) {
      forbid_sharing(true);
    }
    break_symmetry();
  }

  Refutation solve(int conflicts) {
    if (times_ > kMaxTimes) return {};
    solver_.limit("conflicts", conflicts);
    const int outcome = solver_.solve();
    if (outcome == kUnsatisfiable) return {Refutation::Kind::impossible, {}};
    if (outcome != kSatisfiable) return {};
    Schedule core{ii_, std::vector<int>(of_.size(), -1), std::vector<int>(of_.size())};
    for (const int task : tasks_) {
      int& site = core.sites[task] = 0;
      while (solver_.val(on(task, site)) < 0) ++site;
      int& time = core.times[task] = of_[task].earliest;
      while (time < of_[task].latest && solver_.val(from(task, time + 1)) > 0) ++time;
    }
    assert(
        std::ranges::all_of(required_, [&](const Dependence& edge) { return keeps(core, edge); }));
    return {Refutation::Kind::placed, std::move(core)};
  }

 private:
  struct Variables {
    int site = 0;  // the first of one for each site; 0 for a task that is left out
    int time = 0;  // the first of "at or after t", for each t after the earliest
    int earliest = 0;
    int latest = 0;
  };

  int latency(int task) const { return problem_.kernel.tasks[task].latency; }
  bool allowed(int task, int site) const { return problem_.tiles_for(task, ii_)[site]; }
  bool keeps(const Schedule& core, const Dependence& edge) const {
    const int transit =
        edge.is_wire() ? fabric_.transit(core.sites[edge.from], core.sites[edge.to]) : 1;
    return core.times[edge.to] + edge.rounds * ii_ >=
           core.times[edge.from] + edge.delay + transit - 1;
  }

  int fresh(int count = 1) { return (variables_ += count) - count + 1; }
  int on(int task, int site) const { return of_[task].site + site; }
  int from(int task, int time) const {
    const Variables& own = of_[task];
    if (time <= own.earliest) return kTrue;
    return time > own.latest ? -kTrue : own.time + time - own.earliest - 1;
  }

  void clause(std::span<const int> literals) {
    if (std::find(literals.begin(), literals.end(), kTrue) != literals.end()) return;
    for (const int literal : literals) {
      if (literal != -kTrue) solver_.add(literal);
    }
    solver_.add(0);
  }
  void clause(std::initializer_list<int> literals) {
    clause(std::span(literals.begin(), literals.size()));
  }

  void at_most_one(std::vector<int> literals) {
    constexpr size_t kPairwise = 6;
    const auto pairwise = [&](size_t first) {
      for (size_t a = first; a < literals.size(); ++a) {
        for (size_t b = a + 1; b < literals.size(); ++b) clause({-literals[a], -literals[b]});
      }
    };
    while (literals.size() > kPairwise) {
      const size_t group = literals.size() - (kPairwise - 2);
      const int any = fresh();
      literals.push_back(-any);
      pairwise(group);
      literals.resize(group);
      literals.insert(literals.begin(), any);
    }
    pairwise(0);
  }

  void declare(int task, int earliest, int latest) {
    const int first_site = fresh(fabric_.size());
    of_[task] = {first_site, fresh(latest - earliest), earliest, latest};
    std::vector<int> sites;
    for (int site = 0; site < fabric_.size(); ++site) {
      allowed(task, site) ? sites.push_back(on(task, site)) : clause({-on(task, site)});
    }
    clause(sites);
    at_most_one(sites);
    for (int time = earliest + 1; time < latest; ++time) {
      clause({-from(task, time + 1), from(task, time)});
    }
  }

  /// If `condition` holds, `after` issues at least `cycles` after `before`.
  void keep_apart(int before, int after, int cycles, int condition) {
    for (int time = of_[before].earliest; time <= of_[before].latest; ++time) {
      clause({-condition, -from(before, time), from(after, time + cycles)});
    }
  }

  /// `most` is the largest difference of times that the rest of the recurrence allows.
  void require(const Dependence& edge, int most) {
    required_.push_back(edge);
    const int least = edge.delay - edge.rounds * ii_;
    keep_apart(edge.from, edge.to, least, kTrue);
    if (!edge.is_wire()) return;
    for (int transit = 1; least + transit - 1 <= most; ++transit) {
      const int further = least + transit > most ? -kTrue : fresh();
      keep_apart(edge.from, edge.to, least + transit, further);
      if (!keep_near(edge, transit, further)) break;
    }
  }

  /// The wire takes at most `transit` cycles, unless `further`. False if it always does.
  bool keep_near(const Dependence& wire, int transit, int further) {
    bool binding = false;
    std::vector<int> literals;
    for (const bool forwards : {true, false}) {
      const int task = forwards ? wire.from : wire.to;
      const int other = forwards ? wire.to : wire.from;
      for (int site = 0; site < fabric_.size(); ++site) {
        literals = {further, -on(task, site)};
        for (int near = 0; near < fabric_.size(); ++near) {
          const int cycles = forwards ? fabric_.transit(site, near) : fabric_.transit(near, site);
          if (cycles <= transit) literals.push_back(on(other, near));
        }
        if (std::ssize(literals) == fabric_.size() + 2) continue;
        clause(literals);
        binding = true;
      }
    }
    return binding;
  }

  /// No two tasks issue, or finish, on one tile in one slot.
  void forbid_sharing(bool finishing) {
    std::vector<std::vector<int>> cells(static_cast<size_t>(fabric_.size()) * ii_);
    for (const int task : tasks_) {
      const Variables& own = of_[task];
      const int wait = finishing ? latency(task) - 1 : 0;
      for (int first = own.earliest; first <= std::min(own.latest, own.earliest + ii_ - 1);
           ++first) {
        const int in_slot = own.earliest == own.latest ? kTrue : fresh();
        for (int time = first; time <= own.latest; time += ii_) {
          clause({-from(task, time), from(task, time + 1), in_slot});
        }
        const int slot = ((first + wait) % ii_ + ii_) % ii_;
        for (int site = 0; site < fabric_.size(); ++site) {
          if (!allowed(task, site)) continue;
          const int here = in_slot == kTrue ? on(task, site) : fresh();
          if (in_slot != kTrue) clause({-in_slot, -on(task, site), here});
          cells[site * ii_ + slot].push_back(here);
        }
      }
    }
    for (std::vector<int>& cell : cells) at_most_one(std::move(cell));
  }

  /// Where a mirror image of the array is as good, the first task keeps to one side.
  void break_symmetry() {
    std::map<std::pair<int, int>, int> site_at;
    int width = 0;
    int height = 0;
    for (int site = 0; site < fabric_.size(); ++site) {
      const Tile& tile = fabric_.tile(site);
      site_at[{tile.x, tile.y}] = site;
      width = std::max(width, tile.x);
      height = std::max(height, tile.y);
    }
    for (int mirror = 1; mirror < 8; ++mirror) {
      std::vector<int> image;
      for (int site = 0; site < fabric_.size(); ++site) {
        const Tile& tile = fabric_.tile(site);
        const int x = (mirror & 1) != 0 ? width - tile.x : tile.x;
        const int y = (mirror & 2) != 0 ? height - tile.y : tile.y;
        const auto found = site_at.find((mirror & 4) != 0 ? std::pair(y, x) : std::pair(x, y));
        if (found != site_at.end()) image.push_back(found->second);
      }
      if (std::ssize(image) != fabric_.size() || !preserves(image)) continue;
      for (int site = 0; site < fabric_.size(); ++site) {
        if (image[site] < site) clause({-on(tasks_[0], site)});
      }
    }
  }

  bool preserves(const std::vector<int>& image) const {
    for (int site = 0; site < fabric_.size(); ++site) {
      for (const int task : tasks_) {
        if (allowed(task, site) != allowed(task, image[site])) return false;
      }
      for (int to = 0; to < fabric_.size(); ++to) {
        if (fabric_.transit(site, to) != fabric_.transit(image[site], image[to])) return false;
      }
    }
    return true;
  }

  const Problem& problem_;
  const Fabric& fabric_;
  int ii_;
  const std::vector<int>& tasks_;
  std::vector<Variables> of_;
  std::vector<Dependence> required_;
  int variables_ = kTrue;
  int times_ = 0;
  CaDiCaL::Solver solver_;
};

/// All tasks, those on the tightest recurrences and with the most wires first.
std::vector<int> by_urgency(const Problem& problem, const Paths& paths) {
  std::vector<int> ties(problem.kernel.size());
  for (const Dependence& edge : problem.dependences) {
    if (!edge.is_wire() || paths.spare(edge.from) != paths.spare(edge.to)) continue;
    ++ties[edge.from];
    ++ties[edge.to];
  }
  std::vector<int> tasks(ties.size());
  std::iota(tasks.begin(), tasks.end(), 0);
  std::ranges::stable_sort(tasks, {}, [&](int t) { return std::pair(paths.spare(t), -ties[t]); });
  return tasks;
}

}  // namespace

Refutation place_recurrences(const Problem& problem, int ii, int conflicts) {
  const int size = problem.kernel.size();
  if (size > kMaxTasks) return {};
  const std::vector<uint32_t> components = strong_components(size, problem.dependences);
  const Paths paths(problem, components, ii);
  const std::vector<int> urgent = by_urgency(problem, paths);

  // A part that cannot be placed refutes the whole, and the tightest parts are the quickest to try.
  Refutation verdict;
  size_t tried = 0;
  for (const int spare : {0, 1, 3, Paths::kLoose - 1, Paths::kLoose}) {
    if (spare == Paths::kLoose && size > kSmallKernel) break;
    std::vector<int> tasks = urgent;
    std::erase_if(tasks, [&](int task) { return paths.spare(task) > spare; });
    if (tasks.size() == tried) continue;
    tried = tasks.size();
    if (std::ssize(tasks) * problem.fabric.size() * ii > kMaxCells) break;
    if (spare > kTight && std::ssize(tasks) * ii > kMaxLooseSlots) break;
    Refutation next = PlacementFormula(problem, components, paths, ii, tasks).solve(conflicts);
    if (next.kind == Refutation::Kind::impossible) return next;
    if (next.kind == Refutation::Kind::undecided) break;
    if (tried == urgent.size() || paths.spare(urgent[tried]) == Paths::kLoose)
      verdict = std::move(next);
  }
  // The solver takes any slack that there is, which would make for long routes.
  for (int task = 0; task < std::ssize(verdict.core.sites); ++task) {
    if (paths.spare(task) > kTight) verdict.core.sites[task] = -1;
  }
  return verdict;
}

}  // namespace graft::search
