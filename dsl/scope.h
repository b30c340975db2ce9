#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "dsl/syntax.h"
#include "engine/rules/rule.h"

namespace graft {

/// The names that the rule files read so far have declared, and the file that is being read.
struct Scope {
  std::shared_ptr<OpTable> ops = std::make_shared<OpTable>(*OpTable::shipped());
  std::map<std::string, std::vector<Op>, std::less<>> classes;
  std::map<std::string, std::shared_ptr<const KeywordTable>, std::less<>> tables;
  std::shared_ptr<const Source> source;

  Place place(const Syntax& syntax) const { return {source, syntax.offset}; }
  [[noreturn]] void fail(const Syntax& syntax, std::string_view message) const {
    source->fail(syntax.offset, message);
  }

  /// The op of this name, or the members of the class.
  std::vector<Op> ops_named(const Syntax& name) const;
  Type type_named(const Syntax& name) const;
  /// A number, a string, true or false, perhaps with `#` or a type; otherwise nothing.
  std::optional<Immediate> literal(const Syntax& syntax) const;
};

}  // namespace graft
