#pragma once

namespace graft::cli {

/// Sets malloc up for a short-lived process, to which fresh pages are slow to come.
void prepare_heap();

}  // namespace graft::cli
