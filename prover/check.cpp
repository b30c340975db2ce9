#include "prover/check.h"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/load.h"
#include "engine/graph/netlist.h"
#include "engine/rewrite/example.h"
#include "engine/rules/traits.h"
#include "engine/support/parallel.h"
#include "prover/proof/prove.h"
#include "prover/trial/differential.h"
#include "prover/trial/interplay.h"

namespace graft::prover {
namespace {

using Kind = Finding::Kind;
using Rules = std::vector<std::shared_ptr<const Rule>>;

std::string at(const Place& place, const std::string& message) {
  return place.source->describe(place.offset, message);
}

std::string names_of(const Rules& rules) {
  std::vector<std::string> names;
  for (const auto& rule : rules)
    names.push_back(fmt::format("'{}' ({})", rule->name, rule->place.text()));
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string shown(const Graph& graph) {
  std::string text = netlist_text(graph, "    ");
  text.pop_back();
  return text;
}

std::string file_of(const std::string& set) { return "patterns/" + set + ".rules"; }

bool steers(const Phase& phase) {
  return phase.on == Form::steering || phase.makes == Form::steering;
}

/// Whether the rule says what an op means, so that there is nothing to compare it with.
bool gives_meaning(const Rule& rule, const Phase& phase) {
  const auto foreign = [](const OpForm& form) {
    return form.ops[0] >= Op::first_declared &&
           static_cast<size_t>(form.ops[0]) < OpTable::shipped()->size();
  };
  return phase.name == kUpgradePhase ||
         std::any_of(rule.pattern.begin(), rule.pattern.end(), foreign);
}

class Checker {
 public:
  Checker(const RuleSet& rules, const CheckOptions& options, std::span<const std::string> sets)
      : rules_(rules), options_(options), sets_(sets) {
    for (const Phase& phase : rules.phases) {
      for (const auto& rule : phase.rules) {
        const auto is_it = [&](const Entry& entry) { return entry.rule == rule; };
        if (is_ours(*rule) && std::none_of(entries_.begin(), entries_.end(), is_it)) {
          entries_.push_back({rule, &phase});
        }
      }
    }
  }

  CheckReport run() {
    for (const Phase& phase : rules_.phases) check_interplay(phase);
    const RuleSet all = pipeline();
    for (const Phase& phase : all.phases) warn_of_cycles_with_shipped_rules(phase);
    for (const Phase& phase : rules_.phases) {
      for (const auto& example : phase.examples) check_example(*example, &phase);
    }
    for (const auto& example : rules_.examples) check_example(*example, nullptr);
    for_each_job(entries_.size(), [&](size_t i) { try_to_prove(entries_[i]); });
    try_the_rest(all);
    for (const Entry& entry : entries_) judge(entry);
    return std::move(report_);
  }

 private:
  struct Entry {
    std::shared_ptr<const Rule> rule;
    const Phase* phase;
    Proof proof;
  };

  bool is_ours(const Rule& rule) const { return !rule.shipped || is_asked_for(rule.place); }

  bool is_asked_for(const Place& place) const {
    const auto is_it = [&](const std::string& set) { return place.source->name == file_of(set); };
    return std::any_of(sets_.begin(), sets_.end(), is_it);
  }

  void check_example(const Example& example, const Phase* phase) {
    const std::vector<std::string> sets = shipped_sets();
    const bool shipped = std::any_of(sets.begin(), sets.end(), [&](const std::string& set) {
      return example.place.source->name == file_of(set);
    });
    if (shipped && !is_asked_for(example.place)) return;
    const ExampleResult result = run_example(example, rules_, phase);
    ++report_.examples;
    if (result.fault) {
      ++report_.failed_examples;
      report_.faults.push_back({Kind::example, *result.fault});
      return;
    }
    for (const RewriteStats::Fired& fired : result.stats.fired) ++examples_[rule_key(*fired.rule)];
  }

  void check_interplay(const Phase& phase) {
    std::vector<std::optional<Shadowing>> shadowings(phase.rules.size());
    std::vector<std::optional<Cycle>> cycles(phase.rules.size());
    for_each_job(phase.rules.size(), [&](size_t i) {
      if (!is_ours(*phase.rules[i])) return;
      shadowings[i] = find_shadowing(phase, i, rules_.ops);
      cycles[i] = find_cycle(phase, i, rules_.ops);
    });
    for (size_t i = 0; i < phase.rules.size(); ++i) {
      const Rule& rule = *phase.rules[i];
      if (cycles[i]) report_cycle(phase, rule, *cycles[i], "", report_.faults);
      if (!shadowings[i]) continue;
      const std::string cause = fmt::format(
          "rule '{}' is shadowed and can never fire: all its matches are taken first by {}",
          rule.name, names_of(shadowings[i]->takers));
      report_.faults.push_back(
          {Kind::shadowed, fmt::format("{}\n  for example:\n{}\n  put the more special rule first",
                                       at(rule.place, cause), shown(shadowings[i]->graph))});
    }
  }

  void warn_of_cycles_with_shipped_rules(const Phase& phase) {
    const auto shipped = [](const auto& rule) { return rule->shipped; };
    if (std::none_of(phase.rules.begin(), phase.rules.end(), shipped)) return;
    for (size_t i = 0; i < phase.rules.size() && !phase.rules[i]->shipped; ++i) {
      if (const auto cycle = in_cycle_.contains(phase.rules[i].get())
                                 ? std::nullopt
                                 : find_cycle(phase, i, rules_.ops)) {
        report_cycle(phase, *phase.rules[i], *cycle, "in compile, with the shipped rules, ",
                     report_.warnings);
      }
    }
  }

  void report_cycle(const Phase& phase, const Rule& start, const Cycle& cycle,
                    std::string_view when, std::vector<Finding>& findings) {
    in_cycle_.insert(&start);
    if (!reported_cycles_.insert(names_of(cycle.rules)).second) return;
    const std::string cause =
        fmt::format("{}the rules of phase '{}' never reach a fixpoint: an endless cycle of {}",
                    when, phase.name, names_of(cycle.rules));
    findings.push_back(
        {Kind::endless,
         fmt::format("{}\n  from this graph:\n{}\n  they go on:\n{}    ...", at(start.place, cause),
                     shown(cycle.graph), cycle.first_rewrites)});
  }

  /// The rules where `compile` would run them.
  RuleSet pipeline() const {
    RuleSet all{rules_.ops, options_.fusions};
    const std::string anchor = all.phases.empty() ? "" : all.phases[0].name;
    bool last = false;
    for (const Phase& given : rules_.phases) {
      Phase phase = given;
      const auto same_name = [&](const Phase& other) { return other.name == phase.name; };
      const bool known = std::any_of(all.phases.begin(), all.phases.end(), same_name);
      if (known) std::erase_if(phase.rules, [](const auto& rule) { return rule->shipped; });
      last |= !known && is_part_of_steering(given);
      if (last && !known) {
        all.phases.push_back(std::move(phase));
      } else {
        merge_rules(all, {rules_.ops, {phase}}, anchor);
      }
    }
    return all;
  }

  bool is_part_of_steering(const Phase& phase) const {
    return std::any_of(rules_.phases.begin(), rules_.phases.end(), [&](const Phase& other) {
      return steers(other) && (&other <= &phase || other.place.source == phase.place.source ||
                               (!phase.rules.empty() && phase.rules[0]->shipped));
    });
  }

  void try_to_prove(Entry& entry) const {
    if (gives_meaning(*entry.rule, *entry.phase)) return;
    if (steers(*entry.phase)) {
      entry.proof.note = "steering form has no rounds";
    } else {
      entry.proof = prove(*entry.rule, rules_.ops, options_.effort);
    }
  }

  void try_the_rest(const RuleSet& all) {
    std::set<std::string> wanted;
    for (const Entry& entry : entries_) {
      const bool analysed = traits_of(*entry.rule, *rules_.ops).whole_graph;
      const bool settled = entry.proof.result == Proof::Result::proved ||
                           entry.proof.result == Proof::Result::refuted;
      if ((entry.proof.result == Proof::Result::open || (analysed && !settled)) &&
          !gives_meaning(*entry.rule, *entry.phase)) {
        wanted.insert(rule_key(*entry.rule));
      }
    }
    const auto unproved = [](const Entry& entry) {
      return entry.proof.result != Proof::Result::proved &&
             entry.proof.result != Proof::Result::refuted;
    };
    if (std::any_of(entries_.begin(), entries_.end(), unproved)) try_examples(rules_, trial_);
    if (!wanted.empty()) try_programs(rules_, all, wanted, options_.effort, trial_);
  }

  void judge(const Entry& entry) {
    const Rule& rule = *entry.rule;
    const Proof& proof = entry.proof;
    const Trial::Record& record = trial_.records[rule_key(rule)];
    Judgement judgement{rule.name, rule.place.text(), Verdict::unknown, proof.depth, proof.note};
    const auto reject = [&](const std::string& cause, const std::string& lines) {
      judgement = {rule.name, rule.place.text(), Verdict::unsound, 0, cause};
      report_.faults.push_back(
          {Kind::unsound,
           at(rule.place, fmt::format("rule '{}' is unsound: {}", rule.name, cause)) + "\n" +
               lines});
    };
    if (gives_meaning(rule, *entry.phase)) {
      judge_by_examples(entry, judgement);
    } else if (proof.result == Proof::Result::refuted) {
      reject(proof.counterexample->cause, proof.counterexample->lines);
    } else if (!record.failure.empty()) {
      reject("a graph gives other results after it", record.failure);
    } else if (proof.result == Proof::Result::proved || proof.result == Proof::Result::bounded) {
      judgement.verdict =
          proof.result == Proof::Result::proved ? Verdict::proved : Verdict::checked;
    } else if (proof.result == Proof::Result::sampled) {
      judgement.verdict = Verdict::tested;
      judgement.note = "on sample values; " + proof.note;
    } else {
      judge_by_runs(entry, record, judgement);
    }
    if (judgement.verdict != Verdict::unsound &&
        judgement.verdict < std::max(options_.required, Verdict::tested)) {
      const std::string cause = fmt::format("the verdict on rule '{}' is {}{}: {}", rule.name,
                                            judgement.verdict == Verdict::unknown ? "" : "only ",
                                            judgement.verdict_text(), judgement.note);
      (judgement.verdict < options_.required ? report_.faults : report_.warnings)
          .push_back({Kind::weak, at(rule.place, cause)});
    }
    report_.rules.push_back(std::move(judgement));
  }

  void judge_by_examples(const Entry& entry, Judgement& judgement) {
    const size_t count = examples_[rule_key(*entry.rule)];
    judgement.verdict = count > 0 ? Verdict::tested : Verdict::unknown;
    judgement.note = count > 0 ? fmt::format("by {} example{}; it gives ops their meaning", count,
                                             count == 1 ? "" : "s")
                               : "it gives ops their meaning, and fires in no example";
    if (count > 0 || entry.phase->name != kUpgradePhase) return;
    report_.faults.push_back(
        {Kind::example,
         at(entry.rule->place, fmt::format("rule '{}' is an upgrade, and needs an example in "
                                           "place of a proof",
                                           entry.rule->name))});
  }

  void judge_by_runs(const Entry& entry, const Trial::Record& record, Judgement& judgement) {
    const Proof& proof = entry.proof;
    judgement.verdict = record.graphs > 0 ? Verdict::tested : Verdict::unknown;
    judgement.note = record.graphs > 0
                         ? fmt::format("{} rewrite{} in {} graph{}; {}", record.rewrites,
                                       record.rewrites == 1 ? "" : "s", record.graphs,
                                       record.graphs == 1 ? "" : "s", proof.note)
                         : proof.note + ", and it fired in no graph that can be run";
    if (!proof.counterexample || entry.rule->shipped) return;
    const std::string doubt =
        fmt::format("rule '{}' is unsound unless its conditions rule this out: {}",
                    entry.rule->name, proof.counterexample->cause);
    report_.warnings.push_back(
        {Kind::weak, at(entry.rule->place, doubt) + "\n" + proof.counterexample->lines});
  }

  const RuleSet& rules_;
  const CheckOptions& options_;
  const std::span<const std::string> sets_;
  std::vector<Entry> entries_;
  std::map<std::string, size_t> examples_;  // for each rule, the passing ones in which it fired
  std::set<const Rule*> in_cycle_;
  std::set<std::string> reported_cycles_;
  Trial trial_;
  CheckReport report_;
};

}  // namespace

std::string_view name_of(Verdict verdict) {
  static constexpr std::string_view kNames[] = {"unsound", "unknown", "tested", "checked",
                                                "proved"};
  return kNames[static_cast<size_t>(verdict)];
}

std::string_view name_of(Finding::Kind kind) {
  static constexpr std::string_view kNames[] = {"unreadable", "example", "shadowed",
                                                "endless",    "unsound", "weak"};
  return kNames[static_cast<size_t>(kind)];
}

std::string Judgement::verdict_text() const {
  return verdict == Verdict::checked ? fmt::format("checked to depth {}", depth)
                                     : std::string(name_of(verdict));
}

CheckReport check_rules(const RuleSet& rules, const CheckOptions& options,
                        std::span<const std::string> sets) {
  return Checker(rules, options, sets).run();
}

}  // namespace graft::prover
