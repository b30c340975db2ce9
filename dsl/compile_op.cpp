#include <fmt/core.h>

#include <algorithm>

#include "dsl/compile.h"
#include "dsl/netlist_builder.h"
#include "engine/rules/op_class.h"
#include "engine/rules/traits.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;
using Input = BodyStep::Input;
constexpr size_t kMaxBodySteps = 256;
constexpr size_t kMaxTableEntries = 65536;

OpInfo compile_helper(const Scope& scope, const Syntax& declaration) {
  const Syntax& syntax = declaration[0];
  const Syntax& call = syntax.kind == Kind::typed ? syntax[0] : syntax;
  if (call.kind != Kind::call || syntax.kind != Kind::typed || declaration.children.size() > 1) {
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

OpInfo compile_table(const Scope& scope, const Syntax& syntax) {
  const Type type = scope.type_named(syntax[1]);
  const auto entries = std::span(syntax.children).subspan(2);
  if (type.is_address()) scope.fail(syntax[1], "a table holds integers or floats");
  if (entries.empty() || entries.size() > kMaxTableEntries) {
    scope.fail(syntax[0], "a table has from 1 to 65,536 entries");
  }
  OpInfo info{.name = std::string(syntax[0].text), .slots = {{Sort::index}}, .result = Sort::given};
  info.units = {info.name};
  for (const Syntax& entry : entries) {
    const Immediate number = scope.literal(entry).value();
    info.table.push_back(number.as(type));
    if (info.table.back().type != type || !equals_literal(info.table.back(), number)) {
      scope.fail(entry, "this is no value of type " + type.text());
    }
  }
  return info;
}

void require_plain(const Scope& scope, const OpForm& form) {
  const Op op = form.ops[0];
  const OpInfo& info = (*scope.ops)[op];
  const bool unfit = is_return(op) || op == Op::grant_always || op == Op::initial;
  if (op != Op::prev && (info.units.empty() || unfit)) {
    scope.source->fail(
        form.offset,
        fmt::format("{} cannot be part of an op's body, which may hold arithmetic, "
                    "loads, stores, grant_predicate, grant_once, phi, prev and loop_control",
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

/// Fixes the types that neither an operand nor a result of the new op decides, as that of the load
/// in `store(load(p), q)`.
void settle_inner_types(const Scope& scope, Rule& netlist, size_t parameters,
                        std::span<const VariableId> results) {
  for (OpForm& form : netlist.made) {
    const OpInfo& info = (*scope.ops)[form.ops[0]];
    const Variable& made = netlist.variables[form.results[0]];
    const auto decides = [&](VariableId result) {
      return netlist.variables[result].type_group == made.type_group;
    };
    const bool has_own_type = info.result == Sort::given || form.ops[0] == Op::loop_control;
    if (!has_own_type || !made.type.is_none() || made.type_group < parameters ||
        std::ranges::any_of(results, decides)) {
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
  const auto joins_them = [&](const OpForm& form) {
    return ops[form.ops[0]].commutes && form.operands.size() >= 2 &&
           form.operands[0].variable < 2 && form.operands[1].variable < 2;
  };
  return uses_in(netlist.made, 0) == 1 && uses_in(netlist.made, 1) == 1 &&
         std::ranges::any_of(netlist.made, joins_them);
}

/// Derives all that graft knows of an op from the text of its body.
class OpCompiler {
 public:
  OpCompiler(const Scope& scope, const Syntax& syntax)
      : scope_(scope),
        syntax_(syntax),
        parameters_(std::span(syntax[0].children).subspan(1)),
        netlist_{.place = scope.place(syntax)},
        builder_(scope, netlist_, NetlistBuilder::Role::result, netlist_.made),
        info_{.name = std::string(syntax[0][0].text)} {}

  OpInfo run() {
    read_parameters();
    syntax_[2].kind == Kind::side ? read_block() : read_value();
    require_all_used();
    pass_prevs_on();
    builder_.sort_forms();
    infer_types(netlist_, *scope_.ops);
    settle_inner_types(scope_, netlist_, parameters_.size(), results_);
    lay_out_steps();
    for (const OpForm& form : netlist_.made) append_steps(form);
    describe_signature();
    describe_effects();
    return std::move(info_);
  }

 private:
  void read_parameters() {
    for (const Syntax& parameter : parameters_) {
      const VariableId id = builder_.add_parameter(parameter);
      places_[id] = {Input::Kind::parameter, id};
    }
    if (parameters_.empty()) scope_.fail(syntax_[0], "an op needs at least one operand");
    if (is_immediate(0)) scope_.fail(parameters_[0], "the first operand cannot be an immediate");
  }

  bool is_helper() const { return syntax_.kind == Kind::helper; }
  bool is_immediate(size_t id) const { return parameters_[id].kind == Kind::immediate; }

  void read_value() {
    const std::vector<Syntax>& names = syntax_[1].children;
    for (const Syntax& name : names) results_.push_back(define(name));
    const VariableId first = builder_.add_op(syntax_[2], results_);
    if (names.empty()) results_ = {first};
  }

  void read_block() {
    const std::vector<Syntax>& statements = syntax_[2].children;
    if (syntax_[1].children.empty()) {
      scope_.fail(syntax_[0], "name the results of this op, as in 'op f(a, b) -> (x, y) { ... }'");
    }
    std::vector<std::vector<VariableId>> targets(statements.size());
    for (size_t i = 0; i < statements.size(); ++i) {
      if (statements[i].kind != Kind::assignment) continue;
      for (const Syntax& target : targets_of(statements[i])) {
        targets[i].push_back(define(name_of(target)));
      }
    }
    for (size_t i = 0; i < statements.size(); ++i) {
      builder_.add_op(targets[i].empty() ? statements[i] : statements[i].children.back(),
                      targets[i]);
    }
    for (const Syntax& name : syntax_[1].children) {
      const VariableId id = builder_.variable(name);
      if (id < parameters_.size() || std::ranges::count(results_, id) != 0) {
        scope_.fail(name, "each result must come from an op of its own in the body");
      }
      results_.push_back(id);
    }
  }

  VariableId define(const Syntax& name) {
    const VariableId id = builder_.new_variable(name.text, Variable::Kind::wire);
    if (name.text != "_" && !builder_.names.emplace(name.text, id).second) {
      scope_.fail(name, fmt::format("'{}' is defined twice", name.text));
    }
    return id;
  }

  /// An operand of the new op that stands for a word becomes an attribute like the inner op's.
  void note_use(const Operand& operand, const Slot& slot) {
    const VariableId id = operand.variable;
    const auto fail = [&](const char* message) { scope_.source->fail(operand.offset, message); };
    if (slot.words == Op::cast || slot.words == Op::gep_typed) {
      fail("this word says what types the body has, so it must be quoted");
    }
    if (slot.sort == Sort::attribute && (id >= parameters_.size() || !is_immediate(id))) {
      fail("in a body this must be a quoted word, or an operand such as #test");
    }
    if (first_uses_.try_emplace(id, slot).first->second.words != slot.words) {
      fail("this operand is also used as another kind of word, or as a value");
    }
  }

  void require_all_used() {
    for (const OpForm& form : netlist_.made) {
      if (!is_helper() || form.ops[0] != Op::order) require_plain(scope_, form);
      for (size_t i = 0; i < form.operands.size(); ++i) {
        if (form.operands[i].variable == kNoVariable) continue;
        note_use(form.operands[i], (*scope_.ops)[form.ops[0]].slot(i));
      }
    }
    for (VariableId id = 0; id < parameters_.size(); ++id) {
      if (!first_uses_.contains(id))
        scope_.fail(parameters_[id], "the body does not use this operand");
    }
    const auto is_used = [&](VariableId id) {
      return first_uses_.contains(id) || std::ranges::count(results_, id) != 0;
    };
    for (const OpForm& form : netlist_.made) {
      if ((*scope_.ops)[form.ops[0]].pinned || std::ranges::any_of(form.results, is_used)) continue;
      scope_.source->fail(form.offset, "nothing uses this value, and it is no result");
    }
  }

  /// A `prev` cannot feed another. So that none does once the body stands in a graph, a phi passes
  /// on what a `prev` takes from outside or from another `prev`, and what it gives to the outside.
  void pass_prevs_on() {
    std::vector<OpForm>& forms = netlist_.made;
    const auto passed_on = [&](VariableId id) {
      const OpForm* source = definition_of(id, forms);
      if (id == kNoVariable || (source != nullptr && source->ops[0] != Op::prev)) return id;
      const VariableId copy = builder_.new_variable("", Variable::Kind::wire);
      forms.push_back({.ops = {Op::phi},
                       .results = {copy},
                       .operands = {{.variable = id, .offset = syntax_.offset}},
                       .offset = syntax_.offset});
      return copy;
    };
    for (size_t f = 0, end = forms.size(); f < end; ++f) {
      for (size_t i = 0; forms[f].ops[0] == Op::prev && i < forms[f].operands.size(); ++i) {
        const VariableId feed = passed_on(forms[f].operands[i].variable);
        forms[f].operands[i].variable = feed;
      }
    }
    for (VariableId& result : results_) result = passed_on(result);
  }

  /// An op with a body of its own takes as many steps as that has.
  void lay_out_steps() {
    size_t count = 0;
    for (const OpForm& form : netlist_.made) {
      const OpInfo& inner = (*scope_.ops)[form.ops[0]];
      for (size_t i = 0; i < form.results.size(); ++i) {
        places_[form.results[i]] = {Input::Kind::step,
                                    static_cast<uint32_t>(count) + inner.output(i)};
      }
      count += std::max<size_t>(inner.body.size(), inner.results);
      if (count > kMaxBodySteps) scope_.source->fail(form.offset, "a body has more than 256 ops");
    }
    for (const VariableId result : results_) info_.outputs.push_back(places_.at(result).index);
  }

  void append_steps(const OpForm& form) {
    std::vector<Input> inputs;
    for (const Operand& operand : form.operands) {
      if (operand.kind == Operand::Kind::variable) {
        inputs.push_back(places_.at(operand.variable));
      } else if (operand.computed.kind == Expression::Kind::literal) {
        inputs.push_back({.literal = operand.computed.literal});
      } else {
        scope_.source->fail(operand.offset, "an op's body cannot compute an immediate");
      }
    }
    const auto first = static_cast<uint32_t>(info_.body.size());
    const OpInfo& inner = (*scope_.ops)[form.ops[0]];
    if (inner.body.empty()) info_.body.push_back({form.ops[0], inputs});
    if (form.ops[0] == Op::loop_control)
      info_.body.push_back({Op::result, {{Input::Kind::step, first}}});
    for (BodyStep step : inner.body) {
      for (Input& input : step.inputs) {
        if (input.kind == Input::Kind::step) {
          input.index += first;
        } else if (input.kind == Input::Kind::parameter) {
          input = inputs[input.index];
        }
      }
      info_.body.push_back(std::move(step));
    }
    for (const VariableId result : form.results) {
      const bool stated = result == form.results[0] && !form.type.type.is_none();
      const Type type = stated ? form.type.type : netlist_.variables[result].type;
      if (!type.is_none()) info_.body[places_.at(result).index].type = type;
    }
  }

  void describe_signature() {
    // A group is numbered by its first variable, and the parameters come first.
    const uint32_t first_group = netlist_.variables[results_[0]].type_group;
    const uint32_t shared = first_group < parameters_.size() ? first_group : 0;
    for (VariableId id = 0; id < parameters_.size(); ++id) {
      Slot slot = first_uses_.at(id);
      if (slot.sort != Sort::attribute)
        slot = {sort_in_table(netlist_.variables[id], shared), is_immediate(id)};
      while (slot.sort == Sort::attribute &&
             std::ranges::count(info_.slots, slot.attribute, &Slot::attribute) != 0) {
        slot.attribute += std::to_string(id);
      }
      info_.slots.push_back(std::move(slot));
    }
    for (const VariableId result : results_) {
      Sort sort = sort_in_table(netlist_.variables[result], shared);
      if (sort == Sort::index || sort == Sort::other) sort = Sort::given;
      (result == results_[0] ? info_.result : info_.further.emplace_back()) = sort;
    }
    info_.results = static_cast<unsigned>(results_.size());
    info_.commutes = parameters_.size() >= 2 && !is_immediate(1) && commutes(netlist_, *scope_.ops);
    if (!is_helper()) info_.units = {info_.name};
  }

  void describe_effects() {
    for (const BodyStep& step : info_.body) {
      for (const auto flag :
           {&OpInfo::reads, &OpInfo::writes, &OpInfo::faults, &OpInfo::pinned, &OpInfo::lenient}) {
        info_.*flag |= (*scope_.ops)[step.op].*flag;
      }
      const bool counts = step.op == Op::loop_control;
      info_.stateful |= counts || step.op == Op::prev || step.op == Op::grant_once;
      if (counts && !info_.parent && step.inputs[0].kind == Input::Kind::parameter) {
        info_.parent = step.inputs[0].index;
      }
    }
    const std::vector<bool> waits = steps_that_wait_for_all(info_);
    for (const uint32_t output : info_.outputs) {
      info_.lenient |= !waits[output];
      if (info_.results == 1 || !is_store(info_.body[output].op)) continue;
      scope_.fail(syntax_[1], "a store has no value, so it cannot be one of several results");
    }
  }

  const Scope& scope_;
  const Syntax& syntax_;
  std::span<const Syntax> parameters_;
  Rule netlist_;
  NetlistBuilder builder_;
  OpInfo info_;
  std::vector<VariableId> results_;
  std::map<VariableId, Input> places_;
  std::map<VariableId, Slot> first_uses_;
};

}  // namespace

OpInfo compile_op(const Scope& scope, const Syntax& syntax) {
  const bool has_body = syntax.children.size() > 1 && syntax[0].kind == Kind::call;
  if (syntax.kind == Kind::helper && !has_body) return compile_helper(scope, syntax);
  if (syntax.kind == Kind::numbers) return compile_table(scope, syntax);
  return OpCompiler(scope, syntax).run();
}

}  // namespace graft
