// What the integers of a Cfg are in terms of each other, and what branches show of them.
#pragma once

#include <map>

#include "engine/analysis/closed_forms.h"
#include "engine/analysis/integer_system.h"
#include "flow/structure.h"

namespace graft::loops {

/// Appends the ops for a sum whose symbols are at hand in the block.
Value emit_sum(Cfg& cfg, BlockId block, const Polynomial& sum, Type type);

/// Constraints on the values at two moments of a run, numbered 0 and 1.
class Facts {
 public:
  using Varies = std::function<bool(BlockId)>;

  /// `varies` says whether a block can run between the two moments. Without it there is only one.
  explicit Facts(const Structure& structure, Varies varies = {})
      : structure_(structure),
        forms_(structure, ClosedForms::Precision::exact),
        varies_(std::move(varies)) {}

  IntegerSystem system;

  /// The latest value of a variable at that moment, in terms of the system's unknowns.
  Polynomial at(Value value, int moment) { return at(value, moment, 0); }
  Polynomial at(const Polynomial& sum, int moment);
  /// The value equals the sum, which from now on stands for it.
  void equate(Value value, int moment, const Polynomial& sum);
  /// The value is the distance between two elements of one array.
  void assume_distance(Value value, Wide offset = 0);
  /// Adds the tests that lead to a block.
  void assume_reached(BlockId block, int moment);
  void assume(Value condition, bool truth, int moment, int depth = 0);
  void assume_compare(Value a, Compare test, Value b, int moment);

 private:
  Polynomial at(Value value, int moment, int depth);
  std::optional<Polynomial> computed(Value value, int moment, int depth);
  std::optional<Polynomial> counter(Value value, int moment, int depth);

  const Structure& structure_;
  ClosedForms forms_;
  Varies varies_;
  std::map<std::pair<Value, int>, Polynomial> known_;
};

/// Whether the compare is true whenever the block runs.
bool proves(const Structure& structure, BlockId block, Value a, Compare test, Value b);

}  // namespace graft::loops
