// Tests rules by what they do: rewrites whole graphs, and runs them before and after.
#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/rules/rule.h"
#include "interp/random/random_program.h"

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

enum class Closing : uint8_t {
  fixed,     // its inputs are arguments, and nothing but its own returns ends the run
  plain,     // its inputs are valid in every round, and its returns end the run
  recorded,  // what it would return is stored instead, so that every round is seen
  gapped,    // the same, and its inputs are invalid in some rounds
};

/// Makes an example's graph, rewritten or not, one that can be run. Each input of `original`
/// becomes an array that gives it a value for every round, and the run ends after a few dozen.
Graph close_example(const Graph& graph, const Graph& original, Closing closing);

/// A seeded nest of one or two counted loops, in each of the ways that compilers spell them: tested
/// at the top or the bottom, rising or falling, with any compare, either way round, and with bounds
/// that are numbers, arguments or the outer index. It returns a digest of every index.
RandomProgram counted_loops(uint64_t seed);

}  // namespace graft::prover
