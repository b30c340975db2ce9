#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "dsl/syntax.h"
#include "engine/rules/rule.h"

namespace graft {

/// What the name of an op or of a class stands for.
struct OpClass {
  std::vector<Op> ops;
  uint8_t properties = 0;  // as in OpForm
};

/// `function NAME(parameters) = value`. Its expressions have the parameters as their variables.
struct RuleFunction {
  /// One for each way through its `?:`.
  struct Case {
    std::vector<Condition> conditions;
    Expression value;
  };

  size_t parameters = 0;
  std::vector<Case> cases;
};

/// The names that the rule files read so far have declared, and the file that is being read.
struct Scope {
  std::shared_ptr<OpTable> ops = std::make_shared<OpTable>(*OpTable::shipped());
  std::map<std::string, OpClass, std::less<>> classes;
  std::map<std::string, std::shared_ptr<const NamedPattern>, std::less<>> patterns;
  std::map<std::string, std::shared_ptr<const KeywordTable>, std::less<>> tables;
  std::map<std::string, RuleFunction, std::less<>> functions;
  std::map<std::string, std::vector<std::shared_ptr<const Rule>>, std::less<>> phases;
  /// The scope of the shipped sets, whose names users can use, or hide with their own.
  const Scope* outer = nullptr;
  std::shared_ptr<const Source> source;

  bool is_shipped() const { return outer == nullptr; }
  Place place(const Syntax& syntax) const { return {source, syntax.offset}; }
  [[noreturn]] void fail(const Syntax& syntax, std::string_view message) const {
    source->fail(syntax.offset, message);
  }
  void require_arity(const Syntax& call, size_t arity, std::string_view noun) const;

  /// An op is a class of one.
  OpClass class_named(const Syntax& name) const;
  /// Null if there is none, or if an op or a class hides it.
  std::shared_ptr<const NamedPattern> pattern_named(std::string_view name) const;
  /// Null if there is none.
  std::shared_ptr<const KeywordTable> table_named(std::string_view name) const;
  /// Null if there is none, or if a pattern or a table hides it.
  const RuleFunction* function_named(std::string_view name) const;
  Type type_named(const Syntax& name) const;
  /// A number, a string, inf, true or false, perhaps with `#` or a type; otherwise nothing.
  std::optional<Immediate> literal(const Syntax& syntax) const;

  /// Counts from the last call, so that a file of many examples is not read again for each.
  uint32_t line_of(size_t offset) const;
  mutable Place counted_to;
  mutable uint32_t counted_lines = 1;

  mutable size_t further_alternatives = 0;  // that named patterns have added so far
};

}  // namespace graft
