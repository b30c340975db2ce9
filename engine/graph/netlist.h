#pragma once

#include <span>
#include <string>

#include "engine/graph/graph.h"

namespace graft {

/// The nodes in the syntax of rules, one a line: "v7 = add(v5, 1)".
std::string netlist_text(const Graph& graph, std::span<const NodeId> ids, std::string_view indent);
/// Every node.
std::string netlist_text(const Graph& graph, std::string_view indent = "");

std::string netlist_name(const Graph& graph, Value value);

}  // namespace graft
