// A load takes the value of an access to its cell that dominates it, if no store between them can
// name the cell. A store goes if every way on from it overwrites the cell before it can be read.
#include "flow/accesses.h"
#include "flow/simplify.h"
#include "flow/transforms.h"
#include "support/text.h"

namespace graft::loops {
namespace {

bool precedes(const ArrayReference& a, const ArrayReference& b) {
  return a.block == b.block && a.place < b.place;
}

class Dropping {
 public:
  explicit Dropping(Cfg& cfg) : cfg_(cfg), structure_(cfg), accesses_(structure_) {}

  size_t drop_loads() {
    std::vector<std::pair<const ArrayReference*, Value>> known;
    const std::vector<ArrayReference>& all = accesses_.all;
    for (size_t i = 0; i < all.size(); ++i) {
      for (size_t j = i; !all[i].writes && j-- > 0;) {
        if (!structure_.dominates(all[j].block, all[i].block) ||
            !Accesses::same_cell(all[j], all[i])) {
          continue;
        }
        const Instruction& source = accesses_.op(all[j]);
        if (is_at_hand(all[j], all[i])) {
          known.emplace_back(&all[i], all[j].writes ? source.operands[0] : source.result);
        }
        break;
      }
    }
    for (const auto& [load, value] : known) replace(*load, value);
    return known.size();
  }

  size_t drop_stores() {
    std::vector<const ArrayReference*> dead;
    for (const ArrayReference& store : accesses_.all) {
      if (store.writes && store.origin && (is_never_read(store) || is_overwritten(store)))
        dead.push_back(&store);
    }
    for (const ArrayReference* store : dead) replace(*store, cfg_.pool.boolean(true));
    return dead.size();
  }

 private:
  void replace(const ArrayReference& access, Value value) {
    Instruction& op = cfg_[access.block].ops[access.place];
    op = {{.op = Op::constant, .type = op.node.type}, op.result, {value}};
  }

  bool is_at_hand(const ArrayReference& source, const ArrayReference& load) const {
    // To hold a value through a loop takes more ops than to load it again.
    const Loop* loop = structure_.innermost[load.block];
    if (loop != nullptr && !loop->contains(source.block)) return false;
    std::vector<bool> between(cfg_.size());
    std::vector<BlockId> pending{load.block};
    while (load.block != source.block && !pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      for (const Edge edge : structure_.entering[block]) {
        if (edge.from == source.block || between[edge.from]) continue;
        if (edge.from >= block && !source.writes) return false;
        between[edge.from] = true;
        pending.push_back(edge.from);
      }
    }
    return std::ranges::none_of(accesses_.all, [&](const ArrayReference& other) {
      const bool after_source = precedes(source, other);
      const bool before_load = precedes(other, load);
      const bool intervenes = source.block == load.block
                                  ? after_source && before_load
                                  : after_source || before_load || between[other.block];
      return other.writes && intervenes &&
             accesses_.may_meet(load, other, [&](BlockId block) { return between[block]; });
    });
  }

  /// That is how a small local array ends, once its loads have taken the stored values.
  bool is_never_read(const ArrayReference& store) const {
    const Value array = store.targets.only();
    if (!array || cfg_.pool.immediate(array).kind != Immediate::Kind::global ||
        cfg_.pool.globals[cfg_.pool.immediate(array).bits].storage != Global::Storage::local ||
        cfg_.pool.result.is_address()) {
      return false;
    }
    return std::ranges::none_of(accesses_.all, [&](const ArrayReference& other) {
      const bool may_read = !other.writes || other.type.is_none() || other.type.is_address();
      return may_read &&
             (other.writes || accesses_.points_to.overlap(store.targets, other.targets));
    });
  }

  bool is_overwritten(const ArrayReference& store) const {
    std::vector<bool> reached(cfg_.size());
    std::vector<const ArrayReference*> passed;
    for (std::vector<BlockId> pending{store.block}; !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      bool ends = false;
      for (const ArrayReference& other : accesses_.all) {
        if (ends || other.block != block || (block == store.block && !precedes(store, other)))
          continue;
        ends = other.writes && Accesses::same_cell(store, other) &&
               structure_.dominates(store.block, block);
        if (!other.writes || other.type.is_none()) passed.push_back(&other);
      }
      if (ends) continue;
      if (cfg_[block].jumps.empty()) return false;
      for (const Jump& jump : cfg_[block].jumps) {
        if (jump.to == store.block || !structure_.dominates(store.block, jump.to)) return false;
        if (!reached[jump.to]) pending.push_back(jump.to);
        reached[jump.to] = true;
      }
    }
    return std::ranges::none_of(passed, [&](const ArrayReference* load) {
      return accesses_.may_meet(store, *load, [&](BlockId block) { return reached[block]; });
    });
  }

  Cfg& cfg_;
  const Structure structure_;
  const Accesses accesses_;
};

}  // namespace

bool drop_accesses(Cfg& cfg) {
  shape_loops(cfg);
  const size_t loads = Dropping(cfg).drop_loads();
  if (loads > 0) {
    cfg.note("drop_accesses", 0, "dropped " + counted(loads, "load") + " of a value at hand");
    simplify(cfg);
    shape_loops(cfg);
  }
  const size_t stores = Dropping(cfg).drop_stores();
  if (stores > 0) cfg.note("drop_accesses", 0, "dropped " + counted(stores, "needless store"));
  simplify(cfg);
  return loads + stores > 0;
}

}  // namespace graft::loops
