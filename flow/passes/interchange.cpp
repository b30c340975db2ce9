// Two loops of a perfect nest trade their counts. Each header gets a counter of its own, and the
// body starts by taking the two old ones from those, crosswise.
#include <utility>

#include "flow/accesses.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

/// Has the loop count as `count` says, and returns its new counter.
Value recount(Cfg& cfg, const Loop& loop, size_t body, const CountedLoop& count, double trips) {
  const Type type = cfg.type(count.counter);
  const Value counter = cfg.new_variable(type);
  cfg[loop.header].parameters = {counter};
  cfg[loop.preheader].jumps[0].passed = {count.start};
  cfg.jump_of(loop.latch).passed = {
      cfg.emit(loop.latch.from, Op::add, type, {counter, cfg.pool.integer(type, count.step)})};
  cfg[loop.header].operands = {
      cfg.compare(loop.header, counter, count.end, body == 0 ? count.test : count.test.inverted())};
  set_repeats(cfg[loop.header], body, trips);
  return counter;
}

void swap_counts(Cfg& cfg, const Structure& structure, const Loop& outer) {
  const Loop& inner = *outer.children[0];
  const CountedLoop rows = *structure.counted(outer);
  const CountedLoop columns = *structure.counted(inner);
  const double row_trips = expected_repeats(cfg[outer.header], rows.body);
  const double column_trips = expected_repeats(cfg[inner.header], columns.body);
  // All that stood around the body only computed from the counters, and so moves into it.
  std::vector<Instruction> around;
  for (const BlockId id : outer.blocks) {
    if (inner.contains(id) && id != inner.header) continue;
    const std::vector<Instruction> ops = std::exchange(cfg[id].ops, {});
    if (structure.dominates(id, inner.header)) around.insert(around.end(), ops.begin(), ops.end());
  }
  const BlockId body = cfg.split_edge(inner.header, columns.body);
  cfg.assign(body, columns.counter, recount(cfg, outer, rows.body, columns, column_trips));
  cfg.assign(body, rows.counter, recount(cfg, inner, columns.body, rows, row_trips));
  cfg[body].ops.insert(cfg[body].ops.end(), around.begin(), around.end());
  std::swap(cfg[outer.header].line, cfg[inner.header].line);
}

}  // namespace

bool can_interchange(const Structure& structure, const Accesses& accesses, const Loop& outer) {
  const Cfg& cfg = structure.cfg;
  if (outer.children.size() != 1 || !only_computes_around_child(cfg, outer)) return false;
  const Loop& inner = *outer.children[0];
  for (const Loop* loop : {&outer, &inner}) {
    const std::optional<CountedLoop> count = regular_count(structure, *loop);
    if (!count || cfg[loop->header].parameters.size() != 1 || loop->latch.from == loop->header ||
        !structure.is_invariant(count->start, outer) ||
        !structure.is_invariant(count->end, outer)) {
      return false;
    }
  }
  bool escapes = !cfg[outer.header].jumps[outer.exits[0].jump].passed.empty();
  for (BlockId id = 0; id < cfg.size(); ++id) {
    if (outer.contains(id)) continue;
    for_each_use(cfg[id], [&](Value value) { escapes |= !structure.is_invariant(value, outer); });
  }
  const Direction crossing[] = {{&outer, &outer, Direction::kLater},
                                {&inner, &inner, Direction::kEarlier}};
  const std::vector<const ArrayReference*> inside = accesses.inside(outer);
  return !escapes && std::ranges::none_of(inside, [&](const ArrayReference* first) {
    return std::ranges::any_of(inside, [&](const ArrayReference* second) {
      return can_depend(accesses, *first, *second, crossing);
    });
  });
}

bool interchange(Cfg& cfg) {
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    if (!cfg[loop.header].mark.planned().interchanges) return false;
    cfg[loop.header].mark.plan.interchanges = false;
    if (!can_interchange(structure, Accesses(structure), loop)) return false;
    swap_counts(cfg, structure, loop);
    cfg.note("interchange", loop.line, "swapped the loop with the one in it");
    return true;
  });
}

}  // namespace graft::loops
