// The reports of `compile` and `map`, and the parts of them that other commands have too.
#pragma once

#include "commands/compile.h"
#include "commands/report.h"

namespace graft::commands {

/// Starts with a line such as "fir: mapped onto mesh_4x4".
Report function_report(const Program& program, const Array& array);

/// Control flow has no gates, so for such input the text starts from its `lowered` count.
void add_ops(Report& report, size_t before, size_t after, size_t lowered);
/// How often each rule fired.
void add_rules(Report& report, const RewriteStats& stats);
/// What a placement takes of the array, and the pace of its loops.
void add_placement(Report& report, const Graph& graph, const PlacedReport& placed);
Report::Fields needs_fields(const Needs& needs);

/// What the length of a run is counted in: "cycle", "round" or "block".
std::string step_name(const Program& program);

class CompileReport {
 public:
  CompileReport(const Settings& settings, const Array& array)
      : settings_(settings), array_(array) {}

  void add_compiled(const Compiled& compiled, const Findings& findings,
                    const std::vector<prover::Judgement>& verdicts);
  void add_mapped(const Compiled& mapped, const std::vector<std::string>& never_acted);
  /// For several functions it also has their total ops and highest II.
  Report finish() const;

 private:
  /// Starts the report of a function, and counts it in the totals.
  Report& start(const Compiled& compiled);
  void add_hardware(Report& report, const Compiled& compiled) const;
  void add_needs(Report& report, const Program& program);
  void add_runs(Report& report, const Compiled& compiled,
                const std::vector<std::string>& never_acted) const;

  const Settings& settings_;
  const Array& array_;
  std::vector<Report> functions_;
  size_t ops_before_ = 0;
  size_t ops_after_ = 0;
  int ii_ = 0;
  int lower_bound_ = 0;
  bool is_optimal_ = true;
  Needs needs_;
};

}  // namespace graft::commands
