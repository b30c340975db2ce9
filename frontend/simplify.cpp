#include <algorithm>
#include <utility>

#include "frontend/draft.h"

namespace graft::frontend {
namespace {

constexpr int kMaxSweeps = 32;  // each settles one more level of loops; what is left is only larger

class Simplifier {
 public:
  explicit Simplifier(Draft& draft)
      : draft_(draft),
        pool_(draft.pool),
        order_(draft.block_order()),
        incoming_(pool_.size()),
        same_as_(pool_.size()),
        live_(pool_.size()) {}

  void run() {
    for (const BlockId block : order_) {
      for (const Edge& edge : draft_.blocks[block].edges) {
        const std::vector<Value>& arguments = draft_.blocks[edge.target].arguments;
        for (size_t i = 0; i < arguments.size(); ++i) {
          incoming_[arguments[i].node()].push_back(edge.passed[i]);
        }
      }
    }
    int sweeps = 0;
    while (sweeps < kMaxSweeps && replace_trivial_arguments()) ++sweeps;
    mark_live();
    for (const BlockId block : order_) sweep(draft_.blocks[block]);
    for (const BlockId block : order_) {
      std::erase_if(draft_.blocks[block].arguments,
                    [&](Value each) { return !live_[each.node()]; });
    }
  }

 private:
  Value resolve(Value value) {
    Value last = value;
    while (last.is_wire() && same_as_[last.node()]) last = same_as_[last.node()];
    while (value != last) value = std::exchange(same_as_[value.node()], last);
    return last;
  }

  bool replace_trivial_arguments() {
    bool changed = false;
    for (const BlockId block : order_) {
      for (const Value argument : draft_.blocks[block].arguments) {
        if (same_as_[argument.node()]) continue;
        same_as_[argument.node()] = only_source(argument);
        changed |= static_cast<bool>(same_as_[argument.node()]);
      }
    }
    return changed;
  }

  Value only_source(Value argument) {
    Value only;
    for (const Value passed : incoming_[argument.node()]) {
      const Value source = resolve(passed);
      if (source == argument || source == only) continue;
      if (only) return {};
      only = source;
    }
    return only;
  }

  void mark_live() {
    std::vector<Value> pending;
    for (const BlockId block : order_) {
      pending.push_back(draft_.blocks[block].operand);
      for (const NodeId id : draft_.blocks[block].body) {
        if (pool_.info(id).writes) pending.push_back(Value::wire(id));
      }
    }
    while (!pending.empty()) {
      const Value value = resolve(pending.back());
      pending.pop_back();
      if (!value.is_wire() || live_[value.node()]) continue;
      live_[value.node()] = true;
      // An op is followed by all its results, used or not.
      for (unsigned i = 1; i < pool_.info(value.node()).results; ++i)
        live_[value.node() + i] = true;
      const auto operands = pool_.operands(value.node());
      pending.insert(pending.end(), operands.begin(), operands.end());
      pending.insert(pending.end(), incoming_[value.node()].begin(), incoming_[value.node()].end());
    }
  }

  void sweep(Block& block) {
    std::erase_if(block.body, [&](NodeId id) { return !live_[id]; });
    for (const NodeId id : block.body) {
      for (Value& operand : pool_.operands(id)) operand = resolve(operand);
    }
    block.operand = resolve(block.operand);
    for (Edge& edge : block.edges) {
      const std::vector<Value>& arguments = draft_.blocks[edge.target].arguments;
      std::vector<Value> passed;
      for (size_t i = 0; i < arguments.size(); ++i) {
        if (live_[arguments[i].node()]) passed.push_back(resolve(edge.passed[i]));
      }
      edge.passed = std::move(passed);
    }
  }

  Draft& draft_;
  Graph& pool_;
  const std::vector<BlockId> order_;
  std::vector<std::vector<Value>> incoming_;  // for each block argument
  std::vector<Value> same_as_;
  std::vector<bool> live_;
};

}  // namespace

void simplify(Draft& draft) { Simplifier(draft).run(); }

}  // namespace graft::frontend
