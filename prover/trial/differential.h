// Tests rules by what they do: rewrites whole graphs, and runs them before and after.
#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/rules/rule.h"

namespace graft::prover {

/// Names a rule across separate loads of its file.
std::string rule_key(const Rule& rule);

struct Trial {
  struct Record {
    uint64_t rewrites = 0;  // in graphs that then gave the right results
    uint64_t graphs = 0;
    std::string failure;  // the first that was traced to the rule, as indented lines
  };

  /// A graph that went wrong in a stretch of rewrites between which it cannot be run.
  struct Failure {
    std::vector<std::shared_ptr<const Rule>> fired;
    std::string evidence;
  };

  std::map<std::string, Record> records;  // by rule_key
  std::vector<Failure> failures;
};

/// Runs the examples of `rules` with inputs that change from round to round.
void try_examples(const RuleSet& rules, Trial& trial);

/// Runs seeded programs through `rules` alone and through `pipeline`, which has them among the
/// shipped phases, until each wanted rule has fired often enough or the programs run out.
void try_programs(const RuleSet& rules, const RuleSet& pipeline,
                  const std::set<std::string>& wanted, double effort, Trial& trial);

}  // namespace graft::prover
