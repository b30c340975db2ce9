// Small functions as text.
#pragma once

#include <string>
#include <string_view>

#include "dialect/module.h"
#include "engine/graph/graph.h"
#include "tests/support/fixtures.h"

namespace graft::test {

/// Spells out `$T` as `!neura.data<T, i1>`.
inline std::string predicated(std::string text) {
  for (size_t at = 0; (at = text.find('$')) != std::string::npos;) {
    text.insert(text.find_first_of(" ,)]\n", at), ", i1>");
    text.replace(at, 1, "!neura.data<");
  }
  return text;
}

/// A function of (%arg0: i32, %arg1: !llvm.ptr) -> i32 whose body starts on line 2.
inline std::string function_text(std::string_view mode, const std::string& body) {
  const std::string stated = mode.empty() ? "" : ", dataflow_mode = \"" + std::string(mode) + '"';
  return "func.func @kernel(%arg0: i32, %arg1: !llvm.ptr) -> i32 attributes {accelerator = "
         "\"neura\"" +
         stated + "} {\n" + predicated(body + '\n') + "}\n";
}

inline std::string control_flow(const std::string& body) { return function_text("", body); }
inline std::string predicate(const std::string& body) { return function_text("predicate", body); }
inline std::string steering(const std::string& body) { return function_text("steering", body); }

inline Module module_of(const std::string& text) { return read_module({"g.mlir", text}); }
inline Graph graph_of(const std::string& text) { return module_of(text).functions.at(0).graph; }

inline std::string rewritten(const std::string& text) {
  Module module = module_of(text);
  for (Function& function : module.functions) {
    if (!function.mapping) legalize(function.graph);
  }
  return to_text(module);
}

/// The first line of the reader's message.
inline std::string fault_in(const std::string& text) {
  const std::string message = error_of([&] { module_of(text); });
  return message.substr(0, message.find('\n'));
}

inline std::string form_text(const std::string& name) {
  return read_source(data_path("forms/" + name)).text;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline NodeId first_node(const Graph& graph, Op op) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == op) return id;
  }
  return kNoNode;
}

/// The operands of the first such op: immediates as rules spell them, and wires by their op.
inline std::string operands_of(const Graph& graph, Op op) {
  std::string text;
  for (const Value value : graph.operands(first_node(graph, op))) {
    if (!text.empty()) text += ", ";
    text += value.is_wire() ? graph.info(value.node()).name : graph.immediate(value).text();
  }
  return text;
}

}  // namespace graft::test
