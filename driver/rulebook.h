#pragma once

#include <span>
#include <string>
#include <vector>

#include "driver/pipeline.h"
#include "dsl/load.h"
#include "engine/rewrite/rewrite.h"
#include "prover/check.h"

namespace graft {

/// Whether the rule makes an op that has a body.
bool is_fusion(const Rule& rule, const OpTable& ops);

/// The rules that `compile` chooses from: those that the pipeline names, and the user's. Loaded
/// once, and then safe to share between threads.
class Rulebook {
 public:
  /// Rules for one place at a time, and those that clean up after each.
  struct MoveRules {
    Phase rules;
    Phase then;
  };

  /// `user_rules` are files or shipped sets that always apply. `pipeline` is a file, or empty for
  /// the shipped one. `more` counts as one more of the user's files.
  explicit Rulebook(std::span<const std::string> user_rules = {}, bool default_rules = true,
                    const std::string& pipeline = {}, const Source& more = {});
  /// Reads graphs with these ops.
  std::shared_ptr<const OpTable> ops() const { return ops_; }
  const Pipeline& pipeline() const { return pipeline_; }

  /// The pipeline's sets in the order in which they run; none without default rules.
  std::vector<std::string> fusion_sets() const;
  /// The user's rules merged with those sets, except the sets and rules in `left_out`. A phase that
  /// asks for no place follows the set `users_after`, or else the first.
  RuleSet fusions(std::span<const std::string> left_out = {},
                  const std::string& users_after = {}) const;
  /// Whether leaving out these sets and rules would take away a rewrite that was made.
  bool needs_any(const RewriteStats& stats, std::span<const std::string> left_out) const;
  /// The user's phases, except those that belong to steering.
  const RuleSet& user_rules() const { return user_; }
  bool has_user_rules() const { return has_user_rules_; }
  /// The conversion to steering form, with the user's phases that belong to it.
  const RuleSet& steering() const { return steering_; }
  /// What replaces the ops that an array cannot run.
  const MoveRules& fit() const { return fit_; }
  /// What may lower the cost of a graph. The user's choice rules come first, here and in `fit`.
  /// Their fusions are here too, to cover again what was taken apart.
  const MoveRules& choose() const { return choose_; }
  /// Every phase that `compile` can run: the fusions, the two steps, and steering.
  RuleSet all_phases() const;

 private:
  struct Set {
    std::string name;
    RuleSet rules;
    bool asked_for = false;  // so it is never left out
    bool used = true;
  };

  void require_known(const Pipeline::Names& left_out) const;
  void add_user_phase(Phase phase, std::span<const std::string> steering_phases);

  Pipeline pipeline_;
  std::shared_ptr<const OpTable> ops_;
  std::vector<Set> sets_;
  bool has_user_rules_;
  RuleSet user_;
  RuleSet steering_;
  MoveRules fit_;
  MoveRules choose_;
};

/// Those that are no part of another, so that checking them judges each shipped rule once.
std::vector<std::string> whole_shipped_sets();

/// The options of `graft check`, which know the shipped fusions.
prover::CheckOptions default_check_options();

/// Judges a rule file or a shipped set. If it cannot be read alone, it gets the ops and classes of
/// the `earlier` files. What cannot be read is a fault in the report.
prover::CheckReport check_rule_file(const std::string& name, std::span<const std::string> earlier,
                                    const prover::CheckOptions& options);

}  // namespace graft
