// What the integers of a Cfg are in terms of each other, and what branches show of them.
#pragma once

#include "engine/analysis/facts.h"
#include "flow/structure.h"

namespace graft::loops {

/// Appends the ops for a sum whose symbols are at hand in the block.
Value emit_sum(Cfg& cfg, BlockId block, const Polynomial& sum, Type type);

class BlockFacts final : public Facts {
 public:
  using Varies = std::function<bool(BlockId)>;

  /// `varies` says whether a block can run between the two moments. Without it there is only one.
  explicit BlockFacts(const Structure& structure, Varies varies = {})
      : Facts(structure),
        structure_(structure),
        forms_(structure, ClosedForms::Precision::exact),
        varies_(std::move(varies)) {}

  /// The value is the distance between two elements of one array.
  void assume_distance(Value value, Wide offset = 0);
  /// Adds the tests that lead to a block.
  void assume_reached(BlockId block, int moment);
  void assume(Value condition, bool truth, int moment, int depth = 0);

 private:
  bool stays(Value value) override;
  Polynomial introduce(Value value, int moment) override;
  std::optional<Polynomial> computed(Value value, int moment);
  std::optional<Polynomial> counter(Value value, int moment);

  const Structure& structure_;
  ClosedForms forms_;
  Varies varies_;
  int depth_ = 0;  // of the values that are being introduced
};

/// Whether the compare is true whenever the block runs.
bool proves(const Structure& structure, BlockId block, Value a, Compare test, Value b);

}  // namespace graft::loops
