#include "explore/suggest.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "arch/fit.h"
#include "driver/choices.h"
#include "engine/graph/expand.h"
#include "support/parallel.h"

namespace graft::explore {
namespace {

constexpr size_t kSpareCompiled = 15;
constexpr size_t kMostCompiled = 300;

Suggestion measure(const Workload& workload, const Array& array, const Prospect& prospect) {
  ArrayDesign design = workload.with_op({array}, prospect.unit);
  const std::string& name = design.units[0].name;
  const auto ops = workload.rulebook(design).ops();
  for (Tile& tile : design.array.tiles) {
    const auto runs = [&](Op op) { return tile.runs((*ops)[op]); };
    if (std::ranges::all_of(prospect.unit.parts, runs)) tile.units.push_back(name);
  }
  Suggestion made{prospect, to_yaml(design.array, *ops)};
  const auto measured = workload.measure(design, prospect.kernels, workload.baseline);
  for (const size_t k : prospect.kernels) {
    if (!measured || (*measured)[k].count(name) == 0) continue;
    const Measurement& before = workload.baseline[k];
    const Measurement& after = (*measured)[k];
    made.effects.push_back({k, after.count(name), before.ii, after.ii, before.ops, after.ops,
                            before.cycles, after.cycles});
  }
  return made;
}

// A unit is fused into the compiled graphs wherever it matches, and judged by the bound on II. Most
// graphs have several slowest recurrences, so shortening one of them counts too, and so do ops.

constexpr double kMostScreened = 1500;
constexpr double kLeastShare = 0.05;  // of a kernel's cycles, for a stage to be mined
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
      const auto add = [&](const Graph& graph, double share) {
        if (share < kLeastShare) return;
        graphs_.push_back(&graph);
        uses_.push_back({k, share, cost_of(renumbered(graph, ops_), design.array)});
      };
      for (size_t g = 0; g < measured[k].graphs.size(); ++g)
        add(measured[k].graphs[g], measured[k].shares[g]);
      if (design.units.empty() && workload.kernels[k].packed) add(*workload.kernels[k].packed, 1);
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
      if (!design_.array.capabilities.sequencer) return;
      // The search for choices would reach only a few of the copies in an unrolled body.
      all[i].unit.is_forced = true;
      // Routes are scarce in such a body, and a unit with few ports recurs in more kernels.
      all[i].gain /= std::pow(all[i].unit.ports, 2);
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
      const auto& [kernel, share, before] = uses_[g];
      Graph graph = unit.is_cone ? expand_defined_ops(*graphs_[g]).graph : *graphs_[g];
      const uint64_t fusions = fuser.fuse(graph);
      if (fusions == 0) continue;
      const Cost cost = fuser.cost(graph);
      const double gain = share * gain_between(before, cost);
      if (gain == 0) continue;
      prospect.gain += gain;
      prospect.lowers_ii |= cost.ii < before.ii;
      prospect.kernels.insert(kernel);
      prospect.tiles = std::max<size_t>(prospect.tiles, (fusions + cost.ii - 1) / cost.ii);
    }
  }

  const Workload& workload_;
  const ArrayDesign& design_;
  const std::shared_ptr<const OpTable> ops_;
  std::vector<const Graph*> graphs_;
  std::vector<std::tuple<size_t, double, Cost>> uses_;  // each one's kernel, share and cost
};

}  // namespace

int Suggestion::ii_saved() const {
  int saved = 0;
  for (const KernelGain& effect : effects) saved += effect.ii_before - effect.ii_after;
  return saved;
}

int64_t Suggestion::ops_saved() const {
  int64_t saved = 0;
  for (const KernelGain& effect : effects) {
    saved += static_cast<int64_t>(effect.ops_before) - static_cast<int64_t>(effect.ops_after);
  }
  return saved;
}

std::vector<Suggestion> suggest_fusions(const Workload& workload, const Array& array,
                                        size_t count) {
  std::vector<Prospect> prospects = find_prospects(workload, {array}, workload.baseline);
  prospects.resize(std::min(prospects.size(), std::min(count, kMostCompiled) + kSpareCompiled));
  std::vector<Suggestion> all;
  for (const Prospect& prospect : prospects) {
    workload.options.progress(
        fmt::format("measuring unit {} of {}", all.size() + 1, prospects.size()));
    all.push_back(measure(workload, array, prospect));
  }
  // With stages and unrolling, the highest II says little of the time.
  const auto gain = [&](const Suggestion& one) {
    if (!array.capabilities.sequencer) return 1.0 * one.ii_saved();
    double sum = 0;
    for (const Suggestion::KernelGain& effect : one.effects)
      sum += std::log((static_cast<double>(effect.cycles_before) + 1) /
                      (static_cast<double>(effect.cycles_after) + 1));
    return sum;
  };
  std::erase_if(all, [&](const Suggestion& one) {
    return std::pair(gain(one), one.ops_saved()) <= std::pair(0.0, int64_t{0});
  });
  // Of two that gain alike, the smaller costs less and serves more kernels.
  std::ranges::stable_sort(all, {}, [&](const Suggestion& one) {
    return std::tuple(-gain(one), gain(one) > 0 ? one.prospect.unit.parts.size() : 0,
                      -one.ops_saved());
  });

  // Most of the rest are variants of those few, so the best for each further kernel goes first.
  std::set<size_t> served;
  const auto serves_more = [&](const Suggestion& one) {
    const size_t before = served.size();
    for (const Suggestion::KernelGain& effect : one.effects) {
      if (effect.ii_after < effect.ii_before) served.insert(effect.kernel);
    }
    return served.size() > before;
  };
  std::vector<Suggestion> variants;
  for (Suggestion& one : std::exchange(all, {}))
    (serves_more(one) ? all : variants).push_back(std::move(one));
  std::ranges::move(variants, std::back_inserter(all));

  ArrayDesign together{array};  // in which their names differ
  std::vector<Suggestion> best;
  for (Suggestion& suggestion : all) {
    if (best.size() == count) break;
    Prospect prospect = suggestion.prospect;
    ArrayDesign next = workload.with_op(together, prospect.unit);
    if (!keep_proved_spellings(next.units.back(), workload.options.rules)) continue;
    // The figures must be those of the files, with their names and the spellings that are left.
    if (std::exchange(prospect.unit, next.units.back()).rules() != prospect.unit.rules())
      suggestion = measure(workload, array, prospect);
    together = std::move(next);
    best.push_back(std::move(suggestion));
  }
  return best;
}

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
