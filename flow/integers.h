// What the integers of a Cfg are in terms of each other, and what branches show of them.
#pragma once

#include <bit>
#include <map>

#include "engine/analysis/integer_system.h"
#include "flow/structure.h"

namespace graft::loops {

/// A symbol of these polynomials is `Value::bits`, and stands for that value with its sign.
struct Formula {
  Polynomial sum;
  unsigned width = 64;  // the value equals the sum in this many low bits
};

inline Value value_of_symbol(uint32_t symbol) { return std::bit_cast<Value>(symbol); }

/// Whether the op keeps the low bits of an integer.
bool is_truncation(const Cfg& cfg, const Instruction& op);

class Formulas {
 public:
  /// Without `through_extensions`, each formula is exact at the width of its value. With it, one
  /// may be right in its low 32 bits only.
  Formulas(const Structure& structure, bool through_extensions)
      : structure_(structure), through_extensions_(through_extensions) {}

  Formula of(Value value) { return of(value, 0); }
  /// Gives a value this sum, before anything has been asked.
  void define(Value value, Polynomial sum) {
    known_[value] = {std::move(sum), structure_.cfg.type(value).width()};
  }

 private:
  Formula of(Value value, int depth);
  std::optional<Formula> computed(const Instruction& op, int depth);

  const Structure& structure_;
  bool through_extensions_;
  std::map<Value, Formula> known_;
};

/// Appends the ops for a sum whose symbols are at hand in the block.
Value emit_sum(Cfg& cfg, BlockId block, const Polynomial& sum, Type type);

/// Constraints on the values at two moments of a run, numbered 0 and 1.
class Facts {
 public:
  using Varies = std::function<bool(BlockId)>;

  /// `varies` says whether a block can run between the two moments. Without it there is only one.
  explicit Facts(const Structure& structure, Varies varies = {})
      : structure_(structure), varies_(std::move(varies)) {}

  IntegerSystem system;

  /// The latest value of a variable at that moment, in terms of the system's unknowns.
  Polynomial at(Value value, int moment) { return at(value, moment, 0); }
  /// Adds the tests that lead to a block.
  void assume_reached(BlockId block, int moment);
  void assume(Value condition, bool truth, int moment, int depth = 0);
  void assume_compare(Value a, std::string_view test, Value b, int moment);

 private:
  Polynomial at(Value value, int moment, int depth);
  std::optional<Polynomial> computed(const Instruction& op, int moment, int depth);
  std::optional<Polynomial> counter(Value value, int moment, int depth);

  const Structure& structure_;
  Varies varies_;
  std::map<std::pair<Value, int>, Polynomial> known_;
};

/// Whether the compare is true whenever the block runs.
bool proves(const Structure& structure, BlockId block, Value a, std::string_view test, Value b);

}  // namespace graft::loops
