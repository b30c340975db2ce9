#pragma once

#include <string>
#include <vector>

#include "dialect/module.h"
#include "engine/rewrite/rewrite.h"

namespace graft {

/// Brings a graph in an older dialect up to date. Returns a note for the user, or "" if the graph
/// needed nothing. The user's rules in an `upgrade` phase of `added` come first.
std::string upgrade(Graph& graph, const RuleSet& added = {}, const RewriteOptions& options = {});

/// As `rewrite`. Before the shipped conversion to steering form, it takes apart those of the user's
/// ops that gate, join or must wait their turn at memory, which the conversion cannot see into.
RewriteStats rewrite_and_steer(Graph& graph, const RuleSet& rules, const RewriteOptions& options);

/// Adds the counts of `more`. The alternatives of a rule count as one.
void add_stats(RewriteStats& total, const RewriteStats& more);

/// Bisects for the fewest of `all` rewrites after which `holds` is true. It is false before any,
/// and true after all.
uint64_t first_rewrite(uint64_t all, const std::function<bool(uint64_t)>& holds);

struct RewriteReport {
  size_t ops_before = 0;
  size_t ops_after = 0;
  RewriteStats stats;
  std::vector<std::string> notes;  // for stderr
};

/// Applies only these rules, and leaves a graph that can be written. Control-flow form is first
/// made predicate form if the rules need that. A mapping is dropped if the graph changes.
RewriteReport rewrite_function(Function& function, const RuleSet& rules,
                               const RewriteOptions& options = {});

}  // namespace graft
