#include "prover/fired.h"

#include <fmt/core.h>
#include <z3.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <sstream>

#include "prover/fingerprint.h"
#include "prover/roles.h"
#include "support/cache.h"

namespace graft::prover {
namespace {

/// What is kept of a proof.
struct Outcome {
  Verdict verdict = Verdict::unknown;
  std::string note;  // if unsound, the cause
  std::string lines;
};

Outcome outcome_of(const Proof& proof) {
  if (proof.result == Proof::Result::refuted) {
    return {Verdict::unsound, proof.counterexample->cause, proof.counterexample->lines};
  }
  return {proof.result == Proof::Result::proved    ? Verdict::proved
          : proof.result == Proof::Result::sampled ? Verdict::tested
                                                   : Verdict::unknown,
          proof.note};
}

/// The cache has the key, the verdict, the note and the counterexample, each ended by a NUL.
std::optional<Outcome> parse_outcome(const std::string& stored, const std::string& key) {
  std::istringstream text(stored);
  std::array<std::string, 4> parts;
  for (std::string& part : parts) std::getline(text, part, '\0');
  const std::optional<Verdict> verdict = parse_verdict(parts[1]);
  if (parts[0] != key || !verdict) return std::nullopt;
  return Outcome{*verdict, parts[2], parts[3]};
}

Outcome cached_outcome(const Rule& rule, Role role, const RuleSet& rules) {
  static std::mutex mutex;
  static std::map<std::string, Outcome> known;
  const std::string key = fmt::format("{} {} {}", Z3_get_full_version(), static_cast<int>(role),
                                      fingerprint(rule, *rules.ops));
  const std::lock_guard lock(mutex);
  if (known.contains(key)) return known[key];
  // The cache only saves time, so one that cannot be used is no error.
  std::optional<CacheEntry> entry;
  try {
    const std::string stored = entry.emplace("proofs", key).read().value_or("");
    if (const auto outcome = parse_outcome(stored, key)) return known[key] = *outcome;
  } catch (const Error&) {
    entry.reset();
  }
  const Outcome& made = known[key] = outcome_of(prove_in_role(rule, role, rules.ops, 1));
  try {
    if (!entry) return made;
    entry->write(fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}", '\0', key, name_of(made.verdict),
                             made.note, made.lines));
  } catch (const Error&) {
    return made;
  }
  return made;
}

RuleCheck check_rule(const Rule& rule, const std::string& phase_name, const RuleSet& rules) {
  RuleCheck check{rule.name, rule.place.text(), Verdict::inexact};
  if (rule.inexact) return check;
  const auto phase = std::ranges::find(rules.phases, phase_name, &Phase::name);
  const Phase alone{phase_name};
  const Role role = phase != rules.phases.end() ? role_of(rule, *phase, rules)
                                                : role_of(rule, alone, {rules.ops});
  const Outcome outcome = cached_outcome(rule, role, rules);
  check.verdict = outcome.verdict;
  check.note = outcome.note;
  if (outcome.verdict == Verdict::unsound) {
    check.message = unsoundness(rule, {outcome.note, outcome.lines});
  }
  return check;
}

}  // namespace

std::vector<RuleCheck> check_fired_rules(std::span<const RewriteStats::Fired> fired,
                                         const RuleSet& rules) {
  std::vector<RuleCheck> checks;
  for (const RewriteStats::Fired& one : fired) {
    if (one.rule->shipped) continue;
    RuleCheck check = check_rule(*one.rule, one.phase, rules);
    // The alternatives of one rule get the worst of their verdicts.
    const auto earlier = std::ranges::find_if(checks, [&](const RuleCheck& other) {
      return other.rule == check.rule && other.place == check.place;
    });
    if (earlier == checks.end()) {
      checks.push_back(std::move(check));
    } else if (check.verdict < earlier->verdict) {
      *earlier = std::move(check);
    }
  }
  return checks;
}

}  // namespace graft::prover
