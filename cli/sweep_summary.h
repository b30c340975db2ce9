// What a sweep says about its rows as a whole.
#pragma once

#include <string>
#include <vector>

#include "cli/sweep_table.h"
#include "support/source.h"

namespace graft::cli {

/// Geometric means against the design that `baseline` names: an array, a variant or
/// `ARRAY/VARIANT`. If it is empty, against the first design. Throws a UsageError if there is no
/// such design.
std::vector<SweepMean> means_of(const std::vector<SweepRow>& rows, const std::string& baseline);

/// A line for each row whose II is higher than in the CSV of an earlier sweep. Throws an Error if
/// that has none of the rows.
std::vector<std::string> rises_over(const std::vector<SweepRow>& rows, const Source& saved);

}  // namespace graft::cli
