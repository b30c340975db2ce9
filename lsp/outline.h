// The names that a rule file declares. An editor asks while the file is half written, so this reads
// only tokens and brackets, and never fails.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace graft::lsp {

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

}  // namespace graft::lsp
