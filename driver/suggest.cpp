#include "driver/suggest.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "driver/compile.h"
#include "driver/mining.h"
#include "engine/graph/legalize.h"
#include "engine/support/parallel.h"
#include "prover/check.h"

namespace graft {
namespace {

/// This many of the most frequent motifs get a bound on II, and the best of those are mapped.
constexpr size_t kMostBounded = 300;
constexpr size_t kSpareMapped = 5;

struct Baseline {
  size_t kernel = 0;
  Graph graph;
  int ii = 0;
  int bound = 0;
};

struct Idea {
  Motif motif;
  size_t occurrences = 0;
  std::set<size_t> baselines;  // in which it occurs
  Suggestion suggestion;
};

std::string rule_file(const Motif& motif, const std::string& name, const std::string& last_phase) {
  return fmt::format(
      "op {0}({1}) = {2}\n\n"
      "phase {0} after {4} {{\n"
      "  rule {0} {{ r = {3} => r = {0}({1}) }}\n"
      "}}\n",
      name, motif.operands, motif.body, motif.pattern, last_phase);
}

Array with_unit(Array array, const Idea& idea, const OpTable& ops) {
  for (Tile& tile : array.tiles) {
    const auto runs = [&](Op op) { return tile.runs(ops[op]); };
    if (std::all_of(idea.motif.ops.begin(), idea.motif.ops.end(), runs)) {
      tile.units.push_back(idea.suggestion.name);
    }
  }
  return array;
}

bool is_better(const Idea& a, const Idea& b) {
  const auto rank = [](const Idea& idea) {
    return std::tuple(idea.suggestion.ii_saved(), idea.suggestion.ops_saved(),
                      -static_cast<int>(idea.motif.ops.size()));
  };
  return rank(a) > rank(b);
}

class Suggester {
 public:
  Suggester(const Array& array, const MapOptions& options) : array_(array), options_(options) {
    options_.prove = false;
    options_.progress = nullptr;
  }

  void compile_all(std::span<const Graph> kernels, std::vector<std::string>& notes) {
    std::vector<std::optional<Baseline>> made(kernels.size());
    std::vector<std::string> failures(kernels.size());
    for_each_job(kernels.size(), [&](size_t k) {
      try {
        const Compiled compiled = compile(kernels[k], rulebook_, array_, {.map = options_});
        made[k] = {k, compiled.graph, compiled.mapped->mapping.ii,
                   ii_bound(compiled.graph, array_, options_).ii};
      } catch (const Error& error) {
        failures[k] = error.what();
      }
    });
    for (size_t k = 0; k < kernels.size(); ++k) {
      if (made[k]) baselines_.push_back(std::move(*made[k]));
    }
    for (const std::string& failure : failures) {
      if (baselines_.empty()) throw Error(failure);
      if (!failure.empty()) notes.push_back("left out: " + failure);
    }
  }

  std::vector<Suggestion> suggest(size_t count) const {
    std::vector<Idea> ideas = mine();
    rank(ideas, false, count + kSpareMapped);
    rank(ideas, true, ideas.size());
    std::vector<Suggestion> best;
    std::set<std::string> names;
    for (Idea& idea : ideas) {
      if (best.size() == count) break;
      std::string name = idea.motif.name;
      for (int n = 2; names.contains(name) || rulebook_.ops()->find(name); ++n) {
        name = fmt::format("{}_{}", idea.motif.name, n);
      }
      set_name(idea, name);
      const prover::CheckReport report =
          prover::check_rules(parse_rules({name + ".rules", idea.suggestion.rules}),
                              {.required = prover::Verdict::proved});
      if (!report.faults.empty()) continue;
      names.insert(name);
      best.push_back(std::move(idea.suggestion));
    }
    return best;
  }

 private:
  void set_name(Idea& idea, const std::string& name) const {
    idea.suggestion.name = name;
    idea.suggestion.body = idea.motif.body;
    idea.suggestion.rules = rule_file(idea.motif, name, last_phase_);
  }

  std::vector<Idea> mine() const {
    std::map<std::string, Idea> by_body;
    for (size_t b = 0; b < baselines_.size(); ++b) {
      for (Motif& motif : find_motifs(baselines_[b].graph)) {
        Idea& idea = by_body[motif.body];
        idea.motif = std::move(motif);
        ++idea.occurrences;
        idea.baselines.insert(b);
      }
    }
    std::vector<Idea> ideas;
    for (auto& entry : by_body) ideas.push_back(std::move(entry.second));
    std::stable_sort(ideas.begin(), ideas.end(),
                     [](const Idea& a, const Idea& b) { return a.occurrences > b.occurrences; });
    ideas.resize(std::min(ideas.size(), kMostBounded));
    for (Idea& idea : ideas) set_name(idea, "suggested");
    return ideas;
  }

  /// Keeps the best of those that save anything: by mapping, or else by the bound on II.
  void rank(std::vector<Idea>& ideas, bool maps, size_t kept) const {
    for_each_job(ideas.size(), [&](size_t i) {
      try {
        measure(ideas[i], maps);
      } catch (const Error&) {
        ideas[i].suggestion.effects.clear();  // no tile has all its parts, or it no longer fits
      }
    });
    std::erase_if(ideas, [](const Idea& idea) {
      return std::pair(idea.suggestion.ii_saved(), idea.suggestion.ops_saved()) <=
             std::pair(0, int64_t{0});
    });
    std::stable_sort(ideas.begin(), ideas.end(), is_better);
    ideas.resize(std::min(ideas.size(), kept));
  }

  void measure(Idea& idea, bool maps) const {
    const RuleSet rules = parse_rules({"suggested.rules", idea.suggestion.rules});
    const Array array = with_unit(array_, idea, *rules.ops);
    idea.suggestion.effects.clear();
    for (const size_t b : idea.baselines) {
      const Baseline& before = baselines_[b];
      Graph graph = before.graph;
      graph.ops = rules.ops;
      const uint64_t fusions = rewrite(graph, rules, {options_.aliasing}).rewrites;
      if (fusions == 0) continue;
      legalize(graph);
      const int ii =
          maps ? map_graph(graph, array, options_).mapping.ii : ii_bound(graph, array, options_).ii;
      idea.suggestion.effects.push_back({before.kernel, fusions, maps ? before.ii : before.bound,
                                         ii, before.graph.op_count(), graph.op_count()});
    }
  }

  const Array& array_;
  MapOptions options_;
  const Rulebook rulebook_;
  const std::string last_phase_ = rulebook_.fusions().phases.back().name;
  std::vector<Baseline> baselines_;
};

}  // namespace

int Suggestion::ii_saved() const {
  int saved = 0;
  for (const Effect& effect : effects) saved += effect.ii_before - effect.ii_after;
  return saved;
}

int64_t Suggestion::ops_saved() const {
  int64_t saved = 0;
  for (const Effect& effect : effects) {
    saved += static_cast<int64_t>(effect.ops_before) - static_cast<int64_t>(effect.ops_after);
  }
  return saved;
}

std::vector<Suggestion> suggest_fusions(std::span<const Graph> kernels, const Array& array,
                                        const MapOptions& options, size_t count,
                                        std::vector<std::string>& notes) {
  Suggester suggester(array, options);
  suggester.compile_all(kernels, notes);
  return suggester.suggest(std::min(count, kMostBounded));
}

}  // namespace graft
