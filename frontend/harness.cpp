#include "frontend/harness.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <nlohmann/json.hpp>

#include "engine/graph/expand.h"
#include "frontend/llvm_tool.h"
#include "support/error.h"

namespace graft::frontend {
namespace {

/// A function that computes an op which the kernel calls.
Graph graph_of_op(const nlohmann::json& called, const std::shared_ptr<const OpTable>& ops) {
  const Op op = ops->find(called["name"].get<std::string>()).value();
  const OpInfo& info = (*ops)[op];
  Graph one(ops);
  one.form = Form::control_flow;
  const auto number_type = [&](const std::string& text) {
    const Type type = text.empty() ? Type() : Type::parse(text);
    if (info.is_pure() && !info.stateful && info.results == 1 && type.is_number()) return type;
    throw NotNative(fmt::format("the op {} is more than a function of numbers", info.name));
  };
  one.result = number_type(called["result"]);
  std::vector<Value> operands;
  for (const nlohmann::json& type : called["operands"]) {
    one.arguments.push_back(number_type(type));
    operands.push_back(one.argument(static_cast<uint32_t>(operands.size())));
  }
  if (!info.takes(operands.size()))
    throw NotNative(fmt::format("it calls {} with other operands", info.name));
  const Type type = result_type(*ops, op, one.arguments, one.result);
  one.add(Op::block, {}, {});
  const Value result = one.add(op, type, operands);
  one.add(Op::return_, {}, {type == one.result ? result : one.add(Op::zext, one.result, {result})});
  return one;
}

}  // namespace

Harness::Harness(const NativeCode& code, const Graph& graph) {
  Command command = Command{"native", "symbol=" + code.symbol} + callable_functions(*graph.ops);
  // The optimiser may split or shrink the globals that the caller cannot see.
  for (const Global& global : graph.globals) {
    const bool is_unique = std::ranges::count(graph.globals, global.name, &Global::name) == 1;
    if (is_unique && global.storage == Global::Storage::exported)
      command.push_back("global=" + global.name);
  }
  nlohmann::json program;
  try {
    program = ask_llvm(command, code.sources, graph.file);
  } catch (const Error& error) {
    throw NotNative(error.what());
  }
  llvm_ir = program["llvm_ir"];
  calls_library = program["calls_library"];
  hides_restrictions = program["hides_restrictions"];
  fixed_bytes = program["fixed_bytes"];
  for (const nlohmann::json& argument : program["arguments"]) {
    argument_offsets.push_back(argument["offset"]);
    is_by_value.push_back(argument["is_by_value"]);
  }
  if (argument_offsets.size() != graph.arguments.size())
    throw NotNative("it has unusual parameters");
  for (const auto& [name, offset] : program["globals"].items()) {
    const auto global = std::ranges::find(graph.globals, name, &Global::name);
    assert(global != graph.globals.end());
    global_offsets[static_cast<size_t>(global - graph.globals.begin())] = offset;
  }
  for (const nlohmann::json& called : program["ops"]) ops.push_back(graph_of_op(called, graph.ops));
}

}  // namespace graft::frontend
