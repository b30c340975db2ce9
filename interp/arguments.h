// What goes into a run and what comes out of it.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/type.h"
#include "support/source.h"
#include "support/symbol.h"

namespace graft {

// The stores of a run that is too long to finish, by which another run can still be judged.

struct Store {
  int64_t address = 0;  // as interp/word.h has it
  int64_t value = 0;
};

/// In the order in which they acted.
using StoreLog = std::vector<Store>;

struct StoreComparison {
  uint64_t compared = 0;
  std::optional<Store> stray;  // a store of a value that the reference never gave that cell
};

/// `got` must not have run further than `reference`.
StoreComparison compare_stores(StoreLog got, StoreLog reference);

/// A number as a runs file gives it. The graph that takes it decides its width.
struct Number {
  enum class Kind : uint8_t { integer, large_unsigned, floating };

  Kind kind = Kind::integer;
  uint64_t bits = 0;  // of an int64_t, a uint64_t from 2^63 up, or a double

  static constexpr Number of_integer(int64_t value) {
    return {Kind::integer, static_cast<uint64_t>(value)};
  }
  static constexpr Number of_unsigned(uint64_t value) {
    return {value >> 63 != 0 ? Kind::large_unsigned : Kind::integer, value};
  }
  static constexpr Number of_float(double value) {
    return {Kind::floating, std::bit_cast<uint64_t>(value)};
  }

  constexpr bool is_float() const { return kind == Kind::floating; }
  constexpr int64_t integer() const { return static_cast<int64_t>(bits); }
  /// The value of any kind of number, as a double.
  constexpr double floating() const {
    if (is_float()) return std::bit_cast<double>(bits);
    return kind == Kind::integer ? static_cast<double>(integer()) : static_cast<double>(bits);
  }
  /// Digits that read back as the same number, or NaN, Infinity or -Infinity.
  std::string text() const;

  friend constexpr bool operator==(const Number&, const Number&) = default;
};

/// A number, or an array of numbers.
struct Argument {
  /// A bracket of a list within the array, or a null pointer.
  struct Mark {
    enum Kind : uint8_t { open, close, null };

    size_t before = 0;  // the index of the next value
    Kind kind = open;

    friend bool operator==(const Mark&, const Mark&) = default;
  };

  bool is_array = false;
  std::vector<Number> values;  // exactly one, unless it is an array
  Type type;                   // of each value; none lets the graph decide
  int inside = -1;             // the array argument that this one points into, if any
  size_t offset = 0;           // the element that it points to: of that array, or of its own
  std::vector<Mark> marks;
  std::vector<Type> types;  // of each value, if they are the fields of structs
  /// Of a made-up array too long to hold: its elements repeat without end. After a run, `reached`
  /// is how many of them it needed, if that is more than `values` has.
  bool is_endless = false;
  uint64_t reached = 0;
  Symbol inside_global;  // the global that it points into, if any
  /// Of an entry that is no argument, but the contents of this global. Such entries come last.
  Symbol name;

  bool is_global() const { return name != Symbol(); }
  bool is_overlapping() const { return inside >= 0 || inside_global != Symbol(); }
  /// After the values so far.
  void add_mark(Mark::Kind kind) { marks.push_back({values.size(), kind}); }

  static Argument integer(int64_t value) { return {false, {Number::of_integer(value)}}; }
  static Argument floating(double value) { return {false, {Number::of_float(value)}}; }
  static Argument array(std::vector<Number> values) { return {true, std::move(values)}; }
  static Argument integers(const std::vector<int64_t>& values);
  /// An array that overlaps argument `other`, starting at its element `offset`.
  static Argument overlapping(int other, size_t offset) { return {true, {}, {}, other, offset}; }

  friend bool operator==(const Argument&, const Argument&) = default;
};

using Arguments = std::vector<Argument>;

bool has_endless_array(const Arguments& arguments);

struct Outcome {
  std::optional<Number> returned;  // for an address, the element that it points to
  Type returned_type;
  Arguments arguments;         // as the run left them, with the types that it used
  Arguments globals;           // likewise, one for each of Graph::globals
  uint64_t steps = 0;          // blocks, rounds, or in mapped and steering form cycles
  uint64_t stall_cycles = 0;   // those of `steps` in which the array waited for its scratchpad
  uint64_t firings = 0;        // of single ops; what RunOptions::step_limit counts
  uint64_t deepest_queue = 0;  // in steering form, when every op fires as early as it can

  // A made-up run that is very long is judged by its stores, as far as it gets.
  std::shared_ptr<const StoreLog> stores;  // of such a run of the reference
  bool is_partial = false;       // it did not end, so the arguments are as they were given
  uint64_t compared_stores = 0;  // of a partial run: how many agreed with the reference
};

/// Arguments, and what they should give.
struct Run {
  Arguments arguments;
  std::optional<Outcome> expected;
};

/// "argument 1, element 3: got 5, expected 7", or nothing if the two agree. Integers are compared
/// at the width that the run used and floats bit for bit, except that all NaNs are alike.
std::optional<std::string> first_difference(const Outcome& outcome, const Outcome& expected);

/// As JSON: `[[1, 2], 5]`.
std::string to_json(const Arguments& arguments);
/// The entries that are globals: `{"table": [1, 2]}`.
std::string globals_json(const Arguments& entries);

/// Reads `[{"args": [...], "expect": {"return": ..., "args": [...]}}, ...]`. `expect` is optional.
/// A run and its `expect` may also have `"globals": {"name": [...]}`.
std::vector<Run> parse_runs(const Source& source);
std::vector<Run> read_runs(const std::string& path);

/// Reads `[[1, 2], 5]`. The numbers of nested arrays stand row by row.
Arguments parse_arguments(const Source& source);

}  // namespace graft
