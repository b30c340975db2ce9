#include "dialect/line_memo.h"

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstring>
#include <utility>

#include "dialect/dialect.h"
#include "support/parallel.h"

namespace graft::mlir {
namespace {

constexpr size_t kLongestLine = 512;
constexpr size_t kLongestAliases = 256;
constexpr size_t kMostShapes = 16'384;
constexpr size_t kPartBytes = 65'536;  // so that the parts under way stay in the cache
constexpr size_t kKernelBytes = 4 * kPartBytes;

/// Takes a third of the instructions of std::hash. The table mixes the result again.
uint64_t add_to_hash(uint64_t hash, std::string_view text) {
  const auto add = [&](uint64_t word) { hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15, 29); };
  uint64_t word = 0;
  if (text.size() < sizeof word) {
    for (const char c : text) add(static_cast<unsigned char>(c));
    return hash;
  }
  const char* last = text.data() + text.size() - sizeof word;
  for (const char* at = text.data(); at < last; at += sizeof word) {
    std::memcpy(&word, at, sizeof word);
    add(word);
  }
  std::memcpy(&word, last, sizeof word);
  add(word);
  return hash;
}

/// The name of a value, if one starts here.
std::string_view name_at(const char* at) {
  const char* end = *at == '%' ? end_of_name(at) : at;
  return {at, end == at + 1 ? at : end};
}

/// A final `loc(...)` of names, numbers, strings without escapes, and round or square brackets.
std::string_view final_location(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (!line.ends_with(')')) return {};
  uint64_t open = 1;  // a bit for each bracket, above a leading one: set if it is square
  bool in_string = false;
  for (size_t i = line.size(); i-- > 0 && open < uint64_t{1} << 62;) {
    const char c = line[i];
    if (c == '\\') break;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    if (c == ')' || c == ']') {
      open = open << 1 | (c == ']' ? 1 : 0);
    } else if (c == '(' || c == '[') {
      if ((open & 1) != (c == '[' ? 1 : 0)) break;
      if ((open >>= 1) > 1) continue;
      return line.substr(0, i).ends_with(" loc") ? line.substr(i - 3) : "";
    } else if (!is_word_char(c) && c != '"' && c != ':' && c != '#' && c != ' ' && c != ',') {
      break;
    }
  }
  return {};
}

}  // namespace

/// A line without its names and its location.
struct LineMemo::Shape {
  explicit Shape(const Line& line)
      : head(line.head),
        tail(line.tail),
        names(4 * line.operand_count + (line.result.empty() ? 0 : 2) +
              (line.location.empty() ? 0 : 1)) {}

  std::string_view head;
  std::string_view tail;
  size_t names;

  friend bool operator==(const Shape&, const Shape&) = default;
  friend size_t hash_value(const Shape& shape) {
    return add_to_hash(add_to_hash(shape.names, shape.head), shape.tail);
  }
};

struct LineMemo::Table : boost::unordered_flat_map<Shape, const Known*> {};

LineMemo::LineMemo(Parser& in, const ValueNames& names, const Graph& graph)
    : in_(in), names_(names), graph_(graph), table_(std::make_unique<Table>()) {}

LineMemo::~LineMemo() = default;

/// False if the line is long, or if the token after it could belong to the same op.
bool LineMemo::cut_line(Scanner in, Line& line) {
  const char* at = in.next();
  const auto* end =
      static_cast<const char*>(std::memchr(at, '\n', std::min(in.bytes_left(), kLongestLine)));
  if (end == nullptr) return false;
  in.go_to({end + 1, 1});
  // Nothing that can follow a type starts as the next op does: `%r =`, `"name"` or `neura.`.
  if (const char c = in.peek(); c != '%' && c != '"' && c != 'n') return false;
  line.next = in.mark();

  line.location = final_location({at, end});
  if (!line.location.empty()) end = line.location.data();
  line.result = name_at(at);
  const std::string_view rest(at + line.result.size(), end);
  line.head = rest.substr(0, rest.find('%'));
  at = line.head.data() + line.head.size();
  size_t count = 0;
  for (; count < line.operands.size(); ++count) {
    if (count > 0 && (at[0] != ',' || at[1] != ' ')) break;
    const std::string_view name = name_at(count > 0 ? at + 2 : at);
    if (name.empty()) break;
    line.operands[count] = name;
    at = name.data() + name.size();
  }
  line.operand_count = count;
  line.tail = {at, end};
  return true;
}

/// Of the lines that follow a line break in the text. One that is no statement is never asked for.
std::vector<LineMemo::Line> LineMemo::cut_ahead(std::string_view text, const Table& table,
                                                std::vector<Line> lines) const {
  lines.clear();
  Scanner in(in_.source());
  for (size_t at = text.find('\n'); at < text.size(); at = text.find('\n', at)) {
    in.go_to({&text[at]});
    at = static_cast<size_t>(in.next() - text.data());
    if (Line line; cut_line(in, line)) {
      const auto found = table.find(Shape(line));
      if (found != table.end()) line.known = found->second;
      lines.push_back(line);
      at = static_cast<size_t>(line.tail.data() + line.tail.size() - text.data()) +
           line.location.size();
    }
  }
  return lines;
}

void LineMemo::read_all(const std::function<void()>& read) {
  const auto read_through = [&](const char* end) {
    while (in_.peek() != '}' && in_.position() <= end) read();
    return in_.peek() != '}';
  };
  // A kernel ends before any shape is known, and starts no thread.
  const size_t alone = has_several_threads() ? kKernelBytes : SIZE_MAX;
  if (!read_through(in_.position() + std::min(in_.bytes_left(), alone))) return;
  const std::string_view rest(in_.position(), in_.bytes_left());
  std::array<std::vector<Line>, kSlots> parts;
  std::deque<Table> copies{*table_};  // unlike `table_`, each stays as it is
  std::atomic<const Table*> published = &copies.back();
  const auto text_of = [&](size_t part) { return rest.substr(part * kPartBytes, kPartBytes); };
  const auto cut = [&](size_t part, size_t slot) {
    // Moved, as threads that grew neighbouring lists in place would fight for a line of the cache.
    parts[slot] = cut_ahead(text_of(part), *published, std::move(parts[slot]));
  };
  for_each_in_order(rest.size() / kPartBytes + 1, cut, [&](size_t part, size_t slot) {
    // New shapes may trickle in to the end, and a copy for each would outweigh the reading.
    if (table_->size() > copies.back().size() * 5 / 4) published = &copies.emplace_back(*table_);
    ahead_ = parts[slot];
    return read_through(text_of(part).data() + text_of(part).size());
  });
  ahead_ = {};
}

std::optional<Node> LineMemo::recall() {
  forget_line();
  while (!ahead_.empty() && ahead_[0].result.data() < in_.next()) ahead_ = ahead_.subspan(1);
  const bool is_cut = !ahead_.empty() && ahead_[0].result.data() == in_.next();
  line_.known = nullptr;
  if (is_cut) line_ = ahead_[0];
  // Where hardly any line is like another, looking only costs time.
  if ((!is_cut && !cut_line(in_, line_)) || credit_ == 0) return {};
  const auto found = line_.known == nullptr ? table_->find(Shape(line_)) : table_->end();
  if (found != table_->end()) line_.known = found->second;
  is_new_ = line_.known == nullptr;
  is_new_ ? --credit_ : ++credit_;
  expanded_before_ = in_.expanded();
  if (is_new_) return {};
  const Known& known = *line_.known;
  Node node = known.node;
  for (size_t i = 0; i < line_.operand_count; ++i) {
    const Binding* binding = names_.find(line_.operands[i]);
    if (binding == nullptr || graph_.type(binding->value) != known.types[i]) return {};
    if (binding->value.is_immediate() && graph_.form == Form::steering) return {};
    node.storage[known.places[i]] = binding->value;
  }
  node.line = in_.line();
  in_.go_to({line_.next.at, node.line + line_.next.line});
  return node;
}

void LineMemo::remember(const Statement& statement, const OpReader& ops, const Node& node) {
  if (!std::exchange(is_new_, false) || table_->size() == kMostShapes) return;
  // Each use of a long alias must count towards the parser's limit.
  if (in_.expanded() - expanded_before_ > kLongestAliases) return;
  // Where the text of these ends can depend on the next line.
  if (is_branch(node.op) || is_return(node.op) ||
      (node.op == Op::unknown && !statement.is_generic)) {
    return;
  }
  const auto is_same_text = [](const Use& use, std::string_view name) {
    return use.name.data() == name.data() && use.result == 0;
  };
  if (in_.next() != line_.next.at || node.operand_count > Node::kInlineOperands ||
      statement.result_count() != (line_.result.empty() ? 0 : 1) ||
      !std::equal(statement.operands.begin(), statement.operands.end(), line_.operands.begin(),
                  line_.operands.begin() + line_.operand_count, is_same_text)) {
    return;
  }
  Known& known = known_.emplace_back(Known{node});
  for (size_t i = 0; i < line_.operand_count; ++i) {
    known.places[i] = ops.place_of(i);
    known.types[i] = statement.operands[i].type;
  }
  table_->emplace(Shape(line_), &known);
}

}  // namespace graft::mlir
