#include "driver/candidates.h"

#include <algorithm>
#include <cassert>
#include <exception>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "arch/fit.h"
#include "driver/narrowing.h"
#include "driver/rewrite.h"
#include "support/parallel.h"

namespace graft {
namespace {

constexpr size_t kMostDropped = 6;  // each costs a whole search

std::vector<std::string> texts_of(const Pipeline::Names& names) {
  std::vector<std::string> texts;
  for (const Pipeline::Name& name : names) texts.push_back(name.text);
  return texts;
}

Rewritten lowered(Rewritten draft, RoundEnds ends = RoundEnds::at_back_edges) {
  if (draft.graph.form == Form::control_flow) draft.graph = lower_control_flow(draft.graph, ends);
  return draft;
}

bool more_promising(const Candidate& a, const Candidate& b) {
  return std::tuple(a.ii_bound, a.overrides, a.ops, a.routes) <
         std::tuple(b.ii_bound, b.overrides, b.ops, b.routes);
}

/// Whether a phase of the user's is free to stand anywhere, and makes a fused op.
bool has_loose_fusion(const RuleSet& rules) {
  const auto fuses = [&](const auto& rule) { return is_fusion(*rule, *rules.ops); };
  return std::ranges::any_of(rules.phases, [&](const Phase& phase) {
    return phase.before.empty() && phase.after.empty() && std::ranges::any_of(phase.rules, fuses);
  });
}

bool is_users(const RewriteStats::Fired& fired) { return !fired.rule->shipped; }

/// Users' rules always apply, so their phases may move only where each rule still finds a match.
bool fires_users_rules(const Candidate& moved, const Candidate& usual) {
  return std::ranges::all_of(usual.stats.fired, [&](const RewriteStats::Fired& fired) {
    return !is_users(fired) ||
           std::ranges::count(moved.stats.fired, fired.rule, &RewriteStats::Fired::rule) != 0;
  });
}

}  // namespace

struct CandidateBuilder::Partial {
  Variant variant;
  Rewritten draft;  // lowered, and later fused
  Candidate made{.graph = Graph()};
  std::exception_ptr failure;
};

CandidateBuilder::CandidateBuilder(const Graph& input, const Rulebook& rules, const Array& array,
                                   const CompileOptions& options)
    : input_(input),
      rules_(rules),
      array_(array),
      options_{.target = options.target, .map = options.map, .quick = options.quick},
      plan_(rules.pipeline().variants_for(options.target)),
      fitter_(rules, array, options.target),
      chooser_(rules, array, fitter_) {}

RewriteOptions CandidateBuilder::rewrite_options(const RewriteTrace& trace,
                                                 uint64_t rewrites) const {
  const auto offers = [this](const OpInfo& op) {
    // Joins and grants do not outlast the conversion to steering form.
    const bool converted = options_.target == Target::steering &&
                           (op.name.starts_with("phi") || op.name.starts_with("grant_"));
    return converted || array_.offers(op) ||
           (op.name == "grant_always" && array_.offers((*rules_.ops())[Op::constant]));
  };
  return {.offers = offers, .trace = trace, .stop_after = rewrites};
}

/// The input after the rules on control flow, and the passes.
Rewritten CandidateBuilder::reshaped(const Variant& variant, const RewriteOptions& options,
                                     const LoopTrace& trace) const {
  Rewritten draft{input_};
  if (input_.form != Form::control_flow) return draft;
  RuleSet rules = rules_.fusions();
  std::erase_if(rules.phases, [](const Phase& phase) { return phase.on != Form::control_flow; });
  if (!rules.phases.empty()) draft.stats = rewrite(draft.graph, rules, options);
  const PassOptions allowed{.divides = divides_cheaply(array_), .datapath = datapath_of(array_)};
  for (const PassStep& step : variant.loop_passes) run_pass(step, draft.graph, allowed, trace);
  return draft;
}

Graph CandidateBuilder::lower(const Variant& variant) const {
  return lowered(reshaped(variant, rewrite_options()), variant.ends).graph;
}

Rewritten CandidateBuilder::apply_sets(Rewritten draft, const Variant& variant,
                                       RewriteOptions options) const {
  RuleSet fusions = rules_.fusions(variant.left_out, variant.users_after);
  for (Phase& phase : fusions.phases) {
    if (!variant.forbids) phase.forbidden.clear();
    std::erase_if(phase.rules, [&](const auto& rule) {
      return !rule->shipped && std::ranges::count(variant.unused, rule->name) != 0;
    });
  }
  options.stop_after -= draft.stats.rewrites;
  add_stats(draft.stats, rewrite(draft.graph, fusions, options));
  return draft;
}

Rewritten CandidateBuilder::fuse(const Variant& variant, uint64_t rewrites,
                                 const RewriteTrace& trace) const {
  const RewriteOptions options = rewrite_options(trace, rewrites);
  Rewritten draft = apply_sets(lowered(reshaped(variant, options), variant.ends), variant, options);
  chooser_.replay(draft, variant.choices, options);
  fitter_.fit(draft, options);
  return draft;
}

Candidate CandidateBuilder::finish(Rewritten fitted, Variant variant,
                                   const RewriteTrace& trace) const {
  Candidate made{std::move(variant), std::move(fitted.graph), std::move(fitted.stats)};
  if (options_.target == Target::steering) {
    add_stats(made.stats, rewrite_and_steer(made.graph, rules_.steering(), {.trace = trace}));
  }
  legalize(made.graph, array_);
  assert(made.graph.form != Form::control_flow);
  made.ops = made.graph.op_count();
  if (options_.target == Target::mapped) {
    made.routes = route_count(made.graph);
    made.ii_bound = cost_of(made.graph, array_).ii;
  }
  return made;
}

Candidate CandidateBuilder::fit_and_finish(Rewritten draft, Variant variant) const {
  fitter_.fit(draft, rewrite_options());
  return finish(std::move(draft), std::move(variant));
}

Candidate CandidateBuilder::build(const Variant& variant, const RewriteTrace& trace,
                                  const LoopTrace& trace_loops) const {
  if (trace_loops) reshaped(variant, rewrite_options(), trace_loops);
  return finish(fuse(variant, UINT64_MAX, trace), variant, trace);
}

Candidate CandidateBuilder::build_unfused() const {
  Rewritten draft = lowered({input_});
  rewrite(draft.graph, {rules_.ops()});  // drops what nothing uses
  return fit_and_finish(std::move(draft), {});
}

/// The distinct predicate graphs that the pipeline's passes and ends of rounds give.
std::vector<CandidateBuilder::Partial> CandidateBuilder::lowerings() const {
  // Longer runs and changed loops buy a lower II only together with the fusions.
  if (input_.form != Form::control_flow || rules_.fusion_sets().empty()) {
    return {{{}, lowered(reshaped({}, rewrite_options()))}};
  }
  std::vector<Partial> made;
  std::unordered_set<uint64_t> seen;
  for (const PassList& passes : options_.quick ? Pipeline::Variants().loops : plan_.loops) {
    Variant variant{passes};
    const Rewritten shape = reshaped(variant, rewrite_options());
    if (!seen.insert(fingerprint(shape.graph)).second) continue;
    for (const RoundEnds ends : plan_.rounds) {
      variant.ends = ends;
      Rewritten draft = lowered(shape, ends);
      if (seen.insert(fingerprint(draft.graph)).second) made.push_back({variant, std::move(draft)});
    }
  }
  return made;
}

void CandidateBuilder::make(Partial& partial) const {
  try {
    partial.draft = apply_sets(std::move(partial.draft), partial.variant, rewrite_options());
    partial.made = fit_and_finish(partial.draft, partial.variant);
  } catch (const Error&) {
    partial.failure = std::current_exception();
  }
}

/// One lowered graph after each choice of sets and of a place for the user's phases.
std::vector<CandidateBuilder::Partial> CandidateBuilder::variants_of(const Partial& graph) const {
  std::vector<std::string> places = texts_of(plan_.users_after);
  if (places.empty() || !has_loose_fusion(rules_.user_rules())) places.resize(1);
  std::vector<Partial> made;
  for (const Pipeline::Names& without : plan_.without) {
    const std::vector<std::string> left_out = texts_of(without);
    // Leaving out what did nothing would give the same graph again.
    if (!made.empty() && !made[0].failure && made[0].variant.left_out.empty() &&
        places.size() == 1 && !rules_.needs_any(made[0].draft.stats, left_out)) {
      continue;
    }
    const size_t usual = made.size();
    for (const std::string& place : places) {
      Partial& partial = made.emplace_back(graph);
      partial.variant.left_out = left_out;
      partial.variant.users_after = place;
      make(partial);
      if (made.size() == usual + 1) continue;
      // A later place overrides no rules that found nothing at the usual one.
      partial.made.overrides = std::ranges::any_of(made[usual].made.stats.fired, is_users) ? 1 : 0;
      if (!fires_users_rules(partial.made, made[usual].made)) made.pop_back();
    }
    if (options_.quick && made[usual].made.ii_bound == 1) break;
  }
  return made;
}

std::vector<CandidateBuilder::Partial> CandidateBuilder::variants(std::vector<Partial> graphs,
                                                                  const Names& unused) const {
  assert(!graphs.empty());
  for (Partial& graph : graphs) graph.variant.unused = unused;
  std::vector<std::vector<Partial>> of_graph(graphs.size());
  for_each_job(graphs.size(), [&](size_t i) { of_graph[i] = variants_of(graphs[i]); });
  std::vector<Partial> all;
  for (std::vector<Partial>& some : of_graph) std::ranges::move(some, std::back_inserter(all));
  // Without a mapping to compare, the graph without shipped fusions is only a last resort.
  if ((options_.target == Target::mapped && !options_.quick) ||
      std::ranges::all_of(all, [](const Partial& partial) { return bool(partial.failure); })) {
    all.push_back({{.left_out = rules_.fusion_sets(),
                    .users_after = all[0].variant.users_after,
                    .unused = unused},
                   lowered(reshaped({}, rewrite_options()))});
    make(all.back());
    all.back().made.unfused = !rules_.has_user_rules();
  }
  return all;
}

std::vector<Candidate> CandidateBuilder::improved(const Partial& start) const {
  std::vector<Candidate> made;
  for (Chooser::Improvement& result : chooser_.improve(start.draft, options_.map.effort)) {
    Variant variant = start.variant;
    variant.choices = std::move(result.choices);
    made.push_back(fit_and_finish(std::move(result.draft), std::move(variant)));
    made.back().overrides = start.made.overrides + result.undone;
  }
  return made;
}

std::vector<Candidate> CandidateBuilder::search(const std::vector<Partial>& all,
                                                Names& notes) const {
  std::vector<Candidate> made;
  std::unordered_map<uint64_t, size_t> known;
  const auto is_new = [&](const Candidate& candidate) {
    const auto [entry, fresh] = known.try_emplace(fingerprint(candidate.graph), made.size());
    if (fresh) made.push_back(candidate);
    made[entry->second].unfused |= candidate.unfused;
    return fresh;
  };
  std::vector<const Partial*> starts;
  for (const Partial& partial : all) {
    try {
      if (partial.failure) std::rethrow_exception(partial.failure);
      if (is_new(partial.made)) starts.push_back(&partial);
    } catch (const EndlessRules& error) {
      // That is graft's own fault, and the graph can still be compiled with fewer fusions.
      if (rules_.has_user_rules() || partial.variant.left_out == rules_.fusion_sets()) throw;
      notes.push_back(std::string("some fusions were left out: ") + error.what());
    } catch (const Error&) {
      // What the user forbids may be left by some variants only.
      if (!rules_.has_user_rules()) throw;
    }
  }
  if (made.empty()) std::rethrow_exception(all[0].failure);

  std::ranges::stable_sort(starts, more_promising, &Partial::made);
  const bool improves = options_.target == Target::mapped && chooser_.has_rules();
  const size_t most = options_.quick ? std::min<size_t>(plan_.improve, 1) : plan_.improve;
  std::vector<std::vector<Candidate>> better(improves ? std::min(starts.size(), most) : 0);
  for_each_job(better.size(), [&](size_t i) { better[i] = improved(*starts[i]); });
  for (const std::vector<Candidate>& results : better) std::ranges::for_each(results, is_new);
  return made;
}

/// A match takes its ops from every other rule, and that may cost more than it gains. So each of
/// the user's fusions that fired is dropped in turn, and then all. One that lacks its unit stays,
/// so that the mapper names the unit.
std::vector<CandidateBuilder::Names> CandidateBuilder::fusions_to_drop(
    std::span<const Candidate> made) const {
  const OpTable& ops = *rules_.ops();
  const auto has_unit = [&](const OpForm& form) {
    return ops[form.ops[0]].body.empty() || array_.offers(ops[form.ops[0]]);
  };
  std::vector<Names> sets;
  Names all;
  for (const Phase& phase : rules_.user_rules().phases) {
    for (const auto& rule : phase.rules) {
      if (rule->shipped || !is_fusion(*rule, ops) || !std::ranges::all_of(rule->made, has_unit) ||
          std::ranges::count(all, rule->name) != 0) {
        continue;
      }
      all.push_back(rule->name);
      const auto fired_in = [&](const Candidate& candidate) {
        return std::ranges::count(candidate.stats.fired, rule, &RewriteStats::Fired::rule) != 0;
      };
      if (sets.size() < kMostDropped && std::ranges::any_of(made, fired_in))
        sets.push_back({rule->name});
    }
  }
  if (!sets.empty() && all.size() > 1) sets.push_back(all);
  return sets;
}

std::vector<Candidate> CandidateBuilder::candidates(std::vector<std::string>& notes) const {
  const std::vector<Partial> graphs = lowerings();
  std::vector<Candidate> made = search(variants(graphs, {}), notes);
  std::unordered_set<uint64_t> seen;
  for (const Candidate& candidate : made) seen.insert(fingerprint(candidate.graph));
  for (const Names& unused :
       options_.target == Target::mapped ? fusions_to_drop(made) : std::vector<Names>()) {
    try {
      for (Candidate& candidate : search(variants(graphs, unused), notes)) {
        candidate.overrides += static_cast<int>(unused.size());
        if (seen.insert(fingerprint(candidate.graph)).second) made.push_back(std::move(candidate));
      }
    } catch (const Error&) {
      continue;  // the user forbids what those rules remove
    }
  }
  std::ranges::stable_sort(made, more_promising);
  // The first says why none maps, and a graph that is only too large says it best.
  if (made[0].ii_bound == kNoBound) {
    std::stable_partition(made.begin(), made.end(), [&](const Candidate& each) {
      return misfits(each.graph, array_).empty();
    });
  }
  return made;
}

std::vector<SetReport> CandidateBuilder::report_sets(const Variant& variant) const {
  Variant so_far{.left_out = rules_.fusion_sets(),
                 .users_after = variant.users_after,
                 .unused = variant.unused,
                 .forbids = false};
  so_far.left_out.insert(so_far.left_out.end(), variant.left_out.begin(), variant.left_out.end());
  const auto measure = [&] {
    Graph graph = fuse(so_far).graph;
    legalize(graph, array_);
    const Cost cost = cost_of(graph, array_);
    return std::pair(cost.ii, cost.ops);
  };
  std::vector<SetReport> reports;
  std::pair before = measure();
  const auto add_report = [&](const std::string& name) {
    const std::pair after = measure();
    const auto shown = [](int bound) { return bound == kNoBound ? 0 : bound; };
    reports.push_back({name, after.second, shown(after.first), after < before, before.second,
                       shown(before.first)});
    before = after;
  };
  so_far.loop_passes = variant.loop_passes;
  if (!variant.loop_passes.empty()) add_report("loop passes");
  if (std::exchange(so_far.ends, variant.ends) != variant.ends) add_report("shorter rounds");
  for (const std::string& name : rules_.fusion_sets()) {
    if (std::count(variant.left_out.begin(), variant.left_out.end(), name) != 0) continue;
    std::erase(so_far.left_out, name);
    add_report(name);
  }
  so_far.choices = variant.choices;
  if (!variant.choices.empty()) add_report("choices");
  return reports;
}

}  // namespace graft
