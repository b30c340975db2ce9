// The cell is loaded before the loop and stored at each exit. If another load of the loop may read
// it, the stores stay where they are, and only the loads go.
#include "flow/accesses.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

bool promote_cell(Cfg& cfg, const Structure& structure, const Loop& loop, const Accesses& accesses,
                  const ArrayReference& store) {
  if (!store.writes || !store.origin || !structure.are_invariant(accesses.address(store), loop))
    return false;
  std::vector<const ArrayReference*> cell;
  bool is_read_otherwise = false;
  for (const ArrayReference* other : accesses.inside(loop)) {
    if (Accesses::same_cell(store, *other)) {
      cell.push_back(other);
    } else if (accesses.may_meet(store, *other, loop)) {
      if (other->writes) return false;
      is_read_otherwise = true;
    }
  }
  const auto any = [&](auto holds) { return std::ranges::any_of(cell, holds); };
  if (is_read_otherwise && !any([](const ArrayReference* access) { return !access->writes; }))
    return false;
  const bool exists =
      any([&](const ArrayReference* access) { return access->block == loop.header; }) ||
      accesses.is_touched_before(store, loop);
  if (!exists && !(can_guard_entry(structure, loop) && any([&](const ArrayReference* access) {
                     return structure.runs_every_trip(access->block, loop);
                   }))) {
    return false;
  }

  const Value held = cfg.new_variable(store.type);
  Instruction put = accesses.op(store);
  put.operands[0] = held;
  const Instruction get{{.op = put.op() == Op::store ? Op::load : Op::load_indexed,
                         .type = store.type,
                         .line = put.node.line},
                        held,
                        {put.operands.begin() + 1, put.operands.end()}};
  const BlockId before = exists ? loop.preheader : guard_entry(cfg, structure, loop);
  cfg[before].ops.push_back(get);
  for (auto access = cell.rbegin(); access != cell.rend(); ++access) {
    std::vector<Instruction>& ops = cfg[(*access)->block].ops;
    const auto op = ops.begin() + static_cast<ptrdiff_t>((*access)->place);
    const Node copy{.op = Op::constant, .type = store.type};
    if (!(*access)->writes) {
      *op = {copy, op->result, {held}};
    } else if (is_read_otherwise) {
      ops.insert(op, Instruction{copy, held, {op->operands[0]}});
    } else {
      *op = {copy, held, {op->operands[0]}};
    }
  }
  for (const Edge exit : loop.exits) {
    if (is_read_otherwise) break;
    const BlockId after = cfg.split_edge(exit.from, exit.jump);
    cfg[after].ops.push_back(put);
  }
  cfg.note(
      "promote", put.node.line != 0 ? put.node.line : loop.line,
      is_read_otherwise ? "kept a copy of the cell in a register" : "kept the cell in a register");
  return true;
}

}  // namespace

bool promote(Cfg& cfg) {
  hoist_arithmetic(cfg);
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    const Accesses accesses(structure);
    return std::ranges::any_of(accesses.inside(loop), [&](const ArrayReference* store) {
      return promote_cell(cfg, structure, loop, accesses, *store);
    });
  });
}

}  // namespace graft::loops
