#include "prover/trial/differential.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/rewrite/rewrite.h"
#include "flow/passes.h"
#include "interp/made_up.h"
#include "interp/run.h"

namespace graft::prover {
namespace {

constexpr uint64_t kFewestPrograms = 40;
constexpr double kMostPrograms = 400;
constexpr uint64_t kEnoughGraphs = 20;
constexpr size_t kEnoughFailures = 8;
const RunOptions kRunOptions{.step_limit = 20'000'000, .firing_orders = 3};

/// Not while it has a helper, even one with a meaning: the rules are then in the midst of a job.
bool can_run(const Graph& graph) {
  const auto is_helper = [&](const Node& node) {
    return node.op >= Op::first_declared && !graph.ops->has_meaning(node.op);
  };
  if (std::ranges::any_of(graph.nodes, is_helper)) return false;
  try {
    const Interpreter interpreter(graph);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// A graph, the runs that it must keep passing, and what has been done to it since it last did.
class Subject {
 public:
  using Finish = std::function<Graph(const Graph&)>;

  /// `finish` makes a runnable graph of a rewritten one.
  Subject(Graph graph, std::vector<Run> runs, std::string name, Trial& trial, Finish finish)
      : checked_(std::move(graph)),
        runs_(std::move(runs)),
        name_(std::move(name)),
        trial_(trial),
        finish_(std::move(finish)) {}

  void go_through(const RuleSet& rules) {
    RuleSet pending{rules.ops};
    for (const Phase& phase : rules.phases) {
      Phase& added = pending.phases.emplace_back(phase);
      std::erase_if(added.rules, [](const auto& rule) { return rule->inexact; });
      Graph graph = checked_;
      RewriteStats stats;
      try {
        stats = rewrite(graph, pending);
      } catch (const Error&) {
        return;  // a refusal is no wrong result
      }
      const bool is_half_steered = graph.form == Form::steering && &phase != &rules.phases.back();
      if (is_half_steered || !can_run(finish_(graph))) continue;
      if (const auto failure = stats.rewrites > 0 ? fault_of(graph) : std::nullopt) {
        return blame(pending, stats, *failure);
      }
      credit(stats);
      checked_ = std::move(graph);
      pending.phases.clear();
    }
  }

 private:
  std::optional<std::string> fault_of(const Graph& graph) const {
    try {
      return check_runs(finish_(graph), nullptr, runs_, kRunOptions).failure;
    } catch (const Error& error) {
      return error.what();
    }
  }

  void credit(const RewriteStats& stats) {
    for (const RewriteStats::Fired& fired : stats.fired) {
      const std::string key = rule_key(*fired.rule);
      trial_.records[key].rewrites += fired.times;
      trial_.records[key].graphs += credited_.insert(key).second ? 1 : 0;
    }
  }

  void blame(const RuleSet& pending, const RewriteStats& stats, const std::string& failure) {
    const std::string evidence = fmt::format("  on {}, {}", name_, failure);
    if (pending.phases.size() > 1 || pending.phases[0].once || pending.phases[0].makes) {
      Trial::Failure& shared = trial_.failures.emplace_back();
      shared.evidence = evidence;
      for (const RewriteStats::Fired& fired : stats.fired) shared.fired.push_back(fired.rule);
      return;
    }
    uint64_t right = 0;
    for (uint64_t wrong = stats.rewrites; wrong - right > 1;) {
      const uint64_t middle = right + (wrong - right) / 2;
      Graph graph = checked_;
      rewrite(graph, pending, {.stop_after = middle});
      (fault_of(graph) ? wrong : right) = middle;
    }
    std::string shown;
    const auto keep = [&](const RewriteEvent& event) {
      shown = event.before + "  =>\n" + event.after;
    };
    Graph graph = checked_;
    const RewriteStats last = rewrite(graph, pending, {.trace = keep, .stop_after = right + 1});
    shown.pop_back();
    std::string& known = trial_.records[rule_key(*last.last)].failure;
    if (known.empty()) known = evidence + "\n  the first rewrite at fault:\n" + shown;
  }

  Graph checked_;
  const std::vector<Run> runs_;
  const std::string name_;
  Trial& trial_;
  const Finish finish_;
  std::set<std::string> credited_;
};

/// Closing adds ops that could hide what the example is about, so it is done after the rewrites,
/// unless those change the form.
void try_example(const Example& example, const RuleSet& rules, bool close_first, Closing closing,
                 Trial& trial) {
  if (example.before.form != Form::predicate) return;
  const Graph reference = close_example(example.before, example.before, closing);
  std::vector<Run> runs = can_run(reference) ? make_up_runs(reference) : std::vector<Run>();
  if (runs.empty()) return;
  const auto finish = [&](const Graph& graph) {
    return close_first ? graph : close_example(graph, example.before, closing);
  };
  Subject(close_first ? reference : example.before, std::move(runs),
          fmt::format("the example '{}'", example.name), trial, finish)
      .go_through(rules);
}

/// Of a phase that chooses, one sweep of each wanted rule, as any match of any may be taken.
RuleSet with_choices_made(const RuleSet& rules, const std::set<std::string>& wanted) {
  RuleSet made{rules.ops};
  for (const Phase& phase : rules.phases) {
    if (!phase.chooses) made.phases.push_back(phase);
    for (const auto& rule : phase.rules) {
      if (!phase.chooses || !wanted.contains(rule_key(*rule))) continue;
      made.phases.push_back(
          {.name = rule->name, .place = phase.place, .once = true, .rules = {rule}});
    }
  }
  return made;
}

/// Without what follows the last phase that has a wanted rule, unless the graph needs it to run.
RuleSet as_far_as_needed(const RuleSet& all, const std::set<std::string>& wanted) {
  RuleSet rules = with_choices_made(all, wanted);
  const auto needed = [&](const Phase& phase) {
    return phase.makes || phase.on == Form::steering || !phase.forbidden.empty() ||
           std::ranges::any_of(phase.rules,
                               [&](const auto& rule) { return wanted.contains(rule_key(*rule)); });
  };
  while (!rules.phases.empty() && !needed(rules.phases.back())) rules.phases.pop_back();
  return rules;
}

constexpr int64_t kMostRounds = 40;
constexpr Type kCounter = Type::integer(64);

uint64_t name_of(const Graph& graph, NodeId input) {
  return graph.immediate(graph.operand(input, 0)).bits;
}

Value add_round_counter(Graph& graph) {
  const Value later = graph.add(Op::prev, kCounter, {Value::wire(graph.size() + 3)});
  const Value first = graph.add(Op::grant_once, kCounter, {graph.integer(kCounter, 0)});
  const Value round = graph.add(Op::phi_start, kCounter, {first, later});
  graph.add(Op::add, kCounter, {round, graph.integer(kCounter, 1)});
  return round;
}

/// The counter, without every third round from the first.
Value add_gaps(Graph& graph, Value round) {
  const Value rest = graph.add(Op::urem, kCounter, {round, graph.integer(kCounter, 3)});
  const Value open =
      graph.add(Op::icmp, Type::boolean(), {rest, graph.integer(kCounter, 0), graph.keyword("ne")});
  return graph.add(Op::grant_predicate, kCounter, {round, open});
}

Graph with_fixed_inputs(Graph graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op != Op::input) continue;
    graph[id].op = Op::constant;
    graph.operands(id)[0] = graph.add_argument(graph[id].type);
  }
  return graph;
}

}  // namespace

std::string rule_key(const Rule& rule) {
  return fmt::format("{}:{}", rule.place.source->name, rule.place.offset);
}

void try_examples(const RuleSet& rules, Trial& trial) {
  const bool steers = std::ranges::any_of(
      rules.phases, [](const Phase& phase) { return phase.makes == Form::steering; });
  const auto try_one = [&](const Example& example, const RuleSet& own) {
    try_example(example, steers ? rules : own, steers, Closing::plain, trial);
    if (!steers) return;
    for (const Closing closing : {Closing::fixed, Closing::recorded, Closing::gapped}) {
      try_example(example, rules, true, closing, trial);
    }
  };
  for (const Phase& phase : rules.phases) {
    if (phase.name == kUpgradePhase || phase.chooses) continue;
    for (const auto& example : phase.examples) try_one(*example, {rules.ops, {phase}});
  }
  for (const auto& example : rules.examples) try_one(*example, rules);
}

void try_programs(const RuleSet& rules, const RuleSet& pipeline,
                  const std::set<std::string>& wanted, double effort, Trial& trial) {
  const std::array routes{as_far_as_needed(pipeline, wanted), as_far_as_needed(rules, wanted)};
  RuleSet on_blocks = routes[1];
  std::erase_if(on_blocks.phases,
                [](const Phase& phase) { return phase.on != Form::control_flow; });
  const auto is_settled = [&](const std::string& key) {
    const Trial::Record& record = trial.records[key];
    return record.graphs >= kEnoughGraphs || !record.failure.empty();
  };
  for (uint64_t seed = 1; static_cast<double>(seed) <= kMostPrograms * effort; ++seed) {
    // More failures only help to tell the wanted rules apart.
    if (wanted.size() == 1 && !trial.failures.empty()) break;
    if (seed > kFewestPrograms &&
        (trial.failures.size() >= kEnoughFailures || std::ranges::all_of(wanted, is_settled))) {
      break;
    }
    const bool counted = seed % 2 == 0;
    const RandomProgram program =
        counted ? counted_loops(seed) : random_program(seed, 2 + seed % 5);
    std::vector<Run> runs;
    for (const Arguments& arguments : program.inputs) runs.push_back({arguments});
    complete_runs(program.graph, runs, kRunOptions);
    const RoundEnds ends = seed % 4 < 2 ? RoundEnds::at_back_edges : RoundEnds::at_loop_headers;
    const std::string name = fmt::format("test program {}", seed);
    Subject(program.graph, runs, name, trial, std::identity()).go_through(on_blocks);
    Subject(lower_control_flow(program.graph, ends), std::move(runs), name, trial, std::identity())
        .go_through(routes[seed % 5 == 0 ? 1 : 0]);
  }
}

Graph close_example(const Graph& graph, const Graph& original, Closing closing) {
  if (closing == Closing::fixed) return with_fixed_inputs(graph);
  Graph closed = graph.empty_copy();
  const auto new_array = [&] { return closed.add_argument(Type::pointer()); };
  std::map<uint64_t, Value> arrays;
  for (NodeId id = 0; id < original.size(); ++id) {
    if (original[id].op == Op::input) arrays[name_of(original, id)] = new_array();
  }
  const Value round = add_round_counter(closed);
  const Value pace = closing == Closing::gapped ? add_gaps(closed, round) : round;
  const NodeId shift = closed.size();
  std::vector<Value> operands;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    operands.clear();
    for (const Value value : graph.operands(id)) {
      operands.push_back(value.is_wire() ? Value::wire(value.node() + shift) : value);
    }
    if (closing != Closing::plain && is_return(node.op)) {
      closed.add(Op::store_indexed, Type::boolean(), {operands[0], new_array(), round});
    } else if (node.op != Op::input) {
      closed.add_like(node, operands);
    } else if (const Value array = arrays.at(name_of(graph, id)); node.type.is_address()) {
      closed.add(Op::constant, node.type, {array});
    } else {
      closed.add(Op::load_indexed, node.type, {array, pace});
    }
  }
  if (closing != Closing::plain) closed.result = {};
  const Value over =
      closed.add(Op::icmp, Type::boolean(),
                 {round, closed.integer(kCounter, kMostRounds), closed.keyword("eq")});
  closed.add(Op::return_void, {}, {closed.add(Op::grant_predicate, kCounter, {round, over})});
  return closed;
}

}  // namespace graft::prover
