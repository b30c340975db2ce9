// No one way of lowering and fusing is best for every kernel and array, so `compile` tries those
// that its pipeline lists.
#pragma once

#include <string>
#include <vector>

#include "driver/choices.h"
#include "driver/compile.h"

namespace graft {

struct Candidate {
  struct Recipe {
    std::vector<std::string> loop_passes;
    RoundEnds ends = RoundEnds::at_back_edges;
    std::vector<std::string> left_out;  // sets of the pipeline, or rules in them
    std::string users_after;            // empty for the usual place
    Choices choices;
    bool forbids = true;  // false for a graph that is only measured
  };

  Recipe recipe;
  Graph graph;
  RewriteStats stats;
  size_t ops = 0;
  int ii_bound = 0;
  size_t routes = 0;
  bool unfused = false;  // no fusion made it, not even the user's
  int liberties = 0;     // taken with the user's rules, which only a lower II excuses
};

class CandidateBuilder {
 public:
  using Trace = std::function<void(const RewriteEvent&)>;

  CandidateBuilder(const Graph& input, const Rulebook& rules, const Array& array,
                   const CompileOptions& options);

  /// The legal graphs worth trying for the target, the most promising first.
  std::vector<Candidate> candidates(std::vector<std::string>& notes) const;

  /// The input in predicate form after at most this many rewrites; not legalized.
  Draft fuse(const Candidate::Recipe& recipe, uint64_t rewrites = UINT64_MAX,
             const Trace& trace = {}) const;
  /// The finished graph, in the form of the target. With a trace, passes on loops are traced too.
  Candidate build(const Candidate::Recipe& recipe, const Trace& trace = {}) const;
  /// The finished graph without any fusion.
  Candidate build_unfused() const;

  std::vector<SetReport> report_sets(const Candidate::Recipe& recipe) const;

 private:
  struct Variant;

  RewriteOptions rewrite_options(const Trace& trace = {}, uint64_t rewrites = UINT64_MAX) const;
  Graph reshaped(const Candidate::Recipe& recipe, const LoopTrace& trace = {}) const;
  Draft apply_sets(Graph lowered, const Candidate::Recipe& recipe,
                   const RewriteOptions& options) const;
  Candidate finish(Draft fitted, Candidate::Recipe recipe, const Trace& trace = {}) const;
  Candidate fit_and_finish(Draft draft, Candidate::Recipe recipe) const;
  std::vector<Variant> lowerings() const;
  void make(Variant& variant) const;
  std::vector<Variant> variants_of(const Variant& graph) const;
  std::vector<Variant> variants() const;
  std::vector<Candidate> improved(const Variant& start) const;

  const Graph& input_;
  const Rulebook& rules_;
  const Array& array_;
  const CompileOptions& options_;
  const Pipeline::Variants& plan_;
  Fitter fitter_;
  Chooser chooser_;
};

}  // namespace graft
