// All the names that one rule file can use, and where each is declared.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "lsp/outline.h"
#include "support/source.h"

namespace graft::lsp {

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
