#include "lsp/symbols.h"

#include <cassert>
#include <filesystem>

#include "dsl/load.h"
#include "support/embedded.h"
#include "support/error.h"

namespace graft::lsp {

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
