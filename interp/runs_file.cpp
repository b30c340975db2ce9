#include "interp/arguments.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/nearest.h"

namespace graft {
namespace {

constexpr size_t kMaxDepth = 64;

/// One JSON value or key. A document is a flat list of these, each followed by its contents.
struct Item {
  enum class Kind : uint8_t { null, number, string, key, array, object };

  Kind kind = Kind::null;
  uint32_t offset = 0;
  uint32_t end = 0;  // the index after its contents
  Number number;     // of a key or a string, an index into the texts
};

/// Lets the handler see how far the library's parser has read, which it does not tell.
struct TrackingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  const char** reached;

  reference operator*() const { return *at; }
  TrackingIterator& operator++() {
    *reached = ++at;
    return *this;
  }
  bool operator==(const TrackingIterator& other) const { return at == other.at; }
};

/// JSON has no NaN or Infinity, but the programs that record runs write them. Each becomes a
/// number of the same length, so that places stay right; `Document` then looks at the original.
std::string without_special_floats(std::string text) {
  for (const std::string_view word : {"NaN", "Infinity"}) {
    for (size_t at = 0; (at = text.find(word, at)) != std::string::npos;) {
      text.replace(at, word.size(), "0." + std::string(word.size() - 2, '0'));
    }
  }
  return text;
}

class Document {
 public:
  explicit Document(const Source& source)
      : source_(source), text_(without_special_floats(source.text)) {
    reached_ = text_.data();
    nlohmann::json::sax_parse(TrackingIterator{text_.data(), &reached_},
                              TrackingIterator{text_.data() + text_.size(), &reached_}, this);
  }

  const Item& operator[](size_t index) const { return items_[index]; }
  const std::string& text(size_t index) const { return texts_[items_[index].number.bits]; }
  [[noreturn]] void fail(size_t index, std::string_view message) const {
    source_.fail(items_[index].offset, message);
  }

  // The handler of the library's parser.
  bool null() { return add(Item::Kind::null); }
  bool boolean(bool value) { return add(Item::Kind::number, Number::of_integer(value ? 1 : 0)); }
  bool number_integer(int64_t value) { return add(Item::Kind::number, Number::of_integer(value)); }
  bool number_unsigned(uint64_t value) {
    return add(Item::Kind::number, Number::of_unsigned(value));
  }
  bool number_float(double value, const std::string& /*digits*/) {
    const std::string_view given = std::string_view(source_.text).substr(next_start());
    const size_t sign = given.starts_with('-') ? 1 : 0;
    if (given[sign] == 'N') value = std::nan("");
    if (given[sign] == 'I') value = std::copysign(HUGE_VAL, value);
    return add(Item::Kind::number, Number::of_float(value));
  }
  bool string(std::string& /*text*/) { return add_text(Item::Kind::string); }
  bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool key(std::string& /*text*/) { return add_text(Item::Kind::key); }
  bool start_object(size_t /*size*/) { return open(Item::Kind::object); }
  bool start_array(size_t /*size*/) { return open(Item::Kind::array); }
  bool end_object() { return end_array(); }
  bool end_array() {
    items_[open_.back()].end = static_cast<uint32_t>(items_.size());
    open_.pop_back();
    consumed_ = static_cast<size_t>(reached_ - text_.data());
    return true;
  }
  bool parse_error(size_t position, const std::string& /*token*/, const std::exception& error) {
    std::string_view cause = error.what();
    const size_t dash = cause.find(" - ");
    cause.remove_prefix(dash == std::string_view::npos ? cause.find(' ') + 1 : dash + 3);
    source_.fail(position == 0 ? 0 : position - 1,
                 fmt::format("bad JSON: {}", cause.substr(0, cause.find("; last read"))));
  }

 private:
  size_t next_start() const { return text_.find_first_not_of(" \t\r\n,:", consumed_); }

  bool add(Item::Kind kind, Number number = {}) {
    items_.push_back({kind, static_cast<uint32_t>(next_start()),
                      static_cast<uint32_t>(items_.size() + 1), number});
    consumed_ = static_cast<size_t>(reached_ - text_.data());
    return true;
  }

  /// From the original, as a name may hold one of the words that stand for floats.
  bool add_text(Item::Kind kind) {
    const size_t start = next_start();
    const auto end = static_cast<size_t>(reached_ - text_.data());
    const auto text =
        nlohmann::json::parse(source_.text.substr(start, end - start), nullptr, false);
    texts_.push_back(text.is_string() ? text.get<std::string>() : "");
    return add(kind, Number::of_unsigned(texts_.size() - 1));
  }

  bool open(Item::Kind kind) {
    open_.push_back(items_.size());
    add(kind);
    if (open_.size() > kMaxDepth)
      fail(open_.back(), fmt::format("nested more than {} deep", kMaxDepth));
    return true;
  }

  const Source& source_;
  const std::string text_;
  const char* reached_;
  size_t consumed_ = 0;
  std::vector<Item> items_;
  std::vector<std::string> texts_;
  std::vector<size_t> open_;
};

void read_entries(const Document& json, size_t list, Argument& argument) {
  for (size_t i = list + 1; i < json[list].end; i = json[i].end) {
    if (json[i].kind == Item::Kind::number) {
      argument.values.push_back(json[i].number);
    } else if (json[i].kind == Item::Kind::null) {
      argument.add_mark(Argument::Mark::null);
    } else if (json[i].kind == Item::Kind::array) {
      argument.add_mark(Argument::Mark::open);
      read_entries(json, i, argument);
      argument.add_mark(Argument::Mark::close);
    } else {
      json.fail(i, "expected a number or an array of numbers");
    }
  }
}

/// Where the value of each of `keys` is; 0 for one that is missing.
std::vector<size_t> read_members(const Document& json, size_t at,
                                 const std::vector<std::string>& keys) {
  if (json[at].kind != Item::Kind::object) {
    json.fail(at, fmt::format(R"(expected an object with "{}" and "{}")", keys[0], keys[1]));
  }
  std::vector<size_t> values(keys.size());
  for (size_t i = at + 1; i < json[at].end; i = json[i + 1].end) {
    const std::string& key = json.text(i);
    const auto known = std::find(keys.begin(), keys.end(), key);
    if (known == keys.end())
      json.fail(i, fmt::format("unknown key \"{}\"{}", key, did_you_mean(key, keys)));
    if (std::exchange(values[static_cast<size_t>(known - keys.begin())], i + 1) != 0) {
      json.fail(i, fmt::format("\"{}\" is given twice", key));
    }
  }
  return values;
}

Argument read_numbers(const Document& json, size_t at) {
  if (json[at].kind == Item::Kind::number) return {false, {json[at].number}};
  if (json[at].kind != Item::Kind::array) json.fail(at, "expected a number or an array of numbers");
  Argument argument = Argument::array({});
  read_entries(json, at, argument);
  return argument;
}

uint64_t read_index(const Document& json, size_t at, std::string_view what) {
  const Number number = json[at].number;
  if (json[at].kind != Item::Kind::number || number.is_float() || number.bits > INT32_MAX)
    json.fail(at, fmt::format("expected {}, counted from 0", what));
  return number.bits;
}

/// An object is a pointer `at` an element: of its own `array`, or of the one that it points `into`.
Argument read_argument(const Document& json, size_t at) {
  if (json[at].kind != Item::Kind::object) return read_numbers(json, at);
  const std::vector<size_t> members = read_members(json, at, {"into", "at", "array"});
  const size_t into = members[0];
  if ((into == 0) == (members[2] == 0)) json.fail(at, R"(expected one of "into" and "array")");
  Argument argument = Argument::array({});
  if (into == 0) {
    argument = read_numbers(json, members[2]);
  } else if (json[into].kind == Item::Kind::string && !json.text(into).empty()) {
    argument.inside_global = Symbol(json.text(into));
  } else {
    argument.inside = static_cast<int>(read_index(json, into, "a global's name, or an argument"));
  }
  if (members[1] != 0) argument.offset = read_index(json, members[1], "an element");
  return argument;
}

Arguments read_arguments(const Document& json, size_t at) {
  if (json[at].kind != Item::Kind::array) {
    json.fail(at, "expected a list of arguments, such as [[1, 2], 5]");
  }
  Arguments arguments;
  for (size_t i = at + 1; i < json[at].end; i = json[i].end)
    arguments.push_back(read_argument(json, i));
  return arguments;
}

void append_globals(const Document& json, size_t at, Arguments& globals) {
  if (json[at].kind != Item::Kind::object)
    json.fail(at, R"(expected the globals by name, such as {"table": [1, 2]})");
  for (size_t i = at + 1; i < json[at].end; i = json[i + 1].end) {
    const Symbol name(json.text(i));
    if (name == Symbol()) json.fail(i, "expected the name of a global");
    if (std::ranges::count(globals, name, &Argument::name) > 0)
      json.fail(i, fmt::format("\"{}\" is given twice", name.text()));
    globals.push_back(Argument::array(read_numbers(json, i + 1).values));
    globals.back().name = name;
  }
}

Outcome read_expectation(const Document& json, size_t at, const Arguments& given) {
  const std::vector<size_t> members = read_members(json, at, {"return", "args", "globals"});
  Outcome expected;
  if (const size_t value = members[0]; value != 0 && json[value].kind != Item::Kind::null) {
    if (json[value].kind != Item::Kind::number) json.fail(value, "expected a number or null");
    expected.returned = json[value].number;
  }
  expected.arguments = members[1] == 0 ? given : read_arguments(json, members[1]);
  if (expected.arguments.size() != given.size()) {
    json.fail(members[1],
              fmt::format("expected as many arguments as the run has, which is {}", given.size()));
  }
  if (members[2] != 0) append_globals(json, members[2], expected.globals);
  return expected;
}

Run read_run(const Document& json, size_t at) {
  const std::vector<size_t> members = read_members(json, at, {"args", "expect", "name", "globals"});
  if (members[0] == 0) json.fail(at, "this run has no \"args\"");
  Run run{read_arguments(json, members[0])};
  if (members[1] != 0 && json[members[1]].kind != Item::Kind::null) {
    run.expected = read_expectation(json, members[1], run.arguments);
  }
  if (members[3] != 0) append_globals(json, members[3], run.arguments);
  return run;
}

}  // namespace

std::vector<Run> parse_runs(const Source& source) {
  const Document json(source);
  if (json[0].kind == Item::Kind::object) return {read_run(json, 0)};
  if (json[0].kind != Item::Kind::array || json[0].end == 1) {
    json.fail(0, R"(expected a list of runs, such as [{"args": [[1, 2], 5]}])");
  }
  std::vector<Run> runs;
  for (size_t i = 1; i < json[0].end; i = json[i].end) runs.push_back(read_run(json, i));
  return runs;
}

std::vector<Run> read_runs(const std::string& path) { return parse_runs(read_source(path)); }

Arguments parse_arguments(const Source& source) { return read_arguments(Document(source), 0); }

}  // namespace graft
