#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace graft {

using Arcs = std::vector<std::pair<uint32_t, uint32_t>>;

/// The strong component of each vertex. An arc never leads to a component of a higher number.
std::vector<uint32_t> strong_components(uint32_t vertices, const Arcs& arcs);

}  // namespace graft
