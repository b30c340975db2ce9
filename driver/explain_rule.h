// Why a rule fired, or did not when `compile` ran.
#pragma once

#include <string>
#include <vector>

#include "driver/compile.h"

namespace graft {

struct RuleExplanation {
  struct Miss {
    std::string op;  // at which the rule was tried
    uint32_t root_line = 0;
    size_t matched_ops = 0;
    size_t pattern_ops = 0;  // of the alternative that came nearest
    std::string reason;
    uint32_t graph_line = 0;  // of the op that failed; 0 if it is not known
    Place place;              // of the test that failed
  };

  std::shared_ptr<const Rule> rule;
  std::string phase;
  std::vector<uint32_t> fired_at;  // a line of the graph for each rewrite
  std::vector<std::string> notes;  // on the array and on other rules
  size_t miss_count = 0;
  std::vector<Miss> misses;  // the nearest few
};

/// Whether only the conversion to steering form has a rule of this name.
bool is_steering_rule(std::string_view name, const Rulebook& rulebook);

/// Replays the recipe, which these rules and this array gave. Throws an Error, with the nearest
/// name, if there is no such rule.
RuleExplanation explain_rule(std::string_view name, const Recipe& recipe, const Rulebook& rulebook,
                             const Array& array);

}  // namespace graft
