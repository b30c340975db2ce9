#include <fmt/core.h>

#include <algorithm>

#include "dsl/compile.h"
#include "dsl/netlist_builder.h"
#include "engine/rules/traits.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;
constexpr size_t kMaxWeight = 100'000;

bool is_used(const Rule& netlist, VariableId id) {
  bool used = definition_of(id, netlist.pattern) != nullptr || uses_in(netlist.pattern, id) != 0;
  for (const Condition& condition : netlist.conditions) {
    used |= condition.variable == id || uses_in(condition.ops, id) != 0;
    for_each_part(condition.expression,
                  [&](const Expression& part) { used |= part.variable == id; });
  }
  return used;
}

void add_alternative(NamedPattern& pattern, Rule netlist, std::span<const VariableId> interface,
                     const NetlistBuilder::Names& classes) {
  pattern.weight += 1 + netlist.pattern.size() + netlist.conditions.size();
  for_each_asked_pattern(netlist, [&](const NamedPattern& asked) {
    pattern.weight += asked.weight;
    pattern.depth = std::max(pattern.depth, asked.depth + 1);
  });
  if (pattern.alternatives.size() == kMaxAlternatives) {
    netlist.place.fail("a pattern has more than 1,024 alternatives");
  }
  if (pattern.weight > kMaxWeight || pattern.depth > kMaxRuleNesting) {
    netlist.place.fail("a pattern has more than 100,000 ops and conditions, or is 32 deep");
  }
  const auto results = interface.begin() + static_cast<ptrdiff_t>(pattern.parameters);
  pattern.alternatives.push_back(
      {std::move(netlist), {interface.begin(), results}, {results, interface.end()}, classes});
}

/// `text` is a block of statements, or a value, which is then the only result.
void compile_alternative(const Scope& scope, NamedPattern& pattern, const Syntax& declaration,
                         const Syntax& text, Odometer& chooser) {
  const auto parameters = std::span(declaration[0].children).subspan(1);
  const auto& results = declaration[1].children;
  Rule netlist{.name = pattern.name, .place = scope.place(text)};
  NetlistBuilder builder(scope, netlist, NetlistBuilder::Role::pattern, netlist.pattern, &chooser);
  std::vector<VariableId> interface;
  for (const Syntax& parameter : parameters) {
    const size_t known = builder.names.size();
    interface.push_back(builder.variable(parameter));
    if (builder.names.size() == known) scope.fail(parameter, "a parameter needs a name of its own");
  }
  if (text.kind == Kind::side) {
    for (const Syntax& result : results) interface.push_back(builder.variable(result));
    add_left_side(builder, text.children, interface);
  } else {
    if (pattern.results != 1) scope.fail(text, "a pattern of several results needs '{ ... }'");
    interface.push_back(builder.operand(text).variable);
    if (interface.back() == kNoVariable) scope.fail(text, "an alternative cannot be a literal");
    add_left_side(builder, {}, interface);
  }
  for (size_t i = 0; i < interface.size(); ++i) {
    if (is_used(netlist, interface[i]) || std::ranges::count(interface, interface[i]) > 1) continue;
    scope.fail(text, fmt::format("this alternative says nothing of '{}'",
                                 netlist.variables[interface[i]].name));
  }
  Rule typed = netlist;
  infer_types(typed, *scope.ops);
  add_alternative(pattern, std::move(netlist), interface, builder.classes);
}

}  // namespace

NamedPattern compile_pattern(const Scope& scope, const Syntax& syntax) {
  const auto texts = std::span(syntax.children).subspan(2);
  NamedPattern pattern{.name = std::string(syntax[0][0].text),
                       .parameters = syntax[0].children.size() - 1,
                       .results = syntax[1].children.size()};
  const auto is_block = [](const Syntax& text) { return text.kind == Kind::side; };
  if (pattern.results == 0 && !std::ranges::all_of(texts, is_block)) {
    pattern.results = 1;
    if (const auto block = std::ranges::find_if(texts, is_block); block != texts.end()) {
      scope.fail(*block, "name the result for this block, as in 'pattern p(x) -> (r) = ...'");
    }
  }
  for (const Syntax& text : texts) {
    for_each_combination(scope, text, [&](Odometer& chooser) {
      compile_alternative(scope, pattern, syntax, text, chooser);
    });
  }
  return pattern;
}

RuleFunction compile_function(const Scope& scope, const Syntax& syntax) {
  const auto parameters = std::span(syntax[0].children).subspan(1);
  RuleFunction function{parameters.size()};
  for_each_combination(scope, syntax[0], [&](Odometer& chooser) {
    Rule netlist{.place = scope.place(syntax)};
    NetlistBuilder builder(scope, netlist, NetlistBuilder::Role::result, netlist.made, &chooser);
    for (const Syntax& parameter : parameters) builder.add_parameter(parameter);
    Expression value = builder.expression(syntax[1]);
    function.cases.push_back({std::move(netlist.conditions), std::move(value)});
  });
  return function;
}

std::shared_ptr<const NamedPattern> compile_nameless_pattern(
    const Scope& scope, std::span<const std::string_view> names, const Syntax& statement) {
  auto pattern = std::make_shared<NamedPattern>(
      NamedPattern{.name = std::string(statement.text), .parameters = names.size()});
  for_each_combination(scope, statement, [&](Odometer& chooser) {
    Rule netlist{.name = pattern->name, .place = scope.place(statement)};
    NetlistBuilder builder(scope, netlist, NetlistBuilder::Role::pattern, netlist.pattern,
                           &chooser);
    std::vector<VariableId> interface;
    for (const std::string_view name : names) {
      interface.push_back(builder.names[name] = builder.new_variable(name, Variable::Kind::any));
    }
    add_left_side(builder, {&statement, 1}, interface);
    add_alternative(*pattern, std::move(netlist), interface, {});
  });
  return pattern;
}

}  // namespace graft
