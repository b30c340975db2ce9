// The addresses in a function's body: the globals of the file that it names, and the strides by
// which its geps step.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "dialect/module.h"
#include "dialect/statement.h"
#include "engine/graph/graph.h"

namespace graft::mlir {

// A gep of Neura's adds up its indices, unless `strides` or the shape of a global weighs them.

struct StridedGep {
  std::vector<int64_t> strides;  // one for each index
  bool in_bytes = false;         // otherwise in elements of the array
};

class AddressReader {
 public:
  AddressReader(Parser& in, Function& function, const ReadOptions& options)
      : in_(in),
        options_(options),
        graph_(function.graph),
        symbols_(function.header.symbols),
        is_mapped_(function.mapping.has_value()) {}

  /// The address of a global of the file, which joins the graph when it is first named.
  Immediate global(const char* at, const std::string& symbol);

  /// Whether the statement, from which gep `id` was read, states strides.
  bool note_strides(const Statement& statement, NodeId id);

  /// Turns the strides, stated or implied by a global's shape, into arithmetic. Renumbers nodes.
  void finish();

 private:
  /// In Graph::globals, those of the file follow the function's own.
  size_t first_symbol() const { return graph_.globals.size() - declared_.size(); }
  void note_shape(NodeId id);

  Parser& in_;
  const ReadOptions& options_;
  Graph& graph_;
  std::vector<std::string>& symbols_;
  bool is_mapped_;
  std::vector<DeclaredGlobal> declared_;  // for each symbol
  std::map<NodeId, StridedGep> strided_;
};

}  // namespace graft::mlir
