#include "prover/fired.h"

#include <algorithm>

namespace graft::prover {

std::vector<RuleCheck> check_fired_rules(std::span<const RewriteStats::Fired> fired,
                                         const RuleSet& rules) {
  const CheckReport report = check_fired(fired, rules, {.required = Verdict::unknown});
  std::vector<RuleCheck> checks;
  auto fault = report.faults.begin();
  for (const Judgement& one : report.rules) {
    checks.push_back({one.rule, one.place, one.verdict, one.note});
    if (one.verdict != Verdict::unsound) continue;
    fault = std::ranges::find(fault, report.faults.end(), Finding::Kind::unsound, &Finding::kind);
    checks.back().message = fault++->message;
  }
  return checks;
}

}  // namespace graft::prover
