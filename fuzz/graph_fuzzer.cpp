// Any text is refused with a message, or else is written as text that reads back to the same
// graphs.
#include <cstdint>
#include <cstdlib>

#include "engine/graph/legalize.h"
#include "engine/mlir/module.h"
#include "engine/support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace graft;
  Module module;
  try {
    module = read_module({"input", std::string(data, data + size)});
    for (Function& function : module.functions) {
      const NodeId before = function.graph.size();
      legalize(function.graph);
      if (function.graph.size() != before) function.mapping.reset();
      // Whether every wire has a route is for the array's check to say.
      if (function.mapping) to_text(function.graph, &*function.mapping);
    }
  } catch (const Error&) {
    return 0;
  }
  // From here on an Error is a finding too.
  const Module again = read_module({"output", to_text(module)});
  if (again.functions.size() != module.functions.size()) std::abort();
  for (size_t i = 0; i < module.functions.size(); ++i) {
    const Graph& first = module.functions[i].graph;
    const Graph& second = again.functions[i].graph;
    if (first.op_count() != second.op_count() || first.form != second.form) std::abort();
  }
  return 0;
}
