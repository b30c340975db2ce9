// Fits the integers of a Cfg to a datapath. docs/arrays.md says what becomes of each kind of value.
#pragma once

#include <map>

#include "engine/analysis/integer_system.h"
#include "flow/passes.h"
#include "flow/structure.h"

namespace graft::loops {

/// Runs the three steps below, and returns whether it changed anything. Throws an Error at an op
/// that has no narrow form.
bool narrow(Cfg& cfg, const Datapath& datapath);

/// Gives a test of 32 bits to each loop whose wide counter cannot get far, as it indexes an array.
bool bound_counters(Cfg& cfg, const Datapath& datapath);
/// Replaces the divisions that are too wide, or for which there is no divider.
bool replace_divisions(Cfg& cfg, const Datapath& datapath);
/// Replaces each wide integer by its two halves. Those that nothing needs then vanish.
bool split_wide_values(Cfg& cfg, const Datapath& datapath);

/// For each integer variable, what it can be as a signed number. Shapes the loops first.
class ValueRanges {
 public:
  explicit ValueRanges(Cfg& cfg);
  Interval of(Value value) const;

 private:
  const Cfg& cfg_;
  std::map<Value, Interval> ranges_;
};

/// Appends ops on integers of one type to a block.
struct IntegerWriter {
  Value number(Wide value) const { return cfg.pool.integer(type, static_cast<int64_t>(value)); }
  Value operator()(Op op, std::vector<Value> operands) const {
    return cfg.emit(block, op, type, std::move(operands));
  }
  /// The integer in this type, extended with its sign or with zeros.
  Value resized(Value value, bool is_signed) const;
  /// Writes out the body of an op of patterns/halves.rules or division.rules, and gives its
  /// results.
  std::vector<Value> spell(std::string_view name, const std::vector<Value>& operands) const;
  Value high_product(Value a, Value b, bool is_signed) const;

  Cfg& cfg;
  BlockId block;
  Type type;
};

}  // namespace graft::loops
