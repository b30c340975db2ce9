#include "flow/cut.h"

#include <numeric>

namespace graft::loops {
namespace {

/// For each block of a stage, those that can follow it in one call.
std::map<BlockId, std::vector<bool>> followers(const Cfg& cfg, std::span<const BlockId> blocks) {
  std::map<BlockId, std::vector<bool>> all;
  for (const BlockId start : blocks) {
    std::vector<bool>& reached = all[start] = std::vector<bool>(cfg.size());
    for (std::vector<BlockId> pending{start}; !pending.empty();) {
      const Block& block = cfg[pending.back()];
      pending.pop_back();
      for (const Jump& jump : block.jumps) {
        if (cfg[jump.to].starts_stage || reached[jump.to]) continue;
        reached[jump.to] = true;
        pending.push_back(jump.to);
      }
    }
  }
  return all;
}

}  // namespace

AccessGroups group_accesses(const Structure& structure, const Accesses& accesses,
                            std::span<const BlockId> blocks) {
  const auto later = followers(structure.cfg, blocks);
  const auto follows = [&](BlockId a, BlockId b) { return later.contains(a) && later.at(a)[b]; };
  const auto leads_to = [&](BlockId a, BlockId b) { return a == b || follows(a, b); };
  std::vector<const ArrayReference*> inside;
  for (const ArrayReference& access : accesses.all) {
    if (later.contains(access.block)) inside.push_back(&access);
  }
  // No value if the stage may compute it.
  const auto given_base = [&](const ArrayReference& access) {
    if (access.type.is_none()) return Value();
    const Value base = accesses.address(access)[0];
    if (!base.is_wire()) return base;
    const BlockId source = structure.block_of(base);
    const bool is_parameter = source == blocks[0] && structure.definition(base) == nullptr;
    return is_parameter || !leads_to(source, access.block) ? base : Value();
  };
  // The addresses from outside that a base can be computed from.
  const auto sources_of = [&](const ArrayReference& access) {
    std::set<Value> sources;
    if (const Value given = given_base(access)) return std::set{given};
    std::set<Value> seen;
    const std::vector<Value>& operands = accesses.op(access).operands;
    for (std::vector<Value> pending = operands; !pending.empty();) {
      const Value value = pending.back();
      pending.pop_back();
      if (!value || !structure.cfg.type(value).is_address() || !seen.insert(value).second) continue;
      const BlockId source = structure.block_of(value);
      const Instruction* op = structure.definition(value);
      const bool is_made = value.is_wire() && later.contains(source) && (op || source != blocks[0]);
      if (!is_made || !structure.dominates(blocks[0], source)) sources.insert(value);
      if (!is_made) continue;
      if (op != nullptr) {
        pending.insert(pending.end(), op->operands.begin(), op->operands.end());
        continue;
      }
      const std::vector<Value>& parameters = structure.cfg[source].parameters;
      const auto place = std::ranges::find(parameters, value) - parameters.begin();
      for (const Edge edge : structure.entering[source]) {
        pending.push_back(structure.cfg.jump_of(edge).passed[static_cast<size_t>(place)]);
      }
    }
    return sources;
  };

  std::vector<size_t> group(inside.size());
  std::iota(group.begin(), group.end(), 0);
  std::vector<std::pair<size_t, size_t>> conflicts;
  for (size_t i = 0; i < inside.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const ArrayReference& a = *inside[i];
      const ArrayReference& b = *inside[j];
      if (!a.writes && !b.writes) continue;
      const bool is_settled = group[i] == group[j] && given_base(a) == given_base(b);
      if (!accesses.points_to.overlap(a.targets, b.targets) || (is_settled && given_base(a)) ||
          (!leads_to(a.block, b.block) && !leads_to(b.block, a.block)) ||
          !accesses.may_meet(a, b, [&](BlockId block) {
            return (follows(a.block, block) && leads_to(block, b.block)) ||
                   (follows(b.block, block) && leads_to(block, a.block));
          })) {
        continue;
      }
      conflicts.emplace_back(i, j);
      std::replace(group.begin(), group.end(), size_t{group[i]}, size_t{group[j]});
    }
  }
  AccessGroups found;
  for (const auto& [i, j] : conflicts) {
    std::set<Value> sources = sources_of(*inside[i]);
    sources.merge(sources_of(*inside[j]));
    found.arguments_overlap |= sources.size() > 1;
  }
  for (size_t i = 0; i < inside.size(); ++i) {
    bool is_given = true;
    for (size_t j = 0; j < inside.size(); ++j) {
      is_given = is_given && (group[j] != group[i] || given_base(*inside[j]));
    }
    // Loads that meet no store can share an argument.
    const bool is_alone = std::ranges::count(group, group[i]) == 1;
    if (is_given) {
      found.of_access[{inside[i]->block, inside[i]->place}] =
          is_alone && !inside[i]->writes ? AccessGroups::kLoneLoads : group[i];
    }
  }
  return found;
}

}  // namespace graft::loops
