#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "dsl/compile.h"
#include "engine/rules/op_class.h"
#include "support/nearest.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;

/// Whether a user's declaration would take the name of an op that does not give way.
bool is_taken(const Scope& scope, const std::string& name) {
  const std::optional<Op> known = scope.ops->find(name);
  if (!known || scope.is_shipped() || (*scope.ops)[*known].yields) return false;
  const auto shipped = scope.outer->classes.find(name);
  return shipped == scope.outer->classes.end() || shipped->second.ops != std::vector{*known};
}

void enter_class(Scope& scope, const std::string& name, OpClass members) {
  scope.patterns.erase(name);
  scope.classes[name] = std::move(members);
}

OpClass class_with(const Scope& scope, const Syntax& property) {
  const std::vector<std::string> names = property_names();
  const auto found = std::ranges::find(names, property[0].text);
  if (found == names.end()) {
    scope.fail(property, fmt::format("unknown property '{}'{}", property[0].text,
                                     did_you_mean(property[0].text, names)));
  }
  const auto bit = static_cast<uint8_t>(1U << (found - names.begin()));
  return {members_of({.properties = bit}, *scope.ops), bit};
}

void declare_class(Scope& scope, const Syntax& item) {
  const std::string name(item[0].text);
  if (is_taken(scope, name)) scope.fail(item[0], "an op already has this name");
  OpClass made;
  for (const Syntax& member : std::span(item.children).subspan(1)) {
    const OpClass part =
        member.kind == Kind::property ? class_with(scope, member) : scope.class_named(member);
    made.properties |= part.properties;
    for (const Op op : part.ops) {
      if (std::ranges::count(made.ops, op) == 0) made.ops.push_back(op);
      if (item.children.size() > 2 && (op == Op::prev || (*scope.ops)[op].results != 1)) {
        scope.fail(member, "prev and ops of several results cannot be in a class");
      }
    }
  }
  enter_class(scope, name, std::move(made));
}

void declare_table(Scope& scope, const Syntax& item) {
  auto table = std::make_shared<KeywordTable>();
  table->name = item[0].text;
  for (size_t i = 1; i < item.children.size(); i += 2) {
    table->entries.emplace_back(scope.literal(item[i]).value().keyword(),
                                scope.literal(item[i + 1]).value().keyword());
  }
  scope.tables[table->name] = table;
}

void require_free(const Scope& scope, const Syntax& place, const std::string& name) {
  static const std::set<std::string> kReserved{"prev", "reserve", "ctrl_mov", "data_mov", "yield"};
  if (is_taken(scope, name) || kReserved.contains(name)) {
    scope.fail(place, fmt::format("there is already an op named '{}'", name));
  }
}

void declare_pattern(Scope& scope, const Syntax& item) {
  const auto pattern = std::make_shared<const NamedPattern>(compile_pattern(scope, item));
  require_free(scope, item[0], pattern->name);
  scope.classes.erase(pattern->name);
  scope.patterns[pattern->name] = pattern;
}

bool means_the_same(const OpInfo& a, const OpInfo& b) {
  if (a.body.empty()) return !a.table.empty() && a.table == b.table;
  bool same = a.body == b.body && a.results == b.results && a.units == b.units &&
              std::ranges::equal(a.slots, b.slots, {}, &Slot::folds, &Slot::folds);
  for (size_t i = 0; same && i < a.results; ++i) same = a.output(i) == b.output(i);
  return same;
}

void declare_op(Scope& scope, const Syntax& item) {
  OpInfo info = compile_op(scope, item);
  const std::string name = info.name;
  // Two files may define an op alike, so that each works alone.
  const std::optional<Op> known = scope.ops->find(name);
  if (known && means_the_same((*scope.ops)[*known], info)) return;
  require_free(scope, item[0], name);
  // As a class of one, the name keeps its meaning in this scope whatever the other declares.
  enter_class(scope, name, {{scope.ops->add(std::move(info))}});
}

}  // namespace

void declare(Scope& scope, const Syntax& syntax) {
  if (syntax.kind == Kind::version) {
    if (syntax[0].text != "1") scope.fail(syntax[0], "this graft reads rule files of version 1");
  } else if (syntax.kind == Kind::op_class) {
    declare_class(scope, syntax);
  } else if (syntax.kind == Kind::table) {
    declare_table(scope, syntax);
  } else if (syntax.kind == Kind::pattern) {
    declare_pattern(scope, syntax);
  } else if (syntax.kind == Kind::function) {
    scope.functions[std::string(syntax[0][0].text)] = compile_function(scope, syntax);
  } else {
    declare_op(scope, syntax);
  }
}

}  // namespace graft
