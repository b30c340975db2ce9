// A proof trusts the contracts, so here the analyses are held to them: on random programs, at
// random points of the pipeline, every answer of every term is followed through every round of
// every run.
#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "driver/rulebook.h"
#include "engine/analysis/counters.h"
#include "engine/graph/netlist.h"
#include "engine/graph/primitives.h"
#include "engine/graph/value.h"
#include "engine/rewrite/rewrite.h"
#include "flow/passes.h"
#include "prover/contracts/monitor.h"
#include "prover/trial/differential.h"
#include "prover/trial/probe.h"
#include "support/random.h"
#include "tests/prover/trace.h"
#include "tests/support/fixtures.h"

namespace graft::prover {
namespace {

using Step = Contract::Step;
using test::Trace;
using Sample = Trace::Sample;

constexpr size_t kMostRuns = 4;
constexpr size_t kMostQuestions = 3'000;  // for one term in one graph; beyond it, a random sample

struct Bits {
  Word word = 0;
  unsigned width = 1;

  friend Bits operator!(Bits a) { return {a.word == 0}; }
  friend Bits operator&&(Bits a, Bits b) { return {a.word != 0 && b.word != 0}; }
  friend Bits operator||(Bits a, Bits b) { return {a.word != 0 || b.word != 0}; }
  friend Bits same(Bits a, Bits b) { return {a.word == b.word}; }
  friend Bits choose(Bits condition, Bits a, Bits b) { return condition.word != 0 ? a : b; }
  friend Bits number_like(Bits like, int64_t literal) { return {literal, like.width}; }
};

/// The names of a contract in one round of a run.
struct RunWorld {
  static Bits truth(bool value) { return {value ? 1 : 0}; }
  static Bits less(Bits a, Bits b) { return truth(a.word < b.word); }
  static Bits bit_and(Bits a, Bits b) { return {a.word & b.word, a.width}; }
  static Bits add(Bits a, Bits b) {
    const unsigned width = std::max(a.width, b.width);
    return {wrap(static_cast<uint64_t>(a.word) + static_cast<uint64_t>(b.word), width), width};
  }

  Sample at(Value value, size_t when) const { return trace.at(when, Datum::of(graph, value)); }
  Sample at(Value value) const { return at(value, round); }
  std::span<const Value> operands(Value value) const {
    return value.is_wire() ? graph.operands(value.node()) : std::span<const Value>();
  }

  Bits read(const Step& step) const {
    const Datum& first = names[step.inputs.front()];
    const Value last = names[step.inputs.back()].value;
    switch (step.kind) {
      case Step::Kind::bits: {
        const Type type = first.value ? graph.type(first.value) : first.immediate.type;
        if (!first.value && type.is_float()) return {bits_of(first.immediate), type.width()};
        return {trace.at(round, first).word, type.width()};
      }
      case Step::Kind::valid:
        return truth(trace.at(round, first).valid);
      case Step::Kind::stepped:
        return truth(stepped());
      case Step::Kind::continued:
        return truth(continued(last));
      case Step::Kind::acts_without:
        return truth(acts_without(first.value, last));
      case Step::Kind::alike:
        return truth(
            graph.op(first.value) == graph.op(last) &&
            std::ranges::equal(operands(first.value), operands(last),
                               [&](Value a, Value b) { return at(a).word == at(b).word; }));
      case Step::Kind::is_prev:
        return truth(graph.op(last) == Op::prev);
      default:
        return truth(std::ranges::count(operands(last), first.value) != 0);
    }
  }

  bool is_entered(size_t when) const {
    const auto steps = [&](Value step) { return when > 0 && at(step, when - 1).valid; };
    return at(counter->header, when).valid && std::ranges::none_of(counter->induction.steps, steps);
  }

  bool stepped() const {
    size_t set = round;
    while (set > 0 && !at(counter->header, set).valid) --set;
    return set > 0 && !is_entered(set);
  }

  bool continued(Value value) const {
    for (size_t when = round; when > 0 && !is_entered(when); --when) {
      if (at(value, when - 1).valid) return true;
    }
    return false;
  }

  bool acts_without(Value user, Value operand) const {
    const auto all = operands(user);
    const auto own = std::ranges::find(all, operand);
    for (auto other = all.begin(); other != all.end(); ++other) {
      const bool decides = graph.op(user) == Op::grant_predicate && other != all.begin();
      if (other != own && (!at(*other).valid || (decides && at(*other).word == 0))) return false;
    }
    return true;
  }

  const std::optional<Counter>& counter;  // behind the name that the contract asks that of
  const Graph& graph;
  const Trace& trace;
  std::span<const Datum> names;
  size_t round = 0;
  Bits returns;
};

/// Asks the terms about one graph.
class Auditor {
 public:
  Auditor(Graph& graph, std::span<const Arguments> inputs)
      : graph_(graph), target_(graph), snapshot_(target_.snapshot()) {
    for (const Arguments& arguments : inputs.first(std::min(inputs.size(), kMostRuns))) {
      traces_.emplace_back(graph, arguments);
    }
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].op == Op::dead) continue;
      values_.push_back(Value::wire(id));
      for (const Value operand : graph.operands(id)) {
        const bool plain = operand.is_immediate() && !graph.type(operand).is_none();
        if (plain && std::ranges::count(values_, operand) == 0) values_.push_back(operand);
      }
    }
  }

  /// Says what is wrong with the first answer that breaks the contract. Counts the answers.
  std::string audit(const Contract& contract, Random& random, size_t& answers) {
    size_t tuples = 1;
    for (size_t i = 0; i < contract.arity; ++i) tuples *= values_.size();
    for (size_t n = 0; n < std::min(tuples, kMostQuestions); ++n) {
      std::vector<Datum> names;
      size_t rest = tuples <= kMostQuestions ? n : random.next() % tuples;
      for (size_t i = 0; i < contract.arity; ++i, rest /= values_.size()) {
        names.push_back(Datum::of(graph_, values_[rest % values_.size()]));
      }
      const bool answered = ask(contract, names);
      answers += answered ? 1 : 0;
      const std::string fault = broken(contract, names, answered);
      if (!fault.empty()) return fmt::format("{}({}): {}", contract.name, shown(names), fault);
    }
    return "";
  }

 private:
  std::string shown(std::span<const Datum> names) const {
    std::vector<std::string> parts;
    for (const Datum& name : names) {
      parts.push_back(name.value.is_wire() ? fmt::format("{} {}", graph_.op_name(name.value.node()),
                                                         name.value.node())
                                           : name.immediate.text());
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  /// Adds the answer to the arguments.
  bool ask(const Contract& contract, std::vector<Datum>& names) const {
    const Datum answer = find_term(contract.name)->evaluate(snapshot_, names);
    names.push_back(answer);
    return contract.answer == Contract::Answer::truth ? answer.is_true()
                                                      : answer.kind > Datum::Kind::nothing;
  }

  std::string wrong_types(const Contract& contract, std::span<const Datum> names) const {
    std::vector<Type> types;
    for (const Datum& name : names) {
      types.push_back(name.value ? graph_.type(name.value) : name.immediate.type);
    }
    if (!contract.takes(types)) return "it answers for types that it does not take";
    const Type stated = contract.answer_type(types);
    if (!stated.is_none() && !compatible(stated, types.back()))
      return "its answer has another type";
    const bool number = contract.answer == Contract::Answer::number;
    return number && !names.back().is_number() ? "its answer is no number" : "";
  }

  std::string broken(const Contract& contract, std::vector<Datum> names, bool answered) const {
    const auto applies = [&](const Contract::Fact& fact) { return fact.otherwise != answered; };
    if (!answered && std::ranges::none_of(contract.facts, applies)) return "";
    if (answered && !wrong_types(contract, names).empty()) return wrong_types(contract, names);
    for (const Contract::Name& asked : std::span(contract.names).subspan(contract.arity + 1)) {
      std::vector<Datum> passed;
      for (const size_t index : asked.arguments) passed.push_back(names[index]);
      if (!ask(*contract_of(asked.term), passed)) return asked.term + " has no answer";
      names.push_back(passed.back());
    }
    std::optional<Counter> counter;
    for (const Step& step : contract.steps) {
      if (step.kind != Step::Kind::stepped && step.kind != Step::Kind::continued) continue;
      const auto behind = Counter::behind(*snapshot_.analyses, names[step.inputs[0]].value);
      if (!behind) return "there is no counter";
      counter.emplace(*behind);
    }
    for (const Trace& trace : traces_) {
      RunWorld world{counter, graph_, trace, names};
      std::vector<Bits> memory(contract.steps.size());
      for (; world.round < trace.size(); ++world.round) {
        world.returns = RunWorld::truth(trace.returned && world.round + 1 == trace.size());
        const std::vector<Bits> values = follow_round(contract, world, std::span(memory));
        for (const Contract::Fact& fact : contract.facts) {
          if (!applies(fact) || values[fact.step].word != 0) continue;
          return fmt::format("in round {} it is not so that {}", world.round + 1, fact.text);
        }
        if (contract.answer != Contract::Answer::constant) continue;
        const Datum& answer = names[contract.arity];
        const Sample expected{trace.at(0, answer).word, true};
        if (trace.at(world.round, answer) != expected) return "its answer is not constant";
      }
    }
    return "";
  }

  const Graph& graph_;
  MatchTarget target_;
  const Snapshot snapshot_;
  std::vector<Trace> traces_;
  std::vector<Value> values_;
};

Graph partly_compiled(const RandomProgram& program, const RuleSet& rules, Random& random) {
  const Graph lowered = lower_control_flow(
      program.graph, random.one_in(2) ? RoundEnds::at_back_edges : RoundEnds::at_loop_headers);
  Graph graph = lowered;
  const uint64_t rewrites = rewrite(graph, rules).rewrites;
  graph = lowered;
  rewrite(graph, rules, {.stop_after = 1 + random.next() % (rewrites + 1)});
  return graph;
}

TEST_CASE("every term has a contract, and every contract a term") {
  for (const std::string& name : term_names()) {
    INFO(name);
    REQUIRE(contract_of(name) != nullptr);
    CHECK(contract_of(name)->arity == find_term(name)->arity);
  }
  for (const Contract& contract : shipped_contracts()) {
    INFO(contract.name);
    CHECK(find_term(contract.name) != nullptr);
    CHECK(contract.sentence.ends_with('.'));
  }
}

TEST_CASE("a mistake in a contract is reported with its place") {
  const auto told = [](const std::string& text) {
    try {
      parse_contracts({"t.contracts", "/// Said.\n" + text});
    } catch (const Error& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  CHECK(told("term t(x) { valid(x); }").empty());
  CHECK(test::contains(told("term t(x) { valid(y); }"), "t.contracts:2:19: unknown name 'y'"));
  CHECK(test::contains(told("term t(x) { x; }"), "expected a truth value"));
  CHECK(test::contains(told("term t(x) { x == valid(x); }"), "differ in type"));
  CHECK(test::contains(told("term t(x) { valid(x)"), "expected ';'"));
}

TEST_CASE("an answer that breaks a contract is noticed") {
  const RandomProgram program = counted_loops(2);
  Graph graph = lower_control_flow(program.graph, RoundEnds::at_back_edges);
  Auditor auditor(graph, program.inputs);
  Random random(1);
  size_t answers = 0;
  for (const Contract& wrong : parse_contracts({"wrong.contracts", R"(
    /// The other way round.
    term only_when(a, b) { valid(b) -> valid(a); }
    /// For every visit.
    term steady(v, x) { valid(x) && last(true, valid(x)) -> x == last(x, valid(x)); })"})) {
    CHECK(test::contains(auditor.audit(wrong, random, answers), "it is not so that"));
  }
}

TEST_CASE("every answer of every term keeps its contract on random programs") {
  const char* const more = std::getenv("GRAFT_CONTRACT_PROGRAMS");
  const uint64_t programs = more != nullptr ? std::stoull(more) : 30;
  const RuleSet rules = Rulebook().fusions();
  std::map<std::string, size_t> answers;
  std::set<std::string> reported;
  for (uint64_t seed = 1; seed <= programs; ++seed) {
    Random random(seed);
    const RandomProgram program =
        seed % 2 == 0 ? counted_loops(seed) : random_program(seed, 2 + seed % 3);
    Graph graph = partly_compiled(program, rules, random);
    Auditor auditor(graph, program.inputs);
    for (const Contract& contract : shipped_contracts()) {
      if (contract.facts.empty() || reported.contains(contract.name)) continue;
      const std::string fault = auditor.audit(contract, random, answers[contract.name]);
      if (fault.empty()) continue;
      reported.insert(contract.name);
      FAIL_CHECK("program ", seed, ": ", fault, "\n", netlist_text(graph, "  "));
    }
  }
  size_t all = 0;
  for (const auto& answer : answers) {
    INFO(answer.first);
    CHECK((answer.second > 0 || answer.first == "never"));
    all += answer.second;
  }
  if (more != nullptr) MESSAGE(all, " answers of ", answers.size(), " terms");
}

}  // namespace
}  // namespace graft::prover
