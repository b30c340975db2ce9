// An indexed access adds a base and an index for nothing, and either can be an immediate. So among
// accesses that are a fixed distance apart, only the first needs an index of its own. A distance
// that is no number goes into a base that is computed before the loop. A number is added to the
// shared index, or becomes the index where moving each base along takes fewer ops.
#include <set>

#include "flow/accesses.h"
#include "flow/simplify.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

/// Accesses of one block through one base, with the distance of each from the first.
struct Neighbours {
  std::vector<size_t> places;
  std::vector<Polynomial> distances;
};

std::vector<Neighbours> find_neighbours(const Structure& structure, ClosedForms& forms,
                                        BlockId id) {
  const Cfg& cfg = structure.cfg;
  const Loop& loop = *structure.innermost[id];
  const std::vector<Instruction>& ops = cfg[id].ops;
  std::vector<Neighbours> groups;
  for (size_t place = 0; place < ops.size(); ++place) {
    if (!Access::is_one(ops[place].op())) continue;
    const Access access = ops[place].access();
    if (access.indices().size() != 1 || cfg.type(access.base()) != Type::pointer() ||
        !structure.is_invariant(access.base(), loop)) {
      continue;
    }
    const Value index = access.indices()[0];
    const unsigned width = cfg.type(index).width();
    if (width < 32 || structure.is_invariant(index, loop)) continue;
    const auto joins = [&](Neighbours& group) {
      const Access first = ops[group.places[0]].access();
      if (first.base() != access.base() || cfg.type(first.indices()[0]) != cfg.type(index))
        return false;
      const ClosedForm distance{
          (forms.of(index).sum - forms.of(first.indices()[0]).sum).wrapped(width)};
      if (!structure.are_invariant(distance.symbols(), loop)) return false;
      group.places.push_back(place);
      group.distances.push_back(distance.sum);
      return true;
    };
    if (std::ranges::none_of(groups, joins)) groups.push_back({{place}, {0}});
  }
  std::erase_if(groups, [](const Neighbours& group) { return group.places.size() == 1; });
  return groups;
}

/// Both indices are within the array whenever the block runs, so their distance does not wrap.
void share_index(Cfg& cfg, BlockId id, BlockId preheader, const Neighbours& group,
                 std::map<size_t, std::vector<Instruction>>& inserted) {
  const Value base = cfg[id].ops[group.places[0]].base();
  const Value index = cfg[id].ops[group.places[0]].operands.back();
  const Type type = cfg.type(index);
  std::vector<Polynomial> rows;
  std::set<Wide> numbers;
  for (const Polynomial& distance : group.distances) {
    const Polynomial row = distance - distance.constant();
    if (std::ranges::count(rows, row) == 0) rows.push_back(row);
    numbers.insert(distance.constant());
  }
  const bool moves_bases = rows.size() + 1 < numbers.size();
  for (size_t i = 0; i < group.places.size(); ++i) {
    Instruction& op = cfg[id].ops[group.places[i]];
    const auto emit = [&](Op made, Type result, Value a, Value b) {
      const Value value = cfg.new_variable(result);
      inserted[group.places[i]].push_back(
          {{.op = made, .type = result, .line = op.node.line}, value, {a, b}});
      return value;
    };
    const Wide constant = group.distances[i].constant();
    const Value number = cfg.pool.integer(type, static_cast<int64_t>(constant));
    if (const Polynomial row = group.distances[i] - constant; !row.is_zero()) {
      op.base() = cfg.emit(preheader, Op::gep, Type::pointer(),
                           {base, emit_sum(cfg, preheader, row, type)});
    }
    if (moves_bases) op.base() = emit(Op::gep, Type::pointer(), op.base(), index);
    op.operands.back() = moves_bases ? number : emit(Op::add, type, index, number);
  }
}

}  // namespace

bool offset_accesses(Cfg& cfg) {
  shape_loops(cfg);
  const Structure structure(cfg);
  ClosedForms forms(structure, ClosedForms::Precision::exact);
  std::map<BlockId, std::vector<Neighbours>> found;
  for (BlockId id = 0; id < cfg.size(); ++id) {
    const Loop* loop = structure.innermost[id];
    if (loop != nullptr && cfg[loop->header].mark.plan.offsets) {
      found[id] = find_neighbours(structure, forms, id);
    }
  }
  bool changed = false;
  for (const auto& [id, groups] : found) {
    const Loop& loop = *structure.innermost[id];
    std::map<size_t, std::vector<Instruction>> inserted;
    for (const Neighbours& group : groups) {
      share_index(cfg, id, loop.preheader, group, inserted);
      cfg.note("offset_accesses", loop.line,
               "gave " + std::to_string(group.places.size()) + " accesses one index");
      changed = true;
    }
    std::vector<Instruction>& ops = cfg[id].ops;
    for (auto at = inserted.rbegin(); at != inserted.rend(); ++at) {
      ops.insert(ops.begin() + static_cast<ptrdiff_t>(at->first), at->second.begin(),
                 at->second.end());
    }
  }
  simplify(cfg);
  return changed;
}

}  // namespace graft::loops
