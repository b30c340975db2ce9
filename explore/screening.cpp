// A unit is fused into the compiled graphs wherever it matches, and judged by the bound on II. Most
// graphs have several slowest recurrences, so shortening one of them counts too, and so do ops.
#include "explore/screening.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "arch/fit.h"
#include "arch/variation.h"
#include "driver/cost.h"
#include "support/parallel.h"

namespace graft::explore {
namespace {

constexpr double kMostScreened = 1500;
// Against the logarithm of II, for all the ops of the bottleneck and for all those of the graph.
constexpr double kWorthOfBottleneck = 0.3;
constexpr double kWorthOfOps = 0.3;

double gain_between(const Cost& before, const Cost& after) {
  if (after.ii > before.ii) return 0;
  const auto share_gone = [](size_t old, size_t now) {
    return 1 - static_cast<double>(now) / static_cast<double>(std::max<size_t>(old, 1));
  };
  double gain =
      std::log(1.0 * before.ii / after.ii) + kWorthOfOps * share_gone(before.ops, after.ops);
  if (after.ii == before.ii && before.ii > before.least_ii) {
    gain +=
        kWorthOfBottleneck / before.ii *
        (after.pace < before.pace ? 1 : share_gone(before.critical.size(), after.critical.size()));
  }
  return std::max(gain, 0.0);
}

/// The graph with the numbers that another table has for its ops.
Graph renumbered(Graph graph, const std::shared_ptr<const OpTable>& ops) {
  for (Node& node : graph.nodes) {
    if (node.op >= Op::first_declared) node.op = ops->find((*graph.ops)[node.op].name).value();
  }
  graph.ops = ops;
  return graph;
}

/// One unit on every tile of a design. It is much quicker to make than a Rulebook.
class Fuser {
 public:
  Fuser(const Workload& workload, const ArrayDesign& design, const std::string& yaml,
        const MinedUnit& unit)
      : rules_(load(workload, design, unit)),
        array_(read_array({"array.yaml", yaml}, *rules_.ops)) {
    for (Tile& tile : array_.tiles) tile.units.push_back(unit.name);
    // Only a fixpoint keeps matches from overlapping.
    for (Phase& phase : rules_.phases) phase.once = phase.chooses = false;
  }

  /// Returns the number of fusions.
  uint64_t fuse(Graph& graph) const {
    graph = renumbered(std::move(graph), rules_.ops);
    const uint64_t fusions = rewrite(graph, rules_, {}).rewrites;
    legalize(graph, array_);
    return fusions;
  }
  Cost cost(const Graph& fused) const { return cost_of(fused, array_); }

 private:
  static RuleSet load(const Workload& workload, const ArrayDesign& design, const MinedUnit& unit) {
    RuleLoader loader;
    for (const std::string& name : workload.options.rules) loader.load(name);
    loader.parse({"units.rules", design.rules()});
    return loader.parse({"screened.rules", unit.rules()});
  }

  RuleSet rules_;
  Array array_;
};

class Screen {
 public:
  Screen(const Workload& workload, const ArrayDesign& design, const Measurements& measured)
      : workload_(workload), design_(design), ops_(workload.rulebook(design).ops()) {
    for (size_t k = 0; k < measured.size(); ++k) {
      for (const Graph& graph : measured[k].graphs) {
        graphs_.push_back(&graph);
        kernels_.push_back(k);
        costs_.push_back(cost_of(renumbered(graph, ops_), design.array));
      }
    }
  }

  std::vector<Prospect> run() const {
    const WorkloadOptions& options = workload_.options;
    std::vector<MinedUnit> units = mine_units(graphs_, options.limits);
    std::vector<Prospect> all(
        std::min(units.size(), static_cast<size_t>(kMostScreened * options.compile.map.effort)));
    const std::string yaml = to_yaml(design_.array, *ops_);
    for_each_job(all.size(), [&](size_t i) {
      all[i].unit = std::move(units[i]);
      try {
        estimate(all[i], yaml);
      } catch (const Error&) {
        all[i].gain = 0;  // the rule language cannot say it
      }
    });
    std::erase_if(all, [](const Prospect& prospect) { return prospect.gain <= 0; });
    std::ranges::stable_sort(all, {}, [](const Prospect& prospect) {
      return std::pair(-prospect.gain, prospect.unit.parts.size());
    });
    // Each earlier prospect for the same kernels halves the gain of the next.
    std::map<std::set<size_t>, int> rivals;
    for (Prospect& prospect : all)
      prospect.gain = std::ldexp(prospect.gain, -rivals[prospect.kernels]++);
    std::ranges::stable_sort(all, std::greater(), &Prospect::gain);
    return all;
  }

 private:
  void estimate(Prospect& prospect, const std::string& yaml) const {
    MinedUnit unit = prospect.unit;
    unit.name = "screened_unit";
    const Fuser fuser(workload_, design_, yaml, unit);
    for (const size_t g : unit.graphs) {
      Graph graph = *graphs_[g];
      const uint64_t fusions = fuser.fuse(graph);
      if (fusions == 0) continue;
      const Cost cost = fuser.cost(graph);
      const double gain = gain_between(costs_[g], cost);
      if (gain == 0) continue;
      prospect.gain += gain;
      prospect.lowers_ii |= cost.ii < costs_[g].ii;
      prospect.kernels.insert(kernels_[g]);
      prospect.tiles = std::max<size_t>(prospect.tiles, (fusions + cost.ii - 1) / cost.ii);
    }
  }

  const Workload& workload_;
  const ArrayDesign& design_;
  const std::shared_ptr<const OpTable> ops_;
  std::vector<const Graph*> graphs_;
  std::vector<size_t> kernels_;  // of each graph
  std::vector<Cost> costs_;
};

}  // namespace

std::vector<Prospect> find_prospects(const Workload& workload, const ArrayDesign& design,
                                     const Measurements& measured) {
  return Screen(workload, design, measured).run();
}

std::vector<Prospect> with_partners(const Workload& workload, ArrayDesign design,
                                    Measurements measured, Prospect first) {
  constexpr size_t kMostTogether = 3;
  for (size_t k = 0; k < measured.size(); ++k) {
    if (!first.kernels.contains(k)) measured[k].graphs.clear();
  }
  std::vector<Prospect> together{std::move(first)};
  while (!together.back().lowers_ii) {
    if (together.size() == kMostTogether) return {};
    const ArrayDesign before = design;
    design = workload.with_op(std::move(design), together.back().unit);
    const MinedUnit& unit = design.units.back();
    for (Tile& tile : design.array.tiles) tile.units.push_back(unit.name);
    const Fuser fuser(workload, before, to_yaml(before.array, *workload.rulebook(before).ops()),
                      unit);
    for (Measurement& one : measured) {
      for (Graph& graph : one.graphs) fuser.fuse(graph);
    }
    std::vector<Prospect> next = find_prospects(workload, design, measured);
    // A unit that contains an earlier one would be found alone.
    std::erase_if(next, [&](const Prospect& one) { return one.unit.is_built_on(unit.name); });
    if (next.empty()) return {};
    together.push_back(std::move(next[0]));
  }
  return together.size() > 1 ? together : std::vector<Prospect>();
}

}  // namespace graft::explore
