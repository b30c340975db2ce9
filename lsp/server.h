// A language server for rule files. See docs/editors.md.
#pragma once

#include <functional>
#include <istream>
#include <string_view>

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

}  // namespace graft::lsp
