// `fuse NAME`: the rule that finds the body of an op in a graph, and puts the op in its place.
#include <fmt/core.h>

#include <algorithm>

#include "dsl/compile.h"
#include "dsl/typing.h"
#include "engine/match/plan.h"
#include "engine/rules/term.h"
#include "support/error.h"

namespace graft {
namespace {

using Input = BodyStep::Input;

class FusionBuilder {
 public:
  FusionBuilder(const Scope& scope, const Syntax& name, Op op)
      : ops_(*scope.ops),
        op_(op),
        info_(ops_[op]),
        offset_(name.offset),
        rule_{.name = info_.name, .place = scope.place(name)} {}

  Rule run() {
    for (const Slot& slot : info_.slots) {
      add_variable(slot.folds ? Variable::Kind::immediate : Variable::Kind::any);
    }
    match_body();
    make_op();
    hide_inner_values();
    infer_types(rule_, ops_);
    require_connected(rule_);
    return std::move(rule_);
  }

 private:
  VariableId add_variable(Variable::Kind kind) {
    rule_.variables.push_back({"", kind});
    return static_cast<VariableId>(rule_.variables.size() - 1);
  }

  Operand operand(VariableId id) const { return {.variable = id, .offset = offset_}; }
  Operand operand(const Immediate& literal) const {
    return {.kind = Operand::Kind::computed, .computed = {.literal = literal}, .offset = offset_};
  }

  bool is_output(size_t step) const {
    for (size_t i = 0; i < info_.results; ++i) {
      if (info_.output(i) == step) return true;
    }
    return false;
  }

  /// A graph computes a repeated value once, and has no phi that only passes a value on.
  void match_body() {
    std::vector<BodyStep> steps = info_.body;
    std::vector<Input> stand_ins;
    for (uint32_t s = 0; s < steps.size(); ++s) {
      BodyStep& step = steps[s];
      for (Input& input : step.inputs) {
        if (input.kind == Input::Kind::step && input.index < s) input = stand_ins[input.index];
      }
      const bool merges = !info_.writes && !is_output(s);
      const auto first = merges ? std::ranges::find(steps, step) - steps.begin() : s;
      const bool passes_on = step.op == Op::phi && step.inputs.size() == 1 &&
                             (!is_output(s) || step.inputs[0].kind == Input::Kind::step);
      stand_ins.push_back(passes_on ? step.inputs[0]
                                    : Input{Input::Kind::step, static_cast<uint32_t>(first)});
      const bool own = stand_ins[s] == Input{Input::Kind::step, s};
      variables_.push_back(own ? add_variable(Variable::Kind::wire) : kNoVariable);
    }
    const auto operand_for = [&](Input input) {
      if (input.kind == Input::Kind::step) input = stand_ins[input.index];
      if (input.kind == Input::Kind::literal) return operand(input.literal);
      return operand(input.kind == Input::Kind::step ? variables_[input.index] : input.index);
    };
    for (uint32_t s = 0; s < steps.size(); ++s) {
      if (variables_[s] == kNoVariable) continue;
      OpForm form{.ops = {steps[s].op}, .results = {variables_[s]}, .offset = offset_};
      if (is_phi(steps[s].op) && steps[s].inputs.size() == 2) form.ops = {Op::phi, Op::phi_start};
      for (const Input& input : steps[s].inputs) form.operands.push_back(operand_for(input));
      rule_.pattern.push_back(std::move(form));
      if (steps[s].type.is_none() || ops_[steps[s].op].result == Sort::boolean) continue;
      rule_.conditions.push_back({.kind = Condition::Kind::has_type,
                                  .variable = variables_[s],
                                  .type = {steps[s].type},
                                  .offset = offset_});
    }
    for (size_t i = 0; i < info_.results; ++i) {
      const auto step = static_cast<uint32_t>(info_.output(i));
      outputs_.push_back(operand_for({Input::Kind::step, step}).variable);
    }
  }

  void make_op() {
    OpForm form{.ops = {op_}, .offset = offset_};
    for (VariableId id = 0; id < info_.slots.size(); ++id) form.operands.push_back(operand(id));
    for (const VariableId old : outputs_) {
      form.results.push_back(add_variable(Variable::Kind::wire));
      rule_.replacements.push_back({old, operand(form.results.back())});
    }
    rule_.made.push_back(std::move(form));
  }

  /// A value with a use outside the body would have to be computed twice.
  void hide_inner_values() {
    for (OpForm& form : rule_.pattern) {
      const VariableId value = form.results[0];
      if (std::ranges::count(outputs_, value) != 0) continue;
      int64_t inside = 0;
      for (const OpForm& user : rule_.pattern) {
        inside += std::ranges::count(user.operands, value, &Operand::variable);
      }
      if (ops_[form.ops[0]].pinned) {
        rule_.replacements.push_back({value, operand(Immediate::of_boolean(true))});
      }
      form.unshared = inside == 1;
      if (form.unshared) continue;
      const Expression uses{.kind = Expression::Kind::term,
                            .term = find_term("uses"),
                            .inputs = {{.kind = Expression::Kind::variable, .variable = value}}};
      const Expression wanted{.literal = Immediate::of_integer({}, inside)};
      rule_.conditions.push_back(
          {.expression = {.kind = Expression::Kind::equal, .inputs = {uses, wanted}},
           .offset = offset_});
    }
  }

  const OpTable& ops_;
  Op op_;
  const OpInfo& info_;
  size_t offset_;
  Rule rule_;
  std::vector<VariableId> variables_;  // for each step; none if another value stands in for it
  std::vector<VariableId> outputs_;
};

}  // namespace

std::vector<Rule> compile_fuse(const Scope& scope, const Syntax& name) {
  const std::vector<Op> ops = scope.class_named(name).ops;
  if (ops.size() != 1 || (*scope.ops)[ops[0]].body.empty()) {
    scope.fail(
        name, fmt::format("'{}' is not an op with a body, so there is nothing to fuse", name.text));
  }
  std::vector<Rule> rules{FusionBuilder(scope, name, ops[0]).run()};
  // The matcher gets from one result to another through the users of an operand, which must be a
  // wire. These alternatives find the places where the first operands are immediates.
  const OpInfo& info = (*scope.ops)[ops[0]];
  for (size_t i = 0; info.results > 1 && i + 1 < info.slots.size(); ++i) {
    Rule next = rules.back();
    next.variables[i].kind = Variable::Kind::immediate;
    if (!is_connected(next)) break;
    rules.push_back(std::move(next));
  }
  return rules;
}

}  // namespace graft
