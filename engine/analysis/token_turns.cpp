#include "engine/analysis/token_turns.h"

#include <algorithm>
#include <utility>

#include "engine/analysis/dependences.h"
#include "engine/analysis/rounds.h"
#include "engine/analysis/token_chains.h"

namespace graft {
namespace {

/// Each iteration of distance costs two ops, and few chains are longer than this many cycles.
constexpr int kMostTurns = 6;
constexpr size_t kMostInOneTurn = 16;
constexpr size_t kMostCompared = 64;

size_t shared_length(const std::vector<ControlTree::Id>& a, const std::vector<ControlTree::Id>& b) {
  return static_cast<size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

}  // namespace

TokenTurns::TokenTurns(Analyses& analyses)
    : analyses_(analyses), tree_(analyses.control_tree()), turns_(analyses.graph.size()) {
  const TokenChains& chains = analyses.token_chains();
  for (const std::vector<NodeId>& chain : chains.ordered) plan_chain(chain);
  if (!chains.free_stores.empty()) plan_free_stores(chains.free_stores);
}

/// Sorts the chain, and gives each access's blocks from the root down, and none after the last.
std::vector<TokenTurns::Blocks> TokenTurns::blocks_of(std::vector<NodeId>& chain) const {
  tree_.sort(chain);
  std::vector<Blocks> blocks;
  for (const NodeId id : chain) {
    std::ranges::reverse(
        blocks.emplace_back(tree_.way(tree_.of(Value::wire(id)), ControlTree::kRoot)));
  }
  blocks.emplace_back();
  return blocks;
}

void TokenTurns::plan_chain(std::vector<NodeId> chain) {
  const std::vector<Blocks> blocks = blocks_of(chain);
  std::vector<NodeId> entered_by;  // for each block that the token is in
  for (size_t at = 0; at < chain.size(); ++at) {
    Turn& turn = turns_[chain[at]];
    if (at > 0) turn.after = Value::wire(chain[at - 1]);
    for (size_t level = entered_by.size(); level < blocks[at].size(); ++level) {
      entered_by.push_back(chain[at]);
      const ControlTree::Block& block = tree_[blocks[at][level]];
      if (block.heads_loop) {
        turn.way_in.insert(turn.way_in.end(), turn.last_loop.begin(), turn.last_loop.end());
        turn.last_loop.clear();
        size_t end = at;
        while (shared_length(blocks[at], blocks[end]) > level) ++end;
        turn.distance = distance(blocks[at][level], std::span(chain).subspan(at, end - at));
      }
      turn.last_loop.push_back(block.leader);
    }
    const size_t kept = shared_length(blocks[at], blocks[at + 1]);
    for (NodeId opener = chain[at]; entered_by.size() > kept; entered_by.pop_back()) {
      if (entered_by.back() != opener)
        turn.way_out.push_back(Value::wire(opener = entered_by.back()));
      turn.way_out.push_back(tree_[blocks[at][entered_by.size() - 1]].leader);
    }
  }
  share_turns(chain);
  ends_.push_back(Value::wire(chain.back()));
}

void TokenTurns::share_turns(const std::vector<NodeId>& chain) {
  std::vector<NodeId> before;  // the accesses of the turn before, if they are on the same clock
  std::vector<NodeId> current;
  for (const NodeId id : chain) {
    if (!current.empty() && tree_.of(Value::wire(id)) != tree_.of(Value::wire(current[0])))
      current.clear();
    const auto feeds = [&](NodeId other) { return waits_for(analyses_, id, other); };
    const auto meets = [&](NodeId other) {
      return analyses_.dependences().within_round(other, id);
    };
    Turn& turn = turns_[id];
    turn.shared = !current.empty() && current.size() < kMostInOneTurn &&
                  std::ranges::none_of(current, meets) && !std::ranges::all_of(current, feeds);
    if (!turn.shared) before = std::exchange(current, {});
    turn.awaited = before.empty() || !std::ranges::all_of(before, feeds);
    current.push_back(id);
  }
}

void TokenTurns::plan_free_stores(std::vector<NodeId> stores) {
  const std::vector<Blocks> blocks = blocks_of(stores);
  std::vector<Value> waiting;  // for the root and each open block, the store that holds its token
  for (size_t at = 0; at < stores.size(); ++at) {
    std::vector<Value>& way = turns_[stores[at]].way_out;
    waiting.resize(blocks[at].size() + 1);
    for (const size_t kept = shared_length(blocks[at], blocks[at + 1]);; waiting.pop_back()) {
      if (waiting.back()) way.push_back(waiting.back());
      if (waiting.size() == kept + 1) break;
      way.push_back(tree_[blocks[at][waiting.size() - 2]].leader);
    }
    waiting.back() = Value::wire(stores[at]);
  }
  ends_.push_back(Value::wire(stores.back()));
}

int TokenTurns::distance(ControlTree::Id header, std::span<const NodeId> accesses) const {
  const auto is_direct = [&](NodeId id) {
    const ControlTree::Id block = tree_.of(Value::wire(id));
    return tree_.loop_around(block) == header && tree_.repeats_in(block, header);
  };
  if (accesses.size() > kMostCompared || !std::ranges::all_of(accesses, is_direct)) return 1;
  const auto changes = [&](Value symbol) {
    return symbol.is_wire() &&
           (tree_.of(symbol) == ControlTree::kNone ? analyses_.graph.op(symbol) == Op::prev
                                                   : tree_.repeats_in(tree_.of(symbol), header));
  };
  Dependences& dependences = analyses_.dependences();
  int fewest = Rounds::kNoWay;
  // One op keeps the order of its own accesses.
  for (const NodeId a : accesses) {
    for (const NodeId b : accesses) {
      if (a == b) continue;
      fewest = std::min(fewest, tree_.by_rounds() ? dependences.across_rounds(a, b)
                                                  : dependences.across_iterations(
                                                        a, b, tree_[header].clock, changes));
    }
  }
  return fewest >= Rounds::kNoWay ? 0 : std::min(fewest, kMostTurns);
}

}  // namespace graft
