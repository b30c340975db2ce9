// The report of `compile` and `map`, kept for people and as JSON at once.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "arch/mapper.h"
#include "arch/needs.h"
#include "cli/json.h"
#include "driver/placed.h"
#include "driver/staged.h"
#include "engine/rewrite/rewrite.h"
#include "frontend/reference.h"
#include "prover/fired.h"

namespace graft::cli {

/// "1 run", "2 runs".
std::string counted(size_t count, std::string_view noun);

/// `{"rule": ..., "phase": ..., "place": ..., "times": ...}` for each rule that fired.
Json fired_rules(const RewriteStats& stats);

/// The highest bound on the II of any loop.
int highest_bound(std::span<const LoopReport> loops);

/// The keys `needs` and `needs_units`.
Json::Members needs_json(const Needs& needs);

/// What happened to one function.
class Report {
 public:
  /// `what` follows the name in the heading: "mapped onto mesh_4x4".
  Report(const std::string& function, std::string_view what);

  void line(std::string_view label, std::string_view text);
  /// Fills lines with the items, separated by commas.
  void list(std::string_view label, const std::vector<std::string>& items);
  void key(std::string name, Json value) {
    members_.emplace_back(std::move(name), std::move(value));
  }

  /// Control flow has no gates, so for such input the text starts from its `lowered` count.
  void ops(size_t before, size_t after, std::optional<size_t> lowered = {});
  /// `remark` follows on the same line.
  void ii(const MapResult& result, std::string_view remark = {});
  /// In the place of `ii`, for staged form.
  void stages(const Staged& staged, std::span<const LoopReport> loops, const Array& array);
  /// A row for each.
  void loops(std::span<const LoopReport> loops);
  /// What a placement takes of the array, and the pace of its loops.
  void placed(const Graph& graph, const PlacedReport& placed);
  /// How often each rule fired.
  void rules(const RewriteStats& stats);
  /// What `graft check` says of the user's rules that fired.
  void verdicts(std::span<const prover::RuleCheck> checks);
  void needs(const Needs& needs);
  void aliasing(const Aliasing& assumed);
  /// The cycles of the first run, and what was checked. No `runs_file` means made-up inputs.
  void runs(const Graph& graph, bool on_array, std::span<const Outcome> outcomes,
            const std::string& runs_file);

  /// What gave the results that the runs were compared with.
  void reference(const Reference& reference);

  Json json() const { return Json::object(members_); }
  /// For several functions, the JSON has their list, and beside it their total ops and highest II.
  static std::string join(std::span<const Report> reports, bool json);

 private:
  std::string text_;
  Json::Members members_;
  size_t ops_before_ = 0;
  size_t ops_after_ = 0;
  Needs needs_;
  int ii_ = 0;
  int lower_bound_ = 0;
};

}  // namespace graft::cli
