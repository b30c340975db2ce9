#pragma once

#include <string>
#include <string_view>

#include "dialect/body_plan.h"

namespace graft::mlir {

/// Replaces `text` by the lines of the nodes in [begin, end). `indent` is that of the function.
/// A mapped graph must be written in one piece, because its lines are numbered.
void write_nodes(const BodyPlan& plan, NodeId begin, NodeId end, std::string_view indent,
                 std::string& text);

}  // namespace graft::mlir
