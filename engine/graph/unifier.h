// The one type inference, for rules, for the bodies of ops and for the prover. Values that must
// have one type are joined into a group, whose first value holds what is known of it.
#pragma once

#include <span>
#include <vector>

#include "engine/graph/op_table.h"

namespace graft {

/// What is known of a type.
struct TypeFacts {
  // The bits of `kinds`. A wide integer is any but i1.
  static constexpr unsigned kWide = 1;
  static constexpr unsigned kBoolean = 2;
  static constexpr unsigned kFloat = 4;
  static constexpr unsigned kAddress = 8;
  static constexpr unsigned kInteger = kWide | kBoolean;

  unsigned kinds = kInteger | kFloat | kAddress;
  Type type;                 // none unless it is fixed
  bool computed_on = false;  // else it is at most an index, which has 64 bits in the end anyway

  /// Says nothing for none.
  static TypeFacts of(Type type);
  static TypeFacts of(Sort sort);
};

class Unifier {
 public:
  /// Values are numbered in the order in which they are added.
  using Id = uint32_t;
  static constexpr Id kNone = UINT32_MAX;

  explicit Unifier(const OpTable& ops) : ops_(ops) {}

  Id add(const TypeFacts& facts = {});
  /// The first value that has the same type.
  Id group(Id id) const;
  const TypeFacts& operator[](Id id) const { return values_[group(id)].facts; }

  // Where these meet a contradiction they change nothing, and return false.
  bool require(Id id, const TypeFacts& wanted);
  bool unite(Id a, Id b);
  bool has_clash() const { return has_clash_; }

  /// Gives an operand or a result of one op its sort. `shared` is kept for that op, and starts as
  /// kNone.
  void require(Id id, Sort sort, Id& shared);
  /// Adds an op on these operands, and returns the first of its new values. Those are the steps of
  /// its body and then the literals there, or else its results: see OpInfo::output.
  Id apply(Op op, std::span<const Id> operands);

 private:
  struct Entry {
    Id parent;
    TypeFacts facts;
  };

  void apply_primitive(Op op, std::span<const Id> operands, Id result);

  const OpTable& ops_;
  std::vector<Entry> values_;
  bool has_clash_ = false;
};

}  // namespace graft
