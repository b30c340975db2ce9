// The attributes of mapped and placed form: mapping_info on the function, and mapping_locs on each
// op. Placed form has no times, and an `ii` of 0.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "dialect/statement.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft::mlir {

/// A mapping that has no placements or routes yet.
Mapping read_mapping_info(Parser& in, const Attribute& info, Form form);
Placement read_placement(Parser& in, const Statement& statement, const Mapping& mapping);
std::vector<Hop> read_hops(Parser& in, const Statement& move, int ii);

std::string mapping_info_text(const Mapping& mapping);
std::string placement_text(const Placement& placement, int ii);
std::string hops_text(std::span<const Hop> hops, int ii);

}  // namespace graft::mlir
