// Loop counters of a predicate graph, however their values are gated, held and joined on the way.
#pragma once

#include <optional>
#include <unordered_map>

#include "engine/analysis/analyses.h"
#include "engine/analysis/closed_forms.h"
#include "engine/analysis/origins.h"

namespace graft {

// A predicate graph as the analyses of integers see it, and the values that step through its loops.

/// A symbol that moves by a constant step from one value to the next, until it is set anew.
struct Induction {
  struct Input {
    Value value;
    bool delayed = false;  // it arrives in the round after
  };

  /// For a symbol that is a loop's header.
  static std::optional<Induction> of(Analyses& analyses, Value symbol);

  int64_t step = 0;
  std::vector<Input> starts;
  std::vector<Value> steps;  // each arrives in the round after
};

/// What flows into a phi or a `prev`; nothing for another op.
std::vector<Induction::Input> header_inputs(const Graph& graph, Value header);

class RoundDefinitions final : public Definitions {
 public:
  explicit RoundDefinitions(Analyses& analyses)
      : analyses_(analyses), origins_(analyses.origins()) {}

  const Graph& pool() const override { return analyses_.graph; }
  Type type_of(Value value) const override { return pool().type(value); }
  std::optional<Definition> made_by(Value value) const override;
  std::optional<Progression> progression(Value value) const override;
  Value origin(Value value) const override { return origins_.of(value); }
  bool outlasts(Value other, Value copy) const override {
    return origins_.outlasts(analyses_.clocks(), other, copy);
  }

 private:
  Analyses& analyses_;
  const Origins& origins_;
};

/// A value that is a constant away from a loop header which moves by a constant step.
class Counter {
 public:
  static const std::optional<Counter>& behind(Analyses& analyses, Value value);

  Value header;
  int64_t offset = 0;  // the value minus the header
  Induction induction;

  /// Whether a test on the clock `tested` controls the counter: it is made once for each value, the
  /// counter steps only after the test came out on the clock `goes_on`, and then it is not set anew
  /// before the next test.
  bool follows(Formula tested, Formula goes_on) const;
  /// Whether, besides, nothing else ends the loop.
  bool ends_only_by(Formula tested, Formula goes_on) const;
  /// Whether `value` stays the same from when the counter is set until it is set again.
  bool outlasted_by(Value value) const;

 private:
  friend std::optional<Induction> induction_by_index(Analyses& analyses, Value header);

  explicit Counter(Analyses& analyses) : analyses_(&analyses) {}

  Formula stepping() const;
  std::optional<Formula> lost(Formula tested, Formula goes_on) const;
  bool is_steady(Value value, Formula inside, int depth) const;

  Analyses* analyses_;
};

/// The answers of `Counter::behind`, by `Value::bits`. Each rule on a loop asks several times.
struct KnownCounters : std::unordered_map<uint32_t, std::optional<Counter>> {};

/// What a loop_control adds to its index, if that is a number.
std::optional<int64_t> step_of_loop(const Graph& graph, NodeId loop);

/// The induction of a header whose next value is the index of a loop_control that runs one step
/// ahead of it, as in a fused loop that tests at the bottom.
std::optional<Induction> induction_by_index(Analyses& analyses, Value header);

/// A counter that one op keeps by itself, as a loop_control does.
struct CountingOp {
  /// Of the op whose index this value is.
  static std::optional<CountingOp> of(const Graph& graph, Value index);

  Value index;
  Value more;  // false in the round that ends the loop
  Value start;
  Value end;
  Value stride;
  std::optional<int64_t> step;  // the stride with its sign, if it is a number
  bool runs_once = false;
};

}  // namespace graft
