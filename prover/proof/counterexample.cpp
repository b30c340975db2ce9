#include "prover/proof/counterexample.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "interp/word.h"

namespace graft::prover {
namespace {

/// Of a longer run, only the rounds in which an input changes are shown.
constexpr int64_t kMostRoundsShown = 8;

class Describer {
 public:
  Describer(const Comparison& comparison, std::span<const smt::Model> models)
      : comparison_(comparison), program_(comparison.matched_program()), models_(models) {}

  Counterexample describe(std::span<const ComparedRound> rounds) {
    size_t last = 0;
    while (!look_at(last).holds(rounds[last].differs)) {
      ++last;
      assert(last < rounds.size());
    }
    const Difference& difference = *std::ranges::find_if(
        rounds[last].differences, [&](const Difference& one) { return model_.holds(one.happens); });
    rounds = rounds.first(last + 1);
    add_line(fmt::format("counterexample in {}:", comparison_.instance.type_text()), 2);
    add_choices();
    add_answers();
    if (rounds.size() > 1) add_line(inputs(rounds[0], true, false));
    std::string earlier;
    const int64_t count = rounds.back().before.number + 1;
    for (size_t index = 0; index <= last; ++index) {
      look_at(index);
      const ComparedRound& round = rounds[index];
      const std::string given = inputs(round, rounds.size() == 1, true);
      if (std::exchange(earlier, given) == given && count > kMostRoundsShown) continue;
      const bool numbered = rounds.size() > 1 && !given.empty();
      add_line(numbered ? fmt::format("round {}: {}", round.before.number + 1, given) : given);
    }
    const std::string when = rounds.size() > 1 ? fmt::format(" in round {}", count) : "";
    add_line(fmt::format("before{}: {}", when, outcome(difference, false)));
    add_line(fmt::format("after{}:  {}", when, outcome(difference, true)));
    if (comparison_.approximate() || difference.kind == Difference::Kind::waits_more) {
      add_line("formulas cannot say all that this rule rests on, so perhaps no graph goes wrong so",
               2);
    }
    lines_.pop_back();
    return {cause(difference, rounds), std::move(lines_)};
  }

 private:
  const smt::Model& look_at(size_t round) {
    return model_ = models_[std::min(round, models_.size() - 1)];
  }

  void add_line(const std::string& text, size_t indent = 4) {
    if (!text.empty()) lines_ += std::string(indent, ' ') + text + "\n";
  }

  std::string number(smt::Expr value, Type type) const {
    const Immediate found = model_.number(value, type);
    if (type.is_float() && std::isnan(found.floating())) {
      return std::signbit(found.floating()) ? "-NaN" : "NaN";
    }
    if (!type.is_address()) return found.text();
    return fmt::format("byte {} of array {}", offset_of(found.integer()),
                       array_of(found.integer()) + 1);
  }

  std::string signal(const std::string& name, const Signal& of, Type type) const {
    if (!model_.holds(of.valid)) return name + " is invalid";
    return type.is_none() ? name + " is valid" : name + " = " + number(of.value, type);
  }

  /// The op that stands for each class, and the word for each attribute.
  void add_choices() {
    const Instance& instance = comparison_.instance;
    std::vector<std::string> parts;
    for (const InstanceOp& op : instance.matched) {
      if (op.form->ops.size() > 1) parts.push_back("the op is " + instance.info(op).name);
    }
    for (const Item& item : instance.items) {
      if (item.kind != Item::Kind::keyword || item.name.empty()) continue;
      parts.push_back(fmt::format("{} = \"{}\"", item.name, item.word.text()));
    }
    add_line(fmt::format("{}", fmt::join(parts, ", ")));
  }

  /// The numbers that the terms give.
  void add_answers() {
    std::vector<std::string> parts;
    for (const Premises::Constant& answer : comparison_.premises().answers()) {
      if (!model_.holds(answer.found)) continue;
      parts.push_back(fmt::format("{} = {}", answer.name, number(answer.value, answer.type)));
    }
    add_line(fmt::format("{}", fmt::join(parts, ", ")));
  }

  /// What a token must wait for.
  std::string marked() const {
    const Instance& instance = comparison_.instance;
    for (const auto& [id, chosen] : comparison_.marks()) {
      if (!model_.holds(chosen)) continue;
      const std::string& name = instance.items[id].name;
      const InstanceOp* op = instance.definition(id);
      if (op == nullptr) return name.empty() ? "an operand" : name;
      return "the " + instance.info(*op).name + (name.empty() ? "" : " " + name);
    }
    return "another token";
  }

  std::string inputs(const ComparedRound& round, bool immediates, bool wires) const {
    std::vector<std::string> parts;
    for (size_t i = 0; i < round.arguments.size(); ++i) {
      const Item& item = comparison_.instance.items[comparison_.sides.arguments[i]];
      if (item.kind == Item::Kind::computed ||
          !(item.kind == Item::Kind::input ? wires : immediates)) {
        continue;
      }
      const bool unnamed = item.name.empty() || item.name == "#";
      parts.push_back(signal(unnamed ? item.name + "_" : item.name, round.arguments[i], item.type));
    }
    for (const CellAccess& access : round.before.accesses) {
      if (!wires || access.writes || !model_.holds(access.acts)) continue;
      parts.push_back(fmt::format("the load from {} gives {}",
                                  number(access.cell.address, Type::pointer()),
                                  number(access.value, access.cell.type)));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  std::string outcome(const Difference& difference, bool after) const {
    if (difference.kind == Difference::Kind::fault) return after ? difference.what : "no fault";
    if (difference.kind >= Difference::Kind::waits_less) {
      const bool waits = after == (difference.kind == Difference::Kind::waits_more);
      return fmt::format("{} {} {}", difference.what, waits ? "comes after" : "can come before",
                         marked());
    }
    const std::string name = difference.address.exists()
                                 ? "memory at " + number(difference.address, Type::pointer())
                                 : difference.what;
    return signal(name, after ? difference.after : difference.before, difference.type);
  }

  std::string cause(const Difference& difference, std::span<const ComparedRound> rounds) const {
    if (difference.kind == Difference::Kind::fault) {
      return fmt::format("it makes a fault that was not there: {}", difference.what);
    }
    if (difference.kind == Difference::Kind::waits_less) {
      return fmt::format("it drops an order: {} no longer waits for {}", difference.what, marked());
    }
    if (difference.kind == Difference::Kind::waits_more) {
      return fmt::format("it can deadlock: {} now waits for {}", difference.what, marked());
    }
    const bool valid = model_.holds(difference.after.valid);
    if (valid != model_.holds(difference.before.valid)) {
      return fmt::format("it changes validity: {} {}", difference.what,
                         valid ? "becomes valid in a round in which it was not"
                               : "is no longer valid in a round in which it was");
    }
    const std::string changed = difference.address.exists()
                                    ? "it changes what is left in memory"
                                    : "it changes the value of " + difference.what;
    const std::string why = hint(difference, rounds);
    return why.empty() ? changed : fmt::format("{} ({})", changed, why);
  }

  /// What is unusual about these values, which is often what the author overlooked.
  std::string hint(const Difference& difference, std::span<const ComparedRound> rounds) const {
    const auto is_nan = [&](const Signal& of) {
      return std::isnan(model_.number(of.value, difference.type).floating());
    };
    if (difference.type.is_float() && is_nan(difference.before) && is_nan(difference.after)) {
      return "the bits of a NaN differ, which a bitcast or copysign can see";
    }
    for (const ComparedRound& round : rounds) {
      for (SlotId slot = 0; slot < program_.slot_count(); ++slot) {
        const Signal& of = round.before.slots[slot];
        if (!of.value.exists() || !model_.holds(of.valid)) continue;
        const Immediate found = model_.number(of.value, program_.type(slot));
        if (found.type.is_float() && !std::isfinite(found.floating())) {
          return std::isnan(found.floating()) ? "with a NaN" : "with an infinity";
        }
        if (!program_.is_immediate(slot) && wraps(round.before, slot, found)) {
          return program_.graph.op_name(slot) + " overflows and wraps around";
        }
      }
    }
    if (!difference.type.is_float()) return "";
    const double before = model_.number(difference.before.value, difference.type).floating();
    const double after = model_.number(difference.after.value, difference.type).floating();
    if (before == after) return "the sign of a zero differs";
    return std::abs(before - after) <= 1e-3 * std::abs(before)
               ? "floats round after each op, so their arithmetic is not associative"
               : "";
  }

  bool wraps(const Round& round, NodeId id, const Immediate& result) const {
    const Op op = program_.code[id].op;
    if ((op < Op::add || op > Op::mul) && op != Op::shl) return false;
    const auto operand = [&](size_t i) {
      return model_.number(round.slots[program_.inputs(id)[i]].value, result.type).integer();
    };
    const int64_t a = operand(0);
    const int64_t b = operand(1);
    if (op == Op::shl)
      return result.integer() >> (static_cast<uint64_t>(b) % result.type.width()) != a;
    int64_t exact = 0;
    const bool overflow = op == Op::add   ? __builtin_add_overflow(a, b, &exact)
                          : op == Op::sub ? __builtin_sub_overflow(a, b, &exact)
                                          : __builtin_mul_overflow(a, b, &exact);
    return overflow || exact != result.integer();
  }

  const Comparison& comparison_;
  const Bytecode& program_;
  const std::span<const smt::Model> models_;
  smt::Model model_;  // of the round that is being looked at
  std::string lines_;
};

}  // namespace

Counterexample describe_counterexample(const Comparison& comparison,
                                       std::span<const ComparedRound> rounds,
                                       std::span<const smt::Model> models) {
  return Describer(comparison, models).describe(rounds);
}

}  // namespace graft::prover
