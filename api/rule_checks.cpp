#include "graft/rule_checks.h"

#include "driver/rewrite.h"
#include "driver/rulebook.h"
#include "dsl/load.h"
#include "frontend/input.h"

namespace graft::api {
namespace {

std::vector<std::string> faults_of_files(const std::vector<std::string>& rules, Assurance required,
                                         bool complete) {
  prover::CheckOptions options = default_check_options();
  options.complete = complete;
  options.required =
      required == Assurance::proved ? prover::Verdict::proved : prover::Verdict::tested;
  std::vector<std::string> faults;
  for (size_t i = 0; i < rules.size(); ++i) {
    try {
      for (const auto& fault :
           check_rule_file(rules[i], std::span(rules).first(i), options).faults) {
        faults.push_back(fault.message);
      }
    } catch (const Error& error) {
      faults.emplace_back(error.what());
    }
  }
  return faults;
}

}  // namespace

std::vector<std::string> rule_faults(const std::vector<std::string>& rules, Assurance required) {
  return faults_of_files(rules, required, false);
}

std::vector<std::string> completeness_faults(const std::vector<std::string>& rules) {
  return faults_of_files(rules, Assurance::tested, true);
}

std::vector<std::string> rewrite_faults(const std::string& kernel_file,
                                        const std::vector<std::string>& rules) {
  try {
    const RuleSet set = load_rules(rules);
    Module module = load_input(kernel_file, {set.ops});
    for (Function& function : module.functions) rewrite_function(function, set);
  } catch (const Error& error) {
    return {error.what()};
  }
  return {};
}

}  // namespace graft::api
