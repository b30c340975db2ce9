// If a load reads what another access did d iterations before, d variables pass the value along.
// Their first values are loaded before the loop. Those elements exist even if the loop ends early,
// as they lie between the first that the load and the first that its source names.
#include <fmt/core.h>

#include "flow/accesses.h"
#include "flow/transforms.h"
#include "support/text.h"

namespace graft::loops {
namespace {

constexpr int kMaxDistance = 4;  // each costs a phi and a first load

class Forwarding {
 public:
  Forwarding(Cfg& cfg, const Structure& structure, const Loop& loop, bool from_loads)
      : cfg_(cfg),
        structure_(structure),
        loop_(loop),
        from_loads_(from_loads),
        accesses_(structure) {
    const std::vector<Value>& parameters = cfg[loop.header].parameters;
    for (size_t p = 0; p < parameters.size(); ++p) {
      if (structure.step_of(loop, p) != 0) counters_[parameters[p]] = p;
    }
  }

  bool run() {
    const std::vector<const ArrayReference*> inside = accesses_.inside(loop_);
    for (const ArrayReference* load : inside) {
      const ArrayReference* nearest = nullptr;
      int fewest = kMaxDistance + 1;
      for (const ArrayReference* source : inside) {
        const int iterations = distance(*source, *load);
        if (iterations == 0 || iterations >= fewest ||
            std::ranges::any_of(inside, [&](const ArrayReference* other) {
              return other != source && other->writes && accesses_.may_meet(*load, *other, loop_);
            })) {
          continue;
        }
        nearest = source;
        fewest = iterations;
      }
      if (nearest == nullptr) continue;
      pass_along(*nearest, *load, fewest);
      return true;
    }
    return false;
  }

 private:
  /// Whether the value follows from the counters by arithmetic.
  bool is_predictable(Value value, int depth) const {
    if (structure_.is_invariant(value, loop_) || counters_.contains(value)) return true;
    const Instruction* op = structure_.definition(value);
    return op != nullptr && depth > 0 && cfg_.can_speculate(*op) &&
           std::ranges::all_of(op->operands,
                               [&](Value operand) { return is_predictable(operand, depth - 1); });
  }

  /// The iterations after which the load reads the source's element; 0 if it does not.
  int distance(const ArrayReference& source, const ArrayReference& load) const {
    if (source.writes == from_loads_ || load.writes || !source.origin ||
        source.origin != load.origin || source.type != load.type ||
        !structure_.is_invariant(source.origin, loop_) ||
        !structure_.runs_every_trip(source.block, loop_) ||
        !structure_.runs_every_trip(load.block, loop_)) {
      return 0;
    }
    const unsigned width = std::min(source.index.width, load.index.width);
    const std::span<const Value> address = accesses_.address(load);
    bool is_regular =
        std::ranges::all_of(address, [&](Value value) { return is_predictable(value, 6); });
    const Polynomial next = load.index.sum.substituted([&](uint32_t symbol) {
      const Value value = value_of_symbol(symbol);
      const auto counter = counters_.find(value);
      if (counter == counters_.end()) {
        is_regular = is_regular && structure_.is_invariant(value, loop_);
        return Polynomial::of_symbol(symbol);
      }
      is_regular = is_regular && cfg_.type(value).width() >= 32;
      return Polynomial::of_symbol(symbol) + structure_.step_of(loop_, counter->second);
    });
    const Polynomial stride = (next - load.index.sum).wrapped(32);
    const Polynomial ahead = (source.index.sum - load.index.sum).wrapped(width);
    if (!is_regular || !stride.is_constant() || stride.is_zero() || !ahead.is_constant() ||
        ahead.constant() % stride.constant() != 0 || ahead.wrapped(30) != ahead) {
      return 0;
    }
    const Wide iterations = ahead.constant() / stride.constant();
    return iterations > 0 && iterations <= kMaxDistance ? static_cast<int>(iterations) : 0;
  }

  /// Computes in `block` what the value will be in this iteration.
  Value predict(BlockId block, Value value, int iteration, std::map<Value, Value>& known) {
    if (structure_.is_invariant(value, loop_)) return value;
    if (known.contains(value)) return known[value];
    const Type type = cfg_.type(value);
    if (const auto counter = counters_.find(value); counter != counters_.end()) {
      const auto moved = static_cast<uint64_t>(structure_.step_of(loop_, counter->second)) *
                         static_cast<uint64_t>(iteration);
      return cfg_.emit(block, Op::add, type,
                       {structure_.first_value(loop_, counter->second),
                        cfg_.pool.integer(type, static_cast<int64_t>(moved))});
    }
    Instruction op = *structure_.definition(value);
    for (Value& operand : op.operands) operand = predict(block, operand, iteration, known);
    op.result = cfg_.new_variable(type);
    cfg_[block].ops.push_back(op);
    return known[value] = op.result;
  }

  /// The extension that alone uses a load, if there is one. Otherwise the load.
  Instruction& with_extension(const ArrayReference& load) {
    std::vector<Instruction>& ops = cfg_[load.block].ops;
    const Value loaded = ops[load.place].result;
    const auto user = std::ranges::find_if(ops, [&](const Instruction& op) {
      return (op.op() == Op::sext || op.op() == Op::zext) && op.operands[0] == loaded;
    });
    return user != ops.end() && count_uses(cfg_)[loaded.node()] == 1 ? *user : ops[load.place];
  }

  void pass_along(const ArrayReference& source, const ArrayReference& load, int iterations) {
    Instruction loading = accesses_.op(load);
    Value passed = from_loads_ ? accesses_.op(source).result : accesses_.op(source).operands[0];
    if (from_loads_) {
      const Instruction& ours = with_extension(load);
      const Instruction& theirs = with_extension(source);
      if (ours.op() == theirs.op() && ours.node.type == theirs.node.type) {
        loading = ours;
        passed = theirs.result;
      }
    }
    const BlockId before = guard_entry(cfg_, structure_, loop_);
    std::vector<Value> queue;  // what the load reads in this iteration and in the next ones
    for (int i = 0; i < iterations; ++i) {
      std::map<Value, Value> known;
      queue.push_back(predict(before, loading.result, i, known));
    }
    *std::ranges::find(cfg_[load.block].ops, loading.result, &Instruction::result) = {
        {.op = Op::constant, .type = loading.node.type}, loading.result, {queue[0]}};
    for (size_t i = 0; i < queue.size(); ++i) {
      cfg_.assign(loop_.latch.from, queue[i], i + 1 < queue.size() ? queue[i + 1] : passed);
    }
    cfg_.note(from_loads_ ? "slide_windows" : "forward",
              loading.node.line != 0 ? loading.node.line : loop_.line,
              fmt::format("took the value from the {} {} before", from_loads_ ? "load" : "store",
                          counted(static_cast<size_t>(iterations), "iteration")));
  }

  Cfg& cfg_;
  const Structure& structure_;
  const Loop& loop_;
  const bool from_loads_;  // and not from stores
  const Accesses accesses_;
  std::map<Value, size_t> counters_;  // their places among the header's parameters
};

}  // namespace

bool forward(Cfg& cfg) {
  hoist_arithmetic(cfg);
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    return loop.children.empty() && can_guard_entry(structure, loop) &&
           Forwarding(cfg, structure, loop, false).run();
  });
}

bool slide_windows(Cfg& cfg) {
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    return cfg[loop.header].mark.planned().slides && loop.children.empty() &&
           can_guard_entry(structure, loop) && Forwarding(cfg, structure, loop, true).run();
  });
}

}  // namespace graft::loops
