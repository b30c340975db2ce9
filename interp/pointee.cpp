#include "interp/pointee.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "interp/word.h"
#include "support/error.h"
#include "support/text.h"

namespace graft {
namespace {

constexpr size_t kMaxFields = 4096;
constexpr uint64_t kMaxNumber = uint64_t{1} << 40;

class TextReader {
 public:
  explicit TextReader(std::string_view text) : text_(text), rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  bool at_digit() const { return !at_end() && rest_[0] >= '0' && rest_[0] <= '9'; }
  bool accept(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  uint64_t number() {
    uint64_t value = 0;
    const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    require(fault == std::errc() && value <= kMaxNumber);
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    return value;
  }
  Type number_type() {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(",;"));
    const Type type = Type::parse(word);
    require(type.is_number());
    rest_.remove_prefix(word.size());
    return type;
  }
  void require(bool holds) const {
    if (!holds) throw Error(fmt::format("\"{}\" does not describe an argument", text_));
  }

 private:
  const std::string_view text_;
  std::string_view rest_;
};

Record read_record(TextReader& in) {
  const uint64_t size = in.number();
  in.require(in.accept(": "));
  Record record;
  do {
    const uint64_t offset = in.number();
    in.require(in.accept(" "));
    uint64_t count = 1;
    if (in.at_digit()) {
      count = in.number();
      in.require(count > 0 && in.accept("x"));
    }
    const bool is_pointer = in.accept("*");
    const Type type = is_pointer ? Type::pointer() : in.number_type();
    const int target =
        in.at_digit() ? static_cast<int>(std::min<uint64_t>(in.number(), INT32_MAX)) : -1;
    in.require(record.append(Record::of(type, target), offset, count));
  } while (in.accept(", "));
  in.require(record.size <= size);
  record.size = size;
  return record;
}

std::string text_of(const Field& field) {
  const std::string type = !field.type.is_address() ? field.type.text()
                           : field.target < 0       ? "*"
                                                    : fmt::format("*{}", field.target);
  return fmt::format("{} {}{}", field.offset,
                     field.count == 1 ? "" : fmt::format("{}x", field.count), type);
}

uint64_t end_of(const Field& field) { return field.offset + field.count * stride_of(field.type); }

}  // namespace

Record Record::of(Type type, int target) { return {stride_of(type), {{0, type, 1, target}}}; }

bool Record::append(const Record& part, uint64_t offset, uint64_t count) {
  if (part.fields.empty()) return true;
  if (count > kMaxNumber / part.size) return false;
  const bool is_one_run = part.fields.size() == 1 && part.cell_size() != 0;
  for (uint64_t copy = 0; copy < (is_one_run ? std::min<uint64_t>(count, 1) : count); ++copy) {
    for (Field field : part.fields) {
      field.offset += offset + copy * part.size;
      if (is_one_run) field.count *= count;
      const Field last = fields.empty() ? Field{.count = 0} : fields.back();
      if (field.offset < end_of(last) || fields.size() == kMaxFields) return false;
      if (field.offset == end_of(last) && field.type == last.type && field.target == last.target) {
        fields.back().count += field.count;
      } else {
        fields.push_back(field);
      }
    }
  }
  size = std::max(size, fields.empty() ? 0 : end_of(fields.back()));
  return true;
}

uint64_t Record::value_count() const {
  uint64_t count = 0;
  for (const Field& field : fields) count += field.count;
  return count;
}

bool Record::has_pointers() const {
  return std::ranges::any_of(fields, [](const Field& field) { return field.type.is_address(); });
}

unsigned Record::cell_size() const {
  if (fields.empty()) return 0;
  const unsigned cell = stride_of(fields[0].type);
  const auto has_that_size = [&](const Field& field) { return stride_of(field.type) == cell; };
  const bool alike = std::all_of(fields.begin(), fields.end(), has_that_size);
  return alike && value_count() * cell == size ? cell : 0;
}

Pointee Pointee::parse(std::string_view text) {
  if (text.empty()) return {};
  TextReader in(text);
  Pointee pointee;
  do {
    pointee.records.push_back(in.at_digit() ? read_record(in) : Record::of(in.number_type()));
  } while (in.accept("; "));
  in.require(in.at_end());
  for (const Record& record : pointee.records) {
    for (const Field& field : record.fields) in.require(field.target < std::ssize(pointee.records));
  }
  return pointee;
}

Type Pointee::number_type() const {
  const bool is_plain = !records.empty() && records[0].fields.size() == 1 &&
                        records[0].cell_size() != 0 && !has_pointers();
  return is_plain ? records[0].fields[0].type : Type();
}

std::string Pointee::text() const {
  if (!number_type().is_none()) return number_type().text();
  const auto spelled = [](const Record& record) {
    return fmt::format("{}: {}", record.size, join_texts(record.fields, text_of));
  };
  return join_texts(records, spelled, "; ");
}

std::optional<Extent> Extent::parse(std::string_view text) {
  TextReader in(text);
  const bool is_half = in.accept("half ");
  if (!is_half && !in.accept("size ")) return std::nullopt;
  Extent extent{in.number()};
  in.require(in.accept(" of "));
  extent.array = in.number();
  if (is_half) {
    in.require(in.at_end() && extent.dimension < 2);
    return extent;
  }
  in.require(in.accept(": "));
  do {
    extent.shape.push_back(in.accept("?") ? -1 : static_cast<int64_t>(in.number()));
  } while (in.accept("x"));
  in.require(in.at_end() && extent.dimension < extent.shape.size());
  return extent;
}

std::string Extent::text() const {
  const auto spelled = [](int64_t size) { return size < 0 ? "?" : std::to_string(size); };
  return fmt::format("size {} of {}: {}", dimension, array, join_texts(shape, spelled, "x"));
}

}  // namespace graft
