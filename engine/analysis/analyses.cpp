#include "engine/analysis/analyses.h"

#include <optional>
#include <tuple>

#include "engine/analysis/control_tree.h"
#include "engine/analysis/dependences.h"
#include "engine/analysis/guards.h"
#include "engine/analysis/recurrences.h"
#include "engine/analysis/rounds.h"
#include "engine/analysis/speculative_rounds.h"
#include "engine/analysis/token_chains.h"
#include "engine/analysis/token_turns.h"
#include "engine/analysis/users.h"
#include "support/parallel.h"

namespace graft {

struct Analyses::Made {
  template <typename T, typename... Inputs>
  T& once(Inputs&&... inputs) {
    std::optional<T>& slot = std::get<std::optional<T>>(slots);
    return slot ? *slot : slot.emplace(std::forward<Inputs>(inputs)...);
  }

  template <typename... T>
  using Slots = std::tuple<std::optional<T>...>;
  Slots<Users, AliasSets, Clocks, Rounds, Origins, RoundDefinitions, ClosedForms, KnownCounters,
        Dependences, SpeculativeRounds, Guards, Recurrences, ControlTree, TokenChains, TokenTurns>
      slots;
  std::optional<ClosedForms> addresses;
};

Analyses::Analyses(const Graph& analysed) : graph(analysed), made_(std::make_unique<Made>()) {}
Analyses::~Analyses() = default;

void Analyses::renew_budgets() { std::get<std::optional<Dependences>>(made_->slots).reset(); }

// Clocks take the longest, and the others are mostly asked for next. Each reads only the graph
// while it is made, so making one in vain changes no answer.
Clocks& Analyses::clocks() {
  if (!std::get<std::optional<Clocks>>(made_->slots) && graph.size() > kRunLength &&
      has_several_threads()) {
    for_each_job(3, [&](size_t job) {
      if (job == 0) made_->once<Clocks>(graph);
      if (job == 1) made_->once<Origins>(*this);
      if (job == 2) made_->once<Recurrences>(graph);
    });
  }
  return made_->once<Clocks>(graph);
}

const Origins& Analyses::origins() {
  clocks();
  return made_->once<Origins>(*this);
}

const Users& Analyses::users() { return made_->once<Users>(graph); }
const AliasSets& Analyses::alias_sets() { return made_->once<AliasSets>(graph); }
Rounds& Analyses::rounds() { return made_->once<Rounds>(clocks()); }
const Definitions& Analyses::definitions() { return made_->once<RoundDefinitions>(*this); }
ClosedForms& Analyses::values() {
  return made_->once<ClosedForms>(definitions(), ClosedForms::Precision::exact);
}
ClosedForms& Analyses::addresses() {
  if (!made_->addresses) made_->addresses.emplace(definitions(), ClosedForms::Precision::loose);
  return *made_->addresses;
}
KnownCounters& Analyses::counters() { return made_->once<KnownCounters>(); }
Dependences& Analyses::dependences() { return made_->once<Dependences>(*this); }
SpeculativeRounds& Analyses::speculative_rounds() { return made_->once<SpeculativeRounds>(*this); }
Guards& Analyses::guards() { return made_->once<Guards>(graph, clocks()); }
const Recurrences& Analyses::recurrences() { return made_->once<Recurrences>(graph); }
const ControlTree& Analyses::control_tree() { return made_->once<ControlTree>(*this); }
const TokenChains& Analyses::token_chains() { return made_->once<TokenChains>(*this); }
const TokenTurns& Analyses::token_turns() { return made_->once<TokenTurns>(*this); }

}  // namespace graft
