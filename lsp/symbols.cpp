#include "lsp/symbols.h"

#include <algorithm>
#include <cassert>
#include <filesystem>
#include <span>

#include "dsl/load.h"
#include "support/embedded.h"
#include "support/error.h"
#include "support/text.h"

namespace graft::lsp {
namespace {

constexpr size_t kEnd = std::string_view::npos;
constexpr std::string_view kNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

bool is_name(std::string_view token) {
  return kNameCharacters.substr(0, 53).find(token[0]) != kEnd;
}

/// Names, numbers, strings and single signs.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const bool is_comment = text.starts_with("//") || text.starts_with("/*");
    size_t length = std::max<size_t>(text.find_first_not_of(kNameCharacters), 1);
    if (text.starts_with("//")) length = text.find_first_of("\r\n");
    if (text.starts_with("/*")) length = std::min(text.find("*/", 2), text.size()) + 2;
    if (text[0] == '"') length = std::min(text.find_first_of("\"\n", 1), text.size()) + 1;
    if (text.starts_with("=>") || text.starts_with("==")) length = 2;
    if (!is_comment && text[0] > ' ') tokens.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length, text.size()));
  }
  return tokens;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// Goes up from a place over the lines that are comments.
const char* start_of_comment(std::string_view text, const char* at) {
  std::string_view before(text.data(), at);
  while (before.ends_with('\n')) {
    const size_t start = before.substr(0, before.size() - 1).rfind('\n') + 1;
    if (!before.substr(start).starts_with("//")) break;
    before = before.substr(0, start);
  }
  return before.data() + before.size();
}

}  // namespace

std::vector<OutlineEntry> declarations_in(std::string_view text) {
  const std::vector<std::string_view> tokens = tokens_of(text);
  std::vector<OutlineEntry> found;
  bool is_open = false;
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1] : ";";
    // At the start of a line, a declaration also ends one whose bracket is not yet closed.
    const bool may_start = (depth <= 0 || token.data()[-1] == '\n') &&
                           (is_name(next) || (token == "import" && next[0] == '"'));
    if (may_start && is_one_of(token, {"op", "helper", "class", "table", "pattern", "function",
                                       "phase", "term", "import"})) {
      found.push_back({token,
                       next[0] == '"' ? next.substr(1, next.size() - 2) : next,
                       {start_of_comment(text, token.data()), token.data()}});
      is_open = true;
      depth = 0;
    }
    if (depth == 0 && token == "example") is_open = false;
    depth += is_one_of(token, {"(", "{"}) ? 1 : is_one_of(token, {")", "}"}) ? -1 : 0;
    if (is_open) found.back().text = {found.back().text.data(), token.data() + token.size()};
  }
  return found;
}

std::vector<OutlineEntry> ops_in_table(std::string_view text) {
  std::vector<OutlineEntry> found;
  for (const std::string_view line : split_at(text, "\n")) {
    if (is_name(line)) found.push_back({"op", line.substr(0, line.find(' ')), line});
  }
  return found;
}

std::string_view name_at(std::string_view text, size_t offset) {
  assert(offset <= text.size());
  const char* at = text.data() + offset;
  for (const std::string_view token : tokens_of(text)) {
    if (token.data() <= at && at <= token.data() + token.size() && is_name(token)) return token;
  }
  return {};
}

std::optional<std::string_view> local_definition(std::string_view text, std::string_view name) {
  const std::vector<std::string_view> tokens = tokens_of(text);
  const auto opens = [](std::string_view token) {
    return is_one_of(token, {"rule", "example", "op", "pattern", "function"});
  };
  const auto use = std::find_if(tokens.begin(), tokens.end(), [&](std::string_view token) {
    return token.data() == name.data();
  });
  const auto before = std::find_if(std::make_reverse_iterator(use), tokens.rend(), opens);
  if (use == tokens.end() || before == tokens.rend() || before.base() == use ||
      (use + 1 != tokens.end() && use[1] == "(")) {
    return {};
  }
  const std::span block(before.base() + 1, std::find_if(use, tokens.end(), opens));
  const auto arrow = std::find(block.begin(), block.end(), "=>");
  const auto defined_in = [&](auto first, auto last) -> std::optional<std::string_view> {
    for (auto token = first; token != last; ++token) {
      auto after = token + 1;
      while (last - after > 1 && *after == "," && is_name(after[1])) after += 2;
      if (*token == name && after != last && *after == "=") return *token;
    }
    return {};
  };
  // After the arrow, a name that is defined there means its new value.
  if (arrow != block.end() && arrow->data() < name.data()) {
    if (const auto anew = defined_in(arrow, block.end())) return anew;
  }
  if (const auto matched = defined_in(block.begin(), arrow)) return matched;
  return *std::find(block.begin(), block.end(), name);
}

VisibleNames::VisibleNames(const Source& document) {
  add_file({document.name, document.text});
  for (const EmbeddedFile& file : shipped_patterns()) {
    if (!file.name.ends_with(".rules")) add_file({std::string(file.name), file.text, true});
  }
}

const DeclaringFile* VisibleNames::add_file(const DeclaringFile& file) {
  constexpr size_t kMaxFiles = 256;
  for (const DeclaringFile& known : files_) {
    if (known.path == file.path) return &known;
  }
  if (files_.size() == kMaxFiles) return nullptr;
  const DeclaringFile& added = files_.emplace_back(file);
  const std::vector<OutlineEntry> declared =
      file.path.ends_with(".table") ? ops_in_table(file.text) : declarations_in(file.text);
  for (const OutlineEntry& declaration : declared) {
    if (declaration.keyword != "import") names_.push_back({declaration, &added});
  }
  for (const OutlineEntry& declaration : declared) {
    if (declaration.keyword != "import") continue;
    if (const DeclaringFile* imported = add_import(added, declaration.name)) {
      const std::string_view head = imported->text.substr(0, imported->text.find("\n\n"));
      names_.push_back({{declaration.keyword, declaration.name, head}, imported});
    }
  }
  return &added;
}

const DeclaringFile* VisibleNames::add_import(const DeclaringFile& from, std::string_view name) {
  for (const EmbeddedFile& file : shipped_patterns()) {
    if (file.name == std::string(name) + ".rules") {
      return add_file({std::string(file.name), file.text, true});
    }
  }
  const auto path = std::filesystem::path(from.path).replace_filename(name).lexically_normal();
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return nullptr;
  try {
    return add_file({path, imported_.emplace_back(read_source(path, kMaxRuleFileBytes)).text});
  } catch (const Error&) {
    return nullptr;  // the diagnostics say why
  }
}

const DeclaredName* VisibleNames::find(std::string_view name) const {
  assert(name.begin() >= files_[0].text.begin() && name.end() <= files_[0].text.end());
  // Phases and sets are never called, and may share a name with something that is.
  const std::string_view rest(name.data() + name.size(), files_[0].text.end());
  const bool is_called = rest.starts_with('(');
  const DeclaredName* first = nullptr;
  for (const DeclaredName& known : names_) {
    const OutlineEntry& declaration = known.declaration;
    if (declaration.name.data() == name.data()) return &known;
    const bool is_section = declaration.keyword == "phase" || declaration.keyword == "import";
    if (first == nullptr && declaration.name == name && !(is_called && is_section)) first = &known;
  }
  return first;
}

}  // namespace graft::lsp
