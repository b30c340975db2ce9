// A variable that is set twice, or read where its one setting may not have run, gets a new name at
// each setting, and a parameter in every block that it is live into. Most of those parameters have
// only one value, and `simplify` removes them.
#include <map>
#include <utility>

#include "flow/simplify.h"

namespace graft::loops {
namespace {

std::vector<bool> variables_to_rename(const Cfg& cfg, const Dominators& dominators) {
  std::vector<bool> renamed(cfg.types.size());
  std::vector<BlockId> set_in(cfg.types.size(), kNoBlock);
  for (BlockId id = 0; id < cfg.size(); ++id) {
    const auto set = [&](Value variable) {
      if (std::exchange(set_in[variable.node()], id) != kNoBlock) renamed[variable.node()] = true;
    };
    const auto read = [&](Value value) {
      if (!value.is_wire()) return;
      const BlockId source = set_in[value.node()];
      if (source == kNoBlock || !dominators.dominates(source, id)) renamed[value.node()] = true;
    };
    for_each_mention(cfg[id], read, set);
  }
  return renamed;
}

}  // namespace

void restore_ssa(Cfg& cfg) {
  order_blocks(cfg);
  const Dominators dominators(cfg);
  const std::vector<bool> renamed = variables_to_rename(cfg, dominators);
  std::vector<std::map<Value, Value>> latest(cfg.size());  // in the end, at the end of each block
  std::vector<std::pair<BlockId, Value>> live_in;
  const auto name_in = [&](BlockId block, Value variable) {
    const auto [entry, missing] = latest[block].try_emplace(variable);
    if (missing && block != 0) {
      entry->second = cfg.new_variable(cfg.type(variable));
      cfg[block].parameters.push_back(entry->second);
      live_in.emplace_back(block, variable);
    }
    return entry->second;
  };
  for (BlockId id = 0; id < cfg.size(); ++id) {
    const auto set = [&](Value& variable) {
      if (!renamed[variable.node()]) return;
      const Value name = cfg.new_variable(cfg.type(variable));
      latest[id][std::exchange(variable, name)] = name;
    };
    const auto read = [&](Value& value) {
      if (value.is_wire() && renamed[value.node()]) value = name_in(id, value);
    };
    for_each_mention(cfg[id], read, set);
  }
  // In the order in which the parameters were added, so that each edge passes them in that order.
  for (size_t next = 0; next < live_in.size(); ++next) {
    const auto [block, variable] = live_in[next];
    for (const Edge edge : dominators.entering[block]) {
      const Value passed = name_in(edge.from, variable);
      cfg.jump_of(edge).passed.push_back(passed);
    }
  }
}

}  // namespace graft::loops
