// A language server for rule files. See docs/editors.md.
#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace graft::lsp {

/// What the server asks of the program that runs it.
struct ServerHost {
  std::function<void(std::string_view)> send;  // gets whole messages, one at a time
  /// Gets the exit code on `exit`. A proof may still run, and only ending the process stops it.
  std::function<void(int)> exit;
  std::string_view version;
};

/// Answers messages until the client says `exit` or the input ends, and then waits for a running
/// proof. Returns the exit code, which is 0 only if `shutdown` came first.
int serve(std::istream& in, const ServerHost& host);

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
