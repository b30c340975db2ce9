#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/module.h"
#include "dialect/outline.h"

namespace graft::mlir {

/// Reads the ops of a function, up to and with its `}`. The graph has its signature and arrays
/// already, and its form if `form_is_stated`. A mapping, if there is one, is filled in.
void read_body(Parser& in, const FunctionOutline& outline, bool form_is_stated,
               const ReadOptions& options, Function& function);

// Neura's pattern miner wraps ops in the region of a `neura.fused_op`.

/// Records the region that gave the nodes from `first` on, unless it is like an earlier one.
void note_fused_pattern(const Graph& graph, NodeId first, std::span<const Value> results,
                        std::string_view pattern_name, std::vector<FusedPattern>& patterns);

// The body of a function in staged form. Its header and its stages are those of any function.

/// Reads the ops of a sequencer, up to and with its `}`. Each stage has only its name so far, and
/// the types that its calls state.
Staged read_sequencer(Parser& in, const FunctionOutline& outline, Graph signature);

/// Puts the function that was read for a stage in its place. Throws if it does not suit the calls.
void define_stage(Staged& staged, size_t index, Stage stage);

/// The lines between the function's braces. `indent` is that of the function.
std::string sequencer_text(const Staged& staged, std::string_view indent);

}  // namespace graft::mlir
