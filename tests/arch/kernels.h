// Graphs and arrays for the tests of this folder.
#pragma once

#include <string>

#include "arch/array.h"
#include "engine/graph/graph.h"

namespace graft::test {

/// The legal graph of a file below tests/data/cases, or of an absolute path.
Graph case_graph(const std::string& path);

/// An array of tests/data/arch, by name.
Array named_array(const std::string& name);

/// The array of a file "a.yaml" with this text.
Array array_of(const std::string& yaml);

/// A loop in which one value has `users` users, all on recurrences of two ops.
Graph fan_graph(int users);

}  // namespace graft::test

// A CHECK that shows the whole text when it fails.
#define CHECK_CONTAINS(text, part)                            \
  do {                                                        \
    const std::string whole = (text);                         \
    CHECK_MESSAGE(graft::test::contains(whole, part), whole); \
  } while (false)
