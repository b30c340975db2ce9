#pragma once

#include <string>
#include <vector>

namespace graft::cli {

/// One kernel on one array with one variant of the rules.
struct SweepRow {
  std::string kernel;
  std::string function;
  std::string arch;
  std::string variant;
  std::string error;  // if it is not empty, the figures mean nothing
  int ii = 0;
  int lower_bound = 0;
  bool optimal = false;
  uint64_t cycles = 0;  // 0 if no input gave a full run
  size_t ops_before = 0;
  size_t ops_after = 0;
  double area = 0;  // this and the next two are 0 unless they were asked for
  double utilisation = 0;
  double energy = 0;
  std::vector<std::string> unsound;  // the counterexample of each such rule that fired
};

/// One array with one variant, over the kernels that both it and the baseline compiled.
struct SweepMean {
  std::string design;
  std::string baseline;
  size_t kernels = 0;
  double ii = 0;  // as a share of the baseline's; 0 if no kernel has the figure
  double cycles = 0;
  double area = 0;
};

struct SweepColumns {
  bool header = true;
  bool costs = false;  // area, utilisation and energy
};

/// Quoted if need be, and never a formula to a spreadsheet.
std::string csv_cell(std::string text);

std::string sweep_table(const std::vector<SweepRow>& rows, SweepColumns columns);
std::string sweep_csv(const std::vector<SweepRow>& rows, SweepColumns columns);
std::string sweep_json(const std::vector<SweepRow>& rows, const std::vector<SweepMean>& means,
                       SweepColumns columns);
std::string means_table(const std::vector<SweepMean>& means);

}  // namespace graft::cli
