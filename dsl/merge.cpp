#include <fmt/core.h>

#include <algorithm>

#include "dsl/load.h"

namespace graft {
namespace {

template <typename T>
void append(std::vector<T>& to, const std::vector<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

std::vector<Phase>::iterator find_phase(std::vector<Phase>& phases, std::string_view name) {
  return std::ranges::find(phases, name, &Phase::name);
}

void merge_phase(Phase& into, const Phase& added) {
  append(into.rules, added.rules);
  append(into.forbidden, added.forbidden);
  append(into.examples, added.examples);
  std::stable_partition(into.rules.begin(), into.rules.end(),
                        [](const auto& rule) { return !rule->shipped; });
  into.once |= added.once;
  into.chooses |= added.chooses;
  if (!into.on) into.on = added.on;
  if (!into.makes) into.makes = added.makes;
}

/// A phase that exists keeps its place, so it cannot ask for another. It remembers a neighbour that
/// is not there yet.
void check_place(std::vector<Phase>& phases, std::vector<Phase>::iterator same,
                 const Phase& added) {
  const auto before = find_phase(phases, added.before);
  const auto after = find_phase(phases, added.after);
  const bool too_late = before != phases.end() && before < same;
  if (too_late || (after != phases.end() && after > same)) {
    added.place.fail(fmt::format("the phase '{}' already runs {} '{}'; use a new name to go {} it",
                                 added.name, too_late ? "after" : "before",
                                 too_late ? added.before : added.after,
                                 too_late ? "before" : "after"));
  }
  if (same->before.empty() && same->after.empty()) {
    same->before = added.before;
    same->after = added.after;
  }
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
  return std::ranges::find(phases, phase.name, &Phase::after);
}

}  // namespace

void merge_rules(RuleSet& rules, const RuleSet& added, std::string_view anchor) {
  if (added.ops->size() >= rules.ops->size()) rules.ops = added.ops;
  append(rules.examples, added.examples);
  for (Phase phase : added.phases) {
    if (const auto same = find_phase(rules.phases, phase.name); same != rules.phases.end()) {
      check_place(rules.phases, same, phase);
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
