// Each block runs on a clock. A value is valid at least in the rounds in which a block that can use
// it runs, so it passes branches and joins untouched. It is gated down to the block's clock only
// where it is used, and carried only around the loops in which it lives. Constants, arguments and
// what is computed from those alone are valid in every round, and are never carried.
//
// An op is valid when all its operands are. So it runs just when its block does if each operand is
// on the block's clock or always valid, and at least one is on that clock.
#include "flow/passes.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <functional>
#include <map>
#include <unordered_map>

#include "engine/analysis/bdd.h"
#include "engine/analysis/speculative_rounds.h"
#include "engine/rewrite/editor.h"
#include "flow/structure.h"

namespace graft {
namespace {

using loops::BlockId;
using loops::Edge;

Type without_index(Type type) { return type == Type::index() ? Type::integer(64) : type; }

class Lowering {
 public:
  Lowering(const Graph& graph, RoundEnds ends)
      : in_(graph),
        out_(graph.empty_copy()),
        ends_(ends),
        cfg_(loops::Cfg::as_written(graph)),
        entering_(entering_edges(cfg_)),
        starts_round_(cfg_.size()),
        lies_in_loop_(cfg_.size()),
        fixed_(graph.size()),
        versions_(cfg_.size()),
        edge_clocks_(cfg_.size()) {
    out_.form = Form::predicate;
  }

  Graph run() {
    std::vector<bool> is_fixed(in_.size());
    for (const loops::Block& block : cfg_.blocks) {
      for (const auto& op : block.ops) is_fixed[op.result.node()] = emit_if_fixed(op.result.node());
    }
    live_ = live_variables(cfg_, is_fixed);
    find_round_starts();
    signals_[entry_clock_] =
        add(Op::grant_once, Type::boolean(), {out_.boolean(true)}, entry_clock_);
    for (BlockId block = 0; block < cfg_.size(); ++block) lower_block(block);
    for (const Carried& carried : carried_) feed(carried);
    emit_return();
    Editor(out_).arrange();
    return std::move(out_);
  }

 private:
  /// What an edge gives for one value of its target.
  using Incoming = std::function<Value(Edge edge)>;

  struct Exit {
    Formula clock;
    std::vector<Value> values;
  };

  struct Carried {
    NodeId prev;
    BlockId block;
    Incoming incoming;
  };

  Value add(Op op, Type type, const std::vector<Value>& operands, Formula clock) {
    clocks_.push_back(clock);
    return out_.add(op, without_index(type), operands, line_);
  }

  Value copy(NodeId id, const std::vector<Value>& operands, Formula clock) {
    Node node = in_[id];
    node.type = without_index(node.type);
    if (node.op == Op::cast && node.type == out_.type(operands[0])) return operands[0];
    clocks_.push_back(clock);
    return out_.add_like(node, operands);
  }

  Formula clock_of(Value value) const { return value.is_wire() ? clocks_[value.node()] : kAlways; }

  Formula clock_of(Edge edge) const { return edge_clocks_[edge.from][edge.jump]; }

  Value version(Value value, BlockId block) {
    if (!value.is_wire())
      return out_.intern(in_.immediate(value).as(without_index(in_.type(value))));
    return fixed_[value.node()] ? fixed_[value.node()] : versions_[block].at(value.node());
  }

  bool emit_if_fixed(NodeId id) {
    const OpInfo& info = in_.info(id);
    if ((info.lenient && in_[id].op != Op::result) || info.pinned || can_fault(in_, id))
      return false;
    std::vector<Value> operands;
    for (const Value value : in_.operands(id)) {
      if (value.is_wire() && !fixed_[value.node()]) return false;
      operands.push_back(version(value, 0));
    }
    fixed_[id] = in_[id].op == Op::constant ? operands[0] : copy(id, operands, kAlways);
    return true;
  }

  /// The value in exactly the rounds of `clock`, which must be among its own.
  Value gated(Value value, Formula clock) {
    if (clock_of(value) == clock) return value;
    const auto [entry, missing] = gates_.try_emplace({value, clock});
    if (missing) {
      entry->second = clock == entry_clock_ ? add(Op::grant_once, out_.type(value), {value}, clock)
                                            : add(Op::grant_predicate, out_.type(value),
                                                  {value, signals_.at(clock)}, clock);
    }
    return entry->second;
  }

  Value token(Formula clock) { return gated(signals_.at(clock), clock); }

  void find_round_starts() {
    std::vector<uint32_t> round_of(cfg_.size());  // the block at which its round starts
    BlockId last_latch = 0;
    for (BlockId index = 1; index < cfg_.size(); ++index) {
      const auto round_before = [&](Edge edge) { return round_of[edge.from]; };
      const uint32_t first = round_before(entering_[index][0]);
      const BlockId latest = entering_[index].back().from;
      const bool heads_loop = latest >= index;
      starts_round_[index] = heads_loop || (ends_ == RoundEnds::at_loop_joins &&
                                            std::ranges::any_of(entering_[index], [&](Edge edge) {
                                              return round_before(edge) != first;
                                            }));
      round_of[index] = starts_round_[index] ? index : first;
      lies_in_loop_[index] = index <= last_latch;
      if (heads_loop) last_latch = std::max(last_latch, latest);
    }
  }

  bool ends_round(Edge edge) const {
    const BlockId to = cfg_.jump_of(edge).to;
    const bool goes_back = to <= edge.from;
    if (goes_back || ends_ == RoundEnds::at_back_edges) return goes_back;
    return starts_round_[to] && (ends_ != RoundEnds::at_inner_headers || lies_in_loop_[to]);
  }

  /// The one value that the edges into a block give.
  Value join(BlockId block, Formula clock, const Incoming& incoming) {
    const std::vector<Edge>& edges = entering_[block];
    const Value first = incoming(edges[0]);
    if (!starts_round_[block] &&
        std::ranges::all_of(edges, [&](Edge edge) { return incoming(edge) == first; })) {
      return first;
    }
    std::vector<Value> inputs;
    for (const Edge edge : edges) {
      if (!ends_round(edge)) inputs.push_back(gated(incoming(edge), clock_of(edge)));
    }
    const Type type = out_.type(first);
    if (!starts_round_[block]) return add(Op::phi, type, inputs, clock);
    const bool starts = inputs.size() == 1 && out_.op(inputs[0]) == Op::grant_once;
    inputs.push_back(add(Op::prev, type, {}, clock));
    carried_.push_back({inputs.back().node(), block, incoming});
    return inputs.size() == 1 ? inputs[0]
                              : add(starts ? Op::phi_start : Op::phi, type, inputs, clock);
  }

  void feed(const Carried& carried) {
    std::vector<Value> feeds;
    for (const Edge edge : entering_[carried.block]) {
      line_ = cfg_[edge.from].line;
      if (ends_round(edge)) feeds.push_back(gated(carried.incoming(edge), clock_of(edge)));
    }
    out_.set_operands(carried.prev, feeds);
  }

  /// Joins what comes into the block, and returns its clock.
  Formula enter(BlockId index) {
    const loops::Block& block = cfg_[index];
    if (index == 0) return entry_clock_;
    line_ = block.label_line;
    Formula clock = starts_round_[index] ? bdd_.new_condition() : kNever;
    for (const Edge edge : entering_[index]) {
      if (!starts_round_[index]) clock = bdd_.either(clock, clock_of(edge));
    }
    if (!signals_.contains(clock)) {
      const Value signal = join(index, clock, [this](Edge edge) { return token(clock_of(edge)); });
      signals_[clock] = signal;
    }
    for (size_t place = 0; place < block.parameters.size(); ++place) {
      versions_[index][block.parameters[place].node()] =
          join(index, clock, [this, place](Edge edge) {
            return version(cfg_.jump_of(edge).passed[place], edge.from);
          });
    }
    for (const Value live : live_[index]) {
      versions_[index][live.node()] =
          join(index, clock, [this, live](Edge edge) { return version(live, edge.from); });
    }
    return clock;
  }

  void lower_op(NodeId id, BlockId block, Formula clock) {
    line_ = in_[id].line;
    if (in_[id].op == Op::result) {
      const Value owner = version(in_.operand(id, 0), block);
      versions_[block][id] = copy(id, {owner}, clock_of(owner));
      return;
    }
    std::vector<Value> operands;
    for (const Value value : in_.operands(id)) {
      const Value available = version(value, block);
      operands.push_back(clock_of(available) == kAlways ? available : gated(available, clock));
    }
    if (std::ranges::all_of(operands, [&](Value v) { return clock_of(v) == kAlways; })) {
      const auto last = std::find_if(operands.rbegin(), operands.rend(),
                                     [&](Value value) { return !out_.type(value).is_none(); });
      if (last != operands.rend()) {
        *last = gated(*last, clock);
      } else if (block == 0 || in_[id].op == Op::alloca_) {
        clock = kAlways;
      } else {
        in_.fail(id, in_.op_name(id) + " has no operand by which to tie it to its block");
      }
    }
    const auto on_clock = [&](Value value) { return clock_of(value) == clock; };
    assert(clock == kAlways || std::ranges::any_of(operands, on_clock));
    assert(std::ranges::all_of(operands,
                               [&](Value v) { return on_clock(v) || clock_of(v) == kAlways; }));
    versions_[block][id] = copy(id, operands, clock);
  }

  void lower_block(BlockId index) {
    const loops::Block& block = cfg_[index];
    const Formula clock = enter(index);
    for (const loops::Instruction& op : block.ops) {
      if (!fixed_[op.result.node()]) lower_op(op.result.node(), index, clock);
    }
    line_ = block.line;
    const std::vector<Value>& operands = block.operands;
    if (block.jumps.size() == 1) {
      edge_clocks_[index][0] = clock;
    } else if (block.jumps.size() == 2) {
      const Value condition = gated(version(operands[0], index), clock);
      const Formula taken = bdd_.new_condition();
      signals_[edge_clocks_[index][0] = bdd_.both(clock, taken)] = condition;
      signals_[edge_clocks_[index][1] = bdd_.without(clock, taken)] =
          add(Op::not_, Type::boolean(), {condition}, clock);
    } else {
      Exit& exit = exits_.emplace_back(Exit{clock});
      for (const Value value : operands) exit.values.push_back(version(value, index));
      if (operands.size() <= 1) {
        exit.values = {operands.empty() ? token(clock) : gated(exit.values[0], clock)};
      }
      last_return_ = &block;
    }
  }

  void emit_return() {
    if (exits_.empty()) in_.fail(kNoNode, "no return can be reached in " + in_.name);
    line_ = last_return_->line;
    std::vector<Value> values = exits_[0].values;
    for (size_t i = 0; i < values.size() && exits_.size() > 1; ++i) {
      std::vector<Value> inputs;
      for (const Exit& exit : exits_) inputs.push_back(gated(exit.values[i], exit.clock));
      values[i] = add(Op::phi, out_.type(values[i]), inputs, kNever);
    }
    // One operand on the exit's clock ties them all to it. The first wire is ready the soonest.
    const Formula clock = exits_[0].clock;
    const auto is_tied = [&](Value value) { return clock_of(value) == clock; };
    if (exits_.size() == 1 && std::ranges::none_of(values, is_tied)) {
      Value& first = *std::ranges::min_element(values);
      first = gated(first, clock);
    }
    add(last_return_->operands.empty() ? Op::return_void : Op::return_value, {}, values, kNever);
  }

  const Graph& in_;
  Graph out_;
  RoundEnds ends_;
  const loops::Cfg cfg_;  // its variables are the nodes of the input
  const std::vector<std::vector<Edge>> entering_;
  std::vector<std::vector<Value>> live_;
  std::vector<bool> starts_round_;  // whether some edge into the block ends a round
  std::vector<bool>
      lies_in_loop_;  // between the header and a latch of a loop that it does not head
  Bdd bdd_;
  const Formula entry_clock_ = bdd_.new_condition();
  std::vector<Value> fixed_;  // for each node of the input that is valid in every round, its copy
  std::vector<std::unordered_map<NodeId, Value>> versions_;  // for each block, at its end
  std::vector<std::array<Formula, 2>> edge_clocks_;          // for the jumps of each block
  std::vector<Formula> clocks_;                              // of the new nodes
  std::unordered_map<Formula, Value> signals_;  // booleans that are true just on a clock
  std::map<std::pair<Value, Formula>, Value> gates_;
  std::vector<Carried> carried_;
  std::vector<Exit> exits_;
  const loops::Block* last_return_ = nullptr;
  uint32_t line_ = 0;
};

}  // namespace

Graph lower_control_flow(const Graph& graph, RoundEnds ends) { return Lowering(graph, ends).run(); }

}  // namespace graft
