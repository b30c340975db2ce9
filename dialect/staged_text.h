// The body of a function in staged form. Its header and its stages are those of any function.
#pragma once

#include <string>
#include <string_view>

#include "dialect/outline.h"
#include "engine/graph/staged.h"

namespace graft::mlir {

/// Reads the ops of a sequencer, up to and with its `}`. Each stage has only its name so far, and
/// the types that its calls state.
Staged read_sequencer(Parser& in, const FunctionOutline& outline, Graph signature);

/// Puts the function that was read for a stage in its place. Throws if it does not suit the calls.
void define_stage(Staged& staged, size_t index, Stage stage);

/// The lines between the function's braces. `indent` is that of the function.
std::string sequencer_text(const Staged& staged, std::string_view indent);

}  // namespace graft::mlir
