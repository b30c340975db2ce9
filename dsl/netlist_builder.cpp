#include "dsl/netlist_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/graph/operation.h"
#include "engine/rules/term.h"
#include "engine/rules/traits.h"
#include "support/text.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;
constexpr size_t kMaxVariables = 1000;

}  // namespace

VariableId NetlistBuilder::new_variable(std::string_view name, Variable::Kind kind) {
  if (rule_.variables.size() >= kMaxVariables) rule_.place.fail("more than 1,000 values in a rule");
  rule_.variables.push_back({std::string(name), kind});
  return static_cast<VariableId>(rule_.variables.size() - 1);
}

VariableId NetlistBuilder::bound(const Syntax& name) const {
  const auto found = names.find(name.text);
  if (found == names.end())
    scope_.fail(name, fmt::format("the name '{}' is never bound", name.text));
  return found->second;
}

VariableId NetlistBuilder::add_parameter(const Syntax& syntax) {
  const bool immediate = syntax.kind == Kind::immediate;
  const Syntax& name = immediate ? syntax[0] : syntax;
  if (name.kind != Kind::name || scope_.literal(name)) {
    scope_.fail(syntax, "expected the name of an operand");
  }
  if (names.contains(name.text)) {
    scope_.fail(syntax, fmt::format("two operands are named '{}'", name.text));
  }
  return names[name.text] =
             new_variable(name.text, immediate ? Variable::Kind::immediate : Variable::Kind::any);
}

size_t NetlistBuilder::choose(const Syntax& place, size_t count) {
  if (chooser_ == nullptr) scope_.fail(place, "this can stand only in a rule or a named pattern");
  return chooser_->pick(count);
}

VariableId NetlistBuilder::variable(const Syntax& syntax) {
  const Variable::Kind kind = syntax.kind == Kind::wire        ? Variable::Kind::wire
                              : syntax.kind == Kind::immediate ? Variable::Kind::immediate
                              : syntax.kind == Kind::spread    ? Variable::Kind::list
                                                               : Variable::Kind::any;
  const Syntax& name = kind == Variable::Kind::any ? syntax : syntax[0];
  if (name.kind != Kind::name) {
    const bool computes = name.kind == Kind::chain || name.kind == Kind::unary;
    scope_.fail(syntax, fmt::format("expected a name, an op or a literal{}",
                                    computes && role_ == Role::result
                                        ? fmt::format("; to compute it, write #({})", name.text)
                                        : ""));
  }
  if (role_ == Role::pattern && name.text == "_") return new_variable("", kind);
  if (role_ != Role::result && !names.contains(name.text)) {
    return names[name.text] = new_variable(name.text, kind);
  }
  const VariableId id = bound(name);
  Variable::Kind& known = rule_.variables[id].kind;
  if (known == Variable::Kind::any && kind != Variable::Kind::list) {
    if (role_ == Role::pattern) known = kind;
  } else if (known != kind && (kind != Variable::Kind::any || known == Variable::Kind::list)) {
    static constexpr const char* kWords[] = {"one value", "a wire", "an immediate", "a list"};
    contradict(*scope_.source, syntax.offset,
               fmt::format("'{}' is {} here, but {} elsewhere", name.text,
                           kWords[static_cast<size_t>(kind)], kWords[static_cast<size_t>(known)]));
  }
  return id;
}

bool NetlistBuilder::is_op(const Syntax& syntax) {
  if (syntax.kind == Kind::typed) return is_op(syntax[0]);
  return syntax.kind == Kind::call || syntax.kind == Kind::prev || syntax.kind == Kind::unshared;
}

bool NetlistBuilder::is_pattern(const Syntax& syntax) const {
  if (syntax.kind == Kind::typed || syntax.kind == Kind::unshared) return is_pattern(syntax[0]);
  return role_ == Role::pattern && chooser_ != nullptr && syntax.kind == Kind::call &&
         scope_.pattern_named(syntax[0].text) != nullptr;
}

Operand NetlistBuilder::add_pattern(const Syntax& value, std::span<const VariableId> targets) {
  const bool unshared = value.kind == Kind::unshared;
  if (unshared || value.kind == Kind::typed) {
    Operand first = add_pattern(value[0], targets);
    if (first.variable == kNoVariable) return first;
    if (!unshared) note_type(first.variable, value[1]);
    for (OpForm& form : forms_) form.unshared |= unshared && form.results[0] == first.variable;
    return first;
  }
  const std::shared_ptr<const NamedPattern> pattern = scope_.pattern_named(value[0].text);
  scope_.require_arity(value, pattern->parameters, "operand");
  if (targets.size() > pattern->results) {
    scope_.fail(value, pattern->name + " has " + counted(pattern->results, "result"));
  }
  const auto& alternative = pattern->alternatives[chooser_->pick(pattern->alternatives.size())];
  std::vector<Operand> arguments;
  for (const Syntax& argument : std::span(value.children).subspan(1)) {
    arguments.push_back(operand(argument));
  }
  const Spliced spliced =
      splice(alternative, arguments, targets, value.offset, rule_, same_values_);
  classes.insert(spliced.classes.begin(), spliced.classes.end());
  has_spliced_ = true;
  return spliced.results.empty() ? Operand() : spliced.results[0];
}

TypeNote NetlistBuilder::type_note(const Syntax& syntax) {
  if (syntax.kind == Kind::name) return {scope_.type_named(syntax)};
  const std::string_view word = syntax[0].text;
  if ((word != "type" && word != "double" && word != "half") || syntax.children.size() != 2) {
    scope_.fail(syntax, "expected a type such as i32, or type(x), double(x) or half(x)");
  }
  const VariableId model = bound(syntax[1].kind == Kind::immediate ? syntax[1][0] : syntax[1]);
  return word == "type" ? TypeNote{{}, model} : TypeNote{scaled_type(syntax, model)};
}

/// Each type that the model can have is an alternative, in which both types are plain ones.
Type NetlistBuilder::scaled_type(const Syntax& call, VariableId model) {
  static constexpr Type kNarrow[] = {Type::integer(32), Type::integer(16), Type::integer(8),
                                     Type::floating(32)};
  const auto doubled = [](Type type) {
    return type.is_float() ? Type::floating(64) : Type::integer(2 * type.width());
  };
  const Type narrow = kNarrow[choose(call, std::size(kNarrow))];
  const bool widens = call[0].text == "double";
  rule_.conditions.push_back(
      type_condition(model, {widens ? narrow : doubled(narrow)}, call.offset));
  return widens ? doubled(narrow) : narrow;
}

void NetlistBuilder::note_type(VariableId variable, const Syntax& type) {
  if (role_ == Role::result) scope_.fail(type, "only a new op or a literal takes a type here");
  rule_.conditions.push_back(type_condition(variable, type_note(type), type.offset));
}

VariableId NetlistBuilder::add_op(const Syntax& value, std::vector<VariableId> results) {
  if (is_pattern(value)) return add_pattern(value, results).variable;
  if (value.kind == Kind::typed || value.kind == Kind::unshared) {
    if (value.kind == Kind::unshared && role_ != Role::pattern) {
      scope_.fail(value, "'unshared' belongs in a pattern, before '=>'");
    }
    const VariableId first = add_op(value[0], std::move(results));
    if (value.kind == Kind::unshared) {
      forms_.back().unshared = true;
    } else if (role_ == Role::pattern) {
      note_type(first, value[1]);
    } else {
      forms_.back().type = type_note(value[1]);
    }
    return first;
  }
  if (!is_op(value)) scope_.fail(value, "expected an op, such as add(a, b)");
  const bool call = value.kind == Kind::call;
  if (const std::string_view name = value[0].text;
      call && role_ == Role::result && !scope_.ops->find(name) && !scope_.classes.contains(name) &&
      (find_term(name) || scope_.function_named(name) || scope_.table_named(name))) {
    scope_.fail(value, fmt::format("'{}' is no op; to compute it, write #({})", name, value.text));
  }
  OpClass named = call ? scope_.class_named(value[0]) : OpClass{{Op::prev}};
  OpForm form{.ops = std::move(named.ops),
              .properties = named.properties,
              .results = std::move(results),
              .offset = value.offset};
  const OpInfo& info = (*scope_.ops)[form.ops[0]];
  if (form.results.size() > info.results) {
    scope_.fail(value, info.name + " has " + counted(info.results, "result"));
  }
  while (form.results.size() < info.results) {
    form.results.push_back(new_variable("", Variable::Kind::wire));
  }
  if (form.ops.size() > 1) {
    const auto [first_use, added] = classes.try_emplace(value[0].text, form.results[0]);
    if (added && role_ != Role::pattern) {
      scope_.fail(value, fmt::format("the class '{}' must be matched before '=>' to be made",
                                     value[0].text));
    }
    if (!added) form.same_op_as = first_use->second;
  }
  for (size_t i = call ? 1 : 0; i < value.children.size(); ++i) {
    form.operands.push_back(operand(value[i]));
  }
  check_operands(form, value);
  forms_.push_back(std::move(form));
  return forms_.back().results[0];
}

void NetlistBuilder::check_operands(OpForm& form, const Syntax& call) {
  const size_t lists = form.lists();
  if (lists > 2 && role_ == Role::pattern) scope_.fail(call, "an op can match at most two lists");
  // A class that is asked for matches those of its ops that take these operands.
  if (lists > 0 || form.properties != 0) return;
  if (form.operands.empty() && form.ops[0] == Op::phi && role_ != Role::pattern) {
    scope_.fail(call, "phi takes at least 1 operand, not 0");
  }
  const OpInfo& first = (*scope_.ops)[form.ops[0]];
  if (form.ops.size() == 1 && form.operands.size() + 1 == first.slots.size() &&
      !first.slots.back().default_keyword.empty()) {
    const Symbol word(first.slots.back().default_keyword);
    form.operands.push_back(
        {.kind = Operand::Kind::computed, .computed = {.literal = Immediate::of_keyword(word)}});
  }
  for (const Op op : form.ops) {
    const OpInfo& info = (*scope_.ops)[op];
    if (!info.takes(form.operands.size())) {
      scope_.fail(call,
                  fmt::format("{} takes {}{}, not {}", info.name, info.variadic ? "at least " : "",
                              counted(info.min_operands(), "operand"), form.operands.size()));
    }
    for (size_t i = 0; i < form.operands.size(); ++i) check_operand(op, i, form.operands[i]);
  }
}

void NetlistBuilder::check_operand(Op op, size_t index, const Operand& operand) const {
  const OpInfo& info = (*scope_.ops)[op];
  const Slot& slot = info.slot(index);
  const auto fail = [&](const std::string& message) {
    scope_.source->fail(operand.offset, message);
  };
  const bool attribute = slot.sort == Sort::attribute;
  if (operand.kind != Operand::Kind::computed) {
    if (slot.folds && !info.body.empty() && role_ == Role::result && chooser_ != nullptr &&
        rule_.variables[operand.variable].kind == Variable::Kind::wire) {
      contradict(*scope_.source, operand.offset,
                 fmt::format("operand {} of {} is an immediate, not a wire", index + 1, info.name));
    }
    if (attribute && rule_.variables[operand.variable].kind == Variable::Kind::wire) {
      fail(fmt::format("the {} of {} is a quoted word, not a wire", slot.attribute, info.name));
    }
    return;
  }
  const auto require_known = [&](std::string_view word) {
    // A pattern may look for any cast, but a rule must not make one that cannot run.
    const bool free = role_ == Role::result ? attribute_words(slot.words).empty()
                                            : is_allowed_word(slot.words, word);
    if (attribute && !free && find_attribute_word(slot.words, word) == nullptr) {
      fail(unknown_word_message(slot, word));
    }
  };
  if (operand.computed.kind == Expression::Kind::table) {
    for (const auto& entry : operand.computed.table->entries) require_known(entry.second.text());
  }
  if (operand.computed.kind != Expression::Kind::literal) return;
  const Immediate& literal = operand.computed.literal;
  if (attribute != (literal.kind == Immediate::Kind::keyword)) {
    fail(attribute ? fmt::format("the {} of {} is a quoted word", slot.attribute, info.name)
                   : fmt::format("operand {} of {} is a value, not a word", index + 1, info.name));
  }
  if (attribute) require_known(literal.keyword().text());
}

Operand NetlistBuilder::operand(const Syntax& syntax) {
  Operand made{.offset = syntax.offset};
  if (const std::optional<Immediate> literal = scope_.literal(syntax)) {
    made.kind = Operand::Kind::computed;
    made.computed.literal = *literal;
  } else if (syntax.kind == Kind::computed) {
    if (role_ != Role::result) scope_.fail(syntax, "only the right side of a rule can compute");
    made.kind = Operand::Kind::computed;
    made.computed = expression(syntax[0]);
  } else if (is_pattern(syntax)) {
    made = add_pattern(syntax, {});
    made.offset = syntax.offset;
    if (made.kind == Operand::Kind::variable && made.variable == kNoVariable) {
      scope_.fail(syntax, "this pattern has no result, so it must stand alone");
    }
  } else if (is_op(syntax)) {
    made.variable = add_op(syntax);
  } else if (syntax.kind == Kind::typed) {
    made.variable = variable(syntax[0]);
    note_type(made.variable, syntax[1]);
  } else if (syntax.kind != Kind::spread) {
    made.variable = variable(syntax);
  } else if (role_ == Role::example) {
    scope_.fail(syntax, "only a rule can have a list");
  } else {
    made.kind = Operand::Kind::list;
    made.variable = variable(syntax);
  }
  return made;
}

void NetlistBuilder::sort_forms() {
  std::vector<OpForm> sorted;
  const auto waits = [&](const OpForm& form) {
    return std::any_of(form.operands.begin(), form.operands.end(), [&](const Operand& operand) {
      return definition_of(operand.variable, forms_) != nullptr;
    });
  };
  while (!forms_.empty()) {
    auto next = std::find_if_not(forms_.begin(), forms_.end(), waits);
    if (next == forms_.end()) {
      next = std::ranges::find(forms_, Op::prev, [](const OpForm& form) { return form.ops[0]; });
    }
    if (next == forms_.end()) {
      scope_.source->fail(forms_.back().offset,
                          "this op needs its own result; a cycle must pass through 'prev', and a "
                          "name that is defined after '=>' means its new value");
    }
    sorted.push_back(std::move(*next));
    forms_.erase(next);
  }
  forms_ = std::move(sorted);
}

}  // namespace graft
