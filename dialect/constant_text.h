// Numbers as MLIR spells them, and the attribute that lists a function's own arrays.
#pragma once

#include <string>
#include <vector>

#include "dialect/parser.h"
#include "engine/graph/graph.h"

namespace graft::mlir {

inline constexpr std::string_view kArraysAttribute = "graft.arrays";
/// In all the arrays of one function.
inline constexpr uint64_t kMaxArrayElements = uint64_t{1} << 26;

/// A number without its type, which reads back to the same bits.
std::string number_text(const Immediate& number);
/// As the value of an attribute: `3 : i32`, or `true`.
std::string typed_number_text(const Immediate& number);

std::vector<Global> read_arrays(Parser& in, const Attribute& attribute);
std::string arrays_text(const std::vector<const Global*>& arrays);

}  // namespace graft::mlir
