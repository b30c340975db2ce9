#include "flow/accesses.h"

namespace graft::loops {
namespace {

bool widen(Targets& targets, const Targets& more) {
  const std::pair before(targets.arrays.size(), targets.anywhere);
  targets.arrays.insert(more.arrays.begin(), more.arrays.end());
  targets.anywhere |= more.anywhere;
  return before != std::pair(targets.arrays.size(), targets.anywhere);
}

}  // namespace

PointsTo::PointsTo(const Cfg& cfg) : cfg_(cfg) {
  for (bool changed = true; changed;) {
    changed = false;
    const auto flow = [&](Value from, Value to) {
      if (from && cfg.type(from).is_address()) changed |= widen(targets_[to], of(from));
    };
    for (const Block& block : cfg.blocks) {
      for (const Instruction& op : block.ops) {
        if (!op.node.type.is_address()) continue;
        if (op.op() != Op::gep && op.op() != Op::gep_typed && op.op() != Op::sel) {
          changed |= widen(targets_[op.result], {.anywhere = true});
        }
        for (const Value operand : op.operands) flow(operand, op.result);
      }
      for (const Jump& jump : block.jumps) {
        for (size_t p = 0; p < jump.passed.size(); ++p) {
          flow(jump.passed[p], cfg[jump.to].parameters[p]);
        }
      }
    }
  }
}

Targets PointsTo::of(Value address) const {
  if (address.is_wire()) {
    const auto found = targets_.find(address);
    return found == targets_.end() ? Targets() : found->second;
  }
  return cfg_.pool.immediate(address).is_number() ? Targets{.anywhere = true} : Targets{{address}};
}

bool PointsTo::overlap(const Targets& a, const Targets& b) const {
  if (a.anywhere || b.anywhere) return true;
  for (const Value ours : a.arrays) {
    for (const Value theirs : b.arrays) {
      const Immediate& x = cfg_.pool.immediate(ours);
      const Immediate& y = cfg_.pool.immediate(theirs);
      const bool has_argument =
          x.kind == Immediate::Kind::argument || y.kind == Immediate::Kind::argument;
      if (x.kind == y.kind && x.bits == y.bits) return true;
      if (has_argument && cfg_.pool.aliasing.may_overlap) return true;
    }
  }
  return false;
}

Accesses::Accesses(const Structure& structure) : points_to(structure.cfg), structure_(structure) {
  const Cfg& cfg = structure.cfg;
  Formulas deep(structure, true);
  Formulas exact(structure, false);
  for (BlockId block = 0; block < cfg.size(); ++block) {
    for (size_t place = 0; place < cfg[block].ops.size(); ++place) {
      const Instruction& given = cfg[block].ops[place];
      if (!cfg.info(given).accesses_memory()) continue;
      Access& access = all.emplace_back(Access{block, place, cfg.info(given).writes});
      if (!is_load(given.op()) && !is_store(given.op())) {
        access.targets.anywhere = true;
        continue;
      }
      access.type = cfg.type(access.writes ? given.operands[0] : given.result);
      access.targets = points_to.of(address(access)[0]);
      access.targets.anywhere |= access.targets.arrays.empty();
      find_index(access, deep, access.index);
      find_index(access, exact, access.exact_index);
    }
  }
  for (Access& access : all) {
    if (!has_plain_elements(access)) access.origin = {};
  }
}

/// Indices count elements only if no access to the array covers several of them.
bool Accesses::has_plain_elements(const Access& access) const {
  const Graph& pool = structure_.cfg.pool;
  for (const Value array : access.targets.arrays) {
    const Immediate& named = pool.immediate(array);
    Type element = named.type.element();
    if (named.kind == Immediate::Kind::global) {
      element = pool.globals[named.bits].element;
    } else if (named.bits < pool.pointees.size() && !pool.pointees[named.bits].empty()) {
      element = Type::parse(pool.pointees[named.bits]);
    }
    const bool is_number = element.is_integer() || element.is_float();
    if (is_number && element.width() != access.type.width()) return false;
  }
  return std::all_of(all.begin(), all.end(), [&](const Access& other) {
    const auto& arrays = other.targets.arrays;
    return other.type.is_none() || other.type.width() == access.type.width() ||
           (!other.targets.anywhere && !access.targets.anywhere &&
            std::none_of(arrays.begin(), arrays.end(),
                         [&](Value array) { return access.targets.arrays.contains(array); }));
  });
}

void Accesses::find_index(Access& access, Formulas& formulas, Formula& index) {
  const Cfg& cfg = structure_.cfg;
  const auto add = [&](Value term, Wide stride) {
    const Formula formula = cfg.type(term).width() >= 32 || cfg.number(term)
                                ? formulas.of(term)
                                : Formula{Polynomial::of_symbol(term.bits())};
    index.width = std::min(index.width, formula.width);
    index.sum = (index.sum + formula.sum * stride).wrapped(index.width);
  };
  const std::span<const Value> operands = address(access);
  const std::vector<int64_t> shape = cfg.type(operands[0]).shape();
  if (operands.size() > 2 && shape.size() != operands.size() - 1) return;
  int64_t stride = 1;
  for (size_t i = operands.size() - 1; i > 0; --i) {
    add(operands[i], stride);
    if (i > 1 && (shape[i - 1] < 0 || __builtin_mul_overflow(stride, shape[i - 1], &stride)))
      return;
  }
  access.origin = operands[0];
  for (const Instruction* step = nullptr;
       (step = structure_.definition(access.origin)) != nullptr && step->op() == Op::gep;) {
    for (const Value term : std::span(step->operands).subspan(1)) add(term, 1);
    access.origin = step->operands[0];
  }
}

std::vector<const Access*> Accesses::inside(const Loop& loop) const {
  std::vector<const Access*> found;
  for (const Access& access : all) {
    if (loop.contains(access.block)) found.push_back(&access);
  }
  return found;
}

// No array has 2^31 elements, so two indices within one that agree in 32 bits are equal.
bool Accesses::same_cell(const Access& a, const Access& b) {
  return a.origin && a.origin == b.origin && a.type == b.type &&
         (a.index.sum - b.index.sum).wrapped(std::min(a.index.width, b.index.width)).is_zero();
}

bool Accesses::may_meet(const Access& a, const Access& b, const Facts::Varies& varies) const {
  if (!points_to.overlap(a.targets, b.targets)) return false;
  const auto changes = [&](Value value) {
    return value.is_wire() && varies(structure_.block_of(value));
  };
  if (!a.origin || a.origin != b.origin || changes(a.origin)) return true;
  const std::vector<uint32_t> symbols = a.index.sum.symbols();
  const Polynomial apart =
      (a.index.sum - b.index.sum).wrapped(std::min(a.index.width, b.index.width));
  if (apart.is_zero()) return true;
  if (apart.is_constant() && std::none_of(symbols.begin(), symbols.end(), [&](uint32_t symbol) {
        return changes(value_of_symbol(symbol));
      })) {
    return false;
  }
  if (questions_left_-- <= 0) return true;
  const auto can_be_equal = [&](const Formula& ours, const Formula& theirs) {
    Facts facts(structure_, varies);
    const auto at = [&](const Formula& index, int moment) {
      return index.sum.substituted(
          [&](uint32_t symbol) { return facts.at(value_of_symbol(symbol), moment); });
    };
    const Polynomial first = at(ours, 0);
    const Polynomial difference = first - at(theirs, 1);
    facts.assume_reached(a.block, 0);
    facts.assume_reached(b.block, 1);
    return facts.system.can_vanish(difference, std::min(ours.width, theirs.width));
  };
  const bool differs = a.index.sum != a.exact_index.sum || b.index.sum != b.exact_index.sum;
  return can_be_equal(a.index, b.index) && (!differs || can_be_equal(a.exact_index, b.exact_index));
}

bool Accesses::is_touched_before(const Access& access, const Loop& loop) const {
  return std::any_of(all.begin(), all.end(), [&](const Access& earlier) {
    return structure_.dominates(earlier.block, loop.preheader) && same_cell(earlier, access);
  });
}

}  // namespace graft::loops
