#include <algorithm>

#include "dsl/load.h"

namespace graft {
namespace {

template <typename T>
void append(std::vector<T>& to, const std::vector<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

std::vector<Phase>::iterator find_phase(std::vector<Phase>& phases, std::string_view name) {
  return std::find_if(phases.begin(), phases.end(),
                      [&](const Phase& phase) { return phase.name == name; });
}

void merge_phase(Phase& into, const Phase& added) {
  append(into.rules, added.rules);
  append(into.forbidden, added.forbidden);
  append(into.examples, added.examples);
  std::stable_partition(into.rules.begin(), into.rules.end(),
                        [](const auto& rule) { return !rule->shipped; });
  into.once |= added.once;
  if (!into.on) into.on = added.on;
  if (!into.makes) into.makes = added.makes;
}

/// A shipped set may have several phases. Its name stands for them all.
bool goes_by(const Phase& phase, const std::string& name) {
  const Source* source = phase.place.source.get();
  return phase.name == name || (source != nullptr && source->name.starts_with("patterns/" + name));
}

/// Where a phase of a new name goes. Those that ask for the same place keep their order.
std::vector<Phase>::iterator place_for(const Phase& phase, std::vector<Phase>& phases) {
  if (find_phase(phases, phase.before) != phases.end()) {
    return std::find_if(phases.begin(), phases.end(),
                        [&](const Phase& other) { return goes_by(other, phase.before); });
  }
  if (find_phase(phases, phase.after) != phases.end()) {
    const auto last = std::find_if(phases.rbegin(), phases.rend(),
                                   [&](const Phase& other) { return goes_by(other, phase.after); });
    return std::find_if(last.base(), phases.end(),
                        [&](const Phase& other) { return other.after != phase.after; });
  }
  return std::find_if(phases.begin(), phases.end(),
                      [&](const Phase& other) { return other.after == phase.name; });
}

}  // namespace

void merge_rules(RuleSet& rules, const RuleSet& added, std::string_view anchor) {
  if (added.ops->size() >= rules.ops->size()) rules.ops = added.ops;
  append(rules.examples, added.examples);
  for (Phase phase : added.phases) {
    if (const auto same = find_phase(rules.phases, phase.name); same != rules.phases.end()) {
      merge_phase(*same, phase);
      continue;
    }
    const auto exists = [&](const std::string& name) {
      return find_phase(rules.phases, name) != rules.phases.end();
    };
    if (!anchor.empty() && !exists(phase.before) && !exists(phase.after)) phase.after = anchor;
    const auto place = place_for(phase, rules.phases);
    rules.phases.insert(place, std::move(phase));
  }
}

}  // namespace graft
