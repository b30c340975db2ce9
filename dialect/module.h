// Reads and writes graphs as MLIR text in the Neura dialect. See docs/graph-files.md.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"
#include "engine/graph/staged.h"
#include "support/huge_pages.h"
#include "support/source.h"

namespace graft::mlir {

/// The `loc(...)` of each op that has a line to itself. Compilers give every op its own, so they
/// stand apart from the graph: a node finds its location by its line, which rewrites hand on.
class LineLocations {
 public:
  /// Lines must come in rising order.
  void add(uint32_t line, std::string_view location) {
    if (ends_.empty()) before_first_ = line - 1;
    ends_.resize(line - before_first_, static_cast<uint32_t>(text_.size()));
    text_ += location;
    ends_.push_back(static_cast<uint32_t>(text_.size()));
  }

  /// Makes room for so many times what it holds.
  void reserve(size_t times) {
    ends_.reserve(times * ends_.size());
    text_.reserve(times * text_.size());
    prefer_huge_pages(text_.data(), text_.capacity());
  }

  /// Empty if the line has none.
  std::string_view of(uint32_t line) const {
    const uint32_t index = line - before_first_;
    if (index == 0 || index >= ends_.size()) return {};
    return {text_.data() + ends_[index - 1], text_.data() + ends_[index]};
  }

 private:
  uint32_t before_first_ = 0;
  std::vector<uint32_t> ends_;  // in `text_`, for each line from `before_first_` on
  std::string text_;
};

}  // namespace graft::mlir

namespace graft {

/// What a function's header says besides its name and types. Any of it may be left empty.
struct KeptHeader {
  std::string visibility;
  std::vector<std::string> arguments;   // what follows each type: attributes and location
  std::string result;                   // as written, if it has attributes or is !llvm.void
  std::vector<std::string> attributes;  // each "name = value"
  std::string location;
  KeptText yield;
  std::vector<std::string> symbols;  // the graph's arrays that are globals of the file
  mlir::LineLocations op_locations;  // others are in Graph::kept
};

/// A distinct `neura.fused_op`. Its ops stand in the graph one by one.
struct FusedPattern {
  std::string name;
  std::string definition;  // in a rule file, what follows `op NAME`
};

/// The code of a kernel from C or LLVM IR, for running it natively. Empty for other inputs.
struct NativeCode {
  std::string sources;  // as graft-llvm reads them
  std::string symbol;
};

struct Function {
  Graph graph;
  std::optional<Mapping> mapping;  // of a steering graph, this is placed form, and its `ii` is 0
  KeptHeader header;
  std::string text_before;  // from the function before this one, or from the start of the file
  std::vector<FusedPattern> fused_patterns;
  NativeCode native;
  std::vector<std::string> called_ops;  // that stand for functions which its source only declares
  std::optional<Staged> staged;         // with it, `graph` is only the signature
};

struct Module {
  std::vector<Function> functions;
  std::string text_after;
  std::string graph_file;  // that it was read from; empty if it was translated from other code
};

/// An `llvm.mlir.global` that a graph names.
struct DeclaredGlobal {
  Global array;
  std::vector<uint64_t> shape;  // the lengths of its nested arrays, outermost first
  bool holds_structs = false;
};

struct ReadOptions {
  std::shared_ptr<const OpTable> ops = OpTable::shipped();
  /// Read only the function of this name. Otherwise those marked `accelerator = "neura"`, or the
  /// only one.
  std::string function;
  /// Whether scalar ops of `llvm` and `arith` become those of patterns/llvm_ops.table, which the
  /// caller must lower. Otherwise they are unknown ops.
  bool reads_leftovers = false;
  /// Finds the global of this name in the file, or throws an Error that says why it cannot.
  std::function<DeclaredGlobal(const std::string& symbol)> find_global;
};

/// Gives at least one function, or throws an Error with the place of the fault.
Module read_module(const Source& source, const ReadOptions& options = {});

using TextSink = std::function<void(std::string_view)>;

/// Throws, before it writes anything, if the dialect cannot spell a graph: see `legalize`.
void write_module(const Module& module, const TextSink& sink);

std::string to_text(const Module& module);
/// The graph as a module of its own.
std::string to_text(const Graph& graph, const Mapping* mapping = nullptr);

}  // namespace graft
