#include "graft/graft.h"

#include "driver/compile.h"
#include "driver/function.h"
#include "driver/map.h"
#include "driver/rewrite.h"
#include "dsl/load.h"
#include "flow/lower.h"
#include "frontend/input.h"
#include "frontend/reference.h"

namespace graft::api {

struct Rules::State {
  RuleSet set;
  std::vector<std::string> names;
};

struct Kernel::State {
  Module module;  // with one function
  Rules rules;
  Latencies latencies;  // of the array that it was mapped onto

  Function& function() { return module.functions[0]; }
  const Function& function() const { return module.functions[0]; }
};

namespace {

Module with_one_function(Module module) {
  Function& function = module.functions[0];
  if (module.functions.size() > 1)
    function.graph.fail(kNoNode, "there are several kernels; name one");
  refuse_staged(function);
  if (!upgrade(function.graph).empty()) function.mapping.reset();
  return module;
}

void allow_overlap(Graph& graph, bool may_alias) {
  if (may_alias) graph.aliasing = {.may_overlap = true};
}

MapOptions options_of(const Target& target) {
  if (!(target.effort > 0)) throw Error("the effort must be positive");
  return {target.effort};
}

Array array_of(const Target& target, const OpTable& ops) {
  return load_array(target.arch_file, target.latency_file, ops);
}

MapReport report_of(const MapResult& result, size_t runs) {
  return {result.mapping.ii, result.lower_bound, result.optimal, runs};
}

graft::Argument inward(int64_t value) { return graft::Argument::integer(value); }
graft::Argument inward(double value) { return graft::Argument::floating(value); }
graft::Argument inward(const std::vector<int64_t>& values) {
  return graft::Argument::integers(values);
}
graft::Argument inward(const std::vector<double>& values) {
  graft::Argument array = graft::Argument::array({});
  for (const double value : values) array.values.push_back(graft::Number::of_float(value));
  return array;
}

Argument outward(const graft::Argument& argument) {
  std::vector<int64_t> integers;
  std::vector<double> floats;
  bool any_float = argument.type.is_float();
  for (const graft::Number number : argument.values) {
    integers.push_back(number.integer());
    floats.push_back(number.floating());
    any_float |= number.is_float();
  }
  if (argument.is_array) return any_float ? Argument(floats) : Argument(integers);
  return any_float ? Argument(floats[0]) : Argument(integers[0]);
}

}  // namespace

const char* version() { return GRAFT_VERSION; }

Rules::Rules() : state_(std::make_shared<State>()) {}

Rules Rules::load(const std::vector<std::string>& names) {
  Rules rules;
  rules.state_ = std::make_shared<State>(State{load_rules(names), names});
  return rules;
}

Kernel::Kernel(State state) : state_(std::make_shared<State>(std::move(state))) {}

Kernel Kernel::load(const std::string& path, const Rules& rules, const std::string& function) {
  return Kernel({with_one_function(load_input(path, {rules.state_->set.ops, function})), rules});
}

Kernel Kernel::parse(std::string text, const Rules& rules, const std::string& function) {
  const Source source{"<graph>", std::move(text)};
  return Kernel({with_one_function(read_module(source, {rules.state_->set.ops, function})), rules});
}

Form Kernel::form() const {
  if (state_->function().mapping) return Form::mapped;
  const graft::Form form = state_->function().graph.form;
  if (form == graft::Form::control_flow) return Form::control_flow;
  return form == graft::Form::predicate ? Form::predicate : Form::steering;
}

size_t Kernel::op_count() const { return state_->function().graph.op_count(); }

std::string Kernel::text() const { return to_text(state_->module); }

uint64_t Kernel::rewrite(bool may_alias) {
  State next = *state_;
  allow_overlap(next.function().graph, may_alias);
  const RewriteReport report = rewrite_function(next.function(), next.rules.state_->set, {});
  *this = Kernel(std::move(next));
  return report.stats.rewrites;
}

MapReport Kernel::map(const Target& target) {
  State next = *state_;
  Function& function = next.function();
  allow_overlap(function.graph, target.may_alias);
  const Array array = array_of(target, *function.graph.ops);
  if (form() == Form::control_flow) function.graph = lower_control_flow(function.graph);
  const CheckedMapping checked = map_and_check(function.graph, array, options_of(target));
  function.mapping = checked.result.mapping;
  next.latencies = array.latencies;
  *this = Kernel(std::move(next));
  return report_of(checked.result, checked.outcomes.size());
}

MapReport Kernel::compile(const Target& target) {
  State next = *state_;
  Function& function = next.function();
  allow_overlap(function.graph, target.may_alias);
  const Rulebook rulebook(next.rules.state_->names);
  const Array array = array_of(target, *rulebook.ops());
  CompileOptions options{.map = options_of(target)};
  expect_results(function, options.runs);
  Compiled compiled = graft::compile(std::move(function.graph), rulebook, array, options);
  function.graph = std::move(compiled.graph);
  function.mapping = compiled.mapped->mapping;
  next.latencies = array.latencies;
  *this = Kernel(std::move(next));
  return report_of(*compiled.mapped, compiled.outcomes.size());
}

RunResult Kernel::run(const std::vector<Argument>& arguments) const {
  Arguments given;
  for (const Argument& argument : arguments) {
    given.push_back(std::visit([](const auto& value) { return inward(value); }, argument));
  }
  const Function& function = state_->function();
  const Outcome outcome = graft::run(
      function.graph, function.mapping ? &*function.mapping : nullptr, given, {state_->latencies});
  RunResult result{.steps = outcome.steps};
  if (const auto& value = outcome.returned) {
    result.returned = value->is_float() ? Number(value->floating()) : Number(value->integer());
  }
  for (const graft::Argument& argument : outcome.arguments)
    result.arguments.push_back(outward(argument));
  return result;
}

}  // namespace graft::api
