#include "frontend/ir_module.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "dialect/scanner.h"

namespace graft::frontend {
namespace {

using Kind = Entity::Kind;

bool is_name_char(char c) { return mlir::is_word_char(c) || c == '-' || c == '+'; }
bool is_sigil(char c) { return c == '@' || c == '%' || c == '!' || c == '#' || c == '^'; }
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// +1 for an opening bracket, -1 for a closing one.
int nesting_of(std::string_view token) {
  if (token.size() != 1) return 0;
  if (std::string_view("([{<").find(token[0]) != std::string_view::npos) return 1;
  return std::string_view(")]}>").find(token[0]) != std::string_view::npos ? -1 : 0;
}

/// Takes the next token, comment or line break from `rest`. Empty at the end.
std::string_view take_token(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r"), rest.size()));
  if (rest.empty()) return rest;
  size_t end = is_sigil(rest[0]) || rest.starts_with("c\"") || rest.starts_with("$\"") ? 1 : 0;
  if (rest[0] == ';') {
    end = rest.find('\n');
  } else if (end < rest.size() && rest[end] == '"') {
    end = std::min(rest.find('"', end + 1), rest.size() - 1) + 1;
  } else {
    while (end < rest.size() && is_name_char(rest[end])) ++end;
  }
  const std::string_view token = rest.substr(0, std::max<size_t>(end, 1));
  rest.remove_prefix(token.size());
  return token;
}

Kind kind_started_by(std::string_view token) {
  if (token == "define") return Kind::definition;
  if (token == "declare") return Kind::declaration;
  if (token[0] == '@') return Kind::variable;
  if (token[0] == '%') return Kind::type;
  return token[0] == '!' ? Kind::metadata : Kind::other;
}

bool starts_entity(std::string_view token, std::string_view rest) {
  if (is_one_of(token, {"define", "declare", "attributes", "target", "source_filename", "module",
                        "uselistorder"})) {
    return take_token(rest) != "(";  // target("...") is a type
  }
  return (token[0] == '$' || (is_sigil(token[0]) && token[0] != '#')) && take_token(rest) == "=";
}

bool is_linkage(std::string_view word) {
  return is_one_of(word, {"private", "internal", "available_externally", "linkonce", "linkonce_odr",
                          "weak", "weak_odr", "common"});
}

/// The words that stand where linkage and visibility may.
Tokens leading_words(const Entity& entity) {
  std::string_view rest = entity.text;
  take_token(rest);
  if (entity.kind == Kind::variable) take_token(rest);
  Tokens words;
  while (words.empty() || mlir::is_letter(words.back()[0]) || words.back() == "(" ||
         words.back() == ")") {
    const std::string_view word = take_token(rest);
    if (word.empty()) break;
    words.push_back(word);
    if (is_one_of(word, {"global", "constant", "alias"})) break;
  }
  return words;
}

bool starts_type(std::string_view token) {
  const bool is_integer = token.size() > 1 && token[0] == 'i' && mlir::is_digit(token[1]);
  return is_integer || token[0] == '%' || (nesting_of(token) > 0 && token != "(") ||
         is_one_of(token, {"void", "ptr", "half", "bfloat", "float", "double", "x86_fp80", "fp128",
                           "metadata", "token"});
}

}  // namespace

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  for (std::string_view token; !(token = take_token(text)).empty();) {
    if (token != "\n" && token[0] != ';') tokens.push_back(token);
  }
  return tokens;
}

std::string_view text_of(TokenSpan tokens) {
  if (tokens.empty()) return {};
  return {tokens.front().data(), tokens.back().data() + tokens.back().size()};
}

bool has_token(TokenSpan tokens, std::string_view token) {
  return std::find(tokens.begin(), tokens.end(), token) != tokens.end();
}

size_t after_group(TokenSpan tokens, size_t at) {
  for (int depth = 0; at < tokens.size();) {
    if ((depth += nesting_of(tokens[at++])) <= 0) break;
  }
  return at;
}

size_t after_type(TokenSpan tokens, size_t at) {
  at = after_group(tokens, at);
  while (at < tokens.size() && is_one_of(tokens[at], {"*", "(", "addrspace"})) {
    at = after_group(tokens, at);
  }
  return at;
}

std::vector<TokenSpan> split_at_commas(TokenSpan tokens) {
  std::vector<TokenSpan> parts;
  for (size_t start = 0, end = 0; start < tokens.size(); start = ++end) {
    while (end < tokens.size() && tokens[end] != ",") end = after_group(tokens, end);
    if (end > start) parts.push_back(tokens.subspan(start, end - start));
  }
  return parts;
}

std::string edit_tokens(std::string_view text,
                        const std::function<std::optional<std::string>(std::string_view)>& edit) {
  std::string edited;
  const char* copied = text.data();
  for (std::string_view token; !(token = take_token(text)).empty();) {
    if (const std::optional<std::string> other = edit(token)) {
      edited.append(copied, token.data()).append(*other);
      copied = text.data();
    }
  }
  return edited.append(copied, text.data());
}

std::string edit_lines(std::string_view text,
                       const std::function<std::string(std::string_view)>& edit) {
  std::string edited;
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    edited += edit(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return edited + edit(text);
}

std::string plain_name(std::string_view token) {
  if (token.size() < 3 || token[1] != '"' || token[0] == '!') return std::string(token);
  return token[0] + mlir::unescape(token.substr(2, token.size() - 3));
}

std::string quoted_for_llvm(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
    quoted += is_plain ? std::string(1, c) : fmt::format("\\{:02X}", static_cast<uint8_t>(c));
  }
  return quoted + '"';
}

bool Entity::is_exported() const {
  const Tokens words = leading_words(*this);
  return words.empty() || !is_linkage(words[0]) || words[0].starts_with("weak") ||
         words[0] == "common";
}

bool Entity::is_mutable() const {
  const Tokens words = leading_words(*this);
  return kind == Kind::variable && has_token(words, "global") && !has_token(words, "external") &&
         !has_token(words, "extern_weak");
}

void Entity::set_linkage(std::string_view word) {
  const Tokens words = leading_words(*this);
  const auto kept = std::find_if(words.begin(), words.end(), [](std::string_view each) {
    return !is_linkage(each) && !is_one_of(each, {"dso_local", "hidden", "protected"});
  });
  if (kept == words.end()) return;
  text.replace(static_cast<size_t>(words[0].data() - text.data()),
               static_cast<size_t>(kept->data() - words[0].data()),
               fmt::format("{} ", word.empty() ? "dso_local" : word));
}

Signature::Signature(const Entity& function) {
  Tokens tokens;
  std::string_view rest = function.text;
  size_t name = 0;
  for (int depth = 0; name == 0 || tokens.size() == name + 1 || depth > 0;) {
    const std::string_view token = take_token(rest);
    if (token.empty()) return;
    if (token == "\n") continue;
    if (name == 0 && token[0] == '@') name = tokens.size();
    depth += nesting_of(tokens.emplace_back(token));
  }
  end = static_cast<size_t>(rest.data() - function.text.data());
  const TokenSpan all = tokens;
  size_t type = 1;
  while (type < name && !starts_type(tokens[type])) type = after_group(all, type);
  type = std::min(type, name);
  before.assign(tokens.begin() + 1, tokens.begin() + static_cast<ptrdiff_t>(type));
  result = text_of(all.subspan(type, name - type));
  if (tokens.size() < name + 3) return;
  for (TokenSpan part : split_at_commas(all.subspan(name + 2, tokens.size() - name - 3))) {
    Parameter& parameter = parameters.emplace_back();
    parameter.type = text_of(part.first(after_type(part, 0)));
    part = part.subspan(after_type(part, 0));
    if (!part.empty() && part.back()[0] == '%') parameter.name = part.back();
    parameter.attributes.assign(part.begin(), part.end() - (parameter.name.empty() ? 0 : 1));
  }
}

IrModule::IrModule(std::string_view text) {
  uint32_t line = 1;
  int depth = 0;
  entities.emplace_back();
  const char* copied = text.data();
  for (std::string_view token; !(token = take_token(text)).empty();) {
    const bool is_comment = token[0] == ';';
    if (is_comment || (depth == 0 && starts_entity(token, text))) {
      entities.back().text.append(copied, token.data());
      copied = is_comment ? text.data() : token.data();
      if (is_comment) continue;
      entities.push_back({.kind = kind_started_by(token), .line = line});
    }
    Entity& entity = entities.back();
    const bool is_function = entity.kind == Kind::definition || entity.kind == Kind::declaration;
    if (entity.name.empty() && entity.kind != Kind::other && (!is_function || token[0] == '@')) {
      entity.name = plain_name(token);
    }
    depth = std::max(depth + nesting_of(token), 0);
    line += token == "\n" ? 1 : 0;
  }
  entities.back().text.append(copied, text.data());
  for (Entity& entity : entities) entity.text.erase(entity.text.find_last_not_of(" \t\r\n") + 1);
}

std::string IrModule::text() const {
  std::string all;
  for (const Entity& entity : entities) all.append(entity.text).append("\n");
  return all;
}

Entity* IrModule::find(std::string_view name) {
  const auto found = std::find_if(entities.begin(), entities.end(),
                                  [&](const Entity& entity) { return entity.name == name; });
  return found == entities.end() ? nullptr : &*found;
}

IrModule::Names IrModule::reachable_from(const std::vector<std::string>& roots) const {
  std::unordered_map<std::string_view, const Entity*> by_name;
  for (const Entity& entity : entities) by_name.emplace(entity.name, &entity);
  Names reached(roots.begin(), roots.end());
  for (std::vector<std::string> pending = roots; !pending.empty();) {
    const auto found = by_name.find(pending.back());
    pending.pop_back();
    if (found == by_name.end()) continue;
    std::string_view rest = found->second->text;
    for (std::string_view token; !(token = take_token(rest)).empty();) {
      const bool refers =
          token[0] == '@' || (token[0] == '!' && token.size() > 1 && mlir::is_digit(token[1]));
      if (refers && reached.insert(plain_name(token)).second) pending.push_back(plain_name(token));
    }
  }
  return reached;
}

void IrModule::keep_only(const Names& names) {
  std::erase_if(entities, [&](const Entity& entity) {
    return entity.kind != Kind::other && entity.kind != Kind::type && !names.contains(entity.name);
  });
}

void IrModule::rename(const std::function<std::optional<std::string>(const Entity&)>& rename) {
  std::unordered_map<std::string, std::string> spellings;
  for (Entity& entity : entities) {
    if (!entity.name.starts_with('@')) continue;
    if (std::optional<std::string> name = rename(entity)) {
      spellings[entity.name] = '@' + quoted_for_llvm(std::string_view(*name).substr(1));
      entity.name = std::move(*name);
    }
  }
  if (spellings.empty()) return;
  for (Entity& entity : entities) {
    entity.text = edit_tokens(entity.text, [&](std::string_view token) {
      const auto found = token[0] == '@' ? spellings.find(plain_name(token)) : spellings.end();
      return found == spellings.end() ? std::nullopt : std::optional(found->second);
    });
  }
}

}  // namespace graft::frontend
