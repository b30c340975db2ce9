// The planner grows the matched part of a pattern from its root. It follows operands while it can,
// since an operand has one definition, and only then searches the users of a bound value. A
// variable's first occurrence fills a register, each later one becomes a test, and a condition is
// placed once its variables are bound. So a step reads only registers that earlier steps have
// filled. What is never reached shares no wire with the rest, and is an error.
#include "engine/match/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <deque>
#include <utility>

#include "engine/rules/op_class.h"
#include "support/error.h"

namespace graft {
namespace {

using Kind = Step::Kind;

size_t forms_reached(const OpForm& start, std::span<const OpForm> forms) {
  std::vector<const OpForm*> reached{&start};
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const Operand& operand : reached[next]->operands) {
      const OpForm* form = definition_of(operand.variable, forms);
      if (form != nullptr && std::count(reached.begin(), reached.end(), form) == 0) {
        reached.push_back(form);
      }
    }
  }
  return reached.size();
}

/// Of the replaced ops, the first from which operand edges reach the most others.
const OpForm& root_of(const Rule& rule) {
  const OpForm* root = nullptr;
  size_t most = 0;
  for (const Replacement& replacement : rule.replacements) {
    const OpForm* form = definition_of(replacement.old_value, rule.pattern);
    if (const size_t reached = forms_reached(*form, rule.pattern); reached > most) {
      root = form;
      most = reached;
    }
  }
  return root != nullptr ? *root : rule.pattern.back();
}

class Planner {
 public:
  /// Without `ops`, classes have only the members that their text saw.
  explicit Planner(Plan& plan, const OpTable* ops = nullptr)
      : plan_(plan), rule_(plan.rule), ops_(ops), bound_(rule_.variables.size()) {
    plan.registers.resize(rule_.variables.size());
    plan.steps.reserve(rule_.variables.size() + rule_.conditions.size());
    for (const OpForm& form : rule_.pattern) waiting_.push_back(&form);
  }

  void start_at_root() {
    open(root_of(rule_), new_registers(1));
    finish();
  }

  void start_at(std::span<const VariableId> parameters) {
    Register holder = new_registers(parameters.size());
    for (const VariableId parameter : parameters) bind(parameter, holder++, rule_.place.offset);
    finish();
  }

 private:
  void finish() {
    open_the_rest();
    std::vector<const Condition*> conditions;
    for (const Condition& condition : rule_.conditions) conditions.push_back(&condition);
    while (!conditions.empty()) {
      const auto next = std::find_if(conditions.begin(), conditions.end(),
                                     [&](const Condition* c) { return is_ready(*c); });
      if (next == conditions.end()) fail_apart(conditions[0]->offset);
      add_condition(**next);
      conditions.erase(next);
    }
    if (!waiting_.empty()) fail_apart(waiting_[0]->offset);
  }

  [[noreturn]] void fail_apart(size_t offset) const {
    rule_.place.source->fail(offset, "this shares no wire with the rest of the pattern");
  }

  Register new_registers(size_t count) {
    if (next_register_ + count > kRegisters) {
      rule_.place.fail(fmt::format("the pattern has more than {} values", kRegisters));
    }
    return static_cast<Register>(std::exchange(next_register_, next_register_ + count));
  }

  Step& add(Kind kind, Register in, size_t offset) {
    assert(kind == Kind::condition || in < next_register_);
    return steps_->emplace_back(Step{.kind = kind, .in = in, .offset = offset});
  }

  void bind(VariableId variable, Register holder, size_t offset) {
    if (bound_[variable]) {
      if (rule_.variables[variable].kind == Variable::Kind::list) {
        rule_.place.source->fail(offset, "a pattern can name a list only once");
      }
      if (plan_.registers[variable] != holder) {
        Step& step = add(Kind::same, holder, offset);
        step.other = plan_.registers[variable];
        const bool is_input = rule_.variables[variable].kind == Variable::Kind::any &&
                              definition_of(variable, rule_.pattern) == nullptr;
        step.count = is_input ? 1 : 0;
      }
      return;
    }
    bound_[variable] = true;
    plan_.registers[variable] = holder;
    fresh_.push_back(variable);
  }

  void open(const OpForm& form, Register node) {
    std::erase(waiting_, &form);
    ++plan_.depth;
    const Register first = new_registers(form.operands.size());
    Step& step = add(Kind::open, node, form.offset);
    step.ops = ops_ != nullptr ? members_of(form, *ops_) : form.ops;
    step.out = first;
    step.count = static_cast<uint8_t>(form.operands.size());
    for (uint8_t i = 0; i < step.count; ++i) {
      if (form.operands[i].kind != Operand::Kind::list) continue;
      (step.first_list == Step::kNoList ? step.first_list : step.second_list) = i;
    }
    if (form.unshared) add(Kind::unshared, node, form.offset);
    bind(form.results[0], node, form.offset);
    for (size_t i = 1; i < form.results.size(); ++i) {
      Step& result = add(Kind::result, node, form.offset);
      result.count = static_cast<uint8_t>(i);
      result.out = new_registers(1);
      bind(form.results[i], result.out, form.offset);
    }
    for (size_t i = 0; i < form.operands.size(); ++i) {
      take(form.operands[i], static_cast<Register>(first + i), node);
    }
    if (form.same_op_as != kNoVariable) same_ops_.push_back(&form);
  }

  void take(const Operand& operand, Register holder, Register user) {
    const bool literal = operand.kind == Operand::Kind::computed;
    const Variable::Kind kind =
        literal ? Variable::Kind::immediate : rule_.variables[operand.variable].kind;
    if (kind == Variable::Kind::immediate) {
      Step& step = add(Kind::immediate, holder, operand.offset);
      step.other = user;
      holder = step.out = new_registers(1);
    } else if (kind == Variable::Kind::wire && !waiting_for(operand.variable)) {
      add(Kind::wire, holder, operand.offset);
    }
    if (literal) {
      add(Kind::literal, holder, operand.offset).literal = operand.computed.literal;
    } else {
      bind(operand.variable, holder, operand.offset);
    }
  }

  const OpForm* waiting_for(VariableId variable) const {
    for (const OpForm* form : waiting_) {
      if (definition_of(variable, {form, 1}) != nullptr) return form;
    }
    return nullptr;
  }

  /// Follows operands where it can, and otherwise looks among the users of a bound value.
  void open_the_rest() {
    do {
      for (; !fresh_.empty(); fresh_.pop_front()) {
        if (const OpForm* form = waiting_for(fresh_.front())) open_at_result(*form, fresh_.front());
      }
    } while (open_a_user());
    std::erase_if(same_ops_, [&](const OpForm* form) {
      if (!bound_[form->same_op_as]) return false;
      add(Kind::same_op, plan_.registers[form->results[0]], form->offset).other =
          plan_.registers[form->same_op_as];
      return true;
    });
  }

  void open_at_result(const OpForm& form, VariableId result) {
    Register node = plan_.registers[result];
    if (result != form.results[0]) {
      Step& step = add(Kind::owner, node, form.offset);
      step.count = static_cast<uint8_t>(
          std::find(form.results.begin(), form.results.end(), result) - form.results.begin());
      node = step.out = new_registers(1);
    }
    open(form, node);
  }

  bool is_let(VariableId variable) const {
    return std::any_of(rule_.conditions.begin(), rule_.conditions.end(), [&](const Condition& c) {
      return c.kind == Condition::Kind::binds && c.variable == variable && !bound_[variable];
    });
  }

  bool open_a_user() {
    if (std::any_of(waiting_.begin(), waiting_.end(),
                    [&](const OpForm* form) { return is_let(form->results[0]); })) {
      return false;
    }
    for (const OpForm* form : waiting_) {
      for (const Operand& operand : form->operands) {
        if (operand.kind != Operand::Kind::variable || !bound_[operand.variable] ||
            rule_.variables[operand.variable].kind == Variable::Kind::immediate) {
          continue;
        }
        Step& step = add(Kind::user, plan_.registers[operand.variable], form->offset);
        step.out = new_registers(1);
        open(*form, step.out);
        return true;
      }
    }
    return false;
  }

  bool is_ready(const Condition& condition) const {
    bool ready = condition.type.like == kNoVariable || bound_[condition.type.like];
    if (condition.kind == Condition::Kind::has_type) ready &= bound_[condition.variable];
    if (condition.kind == Condition::Kind::absent) ready &= waiting_.empty();
    for_each_part(condition.expression, [&](const Expression& part) {
      if (part.variable != kNoVariable) ready &= bound_[part.variable];
    });
    return ready;
  }

  void add_condition(const Condition& condition) {
    Step& step = add(Kind::condition, 0, condition.offset);
    step.condition = &condition;
    step.plan = &plan_;
    if (condition.kind == Condition::Kind::binds) {
      step.out = new_registers(1);
      bind(condition.variable, step.out, condition.offset);
      open_the_rest();
    } else if (condition.kind == Condition::Kind::absent) {
      steps_ = &step.absent;
      for (const OpForm& form : condition.ops) {
        waiting_.push_back(&form);
        for (const VariableId result : form.results) {
          if (bound_[result]) fresh_.push_back(result);
        }
      }
      open_the_rest();
      if (!waiting_.empty()) fail_apart(waiting_[0]->offset);
      steps_ = &plan_.steps;
    }
  }

  Plan& plan_;
  const Rule& rule_;
  const OpTable* ops_;
  std::vector<Step>* steps_ = &plan_.steps;
  std::vector<bool> bound_;
  std::deque<VariableId> fresh_;        // bound, and not yet looked into
  std::vector<const OpForm*> waiting_;  // not yet opened
  std::vector<const OpForm*> same_ops_;
  size_t next_register_ = 0;
};

void plan_asked_patterns(Plan& plan, const OpTable& ops) {
  for_each_asked_pattern(plan.rule, [&](const NamedPattern& pattern) {
    const auto [entry, added] = plan.asked.try_emplace(&pattern);
    for (size_t i = 0; added && i < pattern.alternatives.size(); ++i) {
      const NamedPattern::Alternative& alternative = pattern.alternatives[i];
      Plan& inner = *entry->second.emplace_back(std::make_unique<Plan>(Plan{alternative.netlist}));
      Planner(inner, &ops).start_at(alternative.parameters);
      plan_asked_patterns(inner, ops);
    }
  });
}

}  // namespace

bool Step::same_test(const Step& step) const {
  return kind == step.kind && in == step.in && other == step.other && out == step.out &&
         count == step.count && first_list == step.first_list && second_list == step.second_list &&
         ops == step.ops && literal == step.literal && condition == step.condition;
}

void require_connected(const Rule& rule) {
  Plan plan{rule};
  Planner(plan).start_at_root();
}

bool is_connected(const Rule& rule) {
  try {
    require_connected(rule);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void require_connected(const NamedPattern& pattern, const Place& place) {
  for (const NamedPattern::Alternative& alternative : pattern.alternatives) {
    try {
      Plan plan{alternative.netlist};
      Planner(plan).start_at(alternative.parameters);
    } catch (const Error&) {
      place.fail(
          fmt::format("'{}' has a part that shares no wire with the values given here, at {}",
                      pattern.name, alternative.netlist.place.text()));
    }
  }
}

std::unique_ptr<Plan> plan_rule(const Rule& rule, const OpTable& ops) {
  auto plan = std::make_unique<Plan>(Plan{rule, traits_of(rule, ops)});
  Planner(*plan, &ops).start_at_root();
  plan_asked_patterns(*plan, ops);
  return plan;
}

}  // namespace graft
