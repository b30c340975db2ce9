#include <fmt/core.h>

#include <algorithm>

#include "dsl/netlist_builder.h"
#include "engine/match/plan.h"
#include "engine/rules/expression.h"
#include "engine/rules/term.h"
#include "support/nearest.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;
using Made = Expression::Kind;
constexpr size_t kMaxChain = 2 * kMaxRuleNesting + 1;
constexpr size_t kMaxInlinedParts = 1000;

struct BinaryOperator {
  std::string_view word;
  Made kind;
  int strength;
};

// As in C, except that the bit operators bind more tightly than the comparisons.
constexpr BinaryOperator kOperators[] = {
    {"||", Made::logical_or, 0}, {"&&", Made::logical_and, 1},
    {"==", Made::equal, 2},      {"!=", Made::not_equal, 2},
    {"<", Made::less, 2},        {"<=", Made::less_equal, 2},
    {">", Made::greater, 2},     {">=", Made::greater_equal, 2},
    {"|", Made::bit_or, 3},      {"^", Made::bit_xor, 4},
    {"&", Made::bit_and, 5},     {"<<", Made::shl, 6},
    {">>", Made::shr, 6},        {"+", Made::add, 7},
    {"-", Made::sub, 7},         {"*", Made::mul, 8},
    {"/", Made::div, 8},         {"%", Made::rem, 8}};

const BinaryOperator& operator_of(const Syntax& word) {
  return *std::ranges::find(kOperators, word.text, &BinaryOperator::word);
}

/// Splits at the last of the weakest operators, so that operators group to the left.
Expression chain(NetlistBuilder& builder, std::span<const Syntax> parts) {
  if (parts.size() == 1) return builder.expression(parts[0]);
  size_t split = 1;
  for (size_t i = 3; i < parts.size(); i += 2) {
    if (operator_of(parts[i]).strength <= operator_of(parts[split]).strength) split = i;
  }
  Expression made{.kind = operator_of(parts[split]).kind};
  made.inputs.push_back(chain(builder, parts.first(split)));
  made.inputs.push_back(chain(builder, parts.subspan(split + 1)));
  return made;
}

Expression with_arguments(Expression body, std::span<const Expression> arguments, size_t& parts) {
  if (body.kind == Made::variable) {
    for_each_part(arguments[body.variable], [&](const Expression&) { ++parts; });
    return parts > kMaxInlinedParts ? body : arguments[body.variable];
  }
  ++parts;
  for (Expression& input : body.inputs) input = with_arguments(std::move(input), arguments, parts);
  return body;
}

Expression callee(const Scope& scope, const Syntax& call) {
  const std::string_view name = call[0].text;
  Expression made{.kind = Made::term, .term = find_term(name)};
  const auto table = scope.table_named(name);
  // Here no op or class can be meant, so none hides a pattern.
  const Scope* owner = scope.patterns.contains(name)              ? &scope
                       : table == nullptr && made.term == nullptr ? scope.outer
                                                                  : nullptr;
  if (const auto pattern = owner != nullptr ? owner->pattern_named(name) : nullptr) {
    require_connected(*pattern, scope.place(call));
    made = {.kind = Made::pattern, .pattern = pattern};
  } else if (table != nullptr) {
    made = {.kind = Made::table, .table = table};
  } else if (made.term == nullptr) {
    std::vector<std::string> known = term_names();
    for (const Scope* each = &scope; each != nullptr; each = each->outer) {
      for (const auto& entry : each->tables) known.push_back(entry.first);
      for (const auto& entry : each->functions) known.push_back(entry.first);
    }
    if (scope.ops->find(name)) {
      scope.fail(call, fmt::format("'{}' is an op, but only terms, functions and operators compute "
                                   "here; match or make the op outside the expression",
                                   name));
    }
    scope.fail(call, fmt::format("unknown term '{}'{}", name, did_you_mean(name, known)));
  }
  const size_t arity = made.term != nullptr      ? made.term->arity
                       : made.pattern != nullptr ? made.pattern->parameters
                                                 : 1;
  scope.require_arity(call, arity, "argument");
  return made;
}

}  // namespace

/// Each branch of `?:` is an alternative, with the test or its negation as one more condition. So
/// neither the engine nor the prover meets a value that has two types.
Expression NetlistBuilder::branch(const Syntax& syntax) {
  const auto parts = std::span(syntax.children);
  const size_t taken = choose(parts.back(), 2);
  Expression test = chain(*this, parts.first(parts.size() - 1));
  if (taken == 1) test = {.kind = Made::logical_not, .inputs = {test}};
  rule_.conditions.push_back({.expression = std::move(test), .offset = syntax.offset});
  return expression(parts.back()[taken]);
}

Expression NetlistBuilder::inlined(const RuleFunction& function, const Syntax& call) {
  scope_.require_arity(call, function.parameters, "argument");
  std::vector<Expression> arguments;
  for (const Syntax& one : std::span(call.children).subspan(1))
    arguments.push_back(expression(one));
  const RuleFunction::Case& taken = function.cases[choose(call, function.cases.size())];
  size_t parts = 0;
  for (const Condition& condition : taken.conditions) {
    rule_.conditions.push_back(
        {.expression = with_arguments(condition.expression, arguments, parts),
         .offset = call.offset});
  }
  Expression value = with_arguments(taken.value, arguments, parts);
  if (parts > kMaxInlinedParts)
    scope_.fail(call, "written out, this call has more than 1,000 parts");
  return value;
}

Expression NetlistBuilder::expression(const Syntax& syntax) {
  if (const std::optional<Immediate> literal = scope_.literal(syntax)) return {.literal = *literal};
  switch (syntax.kind) {
    case Kind::name:
      return {.kind = Made::variable, .variable = bound(syntax)};
    case Kind::wire:
    case Kind::immediate:
    case Kind::computed:
      return expression(syntax[0]);
    case Kind::unary:
      if (syntax[0].text == "~") {
        return {.kind = Made::bit_xor,
                .inputs = {expression(syntax[1]), {.literal = Immediate::of_integer({}, -1)}}};
      }
      return {.kind = syntax[0].text == "-" ? Made::negate : Made::logical_not,
              .inputs = {expression(syntax[1])}};
    case Kind::chain:
      if (syntax.children.size() > kMaxChain)
        scope_.fail(syntax, "more than 32 operators in a row");
      if (syntax.children.back().kind == Kind::branches) return branch(syntax);
      return chain(*this, syntax.children);
    case Kind::call: {
      if (const auto* function = scope_.function_named(syntax[0].text)) {
        return inlined(*function, syntax);
      }
      Expression made = callee(scope_, syntax);
      if (made.pattern != nullptr && role_ != Role::pattern) {
        scope_.fail(syntax, "a pattern is asked before '=>'; name its answer with 'let'");
      }
      for (size_t i = 1; i < syntax.children.size(); ++i)
        made.inputs.push_back(expression(syntax[i]));
      return made;
    }
    default:
      scope_.fail(syntax, "expected a name, a number or a term");
  }
}

}  // namespace graft
