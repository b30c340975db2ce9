// A module of LLVM IR as text, cut into the things that it defines. That is enough to drop and edit
// parts of it without linking to one version of LLVM. The tools that read it later judge its
// syntax.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace graft::frontend {

using Tokens = std::vector<std::string_view>;
using TokenSpan = std::span<const std::string_view>;

Tokens tokens_of(std::string_view text);
/// The text from the first of these tokens to the last.
std::string_view text_of(TokenSpan tokens);
bool has_token(TokenSpan tokens, std::string_view token);
/// The index after the token at `at`, and after its partner if it is an opening bracket.
size_t after_group(TokenSpan tokens, size_t at);
/// The index after the type that starts at `at`.
size_t after_type(TokenSpan tokens, size_t at);
/// The parts between the commas that stand outside all brackets.
std::vector<TokenSpan> split_at_commas(TokenSpan tokens);

/// Replaces each token for which `edit` gives a text.
std::string edit_tokens(std::string_view text,
                        const std::function<std::optional<std::string>(std::string_view)>& edit);
/// Replaces each line by what `edit` gives for it.
std::string edit_lines(std::string_view text,
                       const std::function<std::string(std::string_view)>& edit);

/// `@"a b"` is `@a b`, which is how entities are named.
std::string plain_name(std::string_view token);
/// Text in quotes, with LLVM's escapes.
std::string quoted_for_llvm(std::string_view text);

struct Entity {
  enum class Kind : uint8_t { other, type, variable, declaration, definition, metadata };

  Kind kind = Kind::other;
  std::string name;  // with its sigil; empty for `other`
  std::string text;  // without comments
  uint32_t line = 0;

  /// Of a function or a variable: whether it is neither static nor inline.
  bool is_exported() const;
  /// Of a variable: whether it has an initial value, and stores may change it.
  bool is_mutable() const;
  /// An empty word makes it external.
  void set_linkage(std::string_view word);
};

/// The parts of a function's first line.
struct Signature {
  struct Parameter {
    std::string_view type;
    std::string_view name;  // empty if it has none
    Tokens attributes;

    bool is_pointer() const { return type == "ptr" || type.ends_with('*'); }
  };

  explicit Signature(const Entity& function);

  Tokens before;  // the linkage, calling convention and attributes of the result
  std::string_view result;
  std::vector<Parameter> parameters;
  size_t end = 0;  // the offset in the text after the parameters
};

struct IrModule {
  using Names = std::unordered_set<std::string>;

  explicit IrModule(std::string_view text);

  std::string text() const;
  Entity* find(std::string_view name);
  /// The functions, variables and metadata that these refer to, directly or not, and themselves.
  Names reachable_from(const std::vector<std::string>& roots) const;
  /// Drops every other function, variable and piece of metadata.
  void keep_only(const Names& names);
  /// Gives a new name, with its sigil, to each function and variable for which `rename` has one.
  void rename(const std::function<std::optional<std::string>(const Entity&)>& rename);

  std::vector<Entity> entities;
};

}  // namespace graft::frontend
