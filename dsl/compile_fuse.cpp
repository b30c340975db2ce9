// `fuse NAME`: the rule that finds the body of an op in a graph, and puts the op in its place.
#include <fmt/core.h>

#include <algorithm>

#include "dsl/compile.h"
#include "dsl/netlist_builder.h"
#include "engine/match/plan.h"
#include "engine/rules/term.h"
#include "engine/rules/traits.h"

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

  /// Adds the condition `term(id, ...) == answer`.
  void require(std::string_view term, VariableId id, const Immediate& answer) {
    Expression asked{.kind = Expression::Kind::term, .term = find_term(term)};
    asked.inputs.assign(asked.term->arity, {.kind = Expression::Kind::variable, .variable = id});
    rule_.conditions.push_back(
        {.expression = {.kind = Expression::Kind::equal, .inputs = {asked, {.literal = answer}}},
         .offset = offset_});
  }

  /// The matched loop must start again just where that of the body does.
  void complete_loop(OpForm& form, uint32_t step) {
    form.results.push_back(variables_[step + 1]);
    if (info_.follows_parent(step)) return;
    const Input& parent = info_.body[step].inputs[0];
    require("runs_once", form.results[0],
            Immediate::of_boolean(parent.kind == Input::Kind::literal));
    if (parent.kind != Input::Kind::literal || parent.literal.bits == 0) return;
    // A graph spells `true` as an immediate, a constant or a grant_always.
    form.operands[0] = operand(add_variable(Variable::Kind::any));
    require("only_if", form.operands[0].variable, Immediate::of_boolean(true));
  }

  /// A graph computes a repeated value once, and has no phi that only passes a value on.
  void match_body() {
    std::vector<BodyStep> steps = info_.body;
    std::vector<uint32_t> outputs;
    for (size_t i = 0; i < info_.results; ++i) outputs.push_back(info_.output(i));
    std::vector<Input> stand_ins;
    for (uint32_t s = 0; s < steps.size(); ++s) {
      BodyStep& step = steps[s];
      for (Input& input : step.inputs) {
        if (input.kind == Input::Kind::step && input.index < s) input = stand_ins[input.index];
      }
      const bool is_output = std::ranges::count(outputs, s) != 0;
      const bool merges = !info_.writes && !is_output && step.op != Op::loop_control;
      const auto first = merges ? std::ranges::find(steps, step) - steps.begin() : s;
      const bool passes_on = step.op == Op::phi && step.inputs.size() == 1 &&
                             (!is_output || step.inputs[0].kind == Input::Kind::step);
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
      if (variables_[s] == kNoVariable || steps[s].op == Op::result) continue;
      OpForm form{.ops = {steps[s].op}, .results = {variables_[s]}, .offset = offset_};
      if (is_phi(steps[s].op) && steps[s].inputs.size() == 2) form.ops = {Op::phi, Op::phi_start};
      for (const Input& input : steps[s].inputs) form.operands.push_back(operand_for(input));
      if (steps[s].op == Op::loop_control) complete_loop(form, s);
      rule_.pattern.push_back(std::move(form));
      if (steps[s].type.is_none() || ops_[steps[s].op].result == Sort::boolean) continue;
      rule_.conditions.push_back(type_condition(variables_[s], {steps[s].type}, offset_));
    }
    for (const uint32_t step : outputs) {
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
      for (const VariableId value : form.results) {
        if (std::ranges::count(outputs_, value) != 0) continue;
        if (ops_[form.ops[0]].pinned) {
          rule_.replacements.push_back({value, operand(Immediate::of_boolean(true))});
        }
        const int64_t inside = uses_in(rule_.pattern, value);
        form.unshared = inside == 1 && form.results.size() == 1;
        if (!form.unshared) require("uses", value, Immediate::of_integer({}, inside));
      }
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
