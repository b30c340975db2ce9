// A move is one match of a choice rule, or taking one fused op apart, followed by the rules that
// clean up. Every move keeps the graph's meaning, so the search may stop anywhere, and it hands
// back only graphs that cost less than its start. A graph is judged as the array would get it,
// fitted and legal, but moves are made on the graph before that, whose patterns are simpler.
//
// Two searches take turns. While a recurrence or a scarce unit sets the bound on II, a best-first
// search tries the moves there. It prefers a quicker pace and then fewer ops at that pace, and
// goes on through graphs that are no better, as a gate often has to move twice before it can go.
// Then a descent takes any move that saves an op, or else a route. Budgets count the graphs that
// are tried.
#include "driver/choices.h"

#include <algorithm>
#include <cassert>
#include <deque>
#include <map>
#include <numeric>
#include <optional>
#include <tuple>
#include <unordered_set>

#include "arch/fit.h"
#include "support/random.h"

namespace graft {
namespace {

constexpr int kPatience = 60;         // graphs tried since the last gain in pace
constexpr double kBudget = 10'000;    // graphs tried, times their nodes
constexpr double kMostTries = 300;    // for small graphs
constexpr double kHopefulLoad = 1.3;  // ops for each slot at a lower II, which moves may yet save

/// Tells a node from others by its neighbourhood, and so outlasts changes elsewhere.
uint64_t signature(const Graph& graph, Value value, int depth) {
  if (!value.is_wire()) return graph.immediate(value).bits;
  uint64_t hash = uint64_t{graph[value.node()].line} << 16 | static_cast<uint64_t>(graph.op(value));
  if (depth == 0) return hash;
  for (const Value operand : graph.operands(value.node())) {
    hash = mix_bits(hash) + signature(graph, operand, depth - 1);
  }
  return hash;
}

}  // namespace

/// The moves of one graph: first the fused ops, then the patches.
struct Chooser::OfferedMoves {
  std::vector<NodeId> fused;
  Patches found;

  uint32_t size() const { return static_cast<uint32_t>(fused.size() + found.patches.size()); }
  bool splits(uint32_t choice) const { return choice < fused.size(); }
  PatchRef patch(uint32_t choice) const {
    return {&found, choice - static_cast<uint32_t>(fused.size())};
  }
  NodeId root(uint32_t choice) const {
    return splits(choice) ? fused[choice] : patch(choice)->root;
  }
};

class Chooser::MoveSearch {
 public:
  MoveSearch(const Chooser& chooser, const Rewritten& start, double effort)
      : chooser_(chooser),
        array_(chooser.array_),
        quiet_{},
        tries_left_(static_cast<int>(effort * std::min(kMostTries, kBudget / start.graph.size()))) {
    for (const Op op : chooser.forbidden_) {
      if (!holds(start.graph, op)) unwanted_.push_back(op);
    }
    seen_.insert(fingerprint(start.graph));
    add({start}, SIZE_MAX);
  }

  std::vector<Improvement> run() {
    ReachedGraph* current = states_.empty() ? nullptr : &states_[0];
    for (int ii = kNoBound; current != nullptr && current->cost.ii < ii;) {
      current = widen_bottleneck(current);
      ii = current->cost.ii;
      current = shrink(current);
    }
    std::vector<Improvement> results;
    for (const auto& [ii, state] : cheapest_) {
      if (state != &states_[0] && ii <= states_[0].cost.ii) results.push_back(state->made);
    }
    return results;
  }

 private:
  struct UntriedMove {
    uint32_t choice;
    uint64_t key;
  };
  struct ReachedGraph {
    Improvement made;
    Cost cost;  // its `critical` names nodes of the draft
    std::optional<OfferedMoves> offered;
    std::vector<UntriedMove> untried;  // the next is the last
  };

  static std::pair<size_t, size_t> size_of(const Cost& cost) { return {cost.ops, cost.routes}; }

  static bool holds(const Graph& graph, Op op) {
    return std::ranges::count(graph.nodes, op, &Node::op) != 0;
  }

  /// Keeps the graph if the array can run it in fewer than `too_many` ops.
  ReachedGraph* add(Improvement made, size_t too_many) {
    // Fitting hands lines on, so they can say which node of the draft each op came from.
    Rewritten fitted{made.draft.graph};
    for (NodeId id = 0; id < fitted.graph.size(); ++id) fitted.graph[id].line = id;
    chooser_.fitter_.fit(fitted, quiet_);
    legalize(fitted.graph, array_);
    if (fitted.graph.op_count() >= too_many) return nullptr;
    if (!array_.lock_step()) {
      const size_t hazards = late_hazards(fitted.graph);
      if (states_.empty()) most_hazards_ = hazards;
      if (hazards > most_hazards_) return nullptr;
    }
    Cost cost = cost_of(fitted.graph, array_);
    if (cost.ii == kNoBound) return nullptr;
    for (NodeId& id : cost.critical) {
      id = fitted.graph[id].line;
      assert(id < made.draft.graph.size());
    }
    ReachedGraph& state = states_.emplace_back(ReachedGraph{std::move(made), std::move(cost)});
    ReachedGraph*& known = cheapest_[state.cost.ii];
    if (known == nullptr || std::tuple(state.made.undone, size_of(state.cost)) <
                                std::tuple(known->made.undone, size_of(known->cost))) {
      known = &state;
    }
    return &state;
  }

  /// Lists the moves of a state, with those last that have not helped elsewhere.
  void list_moves(ReachedGraph& state, bool only_critical) {
    const Graph& graph = state.made.draft.graph;
    if (!state.offered) state.offered = chooser_.options_at(state.made.draft.graph);
    const OfferedMoves& offered = *state.offered;
    const auto is_critical = [&](Value value) {
      return value.is_wire() && std::ranges::count(state.cost.critical, value.node()) != 0;
    };
    state.untried.clear();
    for (uint32_t choice = offered.size(); choice-- > 0;) {
      const NodeId root = offered.root(choice);
      if (only_critical && !is_critical(Value::wire(root)) &&
          !(graph[root].op == Op::prev && std::ranges::any_of(graph.operands(root), is_critical))) {
        continue;
      }
      uint64_t key = signature(graph, Value::wire(root), 2);
      if (!offered.splits(choice)) {
        const PatchRef patch = offered.patch(choice);
        if (chooser_.moves_.missing_ops(graph, patch) != 0) continue;
        key = mix_bits(key + 1 + patch->rule);
        // Matches of one rule at one op differ only in their order.
        for (uint32_t i = patch.index; i-- > 0 && offered.found.patches[i].root == root;) {
          key += offered.found.patches[i].rule == patch->rule ? 1 : 0;
        }
      }
      state.untried.push_back({choice, only_critical ? key : ~key});
    }
    std::stable_partition(state.untried.begin(), state.untried.end(),
                          [&](UntriedMove m) { return tried_.contains(m.key); });
  }

  ReachedGraph* try_next(ReachedGraph& state, size_t too_many) {
    assert(tries_left_ > 0 && !state.untried.empty());
    const UntriedMove move = state.untried.back();
    state.untried.pop_back();
    tried_.insert(move.key);
    --tries_left_;
    Improvement made = state.made;
    made.choices.push_back({move.choice});
    const OfferedMoves& offered = state.offered.value();
    const Graph& graph = made.draft.graph;
    const Op op = graph[offered.root(move.choice)].op;
    made.undone += offered.splits(move.choice) && chooser_.fitter_.made_by_user(op) ? 1 : 0;
    if (!chooser_.take(made.draft, offered, move.choice, quiet_)) return nullptr;
    // Cleaning up knows nothing of routes, and may undo a move that only saves some. Such graphs
    // are all of one pace, and would use up the patience of the search for a quicker one.
    std::optional<Improvement> as_moved;
    if (too_many != SIZE_MAX && route_count(graph) < route_count(state.made.draft.graph))
      as_moved = made;
    try {
      chooser_.moves_.clean_up(made.draft, quiet_);
      if (as_moved && seen_.contains(fingerprint(graph))) {
        made = std::move(*as_moved);
        made.choices.back().cleaned_up = false;
      }
      if (!seen_.insert(fingerprint(graph)).second ||
          std::ranges::any_of(unwanted_, [&](Op other) { return holds(graph, other); })) {
        return nullptr;
      }
      return add(std::move(made), too_many);
    } catch (const EndlessRules&) {
      return nullptr;  // the graph before the move is as good as it was
    }
  }

  /// A recurrence can also leave its values too little time to reach all their users.
  static bool has_bottleneck(const Cost& cost) {
    return cost.pace > cost.ii - 1 || cost.ii > cost.least_ii;
  }

  bool may_gain(const Cost& cost) const {
    return cost.ii > chooser_.least_ii_ && has_bottleneck(cost) &&
           static_cast<double>(cost.ops) <= kHopefulLoad * (cost.ii - 1) * array_.tile_count();
  }

  ReachedGraph* widen_bottleneck(ReachedGraph* best) {
    const auto strain = [](const Cost& cost) {
      return has_bottleneck(cost) ? std::tuple(cost.ii, cost.pace, cost.critical.size())
                                  : std::tuple(cost.ii, 0.0, size_t{0});
    };
    const auto better = [&](const ReachedGraph* a, const ReachedGraph* b) {
      return std::pair(strain(a->cost), a->cost.ops) < std::pair(strain(b->cost), b->cost.ops);
    };
    std::vector<ReachedGraph*> open{best};
    best->offered.reset();
    for (int idle = 0; idle < kPatience && tries_left_ > 0 && may_gain(best->cost);) {
      const auto next = std::ranges::min_element(open, better);
      if (next == open.end()) break;
      ReachedGraph& state = **next;
      if (!state.offered) list_moves(state, true);
      if (state.untried.empty()) {
        open.erase(next);
        continue;
      }
      ++idle;
      ReachedGraph* child = try_next(state, SIZE_MAX);
      if (child == nullptr) continue;
      open.push_back(child);
      if (strain(child->cost) < strain(best->cost)) idle = 0;
      if (better(child, best)) best = child;
    }
    // A part of the way to a lower II is worth no ops.
    return has_bottleneck(best->cost) ? cheapest_.begin()->second : best;
  }

  ReachedGraph* shrink(ReachedGraph* best) {
    const auto rank = [](const Cost& cost) { return std::pair(cost.ii, has_bottleneck(cost)); };
    for (list_moves(*best, false); tries_left_ > 0 && !best->untried.empty();) {
      if (tried_.contains(best->untried.back().key)) break;
      ReachedGraph* child = try_next(*best, best->cost.ops + 1);
      if (child == nullptr || rank(child->cost) > rank(best->cost) ||
          size_of(child->cost) >= size_of(best->cost)) {
        continue;
      }
      best = child;
      list_moves(*best, false);
    }
    return best;
  }

  const Chooser& chooser_;
  const Array& array_;
  const RewriteOptions quiet_;
  int tries_left_;
  size_t most_hazards_ = 0;
  std::vector<Op> unwanted_;
  std::deque<ReachedGraph> states_;
  std::map<int, ReachedGraph*> cheapest_;  // by the bound on II
  std::unordered_set<uint64_t> seen_;
  std::unordered_set<uint64_t> tried_;
};

Chooser::Chooser(const Rulebook& rules, const Array& array, const Fitter& fitter)
    : array_(array), fitter_(fitter), moves_(rules.choose(), *rules.ops(), array) {
  // A recurrence has a phi_start besides its work, unless operands merge or a unit holds it whole.
  least_ii_ = array.capabilities.operand_merge ? 1 : 2;
  for (const OpInfo& op : *rules.ops()) {
    if (op.stateful && array.offers(op)) least_ii_ = 1;
  }
  for (const Phase& phase : rules.user_rules().phases) {
    for (const Forbidden& entry : phase.forbidden) forbidden_.push_back(entry.op);
  }
}

Chooser::OfferedMoves Chooser::options_at(Graph& graph) const {
  std::vector<NodeId> all(graph.size());
  std::iota(all.begin(), all.end(), 0);
  OfferedMoves offered{{}, moves_.find(graph, all)};
  std::ranges::copy_if(all, std::back_inserter(offered.fused),
                       [&](NodeId id) { return !graph.info(id).body.empty(); });
  return offered;
}

bool Chooser::take(Rewritten& draft, const OfferedMoves& offered, uint32_t choice,
                   const RewriteOptions& options) const {
  assert(choice < offered.size());
  return offered.splits(choice) ? take_apart(draft, offered.root(choice), options)
                                : moves_.apply(draft, std::array{offered.patch(choice)}, options);
}

std::vector<Chooser::Improvement> Chooser::improve(const Rewritten& start, double effort) const {
  return MoveSearch(*this, start, effort).run();
}

void Chooser::replay(Rewritten& draft, const Choices& choices,
                     const RewriteOptions& options) const {
  for (const Choice choice : choices) {
    if (draft.stats.rewrites >= options.stop_after) return;
    take(draft, options_at(draft.graph), choice.move, options);
    if (choice.cleaned_up) moves_.clean_up(draft, options);
  }
}

}  // namespace graft
