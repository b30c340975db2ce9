// One pass in program order gives each node the block of its clock, and makes that block if it is
// new. A parent is thus always older than its children, so the blocks form a tree, and a backward
// scan meets children first. The pass only proposes control flow: the checks after it decide
// whether the loops are natural and every op can be steered, and if one fails the tree is built
// again by rounds.
#include "engine/analysis/control_tree.h"

#include <algorithm>
#include <cassert>
#include <unordered_map>

#include "engine/analysis/clocks.h"

namespace graft {
namespace {

using Id = ControlTree::Id;
using Block = ControlTree::Block;
constexpr Id kNone = ControlTree::kNone;
constexpr Id kRoot = ControlTree::kRoot;
constexpr Id kEveryRound = 1;
/// The order of the accesses is checked pair by pair.
constexpr size_t kMostAccesses = 1024;

/// An access, or a loop around it, among the other things that one iteration does.
struct Step {
  size_t loops_before = 0;
  bool is_loop = false;
  uint32_t id = 0;  // of the header's block, or of the access

  friend auto operator<=>(const Step&, const Step&) = default;
};

/// From the outermost loop in.
std::vector<Step> steps_to(const ControlTree& tree, NodeId access) {
  const Id own = tree.of(Value::wire(access));
  std::vector<Step> steps{{tree[own].after.count(), false, access}};
  for (const Id block : tree.way(own, kRoot)) {
    if (tree[block].heads_loop)
      steps.push_back({tree[tree[block].parent].after.count(), true, block});
  }
  std::ranges::reverse(steps);
  return steps;
}

/// The entry and the back edge of a phi that heads a loop, or no values.
std::pair<Value, Value> header_inputs_of(const Graph& graph, Value value) {
  if (!is_phi(graph.op(value)) || graph[value.node()].operand_count != 2) return {};
  Value first = graph.operand(value.node(), 0);
  Value back = graph.operand(value.node(), 1);
  if (graph.op(first) == Op::prev) std::swap(first, back);
  const bool heads = first.is_wire() && graph.op(first) != Op::prev && graph.op(back) == Op::prev &&
                     graph[back.node()].operand_count == 1;
  return heads ? std::pair(first, graph.operand(back.node(), 0)) : std::pair(Value(), Value());
}

}  // namespace

class ControlTreeBuilder {
 public:
  ControlTreeBuilder(ControlTree& tree, bool by_rounds)
      : tree_(tree),
        graph_(tree.analyses_.graph),
        clocks_(tree.analyses_.clocks()),
        bdd_(clocks_.bdd),
        blocks_(tree.blocks_) {
    tree.by_rounds_ = by_rounds;
    tree.block_of_.assign(graph_.size(), kNone);
    blocks_.assign(1, {Value(), clocks_.first_round()});
  }

  void follow_rounds() {
    blocks_[add_block(Value(), kAlways, kRoot)].heads_loop = true;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].op == Op::constant && !blocks_[kEveryRound].leader)
        blocks_[kEveryRound].leader = Value::wire(id);
      if (graph_[id].op != Op::dead) tree_.block_of_[id] = block_in_round(id);
    }
  }

  /// Returns whether the graph has the control flow of a program.
  bool follow_control_flow() {
    if (!clocks_.one_state_at_a_time()) return false;
    known_[clocks_.first_round()] = kRoot;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Op op = graph_[id].op;
      if (op == Op::dead || op == Op::prev || is_held(id)) continue;
      if ((tree_.block_of_[id] = block_in_flow(id)) == kNone) return false;
    }
    if (!close_loops()) return false;
    find_equal_rates();
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (tree_.block_of_[id] != kNone && !can_steer(id)) return false;
    }
    return accesses_are_in_order();
  }

 private:
  Id of(Value value) const { return tree_.of(value); }
  Id input(NodeId id, size_t index) const { return of(graph_.operand(id, index)); }
  bool is_sample(NodeId id) const {
    return !graph_.ops->has_meaning(graph_[id].op) && graph_[id].operand_count == 2;
  }

  /// Whether it is a constant or a function of constants, as the bound of a loop may be.
  bool is_held(NodeId id) const {
    return clocks_.valid(id) == kAlways &&
           (graph_[id].op == Op::constant || graph_.info(id).is_pure());
  }

  Id known(Formula clock) const {
    const auto found = known_.find(clock);
    return found == known_.end() ? kNone : found->second;
  }

  Id add_block(Value leader, Formula clock, Id parent) {
    assert(parent < blocks_.size());
    blocks_.push_back({.leader = leader,
                       .clock = clock,
                       .parent = parent,
                       .depth = blocks_[parent].depth + 1,
                       .reach = blocks_[parent].reach,
                       .after = blocks_[parent].after});
    return known_[clock] = static_cast<Id>(blocks_.size() - 1);
  }

  /// The block with the node's clock: a known one, or a new one below `parent`.
  Id block_below(NodeId id, Id parent) {
    const Formula clock = clocks_.valid(id);
    if (known(clock) != kNone) return known(clock);
    if (clocks_.same(clock, blocks_[parent].clock)) return known_[clock] = parent;
    return add_block(Value::wire(id), clock, parent);
  }

  /// The block of an operand that is valid just where the op is.
  Id block_of_operands(NodeId id) {
    if (graph_[id].op == Op::result) return input(id, 0);
    for (const Value value : graph_.operands(id)) {
      if (!value.is_wire() || of(value) == kNone) continue;
      if (!is_sample(id) || clocks_.same(clocks_.valid(value), clocks_.valid(id))) return of(value);
    }
    return kNone;
  }

  Id block_in_round(NodeId id) {
    const Op op = graph_[id].op;
    if (op == Op::loop_control) return block_below(id, block_below(id + 1, input(id, 0)));
    if (op == Op::result && graph_.op(graph_.operand(id, 0)) == Op::loop_control)
      return known(clocks_.valid(id));
    if (op == Op::prev) return block_below(id, kEveryRound);
    if (op == Op::grant_predicate || op == Op::grant_once)
      return block_below(id, of(graph_.operands(id).back()));
    if (const Id same = is_phi(op) ? kNone : block_of_operands(id); same != kNone) return same;
    const bool joins = (is_phi(op) || is_sample(id)) && graph_[id].operand_count == 2;
    return joins ? block_below(id, tree_.meet(input(id, 0), input(id, 1))) : kEveryRound;
  }

  Id block_in_flow(NodeId id) {
    const Op op = graph_[id].op;
    const auto operands = graph_.operands(id);
    if (const auto [first, next] = header_inputs_of(graph_, Value::wire(id)); first)
      return header(id, of(first));
    if (op == Op::loop_control) {
      return graph_[id].runs_once != 0 ? kNone : branch(id, branch(id + 1, input(id, 0)));
    }
    for (const Value value : operands) {
      const bool held = graph_.op(value) == Op::constant && is_sample(id);
      if (value.is_wire() && of(value) == kNone && !held) return kNone;
    }
    if (op == Op::result && graph_.op(operands[0]) == Op::loop_control)
      return known(clocks_.valid(id));
    if (op == Op::grant_once && !operands[0].is_wire()) {
      if (!blocks_[kRoot].leader) blocks_[kRoot].leader = Value::wire(id);
      return kRoot;
    }
    if (op == Op::grant_once || op == Op::grant_predicate) return branch(id, of(operands.back()));
    if (is_phi(op))
      return operands.size() == 2 ? join(id, of(operands[0]), of(operands[1])) : kNone;
    return block_of_operands(id);
  }

  Id header(NodeId id, Id entry) {
    const Formula clock = clocks_.valid(id);
    if (known(clock) != kNone)
      return blocks_[known(clock)].heads_loop && entry != kNone ? known(clock) : kNone;
    if (entry == kNone || headers_.size() == Block().after.size()) return kNone;
    const Id block = add_block(Value::wire(id), clock, entry);
    blocks_[block].heads_loop = true;
    blocks_[block].after.set(headers_.size());
    headers_.push_back(block);
    return block;
  }

  /// The two ways out of a branch share a condition.
  Id branch(NodeId id, Id parent) {
    if (parent == kNone) return kNone;
    const size_t before = blocks_.size();
    const Id block = block_below(id, parent);
    if (blocks_.size() == before) return block;
    const Id other = known(bdd_.without(blocks_[parent].clock, blocks_[block].clock));
    const bool paired = other != kNone && other != block && tree_.meet(other, parent) == parent;
    blocks_[block].reach =
        bdd_.without(blocks_[parent].reach, paired ? blocks_[other].reach : bdd_.new_condition());
    return block;
  }

  Id join(NodeId id, Id a, Id b) {
    if (a == kNone || b == kNone) return kNone;
    const size_t before = blocks_.size();
    const Id block = block_below(id, tree_.meet(a, b));
    if (blocks_.size() == before) return block;
    blocks_[block].reach = bdd_.either(blocks_[a].reach, blocks_[b].reach);
    blocks_[block].after = blocks_[a].after | blocks_[b].after;
    return block;
  }

  bool exclusive(Id a, Id b) { return !bdd_.meet(blocks_[a].reach, blocks_[b].reach); }

  /// Whether `from` ticks at most once for each tick of `top`: it has left each loop between them.
  bool ticks_once(Id from, Id top) {
    for (Id block = from; block != top; block = blocks_[block].parent) {
      if (blocks_[block].heads_loop && !exclusive(from, blocks_[block].back)) return false;
    }
    return true;
  }

  bool close_loops() {
    std::vector<Id> backs;
    for (const Id block : headers_) {
      const Value next = header_inputs_of(graph_, blocks_[block].leader).second;
      const Id back = blocks_[block].back = of(next);
      if (back == kNone || back == block || tree_.meet(back, block) != block) return false;
      if (clocks_.feeds_past_return(next) || std::ranges::count(backs, back) != 0) return false;
      backs.push_back(back);
    }
    return std::ranges::all_of(headers_,
                               [&](Id block) { return ticks_once(blocks_[block].back, block); });
  }

  /// Every loop ends, so a block follows each tick of one above it if all other ways from there
  /// are back edges of the loops in between.
  void find_equal_rates() {
    std::vector<Formula> repeating(blocks_.size(), kNever);
    for (Id block = static_cast<Id>(blocks_.size()) - 1; block != kRoot; --block) {
      Formula& above = repeating[blocks_[block].parent];
      above = bdd_.either(above, repeating[block]);
      if (blocks_[block].heads_loop) above = bdd_.either(above, blocks_[blocks_[block].back].reach);
    }
    for (Id block = 1; block < blocks_.size(); ++block) {
      for (Id at = block; at != kRoot && blocks_[block].same_as == kNone; at = blocks_[at].parent) {
        if (blocks_[at].heads_loop && !exclusive(block, blocks_[at].back)) break;
        const Id above = blocks_[at].parent;
        const Formula ways = bdd_.either(blocks_[block].reach, repeating[above]);
        if (bdd_.without(blocks_[above].reach, ways) == kNever) blocks_[block].same_as = above;
      }
    }
  }

  /// Whether the conditions in the tree tell which tokens the op takes.
  bool can_steer(NodeId id) {
    const Id own = tree_.block_of_[id];
    if (graph_[id].op == Op::loop_control) {
      const auto is_carried = [&](Value bound) { return graph_.op(bound) == Op::prev; };
      return tree_.entry_of(clocks_, id) && std::ranges::none_of(graph_.operands(id), is_carried);
    }
    if (const auto [first, next] = header_inputs_of(graph_, Value::wire(id)); first) {
      return of(next) != kNone &&
             clocks_.same(clocks_.valid(first), blocks_[blocks_[own].parent].clock) &&
             clocks_.same(clocks_.valid(next), blocks_[blocks_[own].back].clock);
    }
    const bool joins = is_phi(graph_[id].op);
    if ((!joins && !is_sample(id)) || input(id, 0) == kNone || input(id, 1) == kNone) return true;
    const Id a = input(id, 0);
    const Id b = input(id, 1);
    const Id top = tree_.meet(a, b);
    if (!ticks_once(a, top) || !ticks_once(b, top)) return false;
    if (!joins) return clocks_.implies(blocks_[b].clock, blocks_[a].clock);
    const bool one_round = (blocks_[a].after | blocks_[b].after) == blocks_[top].after;
    return exclusive(a, b) || (one_round && !clocks_.overlap(blocks_[a].clock, blocks_[b].clock));
  }

  /// Whether `sort` gives the order in which they act: within a round that of the text, and
  /// otherwise that of the loops between them.
  bool accesses_are_in_order() {
    std::vector<NodeId> accesses;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_.info(id).accesses_memory() &&
          !tree_.analyses_.alias_sets().reads_constant_memory(id))
        accesses.push_back(id);
    }
    if (accesses.size() > kMostAccesses) return blocks_.size() == 1;
    tree_.sort(accesses);
    std::vector<std::vector<Step>> steps;
    for (const NodeId id : accesses) steps.push_back(steps_to(tree_, id));
    for (size_t later = 0; later < accesses.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        Id a = tree_.block_of_[accesses[earlier]];
        Id b = tree_.block_of_[accesses[later]];
        if (a == b) continue;
        if (accesses[later] < accesses[earlier] &&
            clocks_.overlap(blocks_[a].clock, blocks_[b].clock))
          return false;
        const auto [ours, theirs] = std::ranges::mismatch(steps[earlier], steps[later]);
        if (ours->is_loop && tree_.repeats_in(a, ours->id) && iterates(a, ours->id)) a = ours->id;
        if (theirs->is_loop) b = blocks_[theirs->id].parent;
        if ((blocks_[a].after & ~blocks_[b].after).any() && !exclusive(a, b)) return false;
      }
    }
    return true;
  }

  /// Whether the back edge of the header's loop can follow the block, or the loops around it.
  bool iterates(Id block, Id header) {
    for (const Id above : tree_.way(block, header)) {
      if (blocks_[above].heads_loop) block = blocks_[above].parent;
    }
    return !exclusive(block, blocks_[header].back);
  }

  ControlTree& tree_;
  const Graph& graph_;
  Clocks& clocks_;
  Bdd& bdd_;
  std::vector<Block>& blocks_;
  std::unordered_map<Formula, Id> known_;
  std::vector<Id> headers_;
};

ControlTree::ControlTree(Analyses& analyses) : analyses_(analyses) {
  if (!ControlTreeBuilder(*this, false).follow_control_flow())
    ControlTreeBuilder(*this, true).follow_rounds();
}

Id ControlTree::of(Value value) const {
  return value.is_wire() ? block_of_[value.node()] : by_rounds_ ? kEveryRound : kNone;
}

Id ControlTree::meet(Id a, Id b) const {
  while (a != b) {
    Id& deeper = blocks_[a].depth > blocks_[b].depth ? a : b;
    deeper = blocks_[deeper].parent;
  }
  return a;
}

std::vector<Id> ControlTree::way(Id from, Id top) const {
  assert(meet(from, top) == top);
  std::vector<Id> found;
  while (from != top) {
    const Block& block = blocks_[from];
    const bool skips = block.same_as != kNone && blocks_[block.same_as].depth >= blocks_[top].depth;
    if (!skips) found.push_back(from);
    from = skips ? block.same_as : block.parent;
  }
  return found;
}

std::vector<Value> ControlTree::leaders(Id from, Id top) const {
  std::vector<Value> found;
  for (const Id block : way(from, top)) found.push_back(blocks_[block].leader);
  return found;
}

bool ControlTree::same_rate(Id a, Id b) const {
  const Id top = meet(a, b);
  return way(a, top).empty() && way(b, top).empty();
}

bool ControlTree::repeats_in(Id block, Id header) const {
  if (meet(block, header) != header) return false;
  if (by_rounds_) return true;
  Bdd& bdd = analyses_.clocks().bdd;
  for (Id at = block; at != blocks_[header].parent; at = blocks_[at].parent) {
    if (blocks_[at].heads_loop && bdd.meet(blocks_[block].reach, blocks_[blocks_[at].back].reach))
      return true;
  }
  return false;
}

Id ControlTree::loop_around(Id block) const {
  for (const Id above : way(block, kRoot)) {
    if (blocks_[above].heads_loop) return above;
  }
  return kNone;
}

void ControlTree::sort(std::vector<NodeId>& accesses) const {
  std::vector<std::vector<Step>> steps;
  for (const NodeId id : accesses) steps.push_back(steps_to(*this, id));
  std::ranges::sort(steps);
  std::ranges::transform(steps, accesses.begin(), [](const auto& own) { return own.back().id; });
}

Value ControlTree::entry_of(Clocks& clocks, NodeId loop) const {
  const Graph& graph = analyses_.graph;
  if (!by_rounds_) {
    const Id header = loop_around(block_of_[loop + 1]);
    const bool decides = header != kNone && same_rate(block_of_[loop + 1], header) &&
                         same_rate(block_of_[loop], blocks_[header].back);
    return decides ? header_inputs_of(graph, blocks_[header].leader).first : Value();
  }
  const Value parent = graph.operand(loop, 0);
  const auto [first, again] = header_inputs_of(graph, parent);
  const bool decides = first && !clocks.possible(clocks.is_false(parent)) &&
                       clocks.same(clocks.valid(again), clocks.valid(loop)) &&
                       !clocks.feeds_past_return(again);
  return decides ? first : Value();
}

}  // namespace graft
