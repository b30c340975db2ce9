#include "driver/rulebook.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "support/nearest.h"

namespace graft {
namespace {

using Rules = std::vector<std::shared_ptr<const Rule>>;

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

/// Every phase that the pipeline has loaded, by the set whose file declares it.
class PhaseLibrary {
 public:
  struct LoadedPhase {
    std::string set;
    Phase phase;
  };

  explicit PhaseLibrary(RuleLoader& loader) : loader_(loader), shipped_(shipped_sets()) {}

  const std::vector<LoadedPhase>& entries() const { return entries_; }

  bool names_set(const std::string& name) const {
    return contains(shipped_, name) || name.find_first_of("./") != std::string::npos;
  }

  void load(const Pipeline::Name& name) {
    if (!names_set(name.text)) {
      name.place.fail(fmt::format("'{}' is neither a file nor a shipped rule set{}", name.text,
                                  did_you_mean(name.text, shipped_)));
    }
    const bool is_file = !contains(shipped_, name.text);
    const auto path = std::filesystem::path(name.place.source->name).parent_path() / name.text;
    std::error_code ignored;
    if (is_file && !is_regular_file(path, ignored)) {
      name.place.fail(fmt::format("there is no file '{}'", path.string()));
    }
    for (Phase& phase : loader_.load(is_file ? path.string() : name.text).phases) {
      const auto home = std::ranges::find_if(shipped_, [&](const std::string& set) {
        return phase.place.source->name == "patterns/" + set + ".rules";
      });
      entries_.push_back({home != shipped_.end() ? *home : name.text, std::move(phase)});
    }
  }

  /// The rules of these sets, phases or single rules, in order and each once.
  Phase gather(const Pipeline::Names& names, const std::string& title) {
    Phase made{title};
    for (const Pipeline::Name& name : names) {
      if (names_set(name.text)) load(name);
      made.place = name.place;
      for (const auto& rule : rules_named(name)) {
        if (std::ranges::count(made.rules, rule) == 0) made.rules.push_back(rule);
      }
    }
    return made;
  }

 private:
  Rules rules_named(const Pipeline::Name& name) const {
    const bool whole_set = names_set(name.text);
    Rules found;
    std::vector<std::string> known = shipped_;
    for (const auto& [set, phase] : entries_) {
      known.push_back(phase.name);
      for (const auto& rule : phase.rules) {
        known.push_back(rule->name);
        if (whole_set ? set == name.text : phase.name == name.text || rule->name == name.text) {
          found.push_back(rule);
        }
      }
    }
    if (!contains(known, name.text) && !whole_set) {
      name.place.fail(fmt::format("no set, and no phase or rule named so far, is called '{}'{}",
                                  name.text, did_you_mean(name.text, known)));
    }
    return found;
  }

  RuleLoader& loader_;
  std::vector<std::string> shipped_;
  std::vector<LoadedPhase> entries_;
};

}  // namespace

bool is_fusion(const Rule& rule, const OpTable& ops) {
  return std::ranges::any_of(rule.made, [&](const OpForm& form) {
    return form.ops.size() == 1 && !ops[form.ops[0]].body.empty() && ops.has_meaning(form.ops[0]);
  });
}

Rulebook::Rulebook(std::span<const std::string> user_rules, bool default_rules,
                   const std::string& pipeline, const Source& more)
    : pipeline_(load_pipeline(pipeline)),
      has_user_rules_(!user_rules.empty() || !more.text.empty()) {
  RuleLoader loader;
  PhaseLibrary library(loader);
  for (const Pipeline::Name& name : pipeline_.fuse) {
    library.load(name);
    sets_.push_back({.name = name.text, .used = default_rules});
  }
  // A set that came in only as an import runs first, if the user asks for it.
  auto imports_end = sets_.begin();
  for (const auto& [name, phase] : library.entries()) {
    auto set = std::ranges::find(sets_, name, &Set::name);
    if (set == sets_.end()) {
      set = sets_.insert(imports_end, {.name = name, .used = false});
      imports_end = set + 1;
    }
    set->rules.phases.push_back(phase);
  }
  for (const Pipeline::Variants& variants : pipeline_.variants) {
    for (const Pipeline::Names& left_out : variants.without) require_known(left_out);
  }
  fit_ = {library.gather(pipeline_.fit.rules, "fit"), library.gather(pipeline_.fit.then, "fit")};
  if (default_rules) choose_.rules = library.gather(pipeline_.choose.rules, "choose");
  if (default_rules) choose_.then = library.gather(pipeline_.choose.then, "choose");

  steering_ = loader.load("steering");
  std::vector<std::string> steering_phases;
  add_phase_names(steering_, steering_phases);
  std::vector<std::string> known = steering_phases;

  const auto imported_before = loader.imported_sets().size();
  RuleSet added{loader.ops()};
  for (const std::string& name : user_rules) merge_rules(added, loader.load(name));
  if (!more.text.empty()) merge_rules(added, loader.parse(more));
  add_phase_names(added, known);
  for (Set& set : sets_) {
    add_phase_names(set.rules, known);
    set.asked_for =
        contains(user_rules, set.name) ||
        (!set.used && contains(loader.imported_sets().subspan(imported_before), set.name));
    set.used |= set.asked_for;
  }
  user_.ops = ops_ = loader.ops();
  for (const Phase& phase : added.phases) {
    require_known_neighbours(phase, known);
    add_user_phase(phase, steering_phases);
  }
}

void Rulebook::require_known(const Pipeline::Names& left_out) const {
  std::vector<std::string> known;
  for (const Set& set : sets_) {
    known.push_back(set.name);
    for (const Phase& phase : set.rules.phases) {
      for (const auto& rule : phase.rules) known.push_back(rule->name);
    }
  }
  for (const Pipeline::Name& name : left_out) {
    if (contains(known, name.text)) continue;
    name.place.fail(fmt::format("'{}' is not a set of 'fuse', nor a rule in one{}", name.text,
                                did_you_mean(name.text, known)));
  }
}

bool Rulebook::needs_any(const RewriteStats& stats, std::span<const std::string> left_out) const {
  std::vector<std::string> phases;
  for (const Set& set : sets_) {
    if (contains(left_out, set.name)) add_phase_names(set.rules, phases);
  }
  return std::ranges::any_of(stats.fired, [&](const RewriteStats::Fired& fired) {
    return contains(phases, fired.phase) || contains(left_out, fired.rule->name);
  });
}

void Rulebook::add_user_phase(Phase phase, std::span<const std::string> steering_phases) {
  if (phase.on == Form::steering || contains(steering_phases, phase.name) ||
      contains(steering_phases, phase.after) || contains(steering_phases, phase.before)) {
    return merge_rules(steering_, {ops_, {phase}});
  }
  const auto add_move = [](MoveRules& step, const std::shared_ptr<const Rule>& rule) {
    Rules& rules = step.rules.rules;
    rules.insert(std::ranges::find_if(rules, [](const auto& other) { return other->shipped; }),
                 rule);
  };
  const bool holds_anywhere = !phase.once && phase.name != kUpgradePhase &&
                              phase.on.value_or(Form::predicate) == Form::predicate;
  for (const auto& rule : phase.rules) {
    if (phase.chooses) add_move(fit_, rule);
    if (phase.chooses || (holds_anywhere && !rule->shipped && is_fusion(*rule, *ops_)))
      add_move(choose_, rule);
  }
  if (!phase.chooses) user_.phases.push_back(std::move(phase));
}

std::vector<std::string> Rulebook::fusion_sets() const {
  std::vector<std::string> names;
  for (const Set& set : sets_) {
    if (set.used) names.push_back(set.name);
  }
  return names;
}

RuleSet Rulebook::fusions(std::span<const std::string> left_out,
                          const std::string& users_after) const {
  // A set that is left out still lends its empty phases, by which the user's find their places.
  RuleSet rules{ops_};
  std::string anchor;
  for (const Set& set : sets_) {
    const bool runs = set.used && (set.asked_for || !contains(left_out, set.name));
    for (const Phase& phase : set.rules.phases) {
      Phase added = runs ? phase : Phase{phase.name, phase.place};
      std::erase_if(added.rules, [&](const auto& rule) {
        return !set.asked_for && contains(left_out, rule->name);
      });
      added.before = added.after = "";  // the pipeline gives the order
      if (set.name == (users_after.empty() ? pipeline_.fuse[0].text : users_after)) {
        anchor = phase.name;
      }
      merge_rules(rules, {ops_, {std::move(added)}});
    }
  }
  merge_rules(rules, user_, anchor);
  return rules;
}

RuleSet Rulebook::all_phases() const {
  RuleSet rules = fusions();
  rules.phases.insert(rules.phases.end(), {fit_.rules, choose_.rules, fit_.then, choose_.then});
  rules.phases.insert(rules.phases.end(), steering_.phases.begin(), steering_.phases.end());
  return rules;
}

}  // namespace graft
