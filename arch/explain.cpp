#include "arch/explain.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "arch/search/bank_model.h"
#include "arch/search/search.h"
#include "support/text.h"

namespace graft {
namespace {

using search::Dependence;
using search::Problem;
using search::TaskGraph;
using Edge = RecurrenceStep::Edge;

constexpr size_t kMaxRecurrences = 3;
constexpr size_t kMaxListedOps = 12;

std::vector<RecurrenceStep> steps_of(const TaskGraph& kernel,
                                     std::span<const Dependence> dependences,
                                     const search::Recurrence& recurrence) {
  std::vector<RecurrenceStep> steps;
  for (const int i : recurrence.edges) {
    const Dependence& edge = dependences[i];
    static constexpr Edge kEdges[] = {Edge::wire, Edge::memory, Edge::safe_return, Edge::busy};
    steps.push_back({kernel.tasks[edge.from].node, kEdges[static_cast<size_t>(edge.kind)],
                     edge.delay, edge.rounds, edge.assumed});
  }
  return steps;
}

class IIExplainer {
 public:
  IIExplainer(const Problem& problem, const MapOptions& options)
      : problem_(problem),
        kernel_(problem.kernel),
        graph_(*kernel_.graph),
        array_(*problem.fabric.array),
        options_(options) {}

  IIExplanation run() {
    const MapResult result = search::find_mapping(problem_, array_.ctrl_mem_items, options_);
    IIExplanation found{result.mapping.ii, result.lower_bound, result.optimal, problem_.bound};
    if (!result.found()) {
      found.failure = result.lower_bound > array_.ctrl_mem_items
                          ? fmt::format("no II below {} is possible, and ctrl_mem_items is {}",
                                        result.lower_bound, array_.ctrl_mem_items)
                          : fmt::format("none was found with an II from {} to ctrl_mem_items, {}",
                                        result.lower_bound, array_.ctrl_mem_items);
    }
    options_.prove = false;
    searches_ = true;
    found.limits = limits(found.lower_bound);
    for (IILimit& limit : found.limits) {
      // The mapping that was found still holds without the limit.
      if (result.found()) limit.ii_without = std::min(limit.ii_without, found.ii);
    }
    found.assumed = assumed_pairs();
    found.stalls = result.stalls;
    if (result.found()) found.collisions = expected_collisions(graph_, result.mapping, array_);
    return found;
  }

  std::vector<IILimit> limits(int lower_bound) {
    add_recurrences();
    add_shortage(problem_.shortage);
    add_held_shortage(problem_.held_shortage);
    add_geometry(lower_bound);
    std::ranges::stable_sort(limits_, std::greater(), &IILimit::ii);
    return std::move(limits_);
  }

 private:
  std::vector<std::pair<NodeId, NodeId>> assumed_pairs() const {
    std::set<std::pair<NodeId, NodeId>> pairs;
    for (const Dependence& edge : kernel_.dependences) {
      if (edge.assumed)
        pairs.insert(std::minmax(kernel_.tasks[edge.from].node, kernel_.tasks[edge.to].node));
    }
    return {pairs.begin(), pairs.end()};
  }

  /// Maps again with a limit taken away.
  void suppose(IILimit& limit, const TaskGraph& kernel, const Array& array) const {
    const Problem relaxed(kernel, array);
    limit.bound_without = relaxed.bound.ii;
    if (!searches_) return;
    const MapResult result = search::find_mapping(relaxed, array.ctrl_mem_items, options_);
    limit.bound_without = result.lower_bound;
    limit.ii_without = result.mapping.ii;
  }

  /// The slowest recurrence, those as slow that remain when it is cut, and the next after them.
  void add_recurrences() {
    TaskGraph cut = kernel_;
    for (size_t count = 0;; ++count) {
      const Problem left(cut, array_);
      if (left.recurrence.ii() < 2) break;
      IILimit limit = describe_recurrence(left);
      cut_recurrence(cut, left.recurrence, limit);
      if (count > 0) limit.remedy += " and the above";
      suppose(limit, cut, array_);
      limits_.push_back(std::move(limit));
      if (left.recurrence.ii() < problem_.recurrence.ii() || count + 1 == kMaxRecurrences) break;
    }
  }

  IILimit describe_recurrence(const Problem& problem) const {
    const search::Recurrence& recurrence = problem.recurrence;
    IILimit limit{IILimit::Kind::recurrence, recurrence.ii()};
    limit.cycle = steps_of(problem.kernel, problem.dependences, recurrence);
    for (const RecurrenceStep& step : limit.cycle) limit.ops.push_back(step.op);
    limit.summary =
        fmt::format("A recurrence of {} takes {} in {}", counted(std::ssize(limit.ops), "op"),
                    counted(recurrence.cycles, "cycle"), counted(recurrence.rounds, "round"));
    limit.remedy = "without this recurrence";
    if (limit.cycle[0].edge == Edge::busy) {
      const bool held =
          problem.kernel.tasks[problem.dependences[recurrence.edges[0]].from].held_units != 0;
      limit.summary = fmt::format(
          "{} takes {}, and {}", graph_.describe(limit.ops[0]), counted(recurrence.cycles, "cycle"),
          held ? "its unit is not pipelined" : "its next round needs its state");
      limit.remedy = "if its rounds could overlap";
    } else if (const size_t i = weakest_step(limit); limit.cycle[i].edge == Edge::memory) {
      limit.kind = IILimit::Kind::memory;
      limit.summary += fmt::format(
          ", through a memory dependence: {} must follow {}, {}",
          graph_.describe(limit.ops[(i + 1) % limit.ops.size()]), graph_.describe(limit.ops[i]),
          limit.cycle[i].assumed ? "which graft only assumes, as it cannot compare their addresses"
                                 : "which can name the same element");
      limit.remedy = "without this memory dependence";
    }
    return limit;
  }

  /// An assumed dependence if there is one, or else memory order, or the way into the next round.
  static size_t weakest_step(const IILimit& limit) {
    size_t weakest = 0;
    const auto rank = [&](size_t i) {
      return std::pair(limit.cycle[i].assumed, limit.cycle[i].edge == Edge::memory);
    };
    for (size_t i = 0; i < limit.cycle.size(); ++i) {
      if (rank(i) >= rank(weakest)) weakest = i;
    }
    return weakest;
  }

  static void cut_recurrence(TaskGraph& kernel, const search::Recurrence& recurrence,
                             const IILimit& limit) {
    const int gone = recurrence.edges[weakest_step(limit)];
    if (kernel.dependences[gone].kind == Dependence::Kind::busy) {
      kernel.tasks[kernel.dependences[gone].from].held_units = 0;
    }
    kernel.dependences.erase(kernel.dependences.begin() + gone);
    kernel.uses.clear();  // they index the dependences, and no route of this kernel is wanted
  }

  void add_held_shortage(const search::TileShortage& shortage) {
    if (shortage.ii < 2 || shortage.tasks.size() <= static_cast<size_t>(shortage.tiles)) return;
    IILimit limit{IILimit::Kind::unit, shortage.ii};
    for (const int task : shortage.tasks) limit.ops.push_back(kernel_.tasks[task].node);
    limit.summary =
        fmt::format("{} share an unpipelined unit on {}", counted(std::ssize(limit.ops), "op"),
                    counted(shortage.tiles, "tile"));
    limit.remedy = "if every unit were pipelined";
    Array pipelined = array_;
    pipelined.latencies.unpipelined.clear();
    suppose(limit, TaskGraph(graph_, pipelined.latencies), pipelined);
    limits_.push_back(std::move(limit));
  }

  void add_shortage(const search::TileShortage& shortage) {
    if (shortage.ii < 2) return;
    IILimit limit{IILimit::Kind::tiles, shortage.ii};
    std::set<std::string> units;
    for (const int task : shortage.tasks) {
      limit.ops.push_back(kernel_.tasks[task].node);
      for (const std::string& unit : graph_.info(limit.ops.back()).units) {
        if (array_.tiles_with(unit) < array_.tile_count()) units.insert(unit);
      }
    }
    const std::string share = fmt::format("{} share {}", counted(std::ssize(limit.ops), "op"),
                                          counted(shortage.tiles, "tile"));
    if (shortage.tiles == array_.tile_count() || units.empty()) {
      limit.summary = "The array is short of tiles: " + share;
      limit.remedy = "with enough tiles";
      limit.bound_without = problem_.recurrence.ii();
    } else {
      const std::string names = fmt::format("'{}'", fmt::join(units, "', '"));
      limit.kind = IILimit::Kind::unit;
      limit.summary = fmt::format("The array is short of the unit{} {}: {}",
                                  units.size() == 1 ? "" : "s", names, share);
      limit.remedy = fmt::format("with {} on every tile", names);
      Array richer = array_;
      for (Tile& tile : richer.tiles)
        tile.units.insert(tile.units.end(), units.begin(), units.end());
      suppose(limit, kernel_, richer);
    }
    limits_.push_back(std::move(limit));
  }

  /// What keeps II above both simple bounds.
  void add_geometry(int lower_bound) {
    const int simple = std::max(problem_.recurrence.ii(), problem_.bound.resource);
    if (lower_bound <= simple) return;
    IILimit limit{IILimit::Kind::placement, lower_bound};
    limit.remedy = "if any tile reached any other in one cycle";
    const search::Crowding& crowding = problem_.crowding;
    if (crowding.ii == lower_bound) {
      limit.kind = IILimit::Kind::fan_out;
      limit.ops = {kernel_.tasks[crowding.task].node};
      limit.summary = fmt::format(
          "At II {}, {} of {} must run within {} of it, and there is room for {}", crowding.ii - 1,
          counted(crowding.users, "user"), graph_.describe(limit.ops[0]),
          counted(crowding.cycles, "cycle"), crowding.places);
    } else if (problem_.pin_shortage.ii == lower_bound) {
      for (const int task : problem_.pin_shortage.tasks)
        limit.ops.push_back(kernel_.tasks[task].node);
      limit.summary = fmt::format(
          "At II 1 each input needs a link of its own, and too few tiles have "
          "enough links for {}",
          counted(std::ssize(limit.ops), "op"));
    } else if (problem_.finishes_collide(lower_bound - 1)) {
      limit.summary = fmt::format(
          "At II {} some tiles are full, and with these latencies two ops would finish on one tile "
          "in one cycle",
          lower_bound - 1);
      limit.remedy = "if two ops could finish together";
    } else {
      limit.summary = fmt::format(
          "At II {} the ops of the recurrences cannot all sit near enough to "
          "each other, as a SAT solver has shown",
          lower_bound - 1);
    }
    limit.bound_without = std::max(problem_.bound.recurrence, problem_.bound.resource);
    limits_.push_back(std::move(limit));
  }

  const Problem& problem_;
  const TaskGraph& kernel_;
  const Graph& graph_;
  const Array& array_;
  MapOptions options_;
  bool searches_ = false;
  std::vector<IILimit> limits_;
};

std::string headline(const Graph& graph, const Array& array, const IIExplanation& found) {
  if (found.ii == 0) {
    return fmt::format("{} has no mapping on {}: {}.\n", graph.name, array.name, found.failure);
  }
  const std::string start = fmt::format("{} has II {} on {}", graph.name, found.ii, array.name);
  if (found.ii == 1) return start + ": a round starts in every cycle, so nothing limits it.\n";
  const std::string_view scope = "for this graph, under the dependences that graft assumes";
  if (found.optimal) return fmt::format("{}, and no lower II is possible {}.\n", start, scope);
  return fmt::format(
      "{}. No II below {} is possible {}. In between, the search neither found a mapping nor ruled "
      "one out; a higher --effort, or more links or registers, may help.{}\n",
      start, found.lower_bound, scope,
      array.lock_step() ? ""
                        : " The bound leaves out that without lock step, accesses that can "
                          "conflict must be joined by wires and shared tiles.");
}

std::string step_text(const Graph& graph, const RecurrenceStep& step) {
  const std::string_view how = step.assumed                     ? ", memory order (assumed)"
                               : step.edge == Edge::memory      ? ", memory order"
                               : step.edge == Edge::safe_return ? ", safe return"
                                                                : "";
  const std::string when = step.rounds == 0   ? ""
                           : step.rounds == 1 ? ", into the next round"
                                              : fmt::format(", {} rounds on", step.rounds);
  return fmt::format("    {:<32} {}{}{}\n", graph.describe(step.op), counted(step.cycles, "cycle"),
                     how, when);
}

/// The first few of a list, each on a line.
std::string listed(const auto& items, const auto& text_of) {
  std::string text;
  for (size_t i = 0; i < std::min(items.size(), kMaxListedOps); ++i) {
    text += fmt::format("    {}\n", text_of(items[i]));
  }
  if (items.size() > kMaxListedOps) {
    text += fmt::format("    and {} more\n", items.size() - kMaxListedOps);
  }
  return text;
}

std::string accesses_text(const Graph& graph, const IIExplanation& found) {
  const auto both = [&](const auto& pair) {
    return fmt::format("{} and {}", graph.describe(pair.first), graph.describe(pair.second));
  };
  std::string text;
  if (!found.assumed.empty()) {
    text =
        "\nThese accesses are only assumed to depend on each other, as graft cannot compare their "
        "addresses:\n" +
        listed(found.assumed, both);
  }
  if (found.collisions.empty()) return text;
  return text +
         fmt::format(
             "\nIf the arrays lie anywhere, a round stalls for {:.2f} cycles. These accesses share "
             "a slot, and ask for one bank so often:\n",
             found.stalls) +
         listed(found.collisions, [&](const Collision& pair) {
           return fmt::format("{:3.0f}%  {}", 100 * pair.chance, both(pair));
         });
}

std::string limit_text(const Graph& graph, const IILimit& limit) {
  std::string text = fmt::format("\nII >= {}: {}.\n", limit.ii, limit.summary);
  for (const RecurrenceStep& step : limit.cycle) text += step_text(graph, step);
  if (limit.kind == IILimit::Kind::unit || limit.kind == IILimit::Kind::placement) {
    text += listed(limit.ops, [&](NodeId id) { return graph.describe(id); });
  }
  if (limit.ii_without == 0) {
    return text +
           fmt::format("  The lower bound would be {} {}.\n", limit.bound_without, limit.remedy);
  }
  return text + fmt::format("  II would be {} {}{}.\n", limit.ii_without, limit.remedy,
                            limit.bound_without < limit.ii_without
                                ? fmt::format(", with a lower bound of {}", limit.bound_without)
                                : "");
}

}  // namespace

std::string_view kind_name(IILimit::Kind kind) {
  static constexpr std::string_view kNames[] = {"recurrence", "memory",  "unit",
                                                "tiles",      "fan_out", "placement"};
  return kNames[static_cast<size_t>(kind)];
}

IIExplanation explain_ii(const Graph& graph, const Array& array, const MapOptions& options) {
  const TaskGraph kernel = search::kernel_to_map(graph, array);
  const Problem problem(kernel, array);
  search::require_no_obstacle(problem);
  IIExplanation found = IIExplainer(problem, options).run();
  found.text = headline(graph, array, found);
  int next = 0;  // the lowest bound that any remedy above has promised
  for (const IILimit& limit : found.limits) {
    if (limit.ii >= std::max(problem.recurrence.ii(), problem.bound.resource)) {
      found.text += limit_text(graph, limit);
      next = next == 0 ? limit.bound_without : std::min(next, limit.bound_without);
    } else {
      // A limit is the next one only if the remedies above end at it.
      found.text +=
          fmt::format("\n{} limit is II >= {}. {}.\n", limit.ii == next ? "The next" : "A weaker",
                      limit.ii, limit.summary);
      next = 0;
    }
  }
  found.text += accesses_text(graph, found);
  return found;
}

std::vector<IILimit> ii_limits(const Graph& graph, const Array& array) {
  search::require_predicate_form(graph);
  const TaskGraph kernel(graph, array.latencies);
  const Problem problem(kernel, array);
  search::require_no_obstacle(problem);
  return IIExplainer(problem, {}).limits(problem.bound.ii);
}

std::vector<Collision> expected_collisions(const Graph& graph, const Mapping& mapping,
                                           const Array& array) {
  if (!array.scratchpad()) return {};
  const TaskGraph work(graph, array.latencies);
  const search::BankModel banks(work, array);
  std::vector<Collision> found;
  for (int task = 0; task < work.size(); ++task) {
    for (const int rival : banks.rivals(task)) {
      Collision pair{work.tasks[task].node, work.tasks[rival].node};
      const int later = mapping.placements[pair.first].time - mapping.placements[pair.second].time;
      if (rival < task || later % mapping.ii != 0) continue;
      pair.chance =
          1.0 * banks.collisions(task, rival, later / mapping.ii) / search::BankModel::kSamples;
      if (pair.chance > 0) found.push_back(pair);
    }
  }
  std::ranges::stable_sort(found, std::greater(), &Collision::chance);
  return found;
}

std::vector<RecurrenceStep> critical_recurrence(const Graph& graph, const Latencies& latencies) {
  search::require_predicate_form(graph);
  const TaskGraph kernel(graph, latencies);
  return steps_of(kernel, kernel.dependences,
                  search::slowest_recurrence(kernel.size(), kernel.dependences));
}

}  // namespace graft
