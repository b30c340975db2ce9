#include "dsl/scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/nearest.h"
#include "support/text.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;

std::optional<Immediate> parse_number(std::string_view text) {
  if (const auto integer = to_number<int64_t>(text)) return Immediate::of_integer({}, *integer);
  const auto bits = text.starts_with("0x") ? to_number<uint64_t>(text.substr(2), 16) : std::nullopt;
  if (bits) return Immediate::of_integer({}, static_cast<int64_t>(*bits));
  const auto real = to_number<double>(text);
  if (!real || text.find_first_of(".e") == std::string_view::npos) return {};
  return Immediate::of_float({}, *real);
}

}  // namespace

void Scope::require_arity(const Syntax& call, size_t arity, std::string_view noun) const {
  const size_t given = call.children.size() - 1;
  if (given == arity) return;
  fail(call, fmt::format("{} takes {}, not {}", call[0].text, counted(arity, noun), given));
}

OpClass Scope::class_named(const Syntax& name) const {
  if (const auto found = classes.find(name.text); found != classes.end()) return found->second;
  if (name.text == "prev") return {{Op::prev}};
  // The shipped sets do not see the ops of users, which may have taken a name that yields.
  const OpTable& visible = is_shipped() ? *OpTable::shipped() : *ops;
  if (const std::optional<Op> op = visible.find(name.text)) return {{*op}};
  if (outer != nullptr && outer->classes.contains(name.text)) return outer->class_named(name);
  if (pattern_named(name.text) != nullptr) {
    fail(name, fmt::format("'{}' is a pattern, which can only be matched, before '=>'", name.text));
  }
  if (name.text == "reserve" || name.text == "ctrl_mov" || name.text == "data_mov") {
    fail(name, fmt::format("rules never see {}; write 'prev x' for the x of the round before",
                           name.text));
  }
  std::vector<std::string> known = ops->names();
  for (const auto& entry : classes) known.push_back(entry.first);
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    for (const auto& entry : scope->patterns) known.push_back(entry.first);
  }
  fail(name, fmt::format("unknown op '{}'{}", name.text, did_you_mean(name.text, known)));
}

std::shared_ptr<const NamedPattern> Scope::pattern_named(std::string_view name) const {
  if (const auto found = patterns.find(name); found != patterns.end()) return found->second;
  if (outer == nullptr || classes.contains(name)) return nullptr;
  return outer->pattern_named(name);
}

std::shared_ptr<const KeywordTable> Scope::table_named(std::string_view name) const {
  if (const auto found = tables.find(name); found != tables.end()) return found->second;
  return outer != nullptr ? outer->table_named(name) : nullptr;
}

const RuleFunction* Scope::function_named(std::string_view name) const {
  if (const auto found = functions.find(name); found != functions.end()) return &found->second;
  if (outer == nullptr || patterns.contains(name) || tables.contains(name)) return nullptr;
  return outer->function_named(name);
}

uint32_t Scope::line_of(size_t offset) const {
  if (counted_to.source != source) {
    counted_to = {source, 0};
    counted_lines = 1;
  }
  const char* text = source->text.data();
  const auto [from, to] = std::minmax(counted_to.offset, offset);
  const auto between = static_cast<uint32_t>(std::count(text + from, text + to, '\n'));
  counted_lines = offset == to ? counted_lines + between : counted_lines - between;
  counted_to.offset = offset;
  return counted_lines;
}

Type Scope::type_named(const Syntax& name) const {
  const Type type = name.text == "ptr" ? Type::pointer() : Type::parse(name.text);
  if (type.kind() == Type::Kind::opaque) {
    fail(name, fmt::format("unknown type '{}'; the types are i1 to i64, index, f32, f64 and ptr",
                           name.text));
  }
  return type;
}

std::optional<Immediate> Scope::literal(const Syntax& syntax) const {
  switch (syntax.kind) {
    case Kind::immediate:
      return literal(syntax[0]);
    case Kind::string:
      return Immediate::of_keyword(Symbol(syntax.text.substr(1, syntax.text.size() - 2)));
    case Kind::unary: {
      const std::optional<Immediate> inner =
          syntax[0].text == "-" ? literal(syntax[1]) : std::nullopt;
      if (!inner || inner->kind != Immediate::Kind::floating) return {};
      return Immediate::of_float(inner->type, -inner->floating());
    }
    case Kind::name:
      if (syntax.text == "inf") return Immediate::of_float({}, HUGE_VAL);
      if (syntax.text != "true" && syntax.text != "false") return {};
      return Immediate::of_boolean(syntax.text == "true");
    case Kind::number:
      if (const std::optional<Immediate> number = parse_number(syntax.text)) return number;
      fail(syntax, fmt::format("'{}' is not a number that fits 64 bits", syntax.text));
    case Kind::typed: {
      const std::optional<Immediate> untyped = literal(syntax[0]);
      if (!untyped) return {};
      const Type type = type_named(syntax[1]);
      if (untyped->as(type).type != type) fail(syntax, "this is no value of type " + type.text());
      return untyped->as(type);
    }
    default:
      return {};
  }
}

}  // namespace graft
