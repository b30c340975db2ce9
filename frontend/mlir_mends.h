// The upstream ops that MLIR 19 lowers wrongly, or not at all, written as ops that it lowers well.
#pragma once

#include <string>
#include <string_view>

namespace graft::frontend {

/// Whether the text may have such an op.
bool needs_mending(std::string_view text);

/// Takes the text as mlir-opt prints it in generic form, with its locations. `file` is for
/// messages.
std::string mended(const std::string& generic_text, const std::string& file);

}  // namespace graft::frontend
