// A greedy search by time saved for each gate. Each round prices and measures every upgrade on
// the present design, and mines its graphs for new units. It then takes the best few in turn, each
// measured again on top of those before, since two upgrades may shorten the same recurrence. A
// trial compiles only the kernels that it may change, and a step that is taken compiles them all.
// Work is limited by counts and never by time, so the answer is the same on every machine.

#include <fmt/ranges.h>

#include <algorithm>
#include <cassert>
#include <cmath>

#include "arch/array.h"
#include "explore/upgrades.h"
#include "rtl/area.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace graft::explore {
namespace {

constexpr double kRounds = 6;
constexpr double kRoundsOfStages = 4;  // whose compiles take much longer
constexpr size_t kUnitsPerRound = 16;
constexpr double kOpsPerRound = 4000;  // in the kernels that its new units have compiled again
constexpr size_t kPartneredPerRound = 4;
constexpr double kShareOfOneStep = 0.5;  // of the budget, that spare tiles for a unit may take
constexpr double kLeastGain = 0.002;     // in the logarithm of the mean; less is the mapper's luck
constexpr double kLeastPrice = 0.001;    // as a share of the area, so that free upgrades compare
constexpr double kLeastYield = 0.2;      // as a share of the round's best, or it waits for the next

struct UpgradeTrial {
  Upgrade upgrade;
  DesignStep step;
  double gain = 0;
  double yield = 0;  // the gain for each share of the area
};

class BudgetSearch {
 public:
  BudgetSearch(const Budget& budget, const Workload& workload, const Array& array)
      : budget_(budget), workload_(workload), upgrades_(workload, array) {
    DesignStep given{.change = "the given array", .design = {array}, .measured = workload.baseline};
    price(given);
    most_area_ = given.area * (1 + budget.percent / 100);
    steps_.push_back(std::move(given));
  }

  std::vector<DesignStep> run() {
    remove_unused(budget_.removes_unused);
    const double most = now().design.array.capabilities.sequencer ? kRoundsOfStages : kRounds;
    const auto rounds = static_cast<int>(std::ceil(most * workload_.options.compile.map.effort));
    for (round_ = 1; round_ <= rounds; ++round_) {
      const size_t before = steps_.size();
      take_best(trials());
      remove_unused(false);
      if (steps_.size() == before) break;
    }
    return std::move(steps_);
  }

 private:
  const DesignStep& now() const { return steps_.back(); }

  void show(std::string_view text) const {
    if (steps_.empty()) return workload_.options.progress(text);
    workload_.options.progress(fmt::format("round {}, at {:.2f} of the cycles: {}", round_,
                                           cycle_ratio(now().measured, workload_.baseline), text));
  }

  /// Also gives a new unit the cycles that keep it from slowing the clock. The area has no end if a
  /// unit that was added has a simulation model.
  void price(DesignStep& step) const {
    ArrayDesign& design = step.design;
    step.area = HUGE_VAL;
    const auto ops = workload_.rulebook(design).ops();
    const auto synthesise = [&] {
      return rtl::area_of(rtl::Design(design.array, *ops, budget_.hardware),
                          budget_.technology.get(), [&](std::string_view text) { show(text); });
    };
    rtl::Area area = synthesise();
    bool is_slowed = false;
    for (const rtl::UnitArea& unit : area.by_unit) {
      if (steps_.empty() ||
          design.array.tiles_with(unit.name) <= steps_[0].design.array.tiles_with(unit.name)) {
        continue;
      }
      if (unit.has_model) return;
      const int latency = rtl::latency_at_full_clock(unit, area);
      if (latency == unit.latency) continue;
      for (const std::string& op : unit.ops) {
        name_latency(design.array.latencies, *ops, ops->find(op).value(), latency);
      }
      is_slowed = true;
    }
    if (is_slowed) area = synthesise();
    step.area = area.total;
    if (budget_.technology) step.period = area.depth;
  }

  /// The logarithm of the mean speed-up over the present design.
  double gain_of(const DesignStep& step) const {
    return -std::log(cycle_ratio(step.measured, now().measured) * step.period / now().period);
  }

  /// Nothing if it is past the budget, or if the array cannot be built or run a kernel.
  std::optional<UpgradeTrial> attempt(const Upgrade& upgrade) {
    show(upgrade.name);
    DesignStep step{upgrade.name, now().design};
    try {
      step.design = upgrade.apply(std::move(step.design));
      price(step);
      for (const Upgrade::Change& leaner : upgrade.leaner) {
        const double share = kShareOfOneStep * (most_area_ - steps_[0].area);
        if (step.area <= std::min(most_area_, now().area + share)) break;
        step.design = leaner(now().design);
        price(step);
      }
    } catch (const Error&) {
      return std::nullopt;
    }
    if (step.area > most_area_) return std::nullopt;
    auto measured = workload_.measure(step.design, upgrade.kernels, now().measured);
    if (!measured) return std::nullopt;
    step.measured = std::move(*measured);
    const double gain = gain_of(step);
    const double cost = std::max((step.area - now().area) / steps_[0].area, kLeastPrice);
    return UpgradeTrial{upgrade, std::move(step), gain, gain / cost};
  }

  std::vector<Upgrade> new_units() const {
    show("mining the graphs");
    std::vector<Upgrade> chosen;
    double ops_left = kOpsPerRound * workload_.options.compile.map.effort;
    const auto offer = [&](const std::vector<Prospect>& units) {
      if (units.empty()) return;
      Upgrade upgrade = upgrades_.of_new_units(units);
      if (useless_.contains(upgrade.name)) return;
      for (const size_t k : upgrade.kernels) ops_left -= static_cast<double>(now().measured[k].ops);
      chosen.push_back(std::move(upgrade));
    };
    size_t partnered = 0;
    for (const Prospect& prospect : find_prospects(workload_, now().design, now().measured)) {
      offer({prospect});
      if (!prospect.lowers_ii && ++partnered <= kPartneredPerRound) {
        offer(with_partners(workload_, now().design, now().measured, prospect));
      }
      if (chosen.size() >= kUnitsPerRound || ops_left < 0) break;
    }
    return chosen;
  }

  std::vector<UpgradeTrial> trials() {
    std::vector<UpgradeTrial> gainful;
    const auto try_each = [&](const std::vector<Upgrade>& upgrades, bool forgets) {
      // Side by side, as Yosys and the compile of a few kernels leave cores idle.
      std::vector<std::optional<UpgradeTrial>> tried(upgrades.size());
      for_each_job(upgrades.size(), [&](size_t i) { tried[i] = attempt(upgrades[i]); });
      for (size_t i = 0; i < upgrades.size(); ++i) {
        std::optional<UpgradeTrial>& trial = tried[i];
        if (trial && trial->gain >= kLeastGain) {
          gainful.push_back(std::move(*trial));
        } else if (!forgets) {
          useless_.insert(upgrades[i].name);
        }
      }
    };
    // One capability can make another worth having, so those are tried in every round.
    try_each(upgrades_.of_hardware(now().design, now().measured), true);
    try_each(new_units(), false);
    std::ranges::stable_sort(gainful, std::greater(), &UpgradeTrial::yield);
    return gainful;
  }

  void take_best(std::vector<UpgradeTrial> gainful) {
    const size_t before = steps_.size();
    double best = 0;
    for (UpgradeTrial& earlier : gainful) {
      if (earlier.yield < kLeastYield * best) return;
      std::optional<UpgradeTrial> trial =
          steps_.size() == before ? std::move(earlier) : attempt(earlier.upgrade);
      if (!trial || trial->gain < kLeastGain || trial->yield < kLeastYield * best) continue;
      const double yield = trial->yield;
      if (take(std::move(*trial), kLeastGain)) best = std::max(best, yield);
    }
  }

  /// All at once, which takes one compile of the kernels.
  void remove_unused(bool of_given) {
    const std::vector<std::string> unused =
        upgrades_.unused_units(now().design, now().measured, of_given);
    const auto remove = [&](ArrayDesign design) {
      for (const std::string& unit : unused)
        design = workload_.without_unit(std::move(design), unit);
      return design;
    };
    if (unused.empty()) return;
    auto trial =
        attempt({fmt::format("remove {}", fmt::join(unused, ", ")), remove, workload_.all()});
    if (trial) take(std::move(*trial), -kLeastGain);
  }

  /// Proves new units, and compiles every kernel, so that the step's figures are what users get.
  bool take(UpgradeTrial trial, double least_gain) {
    DesignStep& step = trial.step;
    std::vector<std::string> added;
    ArrayDesign proved = now().design;
    const std::string tried_rules = step.design.rules();
    for (size_t u = proved.units.size(); u < step.design.units.size(); ++u) {
      MinedUnit& unit = step.design.units[u];
      show("proving " + unit.name);
      useless_.insert(trial.upgrade.name);
      if (!keep_proved_spellings(unit, workload_.options.rules, proved.rules())) return false;
      proved.units.push_back(unit);
      added.push_back(fmt::format("{} on {}", unit.name,
                                  counted(step.design.array.tiles_with(unit.name), "tile")));
    }
    if (!added.empty()) step.change = fmt::format("add {}", fmt::join(added, " and "));
    std::set<size_t> left = workload_.all();
    if (step.design.rules() == tried_rules)
      std::erase_if(left, [&](size_t k) { return trial.upgrade.kernels.contains(k); });
    auto measured = workload_.measure(step.design, left, step.measured);
    if (!measured) return false;
    step.measured = std::move(*measured);
    if (gain_of(step) < least_gain) return false;
    assert(step.area <= most_area_);
    steps_.push_back(std::move(step));
    return true;
  }

  const Budget& budget_;
  const Workload& workload_;
  const Upgrades upgrades_;
  std::vector<DesignStep> steps_;
  std::set<std::string> useless_;  // new units that are not tried again
  double most_area_ = 0;
  int round_ = 0;
};

}  // namespace

std::vector<DesignStep> search_within(const Budget& budget, const Workload& workload,
                                      const Array& array) {
  return BudgetSearch(budget, workload, array).run();
}

}  // namespace graft::explore
