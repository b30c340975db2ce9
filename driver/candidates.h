// No one way of lowering and fusing is best for every kernel and array, so `compile` tries those
// that its pipeline lists.
#pragma once

#include <string>
#include <vector>

#include "driver/choices.h"
#include "driver/compile.h"

namespace graft {

struct Candidate {
  Variant variant;
  Graph graph;
  RewriteStats stats;
  size_t ops = 0;
  int ii_bound = 0;
  size_t routes = 0;
  bool unfused = false;  // no fusion made it, not even the user's
  int overrides = 0;  // of the user's rules: moved, undone or unused. Only a lower II excuses them
};

class CandidateBuilder {
 public:
  /// The input, the rules and the array must outlive this.
  CandidateBuilder(const Graph& input, const Rulebook& rules, const Array& array,
                   const CompileOptions& options);

  /// The legal graphs worth trying for the target, the most promising first.
  std::vector<Candidate> candidates(std::vector<std::string>& notes) const;

  /// The input in predicate form after at most this many rewrites; not legalized.
  Rewritten fuse(const Variant& variant, uint64_t rewrites = UINT64_MAX,
                 const RewriteTrace& trace = {}) const;
  /// The finished graph, in the form of the target.
  Candidate build(const Variant& variant, const RewriteTrace& trace,
                  const LoopTrace& trace_loops) const;
  /// The input in predicate form, before any rule.
  Graph lower(const Variant& variant) const;
  /// The finished graph without any fusion.
  Candidate build_unfused() const;

  RewriteOptions rewrite_options(const RewriteTrace& trace = {},
                                 uint64_t rewrites = UINT64_MAX) const;
  std::vector<SetReport> report_sets(const Variant& variant) const;

 private:
  struct Partial;
  using Names = std::vector<std::string>;

  Rewritten reshaped(const Variant& variant, const RewriteOptions& options,
                     const LoopTrace& trace = {}) const;
  Rewritten apply_sets(Rewritten draft, const Variant& variant, RewriteOptions options) const;
  Candidate finish(Rewritten fitted, Variant variant, const RewriteTrace& trace = {}) const;
  Candidate fit_and_finish(Rewritten draft, Variant variant) const;
  std::vector<Partial> lowerings() const;
  void make(Partial& partial) const;
  std::vector<Partial> variants_of(const Partial& graph) const;
  std::vector<Partial> variants(std::vector<Partial> graphs, const Names& unused) const;
  std::vector<Candidate> improved(const Partial& start) const;
  std::vector<Candidate> search(const std::vector<Partial>& all, Names& notes) const;
  std::vector<Names> fusions_to_drop(std::span<const Candidate> made) const;

  const Graph& input_;
  const Rulebook& rules_;
  const Array& array_;
  const CompileOptions options_;  // without the runs
  const Pipeline::Variants& plan_;
  Fitter fitter_;
  Chooser chooser_;
};

}  // namespace graft
