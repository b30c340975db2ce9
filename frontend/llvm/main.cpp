// graft-llvm is the one program that links LLVM. graft runs it, so that graft itself starts quickly
// and outlives a crash in LLVM.
//
//     graft-llvm COMMAND [KEY=VALUE...] < SOURCES
//
// It prints JSON, or else a message for the user and exits with 1. frontend/tools.h lists the
// commands.
#include <llvm/Support/MemoryBuffer.h>

#include "frontend/llvm/kernel.h"

namespace graft::importer {
namespace {

json::Value list_functions(const Module& module) {
  json::Array functions;
  for (const Function& function : module) {
    if (function.isDeclaration()) continue;
    functions.push_back(json::Object{{"symbol", json::fixUTF8(function.getName())},
                                     {"is_exported", !function.isDiscardableIfUnused()}});
  }
  return functions;
}

json::Value import_kernel(IrKernel& kernel) {
  read_parameters(kernel);
  optimize_and_inline(kernel);
  drop_hints(kernel);
  find_access_types(kernel);
  split_values(kernel);
  lower_intrinsics(kernel);
  lower_control(kernel);
  separate_stores(kernel);
  index_loops(kernel);
  prepare_arrays(kernel);
  split_wide_accesses(kernel);
  expand_transfers(kernel);
  return write_listing(kernel);
}

json::Value run_command(StringRef command, ArrayRef<char*> settings, IrKernel& kernel) {
  if (command == "functions") return list_functions(*kernel.module);
  StringRef symbol;
  std::set<std::string> globals;
  for (const StringRef setting : settings) {
    const auto [key, value] = setting.split('=');
    if (key == "symbol") symbol = value;
    if (key == "from") kernel.is_from_c = value == "c";
    if (key == "from") kernel.is_from_memrefs = value == "memrefs";
    if (key == "global") globals.insert(value.str());
    if (key == "op" || key == "pure_op") kernel.ops.insert(value.str());
    if (key == "pure_op") kernel.pure_ops.insert(value.str());
    if (key == "math") kernel.math_functions.insert({value.str(), value.str() + "f"});
  }
  if (command == "global") return describe_global(kernel, symbol);
  kernel.function = kernel.module->getFunction(symbol);
  if (kernel.function == nullptr || kernel.function->isDeclaration()) {
    fail(kernel.file + ": there is no function '" + symbol + "'");
  }
  isolate(kernel);
  return command == "native" ? write_harness(kernel, globals) : import_kernel(kernel);
}

}  // namespace
}  // namespace graft::importer

int main(int count, char** words) {
  using namespace graft::importer;
  if (count < 2 ||
      !is_contained({"functions", "global", "import", "native"}, StringRef(words[1]))) {
    fail(
        "graft-llvm is a part of graft, which runs it by itself; it has LLVM " LLVM_VERSION_STRING);
  }
  const auto input = MemoryBuffer::getSTDIN();
  if (!input) fail(input.getError().message());
  LLVMContext context;
  IrKernel kernel = link_sources((*input)->getBuffer(), context);
  outs() << run_command(words[1], {words + 2, words + count}, kernel);
  outs().flush();
  std::_Exit(outs().has_error() ? 1 : 0);  // without taking the module apart
}
