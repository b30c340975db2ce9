// Two counted loops are one if all that the inner one does with the counters i and j is a function
// of `i * m + j`, where m is its count. That is so if one more of i and m less of j change nothing.
// The outer loop then makes one trip, in which the inner one makes them all. Any other perfect
// nest can be coalesced: each trip then takes i and j from its number by a division.
#include <set>
#include <utility>

#include "flow/accesses.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

constexpr Type kCount = Type::integer(64);

class Flattening {
 public:
  Flattening(Cfg& cfg, const Structure& structure, const Loop& outer)
      : cfg_(cfg),
        structure_(structure),
        outer_(outer),
        inner_(*outer.children[0]),
        forms_(structure, ClosedForms::Precision::exact) {}

  bool run(bool divides) {
    if (!count_by_one(outer_, rows_) || !count_by_one(inner_, columns_) || !is_perfect() ||
        !(divides ? keeps_counters_inside() : uses_counters_together()) || makes_recurrence()) {
      return false;
    }
    const BlockId before = outer_.preheader;
    const Value rows = emit_trips(rows_);
    const Value columns = emit_trips(columns_);
    const Value total = cfg_.emit(before, Op::mul, kCount, {rows, columns});
    const double trips = expected_repeats(cfg_[outer_.header], rows_.body) *
                         expected_repeats(cfg_[inner_.header], columns_.body);

    cfg_[outer_.header].mark = {};
    cfg_[inner_.header].mark.has_ivdep = false;
    const BlockId last_test = cfg_.add_block(Block(cfg_[outer_.header]));
    cfg_[last_test].always_take(1 - rows_.body);
    cfg_.jump_of(outer_.latch).to = last_test;
    cfg_[outer_.header].always_take(rows_.body);

    const Type type = cfg_.type(columns_.counter);
    const Value trip = cfg_.new_variable(kCount);
    const BlockId header = inner_.header;
    const std::vector<Instruction> ops = std::exchange(cfg_[header].ops, {});
    cfg_[header].parameters[columns_.parameter] = trip;
    cfg_.assign(
        header, columns_.counter,
        cfg_.emit(header, Op::add, type, {cfg_.resize(header, trip, type), columns_.start}));
    cfg_[header].ops.insert(cfg_[header].ops.end(), ops.begin(), ops.end());
    const Value test =
        cfg_.compare(header, trip, total, columns_.body == 0 ? Compare("slt") : "sge");
    cfg_[header].operands = {test};
    set_repeats(cfg_[header], columns_.body, trips);
    cfg_[inner_.preheader].jumps[0].passed[columns_.parameter] = cfg_.pool.integer(kCount, 0);
    const Value next =
        cfg_.emit(inner_.latch.from, Op::add, kCount, {trip, cfg_.pool.integer(kCount, 1)});
    cfg_.jump_of(inner_.latch).passed[columns_.parameter] = next;
    if (divides) divide(trip, columns);
    cfg_.note(divides ? "coalesce" : "flatten", outer_.line, "made one loop of two");
    return true;
  }

 private:
  bool count_by_one(const Loop& loop, CountedLoop& found) const {
    const std::optional<CountedLoop> count = structure_.counted(loop);
    if (count) found = *count;
    return count && count->step == 1 && count->test == "slt" && loop.exits.size() == 1 &&
           cfg_.type(count->counter).width() >= 32 &&
           structure_.is_invariant(count->start, outer_) &&
           structure_.is_invariant(count->end, outer_);
  }

  /// Whether the outer loop only computes indices, and hands its other values through the inner.
  bool is_perfect() const {
    if (!only_computes_around_child(cfg_, outer_)) return false;
    const std::vector<Value>& outside = cfg_[outer_.header].parameters;
    const std::vector<Value>& inside = cfg_[inner_.header].parameters;
    if (outside.size() != inside.size()) return false;
    for (size_t q = 0; q < inside.size(); ++q) {
      if (q == columns_.parameter) continue;
      const auto source = std::ranges::find(outside, structure_.first_value(inner_, q));
      if (source == outside.end() ||
          structure_.next_value(outer_, static_cast<size_t>(source - outside.begin())) !=
              inside[q]) {
        return false;
      }
      int reads = 0;
      for (const BlockId id : outer_.blocks) {
        for_each_use(cfg_[id], [&](Value value) { reads += value == *source ? 1 : 0; });
      }
      if (reads != 1) return false;
    }
    return true;
  }

  bool uses_counters_together() {
    const Polynomial columns = forms_.of(columns_.end).sum - forms_.of(columns_.start).sum;
    const unsigned counter_width = cfg_.type(columns_.counter).width();
    if (forms_.of(columns_.end).width < counter_width) return false;
    const auto is_steady = [&](Value value, bool is_index) {
      // A narrower counter may wrap in the long loop, but not while it indexes an array.
      if (cfg_.type(value).width() > counter_width && !is_index) return false;
      bool is_known = true;
      const ClosedForm form = forms_.of(value);
      const Polynomial moved = form.sum.substituted([&](uint32_t symbol) {
        const Value part = value_of_symbol(symbol);
        const Polynomial same = Polynomial::of_symbol(symbol);
        if (part == rows_.counter) return same + 1;
        if (part == columns_.counter) return same - columns;
        is_known = is_known && !counted_.contains(part);
        return same;
      });
      return is_known && (moved - form.sum).wrapped(cfg_.type(value).width()).is_zero();
    };
    counted_ = {rows_.counter, columns_.counter};
    const auto suits = [&](BlockId block, Value value, bool is_index) {
      return !counted_.contains(value) || (inner_.contains(block) && is_steady(value, is_index));
    };
    const std::vector<uint32_t> uses = count_uses(cfg_);
    for (BlockId id = 0; id < cfg_.size(); ++id) {
      const Block& block = cfg_[id];
      const bool is_header = id == outer_.header || id == inner_.header;
      for (const Instruction& op : block.ops) {
        if (is_header && op.result == block.operands[0] && uses[op.result.node()] == 1) continue;
        const bool is_sum = op.node.type.is_integer() && !is_store(op.op()) &&
                            forms_.of(op.result).sum != symbol_of(op.result);
        for (size_t i = 0; i < op.operands.size(); ++i) {
          if (is_sum && counted_.contains(op.operands[i])) counted_.insert(op.result);
          const bool is_index = cfg_.info(op).accesses_memory() && i + 1 == op.operands.size();
          if (!is_sum && !suits(id, op.operands[i], is_index)) return false;
        }
      }
      for (const Value value : block.operands) {
        if (!suits(id, value, false)) return false;
      }
      for (const Jump& jump : block.jumps) {
        for (size_t p = 0; p < jump.passed.size(); ++p) {
          const Value parameter = cfg_[jump.to].parameters[p];
          const bool steps = parameter == rows_.counter || parameter == columns_.counter;
          if (!steps && !suits(id, jump.passed[p], false)) return false;
        }
      }
    }
    return true;
  }

  /// Whether two accesses meet only in different rows, at a distance that is no number. In one
  /// loop it would have to count as a single trip.
  bool makes_recurrence() const {
    const Accesses accesses(structure_);
    const std::vector<const ArrayReference*> inside = accesses.inside(inner_);
    return std::ranges::any_of(inside, [&](const ArrayReference* store) {
      return store->writes && std::ranges::any_of(inside, [&](const ArrayReference* other) {
               return !(store->index.sum - other->index.sum).is_constant() &&
                      accesses.may_meet(*store, *other, outer_) &&
                      !accesses.may_meet(*store, *other, inner_);
             });
    });
  }

  /// Whether only the inner loop's body needs the counters, and what is computed from them.
  bool keeps_counters_inside() const {
    const Block& header = cfg_[inner_.header];
    const auto is_counted = [&](Value value) {
      return value == rows_.counter || (structure_.definition(value) != nullptr &&
                                        structure_.block_of(value) == outer_.header);
    };
    bool escapes = false;
    for (BlockId id = 0; id < cfg_.size(); ++id) {
      if (!outer_.contains(id))
        for_each_use(cfg_[id], [&](Value value) { escapes |= is_counted(value); });
    }
    return !escapes && header.ops.size() == 1 && count_uses(cfg_)[header.operands[0].node()] == 1 &&
           inner_.latch.from != inner_.header;
  }

  /// Starts the body with the counters, and with the indices that the outer loop made of its own.
  void divide(Value trip, Value columns) {
    const BlockId body = cfg_.split_edge(inner_.header, columns_.body);
    for (const auto& [count, op] : {std::pair(&rows_, Op::udiv), std::pair(&columns_, Op::urem)}) {
      const Type type = cfg_.type(count->counter);
      const Value part = cfg_.resize(body, cfg_.emit(body, op, kCount, {trip, columns}), type);
      cfg_.assign(body, count->counter, cfg_.emit(body, Op::add, type, {part, count->start}));
    }
    for (const BlockId id : outer_.blocks) {
      if (inner_.contains(id) || !structure_.dominates(id, inner_.header)) continue;
      cfg_[body].ops.insert(cfg_[body].ops.end(), cfg_[id].ops.begin(), cfg_[id].ops.end());
    }
  }

  Value emit_trips(const CountedLoop& count) {
    const BlockId block = outer_.preheader;
    const Value end = cfg_.resize(block, count.end, kCount);
    const Value span =
        cfg_.emit(block, Op::sub, kCount, {end, cfg_.resize(block, count.start, kCount)});
    const Value runs = cfg_.compare(block, count.start, count.end, "slt");
    return cfg_.emit(block, Op::sel, kCount, {runs, span, cfg_.pool.integer(kCount, 0)});
  }

  Cfg& cfg_;
  const Structure& structure_;
  const Loop& outer_;
  const Loop& inner_;
  ClosedForms forms_;
  CountedLoop rows_;
  CountedLoop columns_;
  std::set<Value> counted_;  // the sums that have a counter in them
};

bool merge_nests(Cfg& cfg, bool divides) {
  hoist_arithmetic(cfg);
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    return loop.children.size() == 1 && Flattening(cfg, structure, loop).run(divides);
  });
}

}  // namespace

bool flatten(Cfg& cfg) { return merge_nests(cfg, false); }

bool coalesce(Cfg& cfg) { return merge_nests(cfg, true); }

}  // namespace graft::loops
