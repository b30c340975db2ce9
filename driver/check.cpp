#include <algorithm>

#include "driver/rulebook.h"
#include "support/error.h"

namespace graft {
namespace {

constexpr std::string_view kSteering = "steering";

/// Whether the rules add to the conversion to steering form, without holding all of it.
bool joins_steering(const RuleSet& rules) {
  const auto joins = [](const Phase& phase) {
    return phase.name.starts_with(kSteering) || phase.before.starts_with(kSteering) ||
           phase.after.starts_with(kSteering);
  };
  const auto finishes = [](const Phase& phase) { return phase.makes == Form::steering; };
  return std::ranges::any_of(rules.phases, joins) && std::ranges::none_of(rules.phases, finishes);
}

RuleSet load_with(const std::string& name, std::span<const std::string> earlier) {
  RuleLoader loader(Examples::read);
  for (const std::string& other : earlier) loader.load(other);
  RuleSet rules = loader.load(name);
  if (name == "-" || !joins_steering(rules)) return rules;
  // What a rule there means depends on its place among the shipped phases.
  RuleLoader again(Examples::read);
  RuleSet whole = again.load(std::string(kSteering));
  for (const std::string& other : earlier) again.load(other);
  merge_rules(whole, again.load(name));
  whole.ops = again.ops();
  return whole;
}

RuleSet load_after(const std::string& name, std::span<const std::string> earlier) {
  try {
    return load_with(name, {});
  } catch (const Error& alone) {
    if (earlier.empty() || name == "-") throw;
    try {
      return load_with(name, earlier);
    } catch (const Error&) {
      throw alone;
    }
  }
}

/// A shipped set NAME_PART is a part of the set NAME, and can run only with the rest of it.
std::string whole_of(const std::string& set) {
  const std::vector<std::string> sets = shipped_sets();
  std::string stem = set.substr(0, set.find('_'));
  return std::find(sets.begin(), sets.end(), stem) != sets.end() ? stem : set;
}

}  // namespace

std::vector<std::string> whole_shipped_sets() {
  std::vector<std::string> sets = shipped_sets();
  std::erase_if(sets, [](const std::string& set) { return whole_of(set) != set; });
  return sets;
}

prover::CheckOptions default_check_options() { return {Rulebook().fusions().phases}; }

prover::CheckReport check_rule_file(const std::string& name, std::span<const std::string> earlier,
                                    const prover::CheckOptions& options) {
  std::vector<std::string> sets = shipped_sets();
  const bool shipped = std::find(sets.begin(), sets.end(), name) != sets.end();
  RuleSet rules;
  try {
    rules = load_after(shipped ? whole_of(name) : name, earlier);
  } catch (const Error& error) {
    return {.faults = {{prover::Finding::Kind::unreadable, error.what()}}};
  }
  std::erase_if(sets, [&](const std::string& set) { return set != name && whole_of(set) != name; });
  return prover::check_rules(rules, options, sets);
}

}  // namespace graft
