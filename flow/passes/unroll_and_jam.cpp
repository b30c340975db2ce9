// Neighbouring trips of an outer loop run side by side, as the lanes of a vector would. That needs
// all its branches to go the same way in each. So the blocks stay as they are, and only the ops and
// parameters that differ from trip to trip are copied. Within a block the copies come one after
// another, so the order changes only between blocks, and between the trips of inner loops.
#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "flow/accesses.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

/// The variables that can differ between two trips at the same place of the inner loops.
std::vector<bool> varying_variables(const Cfg& cfg, const Accesses& accesses, const Loop& loop) {
  std::vector<bool> varies(cfg.types.size());
  for (const Value parameter : cfg[loop.header].parameters) varies[parameter.node()] = true;
  const std::vector<const ArrayReference*> inside = accesses.inside(loop);
  for (const ArrayReference* access : inside) {
    varies[accesses.op(*access).result.node()] =
        std::ranges::any_of(inside, [&](const ArrayReference* store) {
          return store->writes && accesses.points_to.overlap(access->targets, store->targets);
        });
  }
  for (bool changed = true; changed;) {
    changed = false;
    const auto flow = [&](Value from, Value to) {
      if (!from.is_wire() || !varies[from.node()] || varies[to.node()]) return;
      changed = varies[to.node()] = true;
    };
    for (const BlockId id : loop.blocks) {
      for (const Instruction& op : cfg[id].ops) {
        for (const Value operand : op.operands) flow(operand, op.result);
      }
      for_each_passed(cfg, cfg[id], flow);
    }
  }
  return varies;
}

/// Whether the trips take the same way, and need each other's values only in their last block.
bool runs_in_step(const Cfg& cfg, const Loop& loop, Value counter,
                  const std::vector<bool>& varies) {
  const std::vector<Value>& carried = cfg[loop.header].parameters;
  bool in_step = cfg[loop.latch.from].jumps.size() == 1;
  for (const BlockId id : loop.blocks) {
    for (const Value test : cfg[id].operands) {
      in_step &= id == loop.header || !test.is_wire() || !varies[test.node()];
    }
    if (id == loop.latch.from) continue;
    for_each_use(cfg[id], [&](Value value) {
      in_step &= value == counter || std::ranges::count(carried, value) == 0;
    });
  }
  return in_step;
}

/// The invariant by which the next trip moves an access, if it is one value. As both trips make the
/// access, that is a distance within its array.
Value stride_of(const Structure& structure, const ArrayReference& access, const Loop& loop,
                const std::vector<bool>& varies) {
  const CountedLoop count = *structure.counted(loop);
  const std::optional<Polynomial> factor = access.index.sum.factor_of(count.counter.bits());
  if (!access.origin || !factor || !structure.is_invariant(access.origin, loop) ||
      std::ranges::any_of(access.index.symbols(), [&](Value part) {
        return part != count.counter && part.is_wire() && varies[part.node()];
      })) {
    return {};
  }
  const auto distance = as_distance(structure, {*factor * count.step, access.index.width});
  const bool is_plain =
      distance && distance->second == 0 && structure.is_invariant(distance->first, loop);
  return is_plain ? distance->first : Value();
}

/// Whether `second`, in a later trip of the group, would now act before `first`, and depends on it.
bool is_overtaken(const Accesses& accesses, const ArrayReference& first,
                  const ArrayReference& second, const Loop& loop, int factor, Value stride) {
  std::vector<Direction> directions{{&loop, &loop, {1, factor - 1}}};
  for (const Loop* around = &loop;;) {
    const auto child_with = [&](BlockId block) {
      const auto child = std::ranges::find_if(
          around->children, [&](const Loop* each) { return each->contains(block); });
      return child != around->children.end() ? *child : nullptr;
    };
    const Loop* ours = child_with(first.block);
    const Loop* theirs = child_with(second.block);
    if (ours == nullptr || ours != theirs) {
      // Within one trip, a loop has the place of its header in the order of the blocks.
      return (theirs != nullptr ? theirs->header : second.block) <
                 (ours != nullptr ? ours->header : first.block) &&
             can_depend(accesses, first, second, directions, stride);
    }
    directions.push_back({ours, ours, Direction::kEarlier});
    if (can_depend(accesses, first, second, directions, stride)) return true;
    directions.back().trips = Direction::kSame;
    around = ours;
  }
}

class Jamming {
 public:
  Jamming(Cfg& cfg, const Structure& structure, const Accesses& accesses, const Loop& loop,
          int factor)
      : cfg_(cfg),
        loop_(loop),
        count_(*structure.counted(loop)),
        varies_(varying_variables(cfg, accesses, loop)),
        names_(static_cast<size_t>(factor)) {}

  BlockId make_group(BlockId next) {
    const std::vector<BlockId> copies = cfg_.copy_blocks(loop_.blocks);
    cfg_[copies[loop_.header]].always_take(count_.body);
    cfg_[copies[loop_.header]].mark = {};
    for (const BlockId id : loop_.blocks) {
      if (id != loop_.header) cfg_[id].mark.role = LoopMark::Role::remainder;
      jam_block(copies[id], id);
    }
    cfg_[copies[loop_.latch.from]].jumps[0].to = next;
    return copies[loop_.header];
  }

  /// For each op of the block's copy, the place of the op that it was made from.
  std::vector<size_t> places_in(BlockId original) const {
    std::vector<size_t> places;
    const std::vector<Instruction>& ops = cfg_[original].ops;
    for (size_t trip = 0; trip < names_.size(); ++trip) {
      for (size_t place = 0; place < ops.size(); ++place) {
        if (trip == 0 || varies(ops[place].result)) places.push_back(place);
      }
    }
    return places;
  }

 private:
  bool varies(Value value) const { return value.is_wire() && varies_[value.node()]; }

  /// The first trip keeps the loop's own variables.
  Value in_trip(size_t trip, Value value) {
    if (trip == 0 || !varies(value)) return value;
    Value& name = names_[trip][value];
    if (!name) name = cfg_.new_variable(cfg_.type(value));
    return name;
  }

  void jam_block(BlockId copy, BlockId original) {
    const Block& given = cfg_[original];
    for (size_t trip = 1; trip < names_.size(); ++trip) {
      if (original == loop_.header) {
        const Type type = cfg_.type(count_.counter);
        const Value ahead = cfg_.pool.integer(type, count_.step * static_cast<int64_t>(trip));
        names_[trip][count_.counter] = cfg_.emit(copy, Op::add, type, {count_.counter, ahead});
      }
      for (const Value parameter : given.parameters) {
        if (original != loop_.header && varies(parameter))
          cfg_[copy].parameters.push_back(in_trip(trip, parameter));
      }
      original == loop_.latch.from ? take_carried(trip) : pass_on(copy, original, trip);
      for (Instruction op : given.ops) {
        if (!varies(op.result)) continue;
        for (Value& operand : op.operands) operand = in_trip(trip, operand);
        op.result = in_trip(trip, op.result);
        cfg_[copy].ops.push_back(std::move(op));
      }
    }
    if (original != loop_.latch.from) return;
    for (Value& value : cfg_[copy].jumps[0].passed) value = in_trip(names_.size() - 1, value);
  }

  void pass_on(BlockId copy, BlockId original, size_t trip) {
    for (size_t j = 0; j < cfg_[copy].jumps.size(); ++j) {
      const Jump& given = cfg_[original].jumps[original == loop_.header ? count_.body : j];
      assert(loop_.contains(given.to) && given.to != loop_.header);
      for (size_t p = 0; p < given.passed.size(); ++p) {
        if (varies(cfg_[given.to].parameters[p]))
          cfg_[copy].jumps[j].passed.push_back(in_trip(trip, given.passed[p]));
      }
    }
  }

  /// What the outer loop carries goes from each trip to the next, in the last block.
  void take_carried(size_t trip) {
    const std::vector<Value>& carried = cfg_[loop_.header].parameters;
    for (size_t p = 0; p < carried.size(); ++p) {
      if (p == count_.parameter) continue;
      const Value next = cfg_[loop_.latch.from].jumps[0].passed[p];
      names_[trip][carried[p]] = next ? in_trip(trip - 1, next) : carried[p];
    }
  }

  Cfg& cfg_;
  const Loop& loop_;
  const CountedLoop count_;
  const std::vector<bool> varies_;
  std::vector<std::map<Value, Value>> names_;  // for each trip of the group
};

/// Whether the promise lets `second` act before the `first` of an earlier trip, as in a vector. Not
/// if they lie some elements apart, as LLVM may have swapped two such within the body.
bool may_pass(const ArrayReference& second, const ArrayReference& first) {
  const Polynomial apart = first.index.sum - second.index.sum;
  const bool are_neighbours =
      first.origin == second.origin && apart.is_constant() && !apart.is_zero();
  return (!first.writes && !second.writes) || (second.place < first.place && !are_neighbours);
}

/// Puts the copies of each op of a loop's body together, as far as what they wait for allows.
void order_as_lanes(std::vector<Instruction>& ops, const std::vector<size_t>& places,
                    std::span<const ArrayReference* const> inside) {
  assert(ops.size() == places.size());
  std::vector<const ArrayReference*> access_at(places.size());
  for (const ArrayReference* access : inside) access_at[access->place] = access;
  std::multimap<size_t, Instruction> ordered;
  std::vector<size_t> turns = places;
  for (size_t later = 0; later < ops.size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      const ArrayReference* first = access_at[places[earlier]];
      const ArrayReference* second = access_at[places[later]];
      if (std::ranges::count(ops[later].operands, ops[earlier].result) != 0 ||
          (first != nullptr && second != nullptr && !may_pass(*second, *first))) {
        turns[later] = std::max(turns[later], turns[earlier]);
      }
    }
    ordered.emplace(turns[later], ops[later]);
  }
  ops.clear();
  for (auto& [turn, op] : ordered) ops.push_back(std::move(op));
}

}  // namespace

bool interleave(Cfg& cfg) {
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    const LoopMark mark = cfg[loop.header].mark;
    const int factor = mark.planned().unroll;
    if (!mark.has_ivdep || mark.unroll > 1 || factor <= 1 || loop.blocks.size() != 2) return false;
    const std::optional<CountedLoop> count = regular_count(structure, loop);
    const Accesses accesses(structure);
    const std::vector<const ArrayReference*> inside = accesses.inside(loop);
    bool gains = false;
    for (const ArrayReference* first : inside) {
      // Compilers keep a sum in memory right, whatever is promised.
      const bool sums = first->writes && structure.are_invariant(accesses.address(*first), loop);
      if (sums || first->block == loop.header) return false;
      for (const ArrayReference* second : inside) {
        gains = gains || ((first->writes || second->writes) && may_pass(*second, *first) &&
                          accesses.may_meet(*first, *second, loop));
      }
    }
    if (!gains || !count || !can_group_trips(cfg, *count, factor) ||
        !runs_in_step(cfg, loop, count->counter, varying_variables(cfg, accesses, loop))) {
      return false;
    }
    Jamming jamming(cfg, structure, accesses, loop, factor);
    group_trips(cfg, structure, loop, factor, [&](BlockId next) {
      const BlockId first = jamming.make_group(next);
      order_as_lanes(cfg[cfg[first].jumps[0].to].ops, jamming.places_in(loop.latch.from), inside);
      return first;
    });
    cfg.note("interleave", loop.line, fmt::format("ran {} trips as the lanes of a vector", factor));
    return true;
  });
}

bool can_jam(const Structure& structure, const Accesses& accesses, const Loop& loop, int factor) {
  const std::optional<CountedLoop> count = regular_count(structure, loop);
  if (!count || loop.children.empty() || !can_group_trips(structure.cfg, *count, factor))
    return false;
  const std::vector<bool> varies = varying_variables(structure.cfg, accesses, loop);
  if (!runs_in_step(structure.cfg, loop, count->counter, varies)) return false;
  const std::vector<const ArrayReference*> inside = accesses.inside(loop);
  return std::ranges::none_of(inside, [&](const ArrayReference* first) {
    const Value stride = stride_of(structure, *first, loop, varies);
    return std::ranges::any_of(inside, [&](const ArrayReference* second) {
      // The question for any number of trips is the same for every plan, and so is solved once.
      constexpr int kAnyFactor = 32;
      return (factor > kAnyFactor ||
              is_overtaken(accesses, *first, *second, loop, kAnyFactor, stride)) &&
             is_overtaken(accesses, *first, *second, loop, factor, stride);
    });
  });
}

bool unroll_and_jam(Cfg& cfg) {
  const auto wants_jam = [&](const Loop& loop) {
    return !loop.children.empty() && cfg[loop.header].mark.planned().unroll > 1;
  };
  bool changed = false;
  transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    // Outer loops go first, while those in them still make single trips.
    for (const Loop* around = loop.parent; around != nullptr; around = around->parent) {
      if (wants_jam(*around)) return false;
    }
    if (!wants_jam(loop)) return false;
    const int factor = std::exchange(cfg[loop.header].mark.plan.unroll, 1);
    const Accesses accesses(structure);
    if (!can_jam(structure, accesses, loop, factor)) return true;  // those in it get their turn
    Jamming jamming(cfg, structure, accesses, loop, factor);
    group_trips(cfg, structure, loop, factor,
                [&](BlockId next) { return jamming.make_group(next); });
    cfg.note("unroll_and_jam", loop.line, fmt::format("ran {} trips side by side", factor));
    return changed = true;
  });
  return changed;
}

}  // namespace graft::loops
