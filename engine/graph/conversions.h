// Which types each conversion goes between. The engine makes no other, and proofs rest on that.
#pragma once

#include <string_view>

#include "engine/graph/operation.h"

namespace graft {

constexpr bool is_conversion(Op op) { return op == Op::cast || op == Op::sext || op == Op::zext; }

/// Whether a cast with this word does what the word says, so that "trunc" narrows an integer. Other
/// conversions have the form of their OpInfo::converts.
bool is_well_formed_cast(std::string_view word, Type from, Type to);

/// False only for a node that is a conversion, and no such one.
bool is_well_formed(const Graph& graph, NodeId id);

}  // namespace graft
