// Integers and addresses as sums of multiples of symbols. A symbol is an argument, or a node and
// then stands for the latest value that the node had.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/analysis/origins.h"

namespace graft {

struct Sum {
  std::map<Value, uint64_t> factors;
  uint64_t constant = 0;
  unsigned width = 64;  // the value equals the sum in this many low bits
  // Only sums that see through casts have these.
  std::map<std::pair<Value, Value>, uint64_t> products;  // factors of two symbols at once
  uint64_t slack = 0;                                    // the value may be up to this much more

  void add(const Sum& other, uint64_t factor = 1);
  bool is_linear() const { return products.empty() && slack == 0; }
  bool is_number() const { return factors.empty() && is_linear(); }
  /// Each once.
  std::vector<Value> symbols() const;
};

/// A symbol that moves by a constant step from one value to the next, until it is set anew.
struct Induction {
  struct Input {
    Value value;
    bool delayed = false;  // it arrives in the round after
  };

  int64_t step = 0;
  std::vector<Input> starts;
  std::vector<Value> steps;  // each arrives in the round after
};

/// What flows into a phi or a `prev`; nothing for another op.
std::vector<Induction::Input> header_inputs(const Graph& graph, Value header);

class Affine {
 public:
  /// With `through_casts`, a change of width keeps the sum and narrows it, and a sum need not be
  /// linear.
  Affine(const Graph& graph, const Origins& origins, bool through_casts)
      : graph_(graph), origins_(origins), through_casts_(through_casts) {}

  Sum of(Value value) { return of(value, 0); }
  /// The address that a load or store names, in elements.
  std::optional<Sum> address(NodeId access);
  /// `a - b`, if that is a constant.
  std::optional<int64_t> difference(Value a, Value b);
  /// For a symbol that is a loop's header.
  std::optional<Induction> induction(Value symbol);

 private:
  Sum of(Value value, int depth);
  std::optional<Sum> computed(NodeId id, int depth);
  std::optional<Sum> combined(Op op, std::span<const Sum> inputs, unsigned width);
  std::optional<Sum> through_body(const OpInfo& info, std::span<const Sum> inputs, unsigned width);
  int low_zeros(const Sum& sum, int depth);
  Sum symbol(Value value) const;

  const Graph& graph_;
  const Origins& origins_;
  bool through_casts_;
  std::unordered_map<NodeId, Sum> sums_;
};

}  // namespace graft
