// A depth-first search, in which a step calls its continuation once for each way in which it
// succeeds. A step writes only registers that no earlier step on its path has filled, so
// backtracking has nothing to restore but the stack of opened ops. `best_` is the earliest rule
// accepted so far, and a branch is skipped only if all its rules come later. The answer is thus
// that of trying the rules one by one, in whatever order the trie holds them.
#include "engine/match/matcher.h"

#include <algorithm>
#include <cassert>

namespace graft {

using Kind = Step::Kind;

template <typename Next>
void Matcher::open(const Step& step, const Next& next) {
  const NodeId id = values_[step.in].node();
  const auto operands = graph_.operands(id);
  Value* const out = &values_[step.out];
  opened_[opened_count_++] = id;
  if (step.first_list == Step::kNoList) {
    if (operands.size() == step.count) {
      for (size_t i = 0; i < operands.size(); ++i) out[i] = operands[i];
      next();
      if (step.count >= 2 && operands[0] != operands[1] && graph_.info(id).commutes) {
        std::swap(out[0], out[1]);
        next();
      }
    }
  } else if (const size_t lists = step.second_list == Step::kNoList ? 1 : 2;
             operands.size() + lists >= step.count) {
    // The lists share the operands that are left over, in every way.
    const size_t spare = operands.size() + lists - step.count;
    for (size_t first = lists == 1 ? spare : 0; first <= spare; ++first) {
      for (size_t i = 0, at = 0; i < step.count; ++i) {
        if (i != step.first_list && i != step.second_list) {
          out[i] = operands[at++];
          continue;
        }
        const size_t length = i == step.first_list ? first : spare - first;
        lists_[step.out + i] = operands.subspan(at, length);
        at += length;
      }
      next();
    }
  }
  --opened_count_;
}

/// Calls `next` for each way in which the step succeeds. The op of an `open` is already checked.
template <typename Next>
void Matcher::run(const Step& step, const Next& next) {
  if (step.kind == Kind::open) return open(step, next);
  if (step.kind != Kind::user) {
    if (test(step)) next();
    return;
  }
  if (!values_[step.in].is_wire()) return;
  users_->for_each(values_[step.in].node(), [&](NodeId user) {
    const auto matched = matched_ops();
    if (std::find(matched.begin(), matched.end(), user) != matched.end()) return;
    values_[step.out] = Value::wire(user);
    next();
  });
}

void Matcher::take(const Trie::Branch& branch) {
  if (branch.first_rule >= best_) return;
  run(*branch.step, [&] {
    if (branch.first_rule < best_) enter(branch.state);
  });
}

void Matcher::enter(uint32_t state) {
  for (;;) {
    const Trie::State& at = trie_[state];
    for (const uint32_t rule : at.rules) {
      if (rule < best_ && accept(rule)) best_ = rule;
    }
    for (const Trie::Switch& choice : at.switches) {
      for (const Trie::Branch& branch : branches_of(choice)) take(branch);
    }
    if (at.others.empty()) return;
    for (const Trie::Branch& branch : std::span(at.others).first(at.others.size() - 1))
      take(branch);
    // Most states have one way on, by a plain test. That needs no call.
    const Trie::Branch& last = at.others.back();
    if (last.step->kind == Kind::user) return take(last);
    if (last.first_rule >= best_ || !test(*last.step)) return;
    state = last.state;
  }
}

inline std::span<const Trie::Branch> Matcher::branches_of(const Trie::Switch& choice) const {
  if (choice.kind == Kind::open) {
    return choice.find(static_cast<uint64_t>(graph_.op(values_[choice.in])));
  }
  const Immediate& number = *immediate_in(choice.in);
  const bool keyed = number.kind == Immediate::Kind::integer && number.type.width() >= 32;
  return keyed ? choice.find(number.bits) : choice.branches;
}

template <typename Found>
bool Matcher::all_succeed(std::span<const Step> steps, const Found& found) {
  if (steps.empty()) {
    found();
    return true;
  }
  const Step& step = steps[0];
  if (step.kind == Kind::open &&
      std::count(step.ops.begin(), step.ops.end(), graph_.op(values_[step.in])) == 0) {
    return false;
  }
  bool done = false;
  run(step, [&] { done = done || all_succeed(steps.subspan(1), found); });
  return done;
}

Datum Matcher::ask(const NamedPattern& pattern, std::span<const Datum> arguments) const {
  struct Inner final : Matcher {
    using Matcher::Matcher;
    bool accept(uint32_t) override { return false; }
  };
  const auto plans = plan_->asked.find(&pattern);
  if (plans == plan_->asked.end()) return Datum::undefined();
  Inner inner(trie_, snapshot_, users_);
  Datum answer = pattern.results == 0 ? Datum::of(false) : Datum();
  for (size_t a = 0; a < pattern.alternatives.size(); ++a) {
    const NamedPattern::Alternative& alternative = pattern.alternatives[a];
    bool suits = true;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Variable& parameter = alternative.netlist.variables[alternative.parameters[i]];
      suits &= inner.load(static_cast<Register>(i), arguments[i], parameter.kind);
    }
    const auto note_answer = [&] {
      inner.read_as(*plans->second[a]);
      answer = pattern.results == 0 ? Datum::of(true) : inner.value_of(alternative.results[0]);
    };
    if (suits && inner.all_succeed(plans->second[a]->steps, note_answer)) break;
  }
  assert(inner.matched_ops().empty());
  return answer;
}

bool Matcher::test(const Step& step) {
  const Value value = values_[step.in];
  switch (step.kind) {
    case Kind::immediate:
      values_[step.out] = immediate_at(value, values_[step.other].node());
      return values_[step.out].is_immediate();
    case Kind::wire:
      return value.is_wire();
    case Kind::literal:
      return equals_literal(*immediate_in(step.in), step.literal);
    case Kind::same: {
      if (const Value other = values_[step.other]; value && other) {
        // One op may have a number folded in, and another take it from a constant.
        const auto plain = [&](Value v) {
          return graph_.op(v) == Op::constant ? graph_.operand(v.node(), 0) : v;
        };
        return value == other || (step.count != 0 && plain(value) == plain(other));
      }
      const Immediate* a = immediate_in(step.in);
      const Immediate* b = immediate_in(step.other);
      if (a == nullptr || b == nullptr) return false;
      return a->type.is_none() ? equals_literal(*b, *a) : equals_literal(*a, *b);
    }
    case Kind::same_op:
      return graph_.op(value) == graph_.op(values_[step.other]);
    case Kind::unshared:
      return snapshot_.use_count(value.node()) == 1;
    case Kind::owner:
      if (graph_.op(value) != Op::result) return false;
      values_[step.out] = graph_.operand(value.node(), 0);
      return values_[step.out].node() + step.count == value.node();
    case Kind::result:
      values_[step.out] = Value::wire(value.node() + step.count);
      return true;
    default:
      return holds(step);
  }
}

bool Matcher::holds(const Step& step) {
  const Condition& condition = *step.condition;
  plan_ = step.plan;
  const auto type_of = [&](VariableId variable) { return value_of(variable).type_in(graph_); };
  if (condition.kind == Condition::Kind::absent) return !all_succeed(step.absent, [] {});
  if (condition.kind == Condition::Kind::has_type) {
    const TypeNote& note = condition.type;
    return compatible(type_of(condition.variable),
                      note.like == kNoVariable ? note.type : type_of(note.like));
  }
  const Datum datum = evaluate(condition.expression, *this, snapshot_);
  if (condition.kind == Condition::Kind::holds) return datum.is_true();
  return load(step.out, datum, plan_->rule.variables[condition.variable].kind);
}

/// Fills a register, and says whether the datum is of this kind.
bool Matcher::load(Register holder, const Datum& datum, Variable::Kind kind) {
  values_[holder] = datum.value;
  computed_[holder] = datum.immediate;
  lists_[holder] = datum.list;
  switch (kind) {
    case Variable::Kind::wire:
      return datum.kind == Datum::Kind::wire;
    case Variable::Kind::immediate:
      return datum.kind == Datum::Kind::immediate;
    case Variable::Kind::list:
      return datum.kind == Datum::Kind::list;
    default:
      return datum.kind == Datum::Kind::wire || datum.kind == Datum::Kind::immediate;
  }
}

// Where an op needs a wire, a constant is the only way to spell an immediate, so it counts as one.
Value Matcher::immediate_at(Value operand, NodeId user) const {
  if (graph_.op(operand) != Op::constant) return operand;
  const auto operands = graph_.operands(user);
  const OpInfo& info = graph_.info(user);
  bool folds = true;
  bool other_wire = info.wireless;
  for (size_t i = 0; i < operands.size(); ++i) {
    folds &= operands[i] != operand || info.slot(i).folds;
    other_wire |= operands[i].is_wire() && operands[i] != operand;
  }
  return folds && other_wire ? operand : graph_.operand(operand.node(), 0);
}

const Immediate* Matcher::immediate_in(Register holder) const {
  const Value value = values_[holder];
  if (value.is_wire()) return nullptr;
  return value ? &graph_.immediate(value) : &computed_[holder];
}

Datum Matcher::value_of(VariableId variable) const {
  const Register holder = plan_->registers[variable];
  if (plan_->rule.variables[variable].kind == Variable::Kind::list) {
    return {.kind = Datum::Kind::list, .list = lists_[holder]};
  }
  return values_[holder] ? Datum::of(graph_, values_[holder]) : Datum::of(computed_[holder]);
}

}  // namespace graft
