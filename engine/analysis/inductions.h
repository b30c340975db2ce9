// A predicate graph as the analyses of integers see it, and the values that step through its loops.
#pragma once

#include "engine/analysis/analyses.h"
#include "engine/analysis/closed_forms.h"
#include "engine/analysis/origins.h"

namespace graft {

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
  bool outlasts(Value other, Value copy) const override { return origins_.outlasts(other, copy); }

 private:
  Analyses& analyses_;
  const Origins& origins_;
};

}  // namespace graft
