// Finds the functions of a file, and reads their headers. The rest is only checked to be balanced.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "dialect/parser.h"

namespace graft::mlir {

struct Parameter {
  std::string_view name;
  Type type;
  std::string_view attributes;
  std::string_view location;
};

/// A func.func or llvm.func that has a body, in either spelling.
struct FunctionOutline {
  std::string_view text;
  std::string name;
  bool is_llvm = false;
  bool is_marked = false;       // accelerator = "neura"
  std::string_view visibility;  // or the linkage of an llvm.func
  std::vector<Parameter> parameters;
  std::vector<Type> results;
  std::string_view result_attributes;
  Attributes attributes;
  Scanner::Mark body;  // of the first op
  std::string_view location;
};

struct Outline {
  std::vector<FunctionOutline> functions;
  bool has_globals = false;  // of the LLVM dialect
};

/// May read the body of a function whose header is known, up to and with its `}`, and returns
/// whether it did. That saves a pass over the text, and finds a missing bracket where it is.
using BodyVisitor = std::function<bool(const FunctionOutline& function, size_t index)>;

Outline read_outline(Parser& parser, const BodyVisitor& visit = {});

/// The indices of the functions to work on: the one called `name`, else those that are marked,
/// else the only one. Throws if there is none.
std::vector<size_t> choose_functions(const Source& source, const Outline& outline,
                                     const std::string& name);

}  // namespace graft::mlir
