#pragma once

#include <string>

#include "driver/rulebook.h"
#include "dsl/load.h"
#include "tests/support/fixtures.h"

namespace graft::test {

inline prover::CheckReport checked(const std::string& text, double effort = 1) {
  static prover::CheckOptions options = default_check_options();
  options.effort = effort;
  options.caches = false;
  return prover::check_rules(parse_rules({"test.rules", text}), options);
}

inline std::string joined(const std::vector<prover::Finding>& findings) {
  std::string text;
  for (const prover::Finding& finding : findings) text += finding.message + "\n";
  return text;
}

/// The verdict on one rule, and then any faults. `head` stands before its phase.
inline std::string judged(const std::string& rule, const std::string& head = "",
                          double effort = 1) {
  const auto report = checked(head + "\nphase tried { rule it { " + rule + " } }", effort);
  return report.rules.at(0).verdict_text() + "\n" + joined(report.faults);
}

}  // namespace graft::test
