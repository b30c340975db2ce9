// All the names that one rule file can use, and where each is declared.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace graft::lsp {

// The names that a rule file declares. An editor asks while the file is half written, so this reads
// only tokens and brackets, and never fails.

/// All are views into the text.
struct OutlineEntry {
  std::string_view keyword;  // op, helper, class, table, pattern, phase, term or import
  std::string_view name;     // of an import: the set, or the path without its quotes
  std::string_view text;     // with the comment above it
};

/// Of a rule file, or of the contracts of the terms.
std::vector<OutlineEntry> declarations_in(std::string_view text);
/// Of a table of ops, which has one on each line.
std::vector<OutlineEntry> ops_in_table(std::string_view text);

/// The name that holds this offset or ends at it; empty in a comment or a string.
std::string_view name_at(std::string_view text, size_t offset);

/// For a name in a rule, an example or a body: where that block defines it, or else first uses it.
/// Nothing for the name of a call.
std::optional<std::string_view> local_definition(std::string_view text, std::string_view name);

struct DeclaringFile {
  std::string path;  // of a shipped file, its name in patterns/
  std::string_view text;
  bool is_shipped = false;
};

struct DeclaredName {
  OutlineEntry declaration;
  const DeclaringFile* file = nullptr;
};

class VisibleNames {
 public:
  /// The document must outlive this. Imports that cannot be read are left out.
  explicit VisibleNames(const Source& document);
  VisibleNames(const VisibleNames&) = delete;
  VisibleNames& operator=(const VisibleNames&) = delete;

  /// A name that hides another comes first. That of an import leads to the start of its file.
  const std::vector<DeclaredName>& all() const { return names_; }
  /// `name` is a view into the document. Null if nothing declares it.
  const DeclaredName* find(std::string_view name) const;

 private:
  const DeclaringFile* add_file(const DeclaringFile& file);
  const DeclaringFile* add_import(const DeclaringFile& from, std::string_view name);

  std::deque<Source> imported_;
  std::deque<DeclaringFile> files_;
  std::vector<DeclaredName> names_;
};

}  // namespace graft::lsp
