#include "explore/suggest.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "explore/screening.h"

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
  Suggestion made{prospect.unit};
  const auto measured = workload.measure(design, prospect.kernels, workload.baseline);
  for (const size_t k : prospect.kernels) {
    if (!measured || (*measured)[k].count(name) == 0) continue;
    const Measurement& before = workload.baseline[k];
    const Measurement& after = (*measured)[k];
    made.effects.push_back({k, after.count(name), before.ii, after.ii, before.ops, after.ops});
  }
  return made;
}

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
  const auto saved = [](const Suggestion& one) {
    return std::pair(one.ii_saved(), one.ops_saved());
  };
  std::erase_if(all, [&](const Suggestion& one) { return saved(one) <= std::pair(0, int64_t{0}); });
  // Of two that lower II alike, the smaller costs less and serves more kernels.
  std::ranges::stable_sort(all, {}, [](const Suggestion& one) {
    return std::tuple(-one.ii_saved(), one.ii_saved() > 0 ? one.unit.parts.size() : 0,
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
    ArrayDesign next = workload.with_op(together, suggestion.unit);
    if (!keep_proved_spellings(next.units.back(), workload.options.rules)) continue;
    suggestion.unit = next.units.back();
    together = std::move(next);
    best.push_back(std::move(suggestion));
  }
  return best;
}

}  // namespace graft::explore
