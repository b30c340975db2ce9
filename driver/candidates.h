// No one way of lowering and fusing is best for every kernel and array, so `compile` tries a few.
#pragma once

#include <string>
#include <vector>

#include "driver/compile.h"
#include "engine/lower/lower.h"

namespace graft {

struct Candidate {
  struct Recipe {
    RoundEnds ends = RoundEnds::at_back_edges;
    std::vector<std::string> left_out;  // of the shipped sets
    bool forbids = true;                // false for a graph that is only measured
  };

  Recipe recipe;
  Graph graph;
  RewriteStats stats;
  size_t ops = 0;
  int ii_bound = 0;
  bool unfused = false;
};

class Workshop {
 public:
  using Trace = std::function<void(const RewriteEvent&)>;

  Workshop(const Graph& input, const Rulebook& rules, const Array& array,
           const CompileOptions& options)
      : input_(input), rules_(rules), array_(array), options_(options) {}

  /// The graphs worth trying for the target, the most promising first.
  std::vector<Candidate> candidates(std::vector<std::string>& notes) const;

  /// The input in predicate form after at most this many rewrites; not legalized.
  Candidate fuse(const Candidate::Recipe& recipe, uint64_t rewrites = UINT64_MAX,
                 const Trace& trace = {}) const;
  /// The finished graph, in the form of the target.
  Candidate build(const Candidate::Recipe& recipe, const Trace& trace = {}) const;

  std::vector<SetReport> report_sets(const Candidate::Recipe& recipe) const;

 private:
  std::vector<Candidate::Recipe> recipes() const;
  int bound_of(const Graph& graph) const;

  const Graph& input_;
  const Rulebook& rules_;
  const Array& array_;
  const CompileOptions& options_;
};

}  // namespace graft
