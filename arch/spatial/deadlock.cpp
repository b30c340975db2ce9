// Model checking of the token flow.
//
// A state is how many tokens each queue holds, the booleans among them that can reach a condition,
// and which loops are running. Whatever depends on data, such as a compare or whether a
// loop_control goes on, can come out either way. An op that can fire stays so until it does, since
// no other op takes its tokens or fills its queues. So all firing orders end alike, and it is
// enough to follow one: the ops that have no choice fire first, and then one op branches. If no
// state on the way is stuck before the return, no input can deadlock. A stream that piles up tokens
// fills its queue and is found in the same way. The converse does not hold: two compares that
// always agree are free to differ here.
#include "arch/spatial/netlist.h"

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cassert>
#include <unordered_set>

namespace graft::spatial {
namespace {

constexpr size_t kMostWords = 3'000'000;  // of all the states together
constexpr size_t kMostFirings = 600'000;
constexpr int kLongestQueue = 15;

/// A word for each queue, and then one for each cell. A queue's tokens are bits, the oldest the
/// lowest, below a 1 that marks their end.
using State = std::vector<uint16_t>;
enum : uint16_t { kEmpty = 1, kStarted = 1, kHoldsTrue = 2 };

class Explorer {
 public:
  Explorer(const Netlist& netlist, std::span<const int> capacities)
      : netlist_(netlist),
        graph_(netlist.graph),
        capacities_(capacities),
        watched_(netlist.queues.size()),
        free_results_(netlist.cells.size()) {
    watch_conditions();
  }

  Liveness run() {
    state_.assign(netlist_.queues.size(), kEmpty);
    state_.resize(state_.size() + netlist_.cells.size());
    for (uint32_t cell = 0; cell < netlist_.cells.size(); ++cell) awake_.push_back(cell);
    settle();
    while (!open_.empty() && !gave_up_) {
      const State& from = *open_.back();
      open_.pop_back();
      state_ = from;
      uint32_t cell = static_cast<uint32_t>(netlist_.cells.size());
      // The latest in the text first, which keeps producers from running far ahead.
      while (cell > 0 && blocker(cell - 1) != kNothing) --cell;
      if (cell-- == 0) return {false, full_queue()};
      const uint32_t free = free_results_[cell];
      for (uint32_t choice = free;; choice = (choice - 1) & free) {
        state_ = from;
        fire(cell, choice);
        settle();
        if (choice == 0) break;
      }
    }
    return {!gave_up_};
  }

 private:
  static constexpr int kNothing = -1;
  static constexpr int kSpent = -2;

  Op op_of(uint32_t cell) const { return graph_[netlist_.cells[cell].node].op; }
  uint16_t& own(uint32_t cell) { return state_[netlist_.queues.size() + cell]; }

  /// Whether the op's boolean result follows from its boolean operands.
  bool is_transparent(uint32_t cell) const {
    const Op op = op_of(cell);
    return is_flow(op) || op == Op::initial || op == Op::not_ || op == Op::and_ || op == Op::or_ ||
           op == Op::xor_ || op == Op::sel;
  }

  static int condition_of(Op op) {
    if (op == Op::merge || op == Op::loop_control) return 0;
    return is_flow(op) && op != Op::order ? 1 : -1;
  }

  void watch_conditions() {
    std::vector<std::pair<uint32_t, uint32_t>> operands;  // of cells, whose values matter
    for (uint32_t cell = 0; cell < netlist_.cells.size(); ++cell) {
      if (condition_of(op_of(cell)) >= 0) operands.emplace_back(cell, condition_of(op_of(cell)));
      if (op_of(cell) == Op::loop_control) free_results_[cell] = 2;
    }
    while (!operands.empty()) {
      const auto [cell, operand] = operands.back();
      operands.pop_back();
      const Value value = graph_.operand(netlist_.cells[cell].node, operand);
      if (!value.is_wire()) {
        if (!graph_.immediate(value).is_number()) free_results_[cell] = 1;
        // One choice cannot stand for two arguments.
        gave_up_ |= !graph_.immediate(value).is_number() && op_of(cell) == Op::loop_control;
        continue;
      }
      const uint32_t queue = netlist_.queue_at(netlist_.cells[cell].node, operand);
      if (watched_[queue]) continue;
      watched_[queue] = true;
      const uint32_t producer = netlist_.queues[queue].from;
      if (!is_transparent(producer)) {
        gave_up_ |= netlist_.queues[queue].result > 3;
        if (!is_store(op_of(producer)))
          free_results_[producer] |= 1U << (netlist_.queues[queue].result & 3);
        continue;
      }
      const uint32_t count = graph_[netlist_.cells[producer].node].operand_count;
      for (uint32_t i = op_of(producer) == Op::order ? 1 : 0; i < count; ++i)
        operands.emplace_back(producer, i);
    }
    for (uint32_t cell = 0; cell < netlist_.cells.size(); ++cell) {
      const auto operands_of = graph_.operands(netlist_.cells[cell].node);
      const auto is_argument = [&](Value v) {
        return !v.is_wire() && !graph_.immediate(v).is_number();
      };
      gave_up_ |= is_transparent(cell) && free_results_[cell] != 0 &&
                  std::ranges::count_if(operands_of, is_argument) > 1;
    }
  }

  /// The oldest token of an operand. An argument is whatever the choice says.
  bool peek(uint32_t cell, uint32_t operand, uint32_t choice = 0) const {
    const NodeId id = netlist_.cells[cell].node;
    const Value value = graph_.operand(id, operand);
    if (value.is_wire()) return (state_[netlist_.queue_at(id, operand)] & 1) != 0;
    return graph_.immediate(value).is_number() ? graph_.immediate(value).bits != 0 : choice != 0;
  }

  /// An empty condition reads as true, which is harmless, as the op waits for that first.
  bool takes(uint32_t cell, uint32_t operand) {
    const bool started = (own(cell) & kStarted) != 0;
    switch (op_of(cell)) {
      case Op::merge:
        return operand == 0 || (operand == 1) == peek(cell, 0);
      case Op::carry:
      case Op::invariant:
        return started ? operand == 1 || (operand == 2 && peek(cell, 1)) : operand == 0;
      default:
        return !started;
    }
  }

  bool is_full(uint32_t queue) const {
    return state_[queue] >> std::min(capacities_[queue], kLongestQueue) != 0;
  }

  /// The queue for whose token or room the cell waits, kNothing or kSpent.
  int blocker(uint32_t cell) {
    const Netlist::Cell& waiting = netlist_.cells[cell];
    if (waiting.inputs.empty() && own(cell) != 0) return kSpent;
    for (const uint32_t queue : waiting.inputs) {
      if (state_[queue] == kEmpty && takes(cell, netlist_.queues[queue].operand))
        return static_cast<int>(queue);
    }
    for (const uint32_t queue : waiting.outputs) {
      if (is_full(queue)) return static_cast<int>(queue);
    }
    return kNothing;
  }

  struct FiringEffect {
    uint32_t gives = UINT32_MAX;  // a bit for each result
    uint32_t values = 0;
    uint16_t own = 0;
  };

  FiringEffect effect_of(uint32_t cell, uint32_t choice) {
    const auto in = [&](uint32_t operand) { return peek(cell, operand, choice); };
    const auto just = [](bool value) { return FiringEffect{UINT32_MAX, value ? 1U : 0U}; };
    const bool started = (own(cell) & kStarted) != 0;
    switch (const Op op = op_of(cell)) {
      case Op::carry:
      case Op::invariant: {
        if (started && !in(1)) return {0};
        const bool value = !started          ? in(0)
                           : op == Op::carry ? in(2)
                                             : (own(cell) & kHoldsTrue) != 0;
        const bool holds = value && op == Op::invariant;
        return {1, value ? 1U : 0U, static_cast<uint16_t>(kStarted | (holds ? kHoldsTrue : 0))};
      }
      case Op::loop_control:
        if (!started && !in(0)) return {0};
        return (choice & 2) != 0 ? FiringEffect{3, choice, kStarted} : FiringEffect{2, 0};
      case Op::true_steer:
      case Op::false_steer:
        return in(1) == (op == Op::true_steer) ? just(in(0)) : FiringEffect{0};
      case Op::merge:
      case Op::sel:
        return just(in(in(0) ? 1 : 2));
      case Op::initial:
        return just(in(0));
      case Op::order:
        return just(in(1));
      case Op::not_:
        return just(!in(0));
      case Op::and_:
        return just(in(0) && in(1));
      case Op::or_:
        return just(in(0) || in(1));
      case Op::xor_:
        return just(in(0) != in(1));
      default:
        return {UINT32_MAX, is_store(op) ? 1 : choice};
    }
  }

  void fire(uint32_t cell, uint32_t choice) {
    const Netlist::Cell& firing = netlist_.cells[cell];
    const FiringEffect effect = effect_of(cell, choice);
    taken_.clear();
    for (const uint32_t queue : firing.inputs) {
      if (takes(cell, netlist_.queues[queue].operand)) taken_.push_back(queue);
    }
    for (const uint32_t queue : taken_) {
      if (is_full(queue)) awake_.push_back(netlist_.queues[queue].from);
      assert(state_[queue] != kEmpty);
      state_[queue] >>= 1;
    }
    for (const uint32_t queue : firing.outputs) {
      const uint32_t result = std::min(netlist_.queues[queue].result, 31U);
      if ((effect.gives >> result & 1) == 0) continue;
      if (state_[queue] == kEmpty) awake_.push_back(netlist_.queues[queue].to);
      const bool value = watched_[queue] && (effect.values >> result & 1) != 0;
      assert(!is_full(queue));
      state_[queue] += std::bit_floor(state_[queue]) << (value ? 1 : 0);
    }
    own(cell) = firing.inputs.empty() ? uint16_t{kStarted} : effect.own;
    awake_.push_back(cell);
    gave_up_ |= ++firings_ > kMostFirings;
  }

  /// Fires the ops that have no choice, and notes the state unless the return comes first.
  void settle() {
    while (!awake_.empty() && !gave_up_) {
      const uint32_t cell = awake_.back();
      awake_.pop_back();
      if (free_results_[cell] != 0 || blocker(cell) != kNothing) continue;
      if (is_return(op_of(cell))) return awake_.clear();
      fire(cell, 0);
    }
    const auto [entry, added] = seen_.insert(state_);
    if (added) open_.push_back(&*entry);
    gave_up_ |= seen_.size() * state_.size() > kMostWords;
  }

  /// Follows the waits from the return into their circle, and picks its shortest full queue.
  std::optional<uint32_t> full_queue() {
    uint32_t cell = static_cast<uint32_t>(netlist_.cells.size());
    while (cell > 0 && !is_return(op_of(cell - 1))) --cell;
    if (cell-- == 0) return std::nullopt;
    std::optional<uint32_t> shortest;
    for (size_t step = 0; step < 2 * netlist_.cells.size(); ++step) {
      if (blocker(cell) == kSpent) return std::nullopt;
      const auto queue = static_cast<uint32_t>(blocker(cell));
      const bool full = state_[queue] != kEmpty;
      const bool circling = step >= netlist_.cells.size();
      if (full && circling && (!shortest || capacities_[queue] < capacities_[*shortest]))
        shortest = queue;
      cell = full ? netlist_.queues[queue].to : netlist_.queues[queue].from;
    }
    return shortest;
  }

  const Netlist& netlist_;
  const Graph& graph_;
  std::span<const int> capacities_;
  std::vector<bool> watched_;           // the queues whose booleans matter; others hold zeros
  std::vector<uint32_t> free_results_;  // for each cell, a bit for each that data decide
  State state_;
  std::unordered_set<State, boost::hash<State>> seen_;
  std::vector<const State*> open_;
  std::vector<uint32_t> awake_;
  std::vector<uint32_t> taken_;
  size_t firings_ = 0;
  bool gave_up_ = false;
};

}  // namespace

Liveness check_liveness(const Netlist& netlist, std::span<const int> capacities) {
  // Shorter queues have fewer states, and what holds for them holds for longer ones.
  Liveness found;
  std::vector<int> tried;
  for (const int most : {1, 2, kLongestQueue}) {
    std::vector<int> cut(capacities.begin(), capacities.end());
    for (int& capacity : cut) capacity = std::min(capacity, most);
    if (cut == tried) continue;
    tried = std::move(cut);
    found = Explorer(netlist, tried).run();
    if (found.proved || !found.full_queue) break;
  }
  return found;
}

}  // namespace graft::spatial
