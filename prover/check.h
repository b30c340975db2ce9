// Judges rules without any graph of the user's. docs/checking-rules.md says what each verdict
// means.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/rewrite/rewrite.h"

namespace graft::prover {

/// From the worst to the best. An `inexact` rule says that it changes results, and so meets any
/// requirement.
enum class Verdict : uint8_t { unsound, unknown, tested, proved, inexact };

/// Nothing for a word that names no verdict.
std::optional<Verdict> parse_verdict(std::string_view name);
constexpr bool meets(Verdict verdict, Verdict required) { return verdict >= required; }

struct Judgement {
  std::string rule;
  std::string place;
  Verdict verdict = Verdict::unknown;
  std::string note;

  std::string verdict_text() const;
};

struct Finding {
  enum class Kind : uint8_t {
    unreadable,
    example,
    shadowed,
    endless,
    unsound,
    weak,
    vacuous,
    incomplete
  };

  Kind kind;
  std::string message;  // its first line has the place and the cause
};

std::string_view name_of(Verdict verdict);
std::string_view name_of(Finding::Kind kind);

struct CheckOptions {
  /// The shipped phases among which `compile` would put the rules. They may use no op of a rule
  /// file.
  std::vector<Phase> fusions;
  double effort = 1;                   // scales the solver's steps, the samples and the runs
  Verdict required = Verdict::tested;  // a weaker one is a fault
  bool complete = false;               // each `forbid` must be proved to hold
  bool caches = true;                  // see prover/verdict_cache.h
};

struct CheckReport {
  std::vector<Judgement> rules;
  size_t examples = 0;
  size_t failed_examples = 0;
  std::vector<Finding> faults;
  std::vector<Finding> warnings;
  std::vector<std::string> removed;   // the forbidden ops that no graph keeps, if that was asked
  std::vector<std::string> overlaps;  // the pairs of rules whose order decides the result
};

/// Judges the rules and examples that come from users' files, or from the named shipped sets.
CheckReport check_rules(const RuleSet& rules, const CheckOptions& options = {},
                        std::span<const std::string> sets = {});

/// Judges the user's rules among those that fired, as `check_rules` does but for how rules get in
/// each other's way. `rules` has their phases. Any thread may call it.
CheckReport check_fired(std::span<const RewriteStats::Fired> fired, const RuleSet& rules,
                        const CheckOptions& options = {});

}  // namespace graft::prover
