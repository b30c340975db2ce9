#include "graft/graft.h"

#include "commands/compile.h"
#include "commands/files.h"
#include "driver/rewrite.h"
#include "flow/passes.h"

namespace graft::api {

struct Rules::State {
  RuleSet set;
  std::vector<std::string> names;
};

struct Kernel::State {
  Module module;  // with one function
  Rules rules;
  std::optional<Array> array;  // that it was put on

  Function& function() { return module.functions[0]; }
  const Function& function() const { return module.functions[0]; }

  MapReport take(const Compiled& made) {
    set_program(function(), made.program);
    return {made.program.ii(), made.lower_bound, made.is_optimal(), made.outcomes.size()};
  }
};

namespace {

Module with_one_function(Module module) {
  Function& function = module.functions[0];
  if (module.functions.size() > 1)
    function.graph.fail(kNoNode, "there are several kernels; name one");
  if (!upgrade(function.graph).empty()) function.mapping.reset();
  return module;
}

commands::Settings settings_of(const Target& target) {
  return {.arch = target.arch_file,
          .latency = target.latency_file,
          .may_alias = target.may_alias,
          .no_alias = target.no_alias,
          .effort = target.effort};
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
  constexpr Form kByKind[] = {Form::control_flow, Form::predicate, Form::steering,
                              Form::mapped,       Form::placed,    Form::staged};
  return kByKind[static_cast<size_t>(program_of(state_->function()).kind())];
}

size_t Kernel::op_count() const { return program_of(state_->function()).op_count(); }

std::string Kernel::text() const { return to_text(state_->module); }

uint64_t Kernel::rewrite(bool may_alias) {
  State next = *state_;
  assume_aliasing(settings_of({.may_alias = may_alias}), next.function());
  const RewriteReport report = rewrite_function(next.function(), next.rules.state_->set, {});
  *this = Kernel(std::move(next));
  return report.stats.rewrites;
}

MapReport Kernel::map(const Target& target) {
  State next = *state_;
  refuse_staged(next.function());
  const commands::Settings settings = settings_of(target);
  assume_aliasing(settings, next.function());
  Graph& graph = next.function().graph;
  const Array& array = next.array.emplace(commands::read_array(settings, *graph.ops));
  if (graph.form == graft::Form::control_flow) graph = lower_control_flow(graph);
  const MapReport report = next.take(map_and_check(graph, array, compile_options(settings, array)));
  *this = Kernel(std::move(next));
  return report;
}

MapReport Kernel::compile(const Target& target) {
  State next = *state_;
  const commands::Settings settings = settings_of(target);
  assume_aliasing(settings, next.function());
  const Rulebook rulebook(next.rules.state_->names);
  const Array& array = next.array.emplace(commands::read_array(settings, *rulebook.ops()));
  const MapReport report = next.take(compile_function(settings, next.function(), rulebook, array));
  *this = Kernel(std::move(next));
  return report;
}

RunResult Kernel::run(const std::vector<Argument>& arguments) const {
  Arguments given;
  for (const Argument& argument : arguments) {
    given.push_back(std::visit([](const auto& value) { return inward(value); }, argument));
  }
  Program program = program_of(state_->function());
  const Array array = state_->array ? *state_->array : commands::read_array_for({}, program);
  // A mapping that was read runs without knowing its array. The other forms need their usual one.
  if (!state_->array && !usual_array(program).empty()) settle_on_array(program, array);
  const Outcome outcome = graft::run(program, array, given);
  RunResult result{.steps = outcome.steps};
  if (const auto& value = outcome.returned) {
    result.returned = value->is_float() ? Number(value->floating()) : Number(value->integer());
  }
  for (const graft::Argument& argument : outcome.arguments)
    result.arguments.push_back(outward(argument));
  return result;
}

}  // namespace graft::api
