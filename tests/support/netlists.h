// Small graphs in the syntax of rules, for the suites that link the rule language.
#pragma once

#include <algorithm>
#include <string>

#include "dialect/module.h"
#include "dsl/load.h"
#include "engine/rewrite/example.h"
#include "interp/arguments.h"
#include "interp/run.h"
#include "tests/support/fixtures.h"

namespace graft::test {

inline RuleSet rules_of(const std::string& text) { return parse_rules({"t.rules", text}); }

/// A predicate graph, written as one side of an example. Each `#name` is an argument.
inline Graph graph_of(const std::string& netlist) {
  return rules_of("example e { " + netlist + " => " + netlist + " }").examples[0]->before;
}

/// A function `f` in control-flow form.
inline Graph function_of(const std::string& signature, const std::string& body) {
  return read_module({"f.mlir", "func.func @f" + signature + " {\n" + body + "\n}\n"})
      .functions[0]
      .graph;
}

/// "ok" if the rules turn the one netlist into the other, or else what they made of it.
inline std::string turns(const std::string& file, const std::string& from, const std::string& to) {
  const RuleSet rules = rules_of(file + "\nexample e { " + from + " => " + to + " }");
  Rewriter rewriter(rules);
  return run_example(*rules.examples.back(), rewriter, nullptr).fault.value_or("ok");
}

inline std::string one_rule(const std::string& rule) {
  return "phase p { rule r { " + rule + " } }";
}

inline int count_of(const Graph& graph, std::string_view op) {
  return static_cast<int>(
      std::count_if(graph.nodes.begin(), graph.nodes.end(),
                    [&](const Node& node) { return (*graph.ops)[node.op].name == op; }));
}

inline NodeId first_of(const Graph& graph, Op op) {
  const auto found = std::find_if(graph.nodes.begin(), graph.nodes.end(),
                                  [&](const Node& node) { return node.op == op; });
  return static_cast<NodeId>(found - graph.nodes.begin());
}

inline Outcome outcome_of(const Graph& graph, const std::string& arguments) {
  return run(graph, nullptr, parse_arguments({"args", arguments}));
}

inline int64_t result_of(const Graph& graph, const std::string& arguments) {
  return outcome_of(graph, arguments).returned.value().integer();
}

}  // namespace graft::test
