// A language server for rule files. See docs/editors.md.
#pragma once

#include <functional>
#include <istream>
#include <string_view>

namespace graft::lsp {

/// Answers messages until the client says `exit` or the input ends. `send` gets whole messages, one
/// at a time. Returns the exit code, which is 0 only if `shutdown` came first.
int serve(std::istream& in, const std::function<void(std::string_view)>& send,
          std::string_view version);

}  // namespace graft::lsp
