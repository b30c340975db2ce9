// MLIR's types, attributes and aliases, whatever the dialect.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dialect/scanner.h"
#include "engine/graph/value.h"

namespace graft::mlir {

struct Attribute {
  std::string_view name;
  std::string_view value;  // empty for a unit attribute
  std::string_view whole;
  bool is_property = false;  // it stood in <{...}>
};

using Attributes = std::vector<Attribute>;

const Attribute* find_attribute(const Attributes& attributes, std::string_view name);

class Parser : public Scanner {
 public:
  using Scanner::Scanner;

  /// Puts a parser back where it was, after a look at another part of the text.
  class Detour {
   public:
    Detour(Parser& parser, const char* at) : parser_(parser), back_(parser.mark()) {
      parser.go_to({at, back_.line});
    }
    /// Goes to an attribute's value, through any alias.
    Detour(Parser& parser, const Attribute& attribute);
    Detour(const Detour&) = delete;
    Detour& operator=(const Detour&) = delete;
    ~Detour() { parser_.go_to(back_); }

   private:
    Parser& parser_;
    Mark back_;
  };

  /// Reads `#name = attribute` or `!name = type`.
  void alias_definition();
  /// What `#name` or `!name` stands for; empty if that is not defined.
  std::string_view alias(std::string_view name) const;

  /// The bytes that uses of aliases have stood for so far.
  size_t expanded() const { return expanded_; }

  /// A type, without the !neura.data around it.
  Type type();
  /// `(A, B)`, or a single type.
  void type_list(std::vector<Type>& types);
  /// Whether `type` has met !neura.data. The caller resets it.
  bool saw_predicated_type = false;

  /// Appends the entries of `{...}`, if that comes next.
  void attributes(Attributes& found, bool are_properties = false) {
    if (accept('{')) list('}', [&] { found.push_back(attribute(are_properties)); });
  }
  /// Skips an attribute's value and its type.
  std::string_view attribute_value();
  /// `loc(...)`; empty if that does not come next.
  std::string_view location() { return peek() == 'l' ? location_text() : std::string_view(); }

  /// `3 : i32`, `1.5 : f32`, `0x7FC00000 : f32` or `true`.
  Immediate number();
  /// A number whose type is stated elsewhere.
  Immediate number_of(Type type);

  /// Calls `item` at each entry of a value `[...]`.
  void list_value(const Attribute& attribute, const auto& item) {
    const Detour detour(*this, attribute);
    expect('[');
    list(']', item);
  }
  std::string_view string_value(const Attribute& attribute);
  int64_t integer_value(const Attribute& attribute, int64_t lowest, int64_t highest);
  /// The numbers of `array<i32: 1, 2>`.
  std::vector<int64_t> integers_value(const Attribute& attribute);

 private:
  /// Keeps the time linear, although each use of an alias reads it again.
  void count_expansion(const char* at, size_t bytes);
  Attribute attribute(bool is_property);
  std::string_view location_text();
  Type plain_type();
  Type other_type();
  std::string_view type_text();
  std::string_view digits();
  Immediate convert(std::string_view digits, Type type) const;

  std::unordered_map<std::string_view, std::string_view> aliases_;
  std::unordered_map<std::string_view, Type> types_;  // by their text, and by their aliases
  size_t expanded_ = 0;
};

}  // namespace graft::mlir
