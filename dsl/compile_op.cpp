#include <fmt/core.h>

#include <algorithm>

#include "dsl/compile.h"
#include "dsl/netlist_builder.h"
#include "dsl/typing.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;
using Input = BodyStep::Input;
constexpr size_t kMaxBodySteps = 256;

OpInfo compile_helper(const Scope& scope, const Syntax& syntax) {
  const Syntax& call = syntax.kind == Kind::typed ? syntax[0] : syntax;
  if (call.kind != Kind::call || syntax.kind != Kind::typed) {
    scope.fail(syntax, "expected a helper such as 'name(a, b): i1' or 'name(a, b): type(a)'");
  }
  const Syntax& type = syntax[1];
  const bool like_operand = type.kind == Kind::call && type.children.size() == 2;
  if (!like_operand && type.text != "i1")
    scope.fail(type, "a helper's type is i1 or type(operand)");
  OpInfo info{.name = std::string(call[0].text),
              .result = like_operand ? Sort::shared_any : Sort::boolean};
  for (const Syntax& parameter : std::span(call.children).subspan(1)) {
    const bool shared = like_operand && parameter.text == type[1].text;
    info.slots.push_back({shared ? Sort::shared_any : Sort::other});
    info.variadic = parameter.kind == Kind::spread;
  }
  return info;
}

/// Appends the form, or the body of its op if it has one, and returns where its result is.
Input append_step(const Scope& scope, const OpForm& form, std::vector<Input> inputs, Type type,
                  std::vector<BodyStep>& body) {
  const auto first = static_cast<uint32_t>(body.size());
  const OpInfo& info = (*scope.ops)[form.ops[0]];
  if (info.body.empty()) body.push_back({form.ops[0], inputs});
  for (BodyStep step : info.body) {
    for (Input& input : step.inputs) {
      if (input.kind == Input::Kind::step) {
        input.index += first;
      } else if (input.kind == Input::Kind::parameter) {
        input = inputs[input.index];
      }
    }
    body.push_back(std::move(step));
  }
  if (body.size() > kMaxBodySteps) scope.source->fail(form.offset, "a body has more than 256 ops");
  if (!type.is_none()) body.back().type = type;
  return {Input::Kind::step, static_cast<uint32_t>(body.size() - 1)};
}

void require_plain(const Scope& scope, const OpForm& form) {
  const Op op = form.ops[0];
  const OpInfo& info = (*scope.ops)[op];
  const bool gate = op == Op::grant_predicate || op == Op::phi || !info.body.empty();
  if (info.units.empty() || is_return(op) || op == Op::grant_always || (info.lenient && !gate)) {
    scope.source->fail(form.offset,
                       fmt::format("{} cannot be part of an op's body, which may hold "
                                   "arithmetic, loads, stores, grant_predicate and phi",
                                   info.name));
  }
}

/// The sort that the variable has in the new op's table entry.
Sort sort_in_table(const Variable& variable, uint32_t shared_group) {
  if (variable.type.is_boolean()) return Sort::boolean;
  if (variable.sort == Sort::address) return Sort::address;
  if (variable.type_group == shared_group) return variable.sort;
  return variable.sort == Sort::shared_int ? Sort::index : Sort::other;
}

/// Fixes the types that neither an operand nor the result of the new op decides, as that of the
/// load in `store(load(p), q)`.
void settle_inner_types(const Scope& scope, Rule& netlist, size_t parameters, VariableId result) {
  for (OpForm& form : netlist.made) {
    const OpInfo& info = (*scope.ops)[form.ops[0]];
    const Variable& made = netlist.variables[form.results[0]];
    if (info.result != Sort::given || !made.type.is_none() || made.type_group < parameters ||
        made.type_group == netlist.variables[result].type_group) {
      continue;
    }
    if (form.ops[0] == Op::cast) {
      scope.source->fail(form.offset, "nothing says the type of this cast; write 'cast(...): i64'");
    }
    form.type.type = made.sort == Sort::address        ? Type::pointer()
                     : made.sort == Sort::shared_float ? Type::floating(32)
                                                       : Type::integer(info.reads ? 32 : 64);
    infer_types(netlist, *scope.ops);
  }
}

/// Whether the first two parameters meet only in one op that commutes.
bool commutes(const Rule& netlist, const OpTable& ops) {
  size_t uses = 0;
  bool together = false;
  for (const OpForm& form : netlist.made) {
    const auto is_either = [](const Operand& operand) { return operand.variable < 2; };
    uses +=
        static_cast<size_t>(std::count_if(form.operands.begin(), form.operands.end(), is_either));
    together |= ops[form.ops[0]].commutes && form.operands.size() >= 2 &&
                is_either(form.operands[0]) && is_either(form.operands[1]) &&
                form.operands[0].variable != form.operands[1].variable;
  }
  return together && uses == 2;
}

}  // namespace

OpInfo compile_op(const Scope& scope, const Syntax& syntax) {
  if (syntax.kind == Kind::helper) return compile_helper(scope, syntax[0]);
  Rule netlist{.place = scope.place(syntax)};
  NetlistBuilder builder(scope, netlist, NetlistBuilder::Role::result, netlist.made);
  const auto parameters = std::span(syntax[0].children).subspan(1);
  std::map<VariableId, Input> places;
  for (const Syntax& parameter : parameters) {
    if (parameter.kind != Kind::name) scope.fail(parameter, "expected the name of an operand");
    const VariableId id = builder.new_variable(parameter.text, Variable::Kind::any);
    if (!builder.names.emplace(parameter.text, id).second) {
      scope.fail(parameter, fmt::format("two operands are named '{}'", parameter.text));
    }
    places[id] = {Input::Kind::parameter, id};
  }
  if (parameters.empty()) scope.fail(syntax[0], "an op needs at least one operand");
  const VariableId result = builder.add_op(syntax[1]);
  infer_types(netlist, *scope.ops);
  settle_inner_types(scope, netlist, parameters.size(), result);

  OpInfo info{.name = std::string(syntax[0][0].text)};
  info.units = {info.name};
  std::vector<bool> used(parameters.size());
  for (const OpForm& form : netlist.made) {
    require_plain(scope, form);
    std::vector<Input> inputs;
    for (const Operand& operand : form.operands) {
      if (operand.variable < used.size()) used[operand.variable] = true;
      if (operand.kind == Operand::Kind::variable) {
        inputs.push_back(places.at(operand.variable));
      } else if (operand.computed.kind == Expression::Kind::literal) {
        inputs.push_back({.literal = operand.computed.literal});
      } else {
        scope.source->fail(operand.offset, "an op's body cannot compute an immediate");
      }
    }
    const Type type =
        form.type.type.is_none() ? netlist.variables[form.results[0]].type : form.type.type;
    places[form.results[0]] = append_step(scope, form, std::move(inputs), type, info.body);
    const OpInfo& inner = (*scope.ops)[form.ops[0]];
    for (const auto flag :
         {&OpInfo::reads, &OpInfo::writes, &OpInfo::faults, &OpInfo::pinned, &OpInfo::lenient}) {
      info.*flag |= inner.*flag;
    }
  }
  // A group is numbered by its first variable, and the parameters come first.
  const uint32_t result_group = netlist.variables[result].type_group;
  const bool result_is_shared = result_group < parameters.size();
  const uint32_t shared = result_is_shared ? result_group : 0;
  for (VariableId id = 0; id < parameters.size(); ++id) {
    if (!used[id]) scope.fail(parameters[id], "the body does not use this operand");
    info.slots.push_back({sort_in_table(netlist.variables[id], shared)});
  }
  info.result = sort_in_table(netlist.variables[result], shared);
  if (info.result == Sort::index || info.result == Sort::other) info.result = Sort::given;
  info.commutes = parameters.size() >= 2 && commutes(netlist, *scope.ops);
  return info;
}

}  // namespace graft
