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
};

std::string sweep_table(const std::vector<SweepRow>& rows, bool header);
std::string sweep_csv(const std::vector<SweepRow>& rows, bool header);
std::string sweep_json(const std::vector<SweepRow>& rows);

}  // namespace graft::cli
