#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/source.h"

namespace graft::lsp {

/// As the protocol numbers them.
enum class Severity : uint8_t { error = 1, warning, information };

struct Diagnostic {
  Severity severity = Severity::error;
  size_t offset = 0;  // in the document; 0 for what concerns another file
  std::string message;
};

/// The first error in the file, if it has any. Takes milliseconds.
std::vector<Diagnostic> load_errors(const Source& document);

/// All that `graft check` says: each rule's verdict, and the faults with their counterexamples.
std::vector<Diagnostic> verdicts(const Source& document);

}  // namespace graft::lsp
