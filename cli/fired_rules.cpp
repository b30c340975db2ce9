#include "cli/fired_rules.h"

#include <fmt/core.h>

namespace graft::cli {

void RequireFlags::declare(Flags& flags) {
  flags.push_back({.names = "--require",
                   .target = &verdict,
                   .value = "[VERDICT]",
                   .help = "Fail unless your rules that fired are tested (the default) or proved",
                   .choices = {"tested", "checked", "proved"},
                   .may_stand_alone = true});
}

std::vector<prover::RuleCheck> RequireFlags::judge(const RewriteStats& stats,
                                                   const Rulebook& rulebook) const {
  if (!rulebook.has_user_rules()) return {};
  RuleSet rules = rulebook.fusions();
  rules.phases.push_back(rulebook.fit().rules);
  rules.phases.push_back(rulebook.choose().rules);
  // The phases after the conversion are judged on token streams.
  rules.phases.insert(rules.phases.end(), rulebook.steering().phases.begin(),
                      rulebook.steering().phases.end());
  std::vector<prover::RuleCheck> checks = prover::check_fired_rules(stats.fired, rules);
  const prover::Verdict required =
      prover::parse_verdict(verdict).value_or(prover::Verdict::unsound);
  for (const prover::RuleCheck& check : checks) {
    if (prover::meets(check.verdict, required)) continue;
    throw Error(check.verdict == prover::Verdict::unsound
                    ? check.message
                    : fmt::format("{}: rule '{}' is {}, and --require asks for {}", check.place,
                                  check.rule, prover::name_of(check.verdict), verdict));
  }
  return checks;
}

}  // namespace graft::cli
