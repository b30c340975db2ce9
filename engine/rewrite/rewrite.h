#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/analysis/alias_sets.h"
#include "engine/rules/rule.h"
#include "support/error.h"

namespace graft {

/// One rewrite, as netlists in the syntax of rules.
struct RewriteEvent {
  const Rule& rule;
  uint32_t line;  // of the op in the graph's file
  std::string before;
  std::string after;
  std::string staying;  // the lines of `before` whose ops are still needed afterwards
};

struct RewriteOptions {
  /// A shipped rule that would bring in an op for which this is false is left out.
  std::function<bool(const OpInfo&)> offers;
  std::function<void(const RewriteEvent&)> trace;
  /// Stops after this many rewrites, in the middle of a phase if need be.
  uint64_t stop_after = UINT64_MAX;
};

struct RewriteStats {
  struct Fired {
    std::shared_ptr<const Rule> rule;
    std::string phase;
    uint64_t times = 0;
  };

  std::vector<Fired> fired;  // in the order of the rules; only those that fired
  uint64_t rewrites = 0;
  std::shared_ptr<const Rule> last;  // the rule of the last rewrite
};

/// The rules never reach a fixpoint. The message names them.
class EndlessRules : public Error {
 public:
  using Error::Error;
};

/// Runs the phases in order, each to a fixpoint, and removes unused ops. The `upgrade` phase runs
/// only on a graph in an older dialect. Throws EndlessRules, or an Error for a forbidden op that is
/// left. The graph's ops must be `rules.ops` or a table that extends it. Call `legalize` next.
RewriteStats rewrite(Graph& graph, const RuleSet& rules, const RewriteOptions& options = {});

/// As `rewrite`, for many graphs: each phase is planned only once. One thread at a time may use it.
class Rewriter {
 public:
  explicit Rewriter(const RuleSet& rules, RewriteOptions options = {});
  ~Rewriter();

  /// Runs all the phases, or `only` that one.
  RewriteStats rewrite(Graph& graph, const Phase* only = nullptr);

 private:
  struct Plans;

  const RuleSet& rules_;
  const RewriteOptions options_;
  std::unique_ptr<Plans> plans_;
};

/// Whether some phase cannot work on control-flow form.
bool needs_dataflow(const RuleSet& rules);

}  // namespace graft
