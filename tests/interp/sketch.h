// Small graphs for the interpreter's tests. A node's line is its number, counted from 1.
#pragma once

#include <string>
#include <vector>

#include "interp/arguments.h"
#include "interp/run.h"
#include "tests/support/fixtures.h"

namespace graft::test {

inline constexpr Type i1 = Type::boolean();
inline constexpr Type i8 = Type::integer(8);
inline constexpr Type i32 = Type::integer(32);
inline constexpr Type i64 = Type::integer(64);
inline constexpr Type f32 = Type::floating(32);
inline constexpr Type f64 = Type::floating(64);
inline constexpr Type ptr = Type::pointer();

inline Arguments arguments_of(const std::string& json) { return parse_arguments({"args", json}); }

struct Sketch : Graph {
  explicit Sketch(std::vector<Type> types = {}, Form kind = Form::predicate) {
    arguments = std::move(types);
    form = kind;
    file = "g";
  }

  Value operator()(Op code, Type of, std::initializer_list<Value> values) {
    return add(code, of, values, size() + 1);
  }
  Value number(int64_t value) { return integer(i32, value); }
  void feed(Value prev, std::vector<Value> feeds) { set_operands(prev.node(), feeds); }
  void give(Value value) { (*this)(Op::return_value, {}, {value}); }

  /// A loop_control over [start, end), and whether it goes on.
  std::pair<Value, Value> count(Value parent, Value start, Value end, int step = 1) {
    const Value way = keyword(step < 0 ? "decrement" : "increment");
    const Value index = (*this)(Op::loop_control, i32, {parent, way, start, end, number(step)});
    nodes.back().runs_once = parent.is_immediate() ? 1 : 0;
    return {index, (*this)(Op::result, i1, {index})};
  }
  Value when_false(Value value, Value condition) {
    return (*this)(Op::grant_predicate, type(value), {value, (*this)(Op::not_, i1, {condition})});
  }

  Outcome outcome(const std::string& json = "[]", const RunOptions& options = {}) const {
    return run(*this, mapping.ii == 0 ? nullptr : &mapping, arguments_of(json), options);
  }
  /// The returned value, or the message of the error.
  std::string answer(const std::string& json = "[]", const RunOptions& options = {}) const {
    try {
      return outcome(json, options).returned.value().text();
    } catch (const Error& error) {
      return error.what();
    }
  }
  std::string memory_after(const std::string& json) const {
    return to_json(outcome(json).arguments);
  }

  void schedule(int ii, const std::vector<int>& times) {
    mapping.ii = ii;
    mapping.placements.clear();
    for (const int time : times) mapping.placements.push_back({.time = time});
  }

  Mapping mapping;
};

}  // namespace graft::test
