#pragma once

#include <span>
#include <string>
#include <vector>

#include "dsl/load.h"

namespace graft {

/// The rules that `compile` chooses from: the shipped sets and the user's. Loaded once, and then
/// safe to share between threads.
class Rulebook {
 public:
  /// `user_rules` are files or shipped sets that always apply.
  explicit Rulebook(std::span<const std::string> user_rules = {}, bool default_rules = true);
  /// Reads graphs with these ops.
  std::shared_ptr<const OpTable> ops() const { return ops_; }

  /// The shipped fusions in the order in which they run; none without default rules.
  std::vector<std::string> fusion_sets() const;
  /// The user's rules merged with the shipped fusions, except the sets in `left_out`.
  RuleSet fusions(std::span<const std::string> left_out = {}) const;
  /// The user's phases, except those that belong to steering.
  const RuleSet& user_rules() const { return user_; }
  bool has_user_rules() const { return has_user_rules_; }
  /// The conversion to steering form, with the user's phases that belong to it.
  const RuleSet& steering() const { return steering_; }

 private:
  struct Set {
    std::string name;
    RuleSet rules;
    bool asked_for = false;  // so it is never left out
    bool used = true;
  };

  std::shared_ptr<const OpTable> ops_;
  std::vector<Set> shipped_;
  bool has_user_rules_;
  RuleSet user_;
  RuleSet steering_;
};

}  // namespace graft
