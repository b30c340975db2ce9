#include "flow/simplify.h"

#include <cassert>
#include <map>
#include <tuple>
#include <utility>

namespace graft::loops {
namespace {

template <typename Item>
void erase_marked(std::vector<Item>& items, const std::vector<bool>& marked) {
  size_t kept = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!marked[i]) items[kept++] = items[i];
  }
  items.resize(kept);
}

/// One sweep over the blocks in order, which finds for each variable an earlier value that equals
/// it. What it replaces is left for `remove_unused`.
class DominatorNumbering {
 public:
  explicit DominatorNumbering(Cfg& cfg)
      : cfg_(cfg),
        dominators_(cfg),
        replacements_(cfg.types.size()),
        folder_(cfg),
        set_in_(cfg.types.size(), kNoBlock) {
    for (BlockId id = 0; id < cfg_.size(); ++id) {
      for (const Value parameter : cfg_[id].parameters) set_in_[parameter.node()] = id;
      for (const Instruction& op : cfg_[id].ops) set_in_[op.result.node()] = id;
    }
  }

  /// Replaces only the copies of variables, and the parameters that have one value.
  void skip_copies() {
    for (const Block& block : cfg_.blocks) {
      for (const Instruction& op : block.ops) {
        if (op.op() == Op::constant && op.operands[0].is_wire()) replace(op.result, op.operands[0]);
      }
    }
    while (number_parameters()) {
    }
    for (Block& block : cfg_.blocks) for_each_use(block, [&](Value& value) { resolve(value); });
  }

  bool run() {
    while (number_parameters()) {
    }
    for (BlockId id = 0; id < cfg_.size(); ++id) {
      for (Instruction& op : cfg_[id].ops) number_op(id, op);
    }
    for (Block& block : cfg_.blocks) for_each_use(block, [&](Value& value) { resolve(value); });
    // Branches go last, and all at once, as each changes the dominators.
    std::vector<std::pair<BlockId, size_t>> decided;
    for (BlockId id = 0; id < cfg_.size(); ++id) {
      if (const auto jump = known_jump(id)) decided.emplace_back(id, *jump);
    }
    for (const auto& [block, jump] : decided) cfg_[block].always_take(jump);
    return changed_ || !decided.empty();
  }

 private:
  using Key = std::tuple<Op, uint32_t, std::vector<Value>>;

  void resolve(Value& value) const {
    while (value.is_wire() && replacements_[value.node()]) value = replacements_[value.node()];
  }

  void replace(Value variable, Value value) {
    if (value.is_immediate()) {
      value = cfg_.pool.intern(cfg_.pool.immediate(value).as(cfg_.type(variable)));
    }
    replacements_[variable.node()] = value;
    changed_ = true;
  }

  Value passed(Edge edge, size_t parameter) {
    Value& value = cfg_.jump_of(edge).passed[parameter];
    resolve(value);
    return value;
  }

  /// The one value that a parameter can have, if that is at hand in its block.
  Value only_value(BlockId block, size_t index) {
    const Value parameter = cfg_[block].parameters[index];
    Value only;
    for (const Edge edge : dominators_.entering[block]) {
      const Value value = passed(edge, index);
      if (!value || value == parameter) continue;
      if (only && only != value) return {};
      only = value;
    }
    if (!only.is_wire()) return only;
    const BlockId source = set_in_[only.node()];
    return source != block && dominators_.dominates(source, block) ? only : Value();
  }

  /// Whether parameter `a` can stand for `b`.
  bool covers(BlockId block, size_t a, size_t b) {
    const std::vector<Value>& parameters = cfg_[block].parameters;
    return cfg_.type(parameters[a]) == cfg_.type(parameters[b]) &&
           std::ranges::all_of(dominators_.entering[block], [&](Edge edge) {
             const Value ours = passed(edge, a);
             const Value theirs = passed(edge, b);
             return !theirs || ours == theirs || (ours == parameters[a] && theirs == parameters[b]);
           });
  }

  bool number_parameters() {
    bool found = false;
    for (BlockId id = 1; id < cfg_.size(); ++id) {
      const std::vector<Value>& parameters = cfg_[id].parameters;
      const auto stands = [&](size_t p) { return !replacements_[parameters[p].node()]; };
      for (size_t p = 0; p < parameters.size(); ++p) {
        if (!stands(p)) continue;
        Value same = only_value(id, p);
        for (size_t other = 0; other < parameters.size() && !same; ++other) {
          if (other != p && stands(other) && covers(id, other, p)) same = parameters[other];
        }
        if (!same) continue;
        replace(parameters[p], same);
        found = true;
      }
    }
    return found;
  }

  void number_op(BlockId block, Instruction& op) {
    for (Value& value : op.operands) {
      resolve(value);
      assert(value);
    }
    // Passes look for a number on the right.
    if (cfg_.info(op).commutes && cfg_.number(op.operands[0]))
      std::swap(op.operands[0], op.operands[1]);
    if (const Value known = folder_.fold(op)) return replace(op.result, known);
    const OpInfo& info = cfg_.info(op);
    if (!info.is_pure() || info.results != 1) return;
    Key key{op.op(), op.node.type.bits(), op.operands};
    std::vector<Value>& operands = std::get<2>(key);
    // Two floats that are both NaN do not commute.
    if (info.commutes && op.node.type.is_integer() && operands[1] < operands[0]) {
      std::swap(operands[0], operands[1]);
    }
    std::vector<Value>& same = seen_[key];
    for (const Value earlier : same) {
      if (dominators_.dominates(set_in_[earlier.node()], block)) return replace(op.result, earlier);
    }
    same.push_back(op.result);
  }

  std::optional<size_t> known_jump(BlockId id) const {
    const Block& block = cfg_[id];
    if (block.jumps.size() != 2) return std::nullopt;
    if (const auto number = cfg_.number(block.operands[0])) return *number != 0 ? 0 : 1;
    if (block.jumps[0].to == block.jumps[1].to && block.jumps[0].passed == block.jumps[1].passed)
      return 0;
    for (BlockId above = id; above != 0; above = dominators_.parent[above]) {
      const auto& edges = dominators_.entering[above];
      if (edges.size() == 1 && cfg_[edges[0].from].operands == block.operands) return edges[0].jump;
    }
    return std::nullopt;
  }

  Cfg& cfg_;
  const Dominators dominators_;
  std::vector<Value> replacements_;
  Folder folder_;
  std::vector<BlockId> set_in_;
  std::map<Key, std::vector<Value>> seen_;
  bool changed_ = false;
};

void remove_unused(Cfg& cfg) {
  std::vector<std::vector<Value>> needs(cfg.types.size());
  std::vector<Value> pending;
  for (const Block& block : cfg.blocks) {
    for (const Instruction& op : block.ops) {
      needs[op.result.node()] = op.operands;
      // An op keeps all its results.
      if (op.op() == Op::result) needs[op.operands[0].node()].push_back(op.result);
      if (cfg.info(op).pinned || cfg.info(op).writes) pending.push_back(op.result);
    }
    pending.insert(pending.end(), block.operands.begin(), block.operands.end());
    for_each_passed(cfg, block, [&](Value from, Value to) { needs[to.node()].push_back(from); });
  }
  std::vector<bool> unused(cfg.types.size(), true);
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (!value.is_wire() || !unused[value.node()]) continue;
    unused[value.node()] = false;
    pending.insert(pending.end(), needs[value.node()].begin(), needs[value.node()].end());
  }
  std::vector<std::vector<bool>> dropped(cfg.size());
  for (BlockId id = 0; id < cfg.size(); ++id) {
    for (const Value parameter : cfg[id].parameters)
      dropped[id].push_back(unused[parameter.node()]);
    erase_marked(cfg[id].parameters, dropped[id]);
    std::erase_if(cfg[id].ops, [&](const Instruction& op) { return unused[op.result.node()]; });
  }
  for (Block& block : cfg.blocks) {
    for (Jump& jump : block.jumps) erase_marked(jump.passed, dropped[jump.to]);
  }
}

/// Joins a block with the only one that follows it, and leads jumps past empty blocks.
bool merge_blocks(Cfg& cfg) {
  std::vector<int> entries(cfg.size());
  for (const Block& block : cfg.blocks) {
    for (const Jump& jump : block.jumps) ++entries[jump.to];
  }
  bool merged = false;
  for (BlockId id = 0; id < cfg.size(); ++id) {
    Block& block = cfg[id];
    while (block.jumps.size() == 1 && entries[block.jumps[0].to] == 1 &&
           cfg[block.jumps[0].to].parameters.empty()) {
      Block next = std::exchange(cfg[block.jumps[0].to], {});
      block.ops.insert(block.ops.end(), next.ops.begin(), next.ops.end());
      block.jumps = std::move(next.jumps);
      block.operands = std::move(next.operands);
      block.taken = next.taken;
      if (next.line != 0) block.line = next.line;
      merged = true;
    }
  }
  const std::vector<uint32_t> uses = count_uses(cfg);
  for (BlockId id = 1; id < cfg.size(); ++id) {
    const Block& empty = cfg[id];
    if (!empty.ops.empty() || empty.jumps.size() != 1 || empty.jumps[0].to == id) continue;
    const Jump onward = empty.jumps[0];
    const std::vector<Value>& parameters = empty.parameters;
    if (!std::ranges::all_of(parameters, [&](Value parameter) {
          return std::ranges::count(onward.passed, parameter) == uses[parameter.node()];
        })) {
      continue;
    }
    for (Block& block : cfg.blocks) {
      for (Jump& jump : block.jumps) {
        if (jump.to != id) continue;
        const Jump given = std::exchange(jump, onward);
        for (Value& value : jump.passed) {
          const auto found = std::ranges::find(parameters, value);
          if (found != parameters.end()) {
            value = given.passed[static_cast<size_t>(found - parameters.begin())];
          }
        }
      }
    }
    // That has changed the counts of uses.
    if (!onward.passed.empty()) return true;
    merged = true;
  }
  return merged;
}

}  // namespace

void prune(Cfg& cfg) {
  restore_ssa(cfg);
  DominatorNumbering(cfg).skip_copies();
  remove_unused(cfg);
}

void simplify(Cfg& cfg) {
  restore_ssa(cfg);
  for (bool changed = true; changed;) {
    changed = DominatorNumbering(cfg).run();
    order_blocks(cfg);
    remove_unused(cfg);
    while (merge_blocks(cfg)) {
      order_blocks(cfg);
      changed = true;
    }
  }
}

}  // namespace graft::loops
