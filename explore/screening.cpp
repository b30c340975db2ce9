// A unit is fused into the compiled graphs wherever it matches, and judged by the bound on II. Most
// graphs have several slowest recurrences, so shortening one of them counts too, and so do ops.
#include "explore/screening.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "arch/fit.h"
#include "arch/variation.h"
#include "driver/cost.h"
#include "engine/support/parallel.h"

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

class Screen {
 public:
  Screen(const Workload& workload, const Design& design, const Measurements& measured)
      : workload_(workload), design_(design), ops_(workload.rulebook(design).ops()) {
    for (size_t k = 0; k < measured.size(); ++k) {
      for (const Graph& graph : measured[k].graphs) {
        graphs_.push_back(&graph);
        kernels_.push_back(k);
        costs_.push_back(cost_of(graph, design.array, workload.options.map.aliasing));
      }
    }
  }

  std::vector<Prospect> run() const {
    const WorkloadOptions& options = workload_.options;
    std::vector<Unit> units = mine_units(graphs_, options.limits);
    std::vector<Prospect> all(
        std::min(units.size(), static_cast<size_t>(kMostScreened * options.map.effort)));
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
    const Aliasing aliasing = workload_.options.map.aliasing;
    Unit unit = prospect.unit;
    unit.name = "screened_unit";
    RuleLoader loader;
    for (const std::string& name : workload_.options.rules) loader.load(name);
    loader.parse({"units.rules", design_.rules()});
    const RuleSet rules = loader.parse({"screened.rules", unit.rules()});
    Array array = read_array({"array.yaml", yaml}, *rules.ops);
    for (Tile& tile : array.tiles) tile.units.push_back(unit.name);

    for (const size_t g : unit.graphs) {
      Graph graph = *graphs_[g];
      // Without the shipped sets' helpers, this table numbers the declared ops otherwise.
      for (Node& node : graph.nodes) {
        if (node.op >= Op::first_declared)
          node.op = rules.ops->find((*graph.ops)[node.op].name).value();
      }
      graph.ops = rules.ops;
      const uint64_t fusions = rewrite(graph, rules, {aliasing}).rewrites;
      if (fusions == 0) continue;
      legalize(graph, array);
      const Cost cost = cost_of(graph, array, aliasing);
      const double gain = gain_between(costs_[g], cost);
      if (gain == 0) continue;
      prospect.gain += gain;
      prospect.kernels.insert(kernels_[g]);
      prospect.tiles = std::max<size_t>(prospect.tiles, (fusions + cost.ii - 1) / cost.ii);
    }
  }

  const Workload& workload_;
  const Design& design_;
  const std::shared_ptr<const OpTable> ops_;
  std::vector<const Graph*> graphs_;
  std::vector<size_t> kernels_;  // of each graph
  std::vector<Cost> costs_;
};

}  // namespace

std::vector<Prospect> find_prospects(const Workload& workload, const Design& design,
                                     const Measurements& measured) {
  return Screen(workload, design, measured).run();
}

}  // namespace graft::explore
