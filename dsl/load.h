#pragma once

#include <span>
#include <string>
#include <vector>

#include "dsl/syntax.h"
#include "engine/rules/rule.h"

namespace graft {

inline constexpr size_t kMaxRuleFileBytes = size_t{16} << 20;

/// The names of the shipped sets, sorted.
std::vector<std::string> shipped_sets();

/// Collects rule files. Later files see the ops, classes and tables of earlier ones.
class RuleLoader {
 public:
  /// Only checking the shipped sets needs their examples, and start-up is quicker without.
  explicit RuleLoader(Examples shipped_examples = Examples::skip);
  ~RuleLoader();

  /// Gives the phases of a shipped set or a file, or none if it was loaded before.
  RuleSet load(const std::string& name);
  RuleSet parse(Source source);

  /// Knows the ops of everything loaded so far, and of whatever is loaded later.
  std::shared_ptr<const OpTable> ops() const;
  /// The shipped sets that users' files have imported.
  std::span<const std::string> imported_sets() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Puts the phases of `added` into `rules`. Phases of one name merge, with users' rules first. A
/// phase of a new name goes where it asks, or else straight after the phase `anchor`, or else last.
void merge_rules(RuleSet& rules, const RuleSet& added, std::string_view anchor = {});

/// Loads and merges files and shipped sets, in order.
RuleSet load_rules(std::span<const std::string> names, Examples shipped_examples = Examples::skip);

RuleSet parse_rules(Source source);

}  // namespace graft
