#include "prover/check.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cassert>

#include "dsl/load.h"
#include "engine/graph/netlist.h"
#include "engine/rewrite/example.h"
#include "engine/rules/traits.h"
#include "prover/roles.h"
#include "prover/trial/blame.h"
#include "prover/trial/differential.h"
#include "prover/trial/interplay.h"
#include "prover/verdict_cache.h"
#include "support/parallel.h"
#include "support/text.h"

namespace graft::prover {
namespace {

using Rules = std::vector<std::shared_ptr<const Rule>>;

constexpr std::string_view kVerdictNames[] = {"unsound", "unknown", "tested", "proved", "inexact"};

std::string at(const Place& place, const std::string& message) {
  return place.source->describe(place.offset, message);
}

std::string names_of(const Rules& rules) {
  return join_texts(rules, [](const auto& rule) {
    return fmt::format("'{}' ({})", rule->name, rule->place.text());
  });
}

std::string shown(const Graph& graph) {
  std::string text = netlist_text(graph, "    ");
  text.pop_back();
  return text;
}

bool is_in(const Place& place, std::span<const std::string> sets) {
  return std::ranges::any_of(sets, [&](const std::string& set) {
    return place.source->name == "patterns/" + set + ".rules";
  });
}

bool steers(const Phase& phase) {
  return phase.on == Form::steering || phase.makes == Form::steering;
}

class Checker {
 public:
  Checker(const RuleSet& rules, const CheckOptions& options, std::span<const std::string> sets)
      : rules_(rules), options_(options), sets_(sets) {}

  CheckReport check_all() {
    for (const Phase& phase : rules_.phases) {
      for (const auto& rule : phase.rules) {
        if (is_ours(*rule)) add_entry(rule, &phase);
      }
    }
    return unless_cached([&] {
      for (const Phase& phase : rules_.phases) check_interplay(phase);
      const RuleSet all = pipeline();
      for (const Phase& phase : all.phases) warn_of_cycles_with_shipped_rules(phase);
      check_examples();
      for (size_t i = 0; options_.complete && i < rules_.phases.size(); ++i) check_forbids(i);
      judge_entries(all);
    });
  }

  CheckReport check_only(std::span<const RewriteStats::Fired> fired) {
    for (const RewriteStats::Fired& one : fired) {
      if (one.rule->shipped) continue;
      const auto phase = std::ranges::find(rules_.phases, one.phase, &Phase::name);
      add_entry(one.rule, phase != rules_.phases.end() ? &*phase : nullptr);
      purpose_ += fmt::format(" {}:{}:{}", one.phase, rule_key(*one.rule), one.rule->alternative);
    }
    if (entries_.empty()) return {};
    return unless_cached([&] {
      // An upgrade has nothing but its examples to speak for it.
      const auto upgrades = [](const Entry& entry) { return entry.role == Role::gives_meaning; };
      if (std::ranges::any_of(entries_, upgrades)) check_examples();
      judge_entries(rules_);
    });
  }

 private:
  struct Entry {
    std::shared_ptr<const Rule> rule;
    const Phase* phase;  // null if it is not among the rules
    Role role = Role::rounds;
    Proof proof;

    bool is_settled() const {
      return proof.result == Proof::Result::proved || proof.result == Proof::Result::refuted ||
             proof.result == Proof::Result::vacuous || role == Role::gives_meaning || rule->inexact;
    }
  };

  /// Through `use`, a rule can stand in several phases. It must be right in the role of each.
  void add_entry(const std::shared_ptr<const Rule>& rule, const Phase* phase) {
    const Role role =
        phase != nullptr ? role_of(*rule, *phase, rules_) : role_of(*rule, {}, {rules_.ops});
    if (added_.emplace(rule.get(), role).second) entries_.push_back({rule, phase, role});
  }

  CheckReport unless_cached(const std::function<void()>& check) {
    std::set<std::string> files;
    std::string key = fmt::format("{} {} {} {} {}", options_.effort, options_.complete,
                                  name_of(options_.required), fmt::join(sets_, " "), purpose_);
    for (const Entry& entry : entries_) {
      files.insert(entry.rule->place.source->name);
      if (entry.phase == nullptr) key += fingerprint(*entry.rule, *rules_.ops);
    }
    const auto report = [&]() -> CheckReport {
      check();
      return std::move(report_);
    };
    if (!options_.caches) return report();
    const std::string slot = fmt::format("{} {}", fmt::join(files, " "), key);
    return cached(slot,
                  slot + fingerprint(rules_.phases, rules_.examples, *rules_.ops) +
                      fingerprint(options_.fusions, {}, *rules_.ops),
                  report);
  }

  void check_examples() {
    for (const Phase& phase : rules_.phases) {
      for (const auto& example : phase.examples) check_example(*example, &phase);
    }
    for (const auto& example : rules_.examples) check_example(*example, nullptr);
  }

  Proof prove_entry(const Entry& entry) const {
    const auto prove = [&] {
      return prove_in_role(*entry.rule, entry.role, rules_.ops, options_.effort);
    };
    if (!options_.caches) return prove();
    const std::string key = fmt::format("{} {} {}", static_cast<int>(entry.role), options_.effort,
                                        fingerprint(*entry.rule, *rules_.ops));
    return cached(key, key, prove);
  }

  /// `all` has the rules among the shipped phases.
  void judge_entries(const RuleSet& all) {
    for_each_job(entries_.size(), [&](size_t i) { entries_[i].proof = prove_entry(entries_[i]); });
    join_alternatives();
    try_the_rest(all);
    for (const Entry& entry : entries_) judge(entry);
    assert(report_.rules.size() == entries_.size());
  }

  void add_fault(Finding::Kind kind, const Place& place, const std::string& cause,
                 const std::string& further_lines = "") {
    report_.faults.push_back({kind, at(place, cause) + further_lines});
  }

  bool is_ours(const Rule& rule) const { return !rule.shipped || is_in(rule.place, sets_); }
  bool is_ours(const Place& place) const {
    return is_in(place, sets_) || !is_in(place, shipped_sets());
  }

  void check_forbids(size_t index) {
    const Phase& phase = rules_.phases[index];
    std::vector<Forbidden> ours = phase.forbidden;
    std::erase_if(ours, [&](const Forbidden& one) { return !is_ours(one.place); });
    std::vector<std::optional<Gap>> gaps(ours.size());
    for_each_job(ours.size(), [&](size_t i) { gaps[i] = find_gap(rules_, index, ours[i].op); });
    for (size_t i = 0; i < ours.size(); ++i) {
      const std::string& name = (*rules_.ops)[ours[i].op].name;
      if (!gaps[i]) {
        report_.removed.push_back(name);
        continue;
      }
      const Gap& gap = *gaps[i];
      const std::string head =
          fmt::format("phase '{}' forbids {}, but {}", phase.name, name,
                      gap.graph ? "is incomplete: it stays in this graph, " + gap.reason
                                : "is not proved complete: " + gap.reason);
      add_fault(Finding::Kind::incomplete, ours[i].place, head,
                gap.graph ? "\n" + shown(*gap.graph) : "");
    }
  }

  void check_example(const Example& example, const Phase* phase) {
    if (!is_ours(example.place)) return;
    const ExampleResult result = run_example(example, rewriter_, phase);
    ++report_.examples;
    if (result.fault) {
      ++report_.failed_examples;
      report_.faults.push_back({Finding::Kind::example, *result.fault});
      failed_examples_.insert(example.name);
      return;
    }
    for (const RewriteStats::Fired& fired : result.stats.fired) ++examples_[rule_key(*fired.rule)];
  }

  void check_interplay(const Phase& phase) {
    // Of such a phase, compile applies one match at a time, and tries every rule.
    const auto ours = [&](const auto& rule) { return is_ours(*rule); };
    if (phase.chooses || std::ranges::none_of(phase.rules, ours)) return;
    const Interplay interplay(phase, rules_.ops);
    std::vector<std::optional<Shadowing>> shadowings(phase.rules.size());
    std::vector<std::optional<Cycle>> cycles(phase.rules.size());
    std::vector<Rules> rivals(phase.rules.size());
    for_each_job(phase.rules.size(), [&](size_t i) {
      if (!is_ours(*phase.rules[i])) return;
      if (!phase.rules[i]->shipped) rivals[i] = interplay.find_rivals(i);
      shadowings[i] = interplay.find_shadowing(i);
      cycles[i] = interplay.find_cycle(i);
    });
    for (size_t i = 0; i < phase.rules.size(); ++i) {
      const Rule& rule = *phase.rules[i];
      if (cycles[i]) report_cycle(phase, rule, *cycles[i], "", report_.faults);
      for (const auto& rival : rivals[i]) {
        const std::string text = fmt::format("{} overlaps {}, which wins and gives another result",
                                             names_of({phase.rules[i]}), names_of({rival}));
        if (std::ranges::count(report_.overlaps, text) == 0) report_.overlaps.push_back(text);
      }
      if (rule.alternative != 0) continue;
      const auto alternatives =
          std::span(shadowings)
              .subspan(i)
              .first(std::min<size_t>(rule.alternatives, shadowings.size() - i));
      if (!std::ranges::all_of(alternatives, &std::optional<Shadowing>::has_value)) continue;
      const std::string cause = fmt::format(
          "rule '{}' is shadowed and can never fire: all its matches are taken first by {}",
          rule.name, names_of(shadowings[i]->takers));
      add_fault(
          Finding::Kind::shadowed, rule.place, cause,
          fmt::format("\n  for example:\n{}\n  {}", shown(shadowings[i]->graph),
                      shadowings[i]->at_inner_op
                          ? "a match at an inner op wins, so put this rule in an earlier phase"
                          : "put the more special rule first"));
    }
  }

  void warn_of_cycles_with_shipped_rules(const Phase& phase) {
    const auto shipped = [](const auto& rule) { return rule->shipped; };
    if (phase.chooses || std::ranges::none_of(phase.rules, shipped) || phase.rules[0]->shipped)
      return;
    const Interplay interplay(phase, rules_.ops);
    for (size_t i = 0; i < phase.rules.size() && !phase.rules[i]->shipped; ++i) {
      if (const auto cycle =
              in_cycle_.contains(phase.rules[i].get()) ? std::nullopt : interplay.find_cycle(i)) {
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
        {Finding::Kind::endless,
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
      const bool known = std::ranges::any_of(all.phases, same_name);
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
    return std::ranges::any_of(rules_.phases, [&](const Phase& other) {
      return steers(other) && (&other <= &phase || other.place.source == phase.place.source ||
                               (!phase.rules.empty() && phase.rules[0]->shipped));
    });
  }

  /// The text of a rule gets one verdict, for all its alternatives and roles.
  void join_alternatives() {
    std::vector<Entry> joined;
    std::map<std::string, size_t> places;
    for (Entry& entry : entries_) {
      const auto [place, added] = places.try_emplace(rule_key(*entry.rule), joined.size());
      if (added) {
        joined.push_back(std::move(entry));
      } else if (entry.proof.result > joined[place->second].proof.result) {
        joined[place->second] = std::move(entry);
      }
    }
    entries_ = std::move(joined);
  }

  void try_the_rest(const RuleSet& all) {
    Suspects suspects;
    std::set<std::string> wanted;
    for (const Entry& entry : entries_) {
      const std::string key = rule_key(*entry.rule);
      if (entry.proof.result == Proof::Result::refuted) suspects.known.insert(key);
      if (entry.proof.result == Proof::Result::proved) suspects.cleared.insert(key);
      if (failed_examples_.contains(entry.rule->name)) suspects.likely.insert(key);
      const bool analysed = traits_of(*entry.rule, *rules_.ops).whole_graph;
      if (!entry.is_settled() && (entry.proof.result != Proof::Result::sampled || analysed)) {
        wanted.insert(key);
      }
    }
    if (std::ranges::all_of(entries_, &Entry::is_settled)) return;
    try_examples(rules_, trial_);
    if (!wanted.empty()) try_programs(rules_, all, wanted, options_.effort, trial_);
    assign_blame(trial_, suspects);
  }

  void judge(const Entry& entry) {
    const Rule& rule = *entry.rule;
    const Proof& proof = entry.proof;
    const Trial::Record& record = trial_.records[rule_key(rule)];
    Judgement judgement{rule.name, rule.place.text(), Verdict::unknown, proof.note};
    const auto reject = [&](const std::string& cause, const std::string& evidence) {
      judgement = {rule.name, rule.place.text(), Verdict::unsound, cause};
      const std::string head = fmt::format("rule '{}' is unsound: {}", rule.name, cause);
      add_fault(Finding::Kind::unsound, rule.place, head, "\n" + evidence);
    };
    if (rule.inexact) {
      judgement.verdict = Verdict::inexact;
    } else if (entry.role == Role::gives_meaning) {
      judge_by_examples(entry, judgement);
    } else if (proof.result == Proof::Result::refuted) {
      reject(proof.note, proof.evidence);
    } else if (!record.failure.empty()) {
      reject("a graph gives other results after it", record.failure);
    } else if (proof.result == Proof::Result::proved) {
      judgement.verdict = Verdict::proved;
    } else if (proof.result == Proof::Result::sampled) {
      judgement.verdict = Verdict::tested;
    } else if (proof.result == Proof::Result::open) {
      judge_by_runs(proof, record, judgement);
    }
    if (proof.result == Proof::Result::vacuous) {
      const std::string cause = fmt::format("rule '{}' is useless: {}", rule.name, proof.note);
      add_fault(Finding::Kind::vacuous, rule.place, cause);
    } else if (judgement.verdict != Verdict::unsound &&
               !meets(judgement.verdict, options_.required)) {
      const std::string cause = fmt::format("the verdict on rule '{}' is {}{}: {}", rule.name,
                                            judgement.verdict == Verdict::unknown ? "" : "only ",
                                            judgement.verdict_text(), judgement.note);
      add_fault(Finding::Kind::weak, rule.place, cause);
    }
    report_.rules.push_back(std::move(judgement));
  }

  void judge_by_examples(const Entry& entry, Judgement& judgement) {
    const size_t count = examples_[rule_key(*entry.rule)];
    judgement.verdict = count > 0 ? Verdict::tested : Verdict::unknown;
    judgement.note = count > 0 ? "by " + counted(count, "example") + "; it gives ops their meaning"
                               : "it gives ops their meaning, and fires in no example";
    if (count > 0 || entry.phase == nullptr || entry.phase->name != kUpgradePhase) return;
    add_fault(Finding::Kind::example, entry.rule->place,
              fmt::format("rule '{}' is an upgrade, and needs an example in place of a proof",
                          entry.rule->name));
  }

  static void judge_by_runs(const Proof& proof, const Trial::Record& record, Judgement& judgement) {
    judgement.verdict = record.graphs > 0 ? Verdict::tested : Verdict::unknown;
    judgement.note = record.graphs > 0
                         ? fmt::format("{} in {}; {}", counted(record.rewrites, "rewrite"),
                                       counted(record.graphs, "graph"), proof.note)
                         : proof.note + ", and it fired in no graph that can be run";
  }

  const RuleSet& rules_;
  const CheckOptions& options_;
  const std::span<const std::string> sets_;
  Rewriter rewriter_{rules_};
  std::vector<Entry> entries_;
  std::set<std::pair<const Rule*, Role>> added_;
  std::string purpose_;                     // the rules that are asked about, unless all are
  std::map<std::string, size_t> examples_;  // for each rule, the passing ones in which it fired
  std::set<std::string> failed_examples_;
  std::set<const Rule*> in_cycle_;
  std::set<std::string> reported_cycles_;
  Trial trial_;
  CheckReport report_;
};

}  // namespace

std::string_view name_of(Verdict verdict) { return kVerdictNames[static_cast<size_t>(verdict)]; }

std::optional<Verdict> parse_verdict(std::string_view name) {
  const auto* const found = std::ranges::find(kVerdictNames, name);
  if (found == std::end(kVerdictNames)) return std::nullopt;
  return static_cast<Verdict>(found - std::begin(kVerdictNames));
}

std::string_view name_of(Finding::Kind kind) {
  static constexpr std::string_view kNames[] = {"unreadable", "example", "shadowed", "endless",
                                                "unsound",    "weak",    "vacuous",  "incomplete"};
  return kNames[static_cast<size_t>(kind)];
}

std::string Judgement::verdict_text() const { return std::string(name_of(verdict)); }

CheckReport check_rules(const RuleSet& rules, const CheckOptions& options,
                        std::span<const std::string> sets) {
  return Checker(rules, options, sets).check_all();
}

CheckReport check_fired(std::span<const RewriteStats::Fired> fired, const RuleSet& rules,
                        const CheckOptions& options) {
  return Checker(rules, options, {}).check_only(fired);
}

}  // namespace graft::prover
