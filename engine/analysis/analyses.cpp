#include "engine/analysis/analyses.h"

#include <optional>

#include "engine/analysis/control_tree.h"
#include "engine/analysis/dependences.h"
#include "engine/analysis/guards.h"
#include "engine/analysis/recurrences.h"
#include "engine/analysis/rounds.h"
#include "engine/analysis/speculative_rounds.h"
#include "engine/analysis/token_chains.h"
#include "engine/analysis/token_turns.h"
#include "engine/analysis/users.h"

namespace graft {
namespace {

template <typename T, typename... Inputs>
T& made_once(std::optional<T>& slot, Inputs&&... inputs) {
  return slot ? *slot : slot.emplace(std::forward<Inputs>(inputs)...);
}

}  // namespace

struct Analyses::Made {
  std::optional<Users> users;
  std::optional<AliasSets> alias_sets;
  std::optional<Clocks> clocks;
  std::optional<Rounds> rounds;
  std::optional<Origins> origins;
  std::optional<RoundDefinitions> definitions;
  std::optional<ClosedForms> values;
  std::optional<ClosedForms> addresses;
  std::optional<Dependences> dependences;
  std::optional<SpeculativeRounds> speculative_rounds;
  std::optional<Guards> guards;
  std::optional<Recurrences> recurrences;
  std::optional<ControlTree> control_tree;
  std::optional<TokenChains> token_chains;
  std::optional<TokenTurns> token_turns;
};

Analyses::Analyses(const Graph& analysed) : graph(analysed), made_(std::make_unique<Made>()) {}
Analyses::~Analyses() = default;

const Users& Analyses::users() { return made_once(made_->users, graph); }
const AliasSets& Analyses::alias_sets() { return made_once(made_->alias_sets, graph); }
Clocks& Analyses::clocks() { return made_once(made_->clocks, graph); }
Rounds& Analyses::rounds() { return made_once(made_->rounds, clocks()); }
const Origins& Analyses::origins() { return made_once(made_->origins, graph, clocks()); }
const Definitions& Analyses::definitions() { return made_once(made_->definitions, *this); }
ClosedForms& Analyses::values() {
  return made_once(made_->values, definitions(), ClosedForms::Precision::exact);
}
ClosedForms& Analyses::addresses() {
  return made_once(made_->addresses, definitions(), ClosedForms::Precision::loose);
}
Dependences& Analyses::dependences() { return made_once(made_->dependences, *this); }
SpeculativeRounds& Analyses::speculative_rounds() {
  return made_once(made_->speculative_rounds, *this);
}
Guards& Analyses::guards() { return made_once(made_->guards, graph, clocks()); }
const Recurrences& Analyses::recurrences() { return made_once(made_->recurrences, graph); }
const ControlTree& Analyses::control_tree() { return made_once(made_->control_tree, *this); }
const TokenChains& Analyses::token_chains() { return made_once(made_->token_chains, *this); }
const TokenTurns& Analyses::token_turns() { return made_once(made_->token_turns, *this); }

}  // namespace graft
