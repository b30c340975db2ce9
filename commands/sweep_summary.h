// The rows of a sweep, and what it says about them as a whole.
#pragma once

#include <string>
#include <vector>

#include "commands/report.h"
#include "commands/settings.h"
#include "driver/compile.h"
#include "support/source.h"

namespace graft::commands {

/// One kernel on one array with one variant of the rules.
struct SweepRow {
  std::string kernel;
  std::string function;
  std::string arch;
  std::string variant;
  std::string error;  // if it is not empty, the figures mean nothing
  int ii = 0;
  int lower_bound = 0;
  uint64_t cycles = 0;  // 0 if no input gave a full run
  size_t ops_before = 0;
  size_t ops_after = 0;
  bool has_idle_code = false;  // that no run reached
  uint64_t stall_cycles = 0;
  double useful_ops_per_cycle = 0;
  double utilisation = 0;  // the same for each tile
  std::pair<std::string, double> busiest_unit;
  LoopReport busiest_loop{.unroll = 0};
  double area = 0;  // this and the next two are 0 unless they were asked for
  double energy = 0;
  double microseconds = 0;
};

/// One array with one variant, over the kernels that both it and the baseline compiled.
struct SweepMean {
  std::string design;
  std::string baseline;
  size_t kernels = 0;
  double ii = 0;  // as a share of the baseline's; 0 if no kernel has the figure
  double cycles = 0;
  double time = 0;
  double area = 0;
};

/// Its text is a table, or CSV if the settings ask for that.
Report sweep_report(const Settings& settings, const std::vector<SweepRow>& rows,
                    const std::vector<SweepMean>& means);

/// Geometric means against the design that `baseline` names: an array, a variant or
/// `ARRAY/VARIANT`. If it is empty, against the first design. Throws a UsageError if there is no
/// such design.
std::vector<SweepMean> means_of(const std::vector<SweepRow>& rows, const std::string& baseline);

/// A line for each row whose II is higher than in the CSV of an earlier sweep. Throws an Error if
/// that has none of the rows.
std::vector<std::string> rises_over(const std::vector<SweepRow>& rows, const Source& saved);

}  // namespace graft::commands
