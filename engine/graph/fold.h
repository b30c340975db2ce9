#pragma once

#include <optional>
#include <span>

#include "engine/graph/graph.h"

namespace graft {

/// The value of a pure op of one result on these immediates, its attributes among them. Nothing if
/// one is no number, or if the op would fault or works on addresses.
std::optional<Immediate> fold(const std::shared_ptr<const OpTable>& ops, Op op, Type result,
                              std::span<const Immediate> operands);

}  // namespace graft
