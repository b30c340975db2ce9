// Any text is refused with a message, or else is written as text that reads back to the same
// graphs. It makes no difference whether lines are alike, which lets the reader skip parsing them.
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "dialect/module.h"
#include "engine/graph/graph.h"
#include "engine/graph/netlist.h"
#include "support/error.h"
#include "tests/support/different_lines.h"

namespace graft {
namespace {

std::optional<Module> read_if_valid(const std::string& text) {
  try {
    Module module = read_module({"input", text});
    for (Function& function : module.functions) {
      const NodeId before = function.graph.size();
      legalize(function.graph);
      if (function.graph.size() != before) function.mapping.reset();
      // Whether every wire has a route is for the array's check to say.
      if (function.mapping) to_text(function.graph, &*function.mapping);
    }
    return module;
  } catch (const Error&) {
    return {};
  }
}

void require(bool holds) {
  if (!holds) std::abort();
}

/// An Error that leaves this is a finding too.
void check(const std::string& text) {
  const std::optional<Module> module = read_if_valid(text);
  const std::optional<Module> parsed = read_if_valid(test::with_different_lines(text));
  require(module.has_value() == parsed.has_value());
  if (!module || !parsed) return;
  const Module again = read_module({"output", to_text(*module)});
  require(again.functions.size() == module->functions.size());
  require(parsed->functions.size() == module->functions.size());
  for (size_t i = 0; i < module->functions.size(); ++i) {
    const Graph& first = module->functions[i].graph;
    const Graph& second = again.functions[i].graph;
    require(first.op_count() == second.op_count() && first.form == second.form);
    // A location stands with its line or with its op, so the texts of graphs alone can differ.
    require(netlist_text(first) == netlist_text(parsed->functions[i].graph));
  }
}

}  // namespace
}  // namespace graft

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  graft::check(std::string(data, data + size));
  return 0;
}
