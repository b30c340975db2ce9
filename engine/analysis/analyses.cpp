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

struct Analyses::Shared {
  template <typename T, typename Input>
  const T& once(Input& input) {
    return std::get<Once<T>>(slots).get([&](std::optional<T>& slot) { slot.emplace(input); });
  }

  /// The control tree, the chains and the turns are made in this order, whoever asks. So they can
  /// have one region, and no answer depends on the threads.
  Analyses& for_tokens(const Analyses* whole) {
    return tokens.get([&](std::optional<Analyses>& slot) { slot.emplace(whole); });
  }

  template <typename... T>
  using Slots = std::tuple<Once<T>...>;
  Slots<Users, AliasSets, Clocks, Origins, Recurrences, ControlTree, TokenChains, TokenTurns> slots;
  Once<Guards> guards;
  Once<Analyses> tokens;
};

struct Analyses::Own {
  template <typename T, typename... Inputs>
  T& once(Inputs&&... inputs) {
    std::optional<T>& slot = std::get<std::optional<T>>(slots);
    return slot ? *slot : slot.emplace(std::forward<Inputs>(inputs)...);
  }

  template <typename... T>
  using Slots = std::tuple<std::optional<T>...>;
  Slots<Clocks, Rounds, RoundDefinitions, ClosedForms, KnownCounters, Dependences,
        SpeculativeRounds>
      slots;
  std::optional<ClosedForms> addresses;
  std::vector<std::vector<Value>> lists;
};

Analyses::Analyses(const Graph& analysed)
    : graph(analysed),
      owned_(std::make_unique<Shared>()),
      shared_(*owned_),
      own_(std::make_unique<Own>()) {}

Analyses::Analyses(const Analyses* whole)
    : graph(whole->graph), shared_(whole->shared_), own_(std::make_unique<Own>()) {}

Analyses::~Analyses() = default;

const Users& Analyses::users() { return shared_.once<Users>(graph); }
const AliasSets& Analyses::alias_sets() { return shared_.once<AliasSets>(graph); }
const Origins& Analyses::origins() { return shared_.once<Origins>(graph); }
const Recurrences& Analyses::recurrences() { return shared_.once<Recurrences>(graph); }

const Guards& Analyses::guards() {
  return shared_.guards.get(
      [&](std::optional<Guards>& slot) { slot.emplace(graph, Analyses(this).clocks()); });
}

const ControlTree& Analyses::control_tree() {
  return shared_.once<ControlTree>(shared_.for_tokens(this));
}

const TokenChains& Analyses::token_chains() {
  control_tree();
  return shared_.once<TokenChains>(shared_.for_tokens(this));
}

const TokenTurns& Analyses::token_turns() {
  token_chains();
  return shared_.once<TokenTurns>(shared_.for_tokens(this));
}

Clocks& Analyses::clocks() { return own_->once<Clocks>(&shared_.once<Clocks>(graph)); }
Rounds& Analyses::rounds() { return own_->once<Rounds>(clocks()); }
const Definitions& Analyses::definitions() { return own_->once<RoundDefinitions>(*this); }
ClosedForms& Analyses::values() {
  return own_->once<ClosedForms>(definitions(), ClosedForms::Precision::exact);
}
ClosedForms& Analyses::addresses() {
  if (!own_->addresses) own_->addresses.emplace(definitions(), ClosedForms::Precision::loose);
  return *own_->addresses;
}
KnownCounters& Analyses::counters() { return own_->once<KnownCounters>(); }
Dependences& Analyses::dependences() { return own_->once<Dependences>(*this); }
SpeculativeRounds& Analyses::speculative_rounds() { return own_->once<SpeculativeRounds>(*this); }

std::span<const Value> Analyses::keep(std::vector<Value> list) {
  return own_->lists.emplace_back(std::move(list));
}

}  // namespace graft
