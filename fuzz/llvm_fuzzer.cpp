// LLVM-dialect text is refused with a message, or else gives graphs that the graph reader accepts.
#include <cstdint>

#include "dialect/module.h"
#include "engine/graph/legalize.h"
#include "frontend/llvm_reader.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace graft;
  std::vector<Graph> graphs;
  try {
    graphs = frontend::read_llvm({"input", std::string(data, data + size)}, "", OpTable::shipped());
  } catch (const Error&) {
    return 0;
  }
  for (Graph& graph : graphs) {
    legalize(graph);
    read_module({"output", to_text(graph)});
  }
  return 0;
}
