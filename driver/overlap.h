// What a function assumes of its arrays: how a user changes that, and what it costs.
#pragma once

#include <optional>
#include <vector>

#include "driver/compile.h"

namespace graft {

/// What the user says of array arguments. Without a word, the input's own language decides.
enum class AliasChoice : uint8_t { as_written, may_alias, no_alias };

/// From then on the function's text records what is assumed. Throws an Error for `may_alias` if the
/// function was already compiled for arrays that are apart.
void choose_aliasing(Function& function, AliasChoice choice);

/// Throws an Error unless a mapping that was made on no recorded assumption keeps in order the
/// accesses that can now meet.
void require_memory_order(const Graph& graph, const Mapping& mapping);

/// The result that the function would have if some arguments were `restrict`.
struct OverlapCost {
  std::vector<size_t> arguments;
  int ii = 0;
  uint64_t cycles = 0;  // of the first run; 0 if that is not known
};

/// Compiles the input again for that. Gives nothing unless II falls, or the cycles of staged form.
std::optional<OverlapCost> overlap_cost(Graph input, const Compiled& compiled,
                                        const Rulebook& rules, const Array& array,
                                        CompileOptions options);

}  // namespace graft
