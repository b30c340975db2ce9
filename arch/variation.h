// Arrays that differ from another in one setting, for sweeps and searches.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "arch/array.h"

namespace graft {

/// The array with one setting changed. Throws an Error for an unknown key or an unfit value.
///
/// - `size` takes COLUMNSxROWS. New tiles repeat the last row and column.
/// - `size` and `topology` connect the tiles anew, which undoes any link_overrides.
/// - `without_ops` and `unpipelined` take names joined by `+`, or `none`.
/// - A key of `scratchpad`, `sequencer` or `steering` gives the array that capability if it lacks
/// it.
Array varied(Array array, std::string_view key, std::string_view value, const OpTable& ops);

/// The keys that `varied` takes.
std::vector<std::string> variation_keys(const OpTable& ops);

/// An array file that `read_array` reads back as the same array.
std::string to_yaml(const Array& array, const OpTable& ops);

}  // namespace graft
