// Every shipped rule is tested from its own file: adding a rule needs no new test here.
#include <doctest/doctest.h>

#include <set>

#include "dsl/load.h"
#include "engine/rewrite/example.h"

namespace graft {

TEST_CASE("every shipped example holds, and every shipped rule fires in one") {
  for (const std::string& set : shipped_sets()) {
    const RuleSet rules = load_rules({&set, 1}, Examples::read);
    Rewriter rewriter(rules);
    std::set<std::string> fired;  // by place, which the alternatives of a rule share
    const auto run = [&](const Example& example, const Phase* phase) {
      const ExampleResult result = run_example(example, rewriter, phase);
      CHECK_MESSAGE(!result.fault, result.fault.value_or(""));
      for (const auto& entry : result.stats.fired) fired.insert(entry.rule->place.text());
    };
    for (const auto& example : rules.examples) run(*example, nullptr);
    for (const Phase& phase : rules.phases) {
      for (const auto& example : phase.examples) run(*example, &phase);
    }
    for (const Phase& phase : rules.phases) {
      // In one sweep an earlier equivalence hides a later one. choices_test.cpp tries each alone.
      if (phase.chooses) continue;
      for (const auto& rule : phase.rules) {
        CHECK_MESSAGE(fired.contains(rule->place.text()), rule->place.text(), ": no example for ",
                      rule->name);
      }
    }
  }
}

}  // namespace graft
