// Finds values of a predicate graph by their clocks. Each search gives the earliest, or no value.
#pragma once

#include <unordered_map>
#include <vector>

#include "engine/analysis/clocks.h"

namespace graft {

class Guards {
 public:
  Guards(const Graph& graph, Clocks& clocks);

  /// The first value with the clock of `value`. An immediate if that is every round.
  Value leader(Value value) const;

  /// A boolean that is valid and true in exactly these rounds.
  Value true_on(Formula clock) const;

  /// The booleans that are valid in exactly these rounds.
  std::span<const Value> conditions_on(Formula clock) const;

 private:
  std::vector<Value> leaders_;
  std::unordered_map<Formula, Value> true_on_;
  std::unordered_map<Formula, std::vector<Value>> conditions_on_;
};

}  // namespace graft
