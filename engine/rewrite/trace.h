#pragma once

#include "engine/rewrite/patch.h"
#include "engine/rewrite/rewrite.h"

namespace graft {

/// A patch that is not yet committed, as text.
RewriteEvent describe_patch(const Graph& graph, PatchRef patch, const Rule& rule);

}  // namespace graft
