// `do { body } while (test(next))` is `while (test(now)) { body }` if the test holds of the first
// values too. A guard around the loop then does nothing that the first test would not.
#include <utility>

#include "flow/integers.h"
#include "flow/simplify.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

class Unrotation {
 public:
  Unrotation(Cfg& cfg, const Structure& structure, const Loop& loop)
      : cfg_(cfg), structure_(structure), loop_(loop) {}

  bool run() {
    if (cfg_[loop_.latch.from].jumps.size() != 2 || loop_.contains(way_out().to)) return false;
    const Instruction* test = structure_.definition(cfg_[loop_.latch.from].operands[0]);
    if (test == nullptr || test->op() != Op::icmp) return false;
    test_ = cfg_.test(*test);
    if (loop_.latch.jump == 1) test_ = test_.inverted();
    if (!read_side(test->operands[0], sides_[0]) || !read_side(test->operands[1], sides_[1]) ||
        !cfg_.type(test->operands[0]).is_integer()) {
      return false;
    }
    if (!sides_[0].parameter) {
      std::swap(sides_[0], sides_[1]);
      test_ = test_.mirrored();
    }
    if (!sides_[0].parameter || !(holds_as_signed() || holds_at_first(test_))) return false;
    for (const Value old : cfg_[loop_.header].parameters) {
      parameters_.push_back(cfg_.new_variable(cfg_.type(old)));
    }
    const std::optional<Edge> bypass = needless_guard();
    move_test(bypass);
    cfg_.note(
        "unrotate", loop_.line,
        bypass ? "moved the test to the top, in place of a guard" : "moved the test to the top");
    return true;
  }

 private:
  /// One operand of the test: a parameter's next value plus an offset, or an invariant.
  struct Side {
    std::optional<size_t> parameter;
    int64_t offset = 0;
    Value first;
  };

  const Jump& way_out() const { return cfg_[loop_.latch.from].jumps[1 - loop_.latch.jump]; }

  bool read_side(Value value, Side& side) const {
    side.first = value;
    if (structure_.is_invariant(value, loop_)) return true;
    const auto [base, offset] = structure_.offset_of(value);
    for (size_t p = 0; p < cfg_[loop_.header].parameters.size(); ++p) {
      const auto [next_base, step] = structure_.offset_of(structure_.next_value(loop_, p));
      if (base != next_base || !structure_.first_value(loop_, p)) continue;
      const auto behind = static_cast<uint64_t>(offset) - static_cast<uint64_t>(step);
      if (side.parameter && behind != 0) continue;
      side = {p, wrap(behind, cfg_.type(value).width()), structure_.first_value(loop_, p)};
    }
    return side.parameter.has_value();
  }

  /// Whether no run comes through this edge or block with the first test giving `outcome`.
  bool excludes(BlockId block, std::optional<Edge> edge, Compare outcome) const {
    BlockFacts facts(structure_);
    facts.assume_reached(block, 0);
    if (edge) facts.assume(cfg_[edge->from].operands[0], edge->jump == 0, 0);
    const unsigned width = cfg_.type(cfg_[loop_.header].parameters[*sides_[0].parameter]).width();
    const Polynomial left = facts.at(sides_[0].first, 0) + sides_[0].offset;
    const Polynomial right = facts.at(sides_[1].first, 0) + sides_[1].offset;
    facts.system.require(left, outcome, right, width);
    return !facts.system.is_feasible(left - right);
  }

  bool holds_at_first(Compare test) const {
    return excludes(loop_.preheader, std::nullopt, test.inverted());
  }

  /// A counter that starts on the near side and moves by one meets its end before it passes it.
  bool holds_as_signed() {
    const int64_t step = structure_.step_of(loop_, *sides_[0].parameter);
    const Compare strict = step > 0 ? Compare("slt") : "sgt";
    if (test_ != "ne" || sides_[1].parameter || (step != 1 && step != -1) ||
        !holds_at_first(strict))
      return false;
    test_ = strict;
    return true;
  }

  /// A sum of the new parameters that is `passed` after the last trip and `skipped` before the
  /// first. A compiler puts the end in place of the counter's last value, which is undone here.
  std::optional<Polynomial> sum_for_both(Value passed, Value skipped) const {
    if (!passed || !skipped || passed == skipped || !cfg_.type(passed).is_integer())
      return std::nullopt;
    ClosedForms after(structure_, ClosedForms::Precision::exact);
    ClosedForms before(structure_, ClosedForms::Precision::exact);
    const auto symbol = [&](size_t p) { return symbol_of(parameters_[p]); };
    for (size_t p = 0; p < parameters_.size(); ++p) {
      if (cfg_.type(parameters_[p]).is_integer() && structure_.first_value(loop_, p) &&
          structure_.next_value(loop_, p)) {
        after.define(structure_.next_value(loop_, p), symbol(p));
      }
    }
    const int64_t step = structure_.step_of(loop_, *sides_[0].parameter);
    if (!sides_[1].parameter && ((step == 1 && test_ == "slt") || (step == -1 && test_ == "sgt"))) {
      after.define(sides_[1].first, symbol(*sides_[0].parameter) + sides_[0].offset);
    }
    const Polynomial sum = after.of(passed).sum;
    bool is_at_hand = true;
    const Polynomial at_first = sum.substituted([&](uint32_t bits) {
      const Value part = value_of_symbol(bits);
      const auto place = std::ranges::find(parameters_, part);
      if (place != parameters_.end()) {
        return before
            .of(structure_.first_value(loop_, static_cast<size_t>(place - parameters_.begin())))
            .sum;
      }
      is_at_hand = is_at_hand && structure_.dominates(structure_.block_of(part), loop_.preheader);
      return Polynomial::of_symbol(bits);
    });
    const bool agrees =
        (at_first - before.of(skipped).sum).wrapped(cfg_.type(passed).width()).is_zero();
    return is_at_hand && agrees ? std::optional(sum) : std::nullopt;
  }

  /// The edge by which a guard goes around the loop, if the first test would do the same.
  std::optional<Edge> needless_guard() {
    const Block& preheader = cfg_[loop_.preheader];
    const auto& entries = structure_.entering[loop_.preheader];
    const Block& exit = cfg_[way_out().to];
    if (entries.size() != 1 || cfg_[entries[0].from].jumps.size() != 2 ||
        !exit.parameters.empty() || exit.jumps.size() != 1 || !cfg_.can_speculate_all(preheader) ||
        !cfg_.can_speculate_all(exit)) {
      return std::nullopt;
    }
    const Edge bypass{entries[0].from, 1 - entries[0].jump};
    const Jump* around = &cfg_.jump_of(bypass);
    if (const Block& empty = cfg_[around->to]; around->to != exit.jumps[0].to &&
                                               empty.ops.empty() && empty.parameters.empty() &&
                                               empty.jumps.size() == 1) {
      around = empty.jumps.data();
    }
    if (around->to != exit.jumps[0].to) return std::nullopt;
    skipped_ = around->passed;
    for (size_t p = 0; p < skipped_.size(); ++p) {
      const Value passed = exit.jumps[0].passed[p];
      sums_.push_back(sum_for_both(passed, skipped_[p]));
      if (!sums_[p] && skipped_[p] && structure_.block_of(passed) == way_out().to)
        return std::nullopt;
    }
    if (excludes(bypass.from, bypass, test_)) return bypass;
    // Behind `n > 0` a compiler extends n with zeros, which is not what a negative n needs.
    for (Side& side : sides_) {
      const Instruction* extension = structure_.definition(side.first);
      if (extension == nullptr || extension->op() != Op::zext) continue;
      const Value narrow = extension->operands[0];
      if (!proves(structure_, loop_.preheader, narrow, "sge",
                  cfg_.pool.integer(cfg_.type(narrow), 0)))
        continue;
      const Value wide = std::exchange(side.first, narrow);
      const bool suffices = !side.parameter && excludes(bypass.from, bypass, test_);
      side.first = suffices ? cfg_.resize(loop_.preheader, narrow, cfg_.type(wide)) : wide;
      if (suffices) return bypass;
    }
    return std::nullopt;
  }

  /// The loop's values that the exit can have from the next parameters_, which need no second copy
  /// carried to the new test.
  std::vector<Instruction> results_at_exit() const {
    std::vector<Instruction> results;
    const auto offer = [&](Value value) {
      const auto [base, offset] = structure_.offset_of(value);
      const Type type = cfg_.type(value);
      std::optional<Instruction> found;
      for (size_t p = 0; p < parameters_.size(); ++p) {
        const Value next = structure_.next_value(loop_, p);
        const auto [next_base, step] = structure_.offset_of(next);
        if (next == value) {
          found = {{.op = Op::constant, .type = type}, value, {parameters_[p]}};
        } else if (next_base == base && !found) {
          const auto behind = static_cast<uint64_t>(offset) - static_cast<uint64_t>(step);
          found = {{.op = Op::add, .type = type, .line = loop_.line},
                   value,
                   {parameters_[p], cfg_.pool.integer(type, wrap(behind, type.width()))}};
        }
      }
      if (found) results.push_back(std::move(*found));
    };
    for (const BlockId block : loop_.blocks) {
      if (!structure_.dominates(block, loop_.latch.from)) continue;
      std::ranges::for_each(cfg_[block].parameters, offer);
      for (const Instruction& op : cfg_[block].ops) offer(op.result);
    }
    return results;
  }

  void move_test(std::optional<Edge> bypass) {
    const BlockId latch = loop_.latch.from;
    const Jump leave = way_out();
    const auto results = results_at_exit();
    const BlockId top = cfg_.add_block({.parameters = parameters_,
                                        .jumps = {{loop_.header, parameters_}, leave},
                                        .line = cfg_[latch].line,
                                        .mark = std::exchange(cfg_[loop_.header].mark, {})});
    const auto tested = [&](const Side& side) {
      if (!side.parameter) return side.first;
      const Type type = cfg_.type(side.first);
      return cfg_.emit(top, Op::add, type,
                       {parameters_[*side.parameter], cfg_.pool.integer(type, side.offset)});
    };
    const Value left = tested(sides_[0]);
    const Value goes_on = cfg_.compare(top, left, tested(sides_[1]), test_);
    cfg_[top].operands = {goes_on};
    set_repeats(cfg_[top], 0, expected_repeats(cfg_[latch], loop_.latch.jump) + 1);
    cfg_[latch].always_take(loop_.latch.jump);
    cfg_[latch].jumps[0].to = top;
    cfg_[loop_.preheader].jumps[0].to = top;
    std::vector<Instruction>& after = cfg_[leave.to].ops;
    after.insert(after.begin(), results.begin(), results.end());
    if (!bypass) return;
    cfg_[bypass->from].always_take(1 - bypass->jump);
    for (size_t p = 0; p < skipped_.size(); ++p) {
      Value& passed = cfg_[leave.to].jumps[0].passed[p];
      if (passed == skipped_[p] || !skipped_[p]) continue;
      if (sums_[p]) {
        passed = emit_sum(cfg_, leave.to, *sums_[p], cfg_.type(passed));
        continue;
      }
      const Value result = cfg_.new_variable(cfg_.type(skipped_[p]));
      cfg_.assign(loop_.preheader, result, skipped_[p]);
      if (passed) cfg_.assign(latch, result, passed);
      passed = result;
    }
  }

  Cfg& cfg_;
  const Structure& structure_;
  const Loop& loop_;
  Side sides_[2];
  Compare test_ = "ne";
  std::vector<Value> skipped_;  // what the way around the loop passes to the block after it
  std::vector<std::optional<Polynomial>> sums_;  // that give both those and the loop's results
  std::vector<Value> parameters_;                // of the new header
};

}  // namespace

bool unrotate(Cfg& cfg) {
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    return Unrotation(cfg, structure, loop).run();
  });
}

}  // namespace graft::loops
