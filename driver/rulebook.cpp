#include "driver/rulebook.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/support/nearest.h"

namespace graft {
namespace {

constexpr const char* kFusionSets[] = {"constants", "tidy",      "invariants", "loops",
                                       "gates",     "speculate", "arithmetic"};

bool contains(std::span<const std::string> names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

void add_phase_names(const RuleSet& rules, std::vector<std::string>& names) {
  for (const Phase& phase : rules.phases) names.push_back(phase.name);
}

void require_known_neighbours(const Phase& phase, std::span<const std::string> known) {
  for (const std::string& other : {phase.before, phase.after}) {
    if (other.empty() || contains(known, other)) continue;
    phase.place.fail(fmt::format("there is no phase '{}'{}", other, did_you_mean(other, known)));
  }
}

}  // namespace

Rulebook::Rulebook(std::span<const std::string> user_rules, bool default_rules)
    : has_user_rules_(!user_rules.empty()) {
  RuleLoader loader;
  std::vector<std::string> known;
  for (const char* name : kFusionSets) {
    Set set{name, loader.load(name), contains(user_rules, name)};
    add_phase_names(set.rules, known);
    shipped_.push_back(std::move(set));
  }
  steering_ = loader.load("steering");
  std::vector<std::string> steering_phases;
  add_phase_names(steering_, steering_phases);
  add_phase_names(steering_, known);

  RuleSet added{loader.ops()};
  for (const std::string& name : user_rules) merge_rules(added, loader.load(name));
  add_phase_names(added, known);
  if (!default_rules) {
    for (Set& set : shipped_) {
      set.used = set.asked_for = set.asked_for || contains(loader.imported_sets(), set.name);
    }
  }
  user_.ops = ops_ = loader.ops();
  for (const Phase& phase : added.phases) {
    require_known_neighbours(phase, known);
    const bool steers = phase.on == Form::steering || contains(steering_phases, phase.name) ||
                        contains(steering_phases, phase.after) ||
                        contains(steering_phases, phase.before);
    steers ? merge_rules(steering_, {ops_, {phase}}) : user_.phases.push_back(phase);
  }
}

std::vector<std::string> Rulebook::fusion_sets() const {
  std::vector<std::string> names;
  for (const Set& set : shipped_) {
    if (set.used) names.push_back(set.name);
  }
  return names;
}

RuleSet Rulebook::fusions(std::span<const std::string> left_out) const {
  // A set that is left out still lends its empty phases, by which the user's find their places.
  RuleSet rules{ops_};
  for (const Set& set : shipped_) {
    RuleSet added = set.rules;
    if (!set.used || (contains(left_out, set.name) && !set.asked_for)) {
      for (Phase& phase : added.phases) phase = Phase{phase.name, phase.place};
    }
    merge_rules(rules, added);
  }
  merge_rules(rules, user_, kFusionSets[0]);
  return rules;
}

}  // namespace graft
