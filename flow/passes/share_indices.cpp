// Each index is split into the part that the loop changes and the part that it does not. The second
// is computed before the loop, and an index that is one step from an earlier one takes one op.
#include <utility>

#include "flow/accesses.h"
#include "flow/simplify.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

class Sharing {
 public:
  Sharing(Cfg& cfg, const Structure& structure, const Accesses& accesses, const Loop& loop)
      : cfg_(cfg), structure_(structure), accesses_(accesses), loop_(loop) {}

  /// Only reads, so that all loops can be planned on one analysis.
  void plan(ClosedForms& forms, bool moves_bases) {
    for (const ArrayReference* access : accesses_.inside(loop_)) {
      if (!access->origin || accesses_.address(*access).size() != 2) continue;
      const Value base = accesses_.address(*access)[0];
      const Value given = accesses_.address(*access)[1];
      Index index{access, base, cfg_.type(given)};
      if (index.type.width() < 32 || !structure_.is_invariant(base, loop_) ||
          !split(forms.of(given).sum, index)) {
        continue;
      }
      indices_.push_back(std::move(index));
    }
    for (Index& index : indices_) index.moves_base = moves_bases && can_move_base(index);
  }

  bool apply() {
    std::map<BlockId, std::vector<Instruction>> originals;
    std::map<BlockId, size_t> copied;
    const auto copy_up_to = [&](BlockId block, size_t end) {
      for (size_t& next = copied[block]; next < end; ++next) {
        cfg_[block].ops.push_back(originals[block][next]);
      }
    };
    for (const BlockId block : loop_.blocks) originals[block] = std::exchange(cfg_[block].ops, {});
    for (const Index& index : indices_) {
      const BlockId block = index.access->block;
      copy_up_to(block, index.access->place);
      std::vector<Value>& operands = originals[block][index.access->place].operands;
      Polynomial fixed = index.fixed;
      if (index.moves_base) {
        const Value offset = before_loop(fixed - fixed.constant(), index.type);
        operands[operands.size() - 2] =
            cfg_.emit(loop_.preheader, Op::gep, Type::pointer(), {index.base, offset});
        fixed = fixed.constant();
      }
      operands.back() = emit_index(block, index, fixed);
    }
    for (const BlockId block : loop_.blocks) copy_up_to(block, originals[block].size());
    return !indices_.empty();
  }

 private:
  struct Index {
    const ArrayReference* access;
    Value base;
    Type type;
    std::map<uint32_t, Polynomial> strides;  // of each symbol that the loop changes
    Polynomial fixed;
    bool moves_base = false;
  };

  struct Made {
    BlockId block;
    const Index* like;
    Polynomial fixed;
    Value value;
  };

  bool split(const Polynomial& sum, Index& index) const {
    const Polynomial exact = sum.wrapped(index.type.width());
    for (const auto& [monomial, factor] : exact.terms()) {
      Polynomial::Monomial steady;
      Polynomial::Monomial moving;
      for (const uint32_t symbol : monomial) {
        (structure_.is_invariant(value_of_symbol(symbol), loop_) ? steady : moving)
            .push_back(symbol);
      }
      if (moving.size() > 1) return false;
      (moving.empty() ? index.fixed : index.strides[moving[0]]).add(steady, factor);
    }
    return !index.strides.empty() && index.strides.size() <= 2;
  }

  /// The mapper can order two accesses only if they go through one address. And a narrow sum may
  /// wrap where its parts do not.
  bool can_move_base(const Index& index) const {
    const auto symbolic = [](const Index& of) { return of.fixed - of.fixed.constant(); };
    const auto suits = [&](const Index& of) {
      return of.type.width() == 64 ? stays_near(of) : is_small(of);
    };
    if (index.fixed.is_constant() || cfg_.type(index.base) != Type::pointer() || !suits(index))
      return false;
    return std::ranges::all_of(accesses_.inside(loop_), [&](const ArrayReference* other) {
      const auto planned = std::ranges::find(indices_, other, &Index::access);
      if (planned != indices_.end() && planned->base == index.base && suits(*planned) &&
          symbolic(*planned) == symbolic(index)) {
        return true;
      }
      // Strides in steps of a symbol take one op each anyway, and would need an address each.
      // So would those that `offset_accesses` is to give one index.
      if (planned != indices_.end() && planned->base == index.base &&
          planned->strides == index.strides &&
          (!index.strides.begin()->second.is_constant() || cfg_[loop_.header].mark.plan.offsets)) {
        return false;
      }
      return (!other->writes && !index.access->writes) ||
             !accesses_.may_meet(*index.access, *other, loop_);
    });
  }

  /// Whether the moving part lies in 0 to 2^31, give or take a constant. The rest of an index
  /// within an array then fits in 32 bits too.
  bool is_small(const Index& index) const {
    constexpr Wide kSlack = 1 << 16;
    BlockFacts facts(structure_);
    Polynomial moving = index.fixed.constant();
    for (const auto& [symbol, stride] : index.strides) {
      if (!stride.is_constant()) return false;
      moving = moving + facts.at(value_of_symbol(symbol), 0) * stride;
    }
    return facts.system.range(moving).lies_in({-kSlack, INT32_MAX});
  }

  /// An address that goes far from its array does not come back, as in `a[time - start]`. Either
  /// part is near if it is made of counters and narrow values, and the other part then is too.
  bool stays_near(const Index& index) const {
    constexpr Wide kFar = Wide{1} << 56;
    BlockFacts facts(structure_);
    const auto is_near = [&](uint32_t symbol) {
      return facts.system.range(facts.at(value_of_symbol(symbol), 0)).lies_in({-kFar, kFar});
    };
    return std::ranges::all_of(index.strides,
                               [&](const auto& term) { return is_near(term.first); }) ||
           std::ranges::all_of(index.fixed.terms(), [&](const auto& term) {
             return std::ranges::all_of(term.first, is_near);
           });
  }

  Value before_loop(const Polynomial& sum, Type type) {
    return emit_sum(cfg_, loop_.preheader, sum, type);
  }

  Value emit_index(BlockId block, const Index& index, const Polynomial& fixed) {
    const auto add = [&](Value a, const Polynomial& b) {
      return cfg_.emit(block, Op::add, index.type, {a, before_loop(b, index.type)});
    };
    // The nearest that is made: by a number, by a stride, or by whatever else.
    const Made* best = nullptr;
    int best_cost = 4;
    for (const Made& made : made_) {
      if (made.like->strides != index.strides || made.like->type != index.type ||
          !structure_.dominates(made.block, block)) {
        continue;
      }
      const Polynomial step = fixed - made.fixed;
      const bool is_repeated = std::ranges::find(steps_, step) != steps_.end();
      const int cost = step.is_zero() ? 0 : step.is_constant() ? 1 : is_repeated ? 2 : 3;
      if (cost < best_cost) best = &made;
      best_cost = std::min(cost, best_cost);
    }
    Made from = best != nullptr ? *best : Made{block, &index};
    if (best == nullptr) {
      from.value = cfg_.pool.integer(index.type, 0);
      for (const auto& [symbol, stride] : index.strides) {
        const Value term = cfg_.emit(block, Op::mul, index.type,
                                     {cfg_.resize(block, value_of_symbol(symbol), index.type),
                                      before_loop(stride, index.type)});
        from.value = cfg_.emit(block, Op::add, index.type, {from.value, term});
        steps_.push_back(stride);
      }
      made_.push_back(from);
    }
    steps_.push_back(fixed - from.fixed);
    made_.push_back({block, &index, fixed, add(from.value, fixed - from.fixed)});
    return made_.back().value;
  }

  Cfg& cfg_;
  const Structure& structure_;
  const Accesses& accesses_;
  const Loop& loop_;
  std::vector<Index> indices_;
  std::vector<Made> made_;
  std::vector<Polynomial> steps_;  // the invariants that the loop needs already
};

}  // namespace

bool share_indices(Cfg& cfg, const PassOptions& options) {
  shape_loops(cfg);
  const Structure structure(cfg);
  const Accesses accesses(structure);
  ClosedForms forms(structure, ClosedForms::Precision::exact);
  std::vector<Sharing> plans;
  for (const Loop& loop : structure.loops) {
    if (!loop.children.empty()) continue;
    const LoopMark& mark = cfg[loop.header].mark;
    const bool shares_stage = mark.shares_stage && mark.role != LoopMark::Role::fallback;
    plans.emplace_back(cfg, structure, accesses, loop)
        .plan(forms, options.has_stages && !shares_stage && !mark.planned().leads);
  }
  bool changed = false;
  for (Sharing& plan : plans) changed |= plan.apply();
  simplify(cfg);
  hoist_arithmetic(cfg);
  return changed;
}

}  // namespace graft::loops
