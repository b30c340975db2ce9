// The arguments of a run that are given field by field: structs, and arrays of pointers. A list in
// the place of a pointer becomes an array of its own.
#include <fmt/core.h>

#include <algorithm>

#include "interp/memory.h"

namespace graft {
namespace {

constexpr size_t kMaxPointerDepth = 4096;
constexpr size_t kMaxReported = size_t{1} << 25;  // many pointers can share one array

/// Walks over the fields of one record after another.
class FieldWalk {
 public:
  explicit FieldWalk(const Record& record) : record_(record) {}

  const Field& field() const { return record_.fields[field_]; }
  uint64_t offset() const { return start_ + field().offset + repeat_ * stride_of(field().type); }
  uint64_t end() const { return offset() + stride_of(field().type); }
  bool starts_record() const { return field_ == 0 && repeat_ == 0; }
  uint64_t record_start() const { return start_; }

  void next() {
    if (++repeat_ < field().count) return;
    repeat_ = 0;
    if (++field_ < record_.fields.size()) return;
    field_ = 0;
    start_ += record_.size;
  }
  /// Goes to the first field at or after this offset.
  void skip_to(uint64_t wanted) {
    start_ = wanted / record_.size * record_.size;
    while (offset() < wanted) next();
  }

 private:
  const Record& record_;
  uint64_t start_ = 0;
  size_t field_ = 0;
  uint64_t repeat_ = 0;
};

/// How deep the lists of an array of this record go, at least; SIZE_MAX if there is no end.
size_t list_depth(const Pointee& pointee, int record, size_t level = 0) {
  if (record < 0) return 1;
  if (level == 4) return SIZE_MAX;
  size_t deepest = 0;
  for (const Field& field : pointee.records[static_cast<size_t>(record)].fields) {
    if (!field.type.is_address()) continue;
    deepest = std::max(deepest, list_depth(pointee, field.target, level + 1));
    if (deepest == SIZE_MAX) return deepest;
  }
  return deepest + 1;
}

}  // namespace

class Memory::FieldReader {
 public:
  FieldReader(Memory& memory, size_t argument)
      : memory_(memory),
        argument_(argument),
        given_(memory.arguments_[argument]),
        pointee_(memory.program_.elements[argument].pointee) {}

  void read_array(size_t array, const Record& record, unsigned level) {
    block(array).record = &record;
    block(array).argument = static_cast<int>(argument_);
    block(array).level = level;
    if (record.cell_size() != 0) block(array).stride = record.cell_size();
    FieldWalk at(record);
    // Lists that are not in the place of a pointer only group rows or structs.
    for (size_t groups = 0; value_ < given_.values.size() || mark_ < given_.marks.size();) {
      if (accept(Argument::Mark::close)) {
        if (groups-- == 0) break;
      } else if (!is_pointer_next(at, record) && accept(Argument::Mark::open)) {
        ++groups;
      } else {
        const Word word = at.field().type.is_address() ? read_pointer(at.field(), level)
                                                       : read_number(at.field().type);
        put(array, at, word);
        at.next();
      }
    }
    if (at.starts_record()) resize(array, at.record_start());
  }

 private:
  Block& block(size_t array) { return memory_.blocks_[array]; }

  bool is_next(Argument::Mark::Kind kind) const {
    return mark_ < given_.marks.size() && given_.marks[mark_].before == value_ &&
           given_.marks[mark_].kind == kind;
  }
  bool accept(Argument::Mark::Kind kind) { return is_next(kind) && ++mark_ != 0; }

  /// A list around a struct that starts with a pointer is deeper than that pointer's own can be.
  bool is_pointer_next(const FieldWalk& at, const Record& record) const {
    if (!at.field().type.is_address()) return false;
    if (!at.starts_record() || record.value_count() == 1 || !is_next(Argument::Mark::open))
      return true;
    const size_t limit = list_depth(pointee_, at.field().target);
    size_t depth = 1;
    for (size_t i = mark_ + 1; depth > 0 && depth <= limit && i < given_.marks.size(); ++i) {
      if (given_.marks[i].kind == Argument::Mark::open) ++depth;
      if (given_.marks[i].kind == Argument::Mark::close) --depth;
    }
    return depth == 0;
  }

  Word read_number(Type type) {
    if (is_next(Argument::Mark::null))
      memory_.reject(argument_, "has null in the place of a number");
    const Number number = given_.values[value_++];
    const std::optional<Word> word = encode(number, type);
    if (!word) {
      memory_.reject(argument_, fmt::format("its element {} is {}, which is no {}", value_ - 1,
                                            number.text(), type.text()));
    }
    return static_cast<Word>(zero_extend(static_cast<uint64_t>(*word), type.width()));
  }

  Word read_pointer(const Field& field, unsigned level) {
    if (accept(Argument::Mark::null)) return kNull;
    if (!accept(Argument::Mark::open)) {
      const Number number = given_.values[value_];
      memory_.reject(argument_, fmt::format("its element {} is {}, where a pointer needs a list "
                                            "or null",
                                            value_, number.text()));
    }
    if (field.target < 0) {
      memory_.reject(argument_,
                     "the source does not say what one of its pointers points to, so "
                     "that one can only be null");
    }
    const size_t array = memory_.blocks_.size();
    if (array == kMaxArrays) memory_.reject(argument_, "has too many lists");
    memory_.blocks_.emplace_back();
    read_array(array, pointee_.records[static_cast<size_t>(field.target)], level + 1);
    return address_of(array);
  }

  void resize(size_t array, uint64_t size) {
    if (size > kMaxArrayBytes) memory_.reject(argument_, "is larger than the limit of 1 GiB");
    block(array).bytes.resize(size);
  }

  void put(size_t array, const FieldWalk& at, Word word) {
    resize(array, at.end());
    copy(&block(array).bytes[at.offset()], &word, at.field().type.width());
  }

  Memory& memory_;
  const size_t argument_;
  const Argument& given_;
  const Pointee& pointee_;
  size_t value_ = 0;
  size_t mark_ = 0;
};

class Memory::FieldWriter {
 public:
  FieldWriter(const Memory& memory, size_t argument)
      : memory_(memory), argument_(argument), on_path_(memory.blocks_.size()) {}

  Argument run() {
    write_array(address_of(argument_), 0);
    // What did not change stays as it was given.
    const std::vector<Number>& given = memory_.arguments_[argument_].values;
    for (size_t i = 0; i < given.size() && given.size() == out_.values.size(); ++i) {
      if (encode(given[i], out_.types[i]) == encode(out_.values[i], out_.types[i])) {
        out_.values[i] = given[i];
      }
    }
    return std::move(out_);
  }

 private:
  /// A pointer shows its array from there on. One that closes a cycle shows an empty list.
  void write_array(Word address, size_t depth) {
    const size_t array = array_of(address);
    if (on_path_[array] || offset_of(address) < 0) return;
    const Block& block = memory_.blocks_[array];
    if (block.record == nullptr && block.element.is_none()) return;
    const Record record = block.record != nullptr ? *block.record : Record::of(block.element);
    // Without lists around them, such structs could be taken for memory in cells.
    const bool groups = depth == 0 && record.cell_size() == 0 && !record.has_pointers() &&
                        block.bytes.size() > record.size;
    on_path_[array] = true;
    FieldWalk at(record);
    for (at.skip_to(static_cast<uint64_t>(offset_of(address))); at.end() <= block.bytes.size();) {
      if (groups && at.starts_record()) out_.add_mark(Argument::Mark::open);
      const Type type = at.field().type;
      write_field(read_word(&block.bytes[at.offset()], type.width()), type, depth);
      at.next();
      if (groups && (at.starts_record() || at.end() > block.bytes.size()))
        out_.add_mark(Argument::Mark::close);
    }
    on_path_[array] = false;
  }

  void write_field(Word word, Type type, size_t depth) {
    if (depth == kMaxPointerDepth || out_.values.size() + out_.marks.size() > kMaxReported) {
      memory_.reject(argument_, "its pointers lead to more than a result can hold");
    }
    if (!type.is_address()) {
      out_.values.push_back(decode(word, type));
      out_.types.push_back(type);
    } else if (array_of(word) >= on_path_.size()) {
      out_.add_mark(Argument::Mark::null);
    } else {
      out_.add_mark(Argument::Mark::open);
      write_array(word, depth + 1);
      out_.add_mark(Argument::Mark::close);
    }
  }

  const Memory& memory_;
  const size_t argument_;
  std::vector<bool> on_path_;
  Argument out_ = Argument::array({});
};

/// Structs whose fields differ in size can also be given as memory, in cells of the narrowest
/// access. A list that makes whole structs in that way is read so, unless it groups fields.
bool Memory::is_given_by_fields(size_t argument) const {
  const Argument& given = arguments_[argument];
  const ElementUse& use = program_.elements[argument];
  if (!use.pointee.has_fields()) return false;
  const Record& record = use.pointee.records[0];
  if (!given.types.empty()) return true;
  if (record.has_pointers()) return !given.marks.empty() || record.value_count() == 1;
  if (record.cell_size() != 0) return true;
  if (!given.type.is_none() || use.types.empty()) return false;
  const uint64_t fields = record.value_count();
  const uint64_t cells = std::max<uint64_t>(record.size / stride_of(use.narrowest()), 1);
  const auto ends_first_struct = [&](const Argument::Mark& mark) {
    return mark.kind == Argument::Mark::close && mark.before == fields;
  };
  const size_t count = given.values.size();
  return count % fields == 0 && fields != cells &&
         (count % cells != 0 || std::ranges::any_of(given.marks, ends_first_struct));
}

void Memory::add_fields(size_t argument) {
  const ElementUse& use = program_.elements[argument];
  blocks_[argument].stride = use.types.empty() ? 1 : stride_of(use.narrowest());
  FieldReader(*this, argument).read_array(argument, use.pointee.records[0], 0);
}

Argument Memory::final_fields(size_t argument) const { return FieldWriter(*this, argument).run(); }

std::vector<uint64_t> Memory::pointer_offsets(size_t array) const {
  const Block& block = blocks_[array];
  std::vector<uint64_t> offsets;
  if (block.record == nullptr || !block.record->has_pointers()) return offsets;
  for (FieldWalk at(*block.record); at.end() <= block.bytes.size(); at.next()) {
    if (at.field().type.is_address()) offsets.push_back(at.offset());
  }
  return offsets;
}

}  // namespace graft
