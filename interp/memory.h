// The arrays of one run, as bytes, and the way from arguments to them and back.
#pragma once

#include <array>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "interp/program.h"

namespace graft {

inline constexpr uint64_t kMaxArrayBytes = uint64_t{1} << 30;      // of an alloca
inline constexpr uint64_t kMaxGlobalElements = uint64_t{1} << 25;  // together; outcomes hold them

/// Of all the globals together; exact up to the limit.
uint64_t global_elements(const Graph& graph);
/// Throws an Error that names the largest global, if they are past the limit.
void require_runnable_globals(const Graph& graph);

class Memory {
 public:
  /// Throws an Error if the arguments do not suit the graph. They must outlive this.
  Memory(const Bytecode& program, const Arguments& arguments, StoreLog* log = nullptr);
  /// The arrays of `caller`, for a stage that has none of its own and is passed these words.
  Memory(const Bytecode& stage, Memory& caller, std::vector<Word> argument_words);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  /// The value of an immediate in this run.
  Word value_of(const Immediate& immediate) const;

  /// The address `count` steps of `stride` bytes further. It stays tied to its array.
  static Word advance(Word address, int64_t count, int64_t stride);
  /// The size of an element of the array that the address points into.
  int64_t stride(Word address) const {
    return array_of(address) < blocks_.size() ? blocks_[array_of(address)].stride : 1;
  }
  /// The address of a load's or store's element, from the base and the indices.
  Word element(NodeId id, std::span<const Word> base_and_indices) const;

  Word load(NodeId id, Word address) {
    const unsigned width = program_.code[id].width;
    return read_word(bytes_at(id, address, width), width);
  }
  void store(NodeId id, Word address, Word value) {
    const unsigned width = program_.code[id].width;
    uint8_t* bytes = bytes_at(id, address, width);
    const uint64_t bits = zero_extend(static_cast<uint64_t>(value), width);
    uint64_t old = 0;
    copy(&old, bytes, width);
    changes_ += old != bits ? 1 : 0;
    copy(bytes, &bits, width);
    if (log_ != nullptr) log_store(id, address, value);
  }
  /// An alloca gives the same array each time it fires.
  Word allocate(NodeId id, std::span<const Word> sizes);

  /// How many stores have changed memory.
  uint64_t changes() const { return changes_; }
  /// "argument 1" and the like.
  std::string name(size_t array) const;
  /// The index of a global that a run names. Throws an Error unless the caller could set it.
  size_t global_named(Symbol name) const;
  /// Fills in the arguments and globals.
  void report(Outcome& outcome) const;

  // For code that runs outside the interpreter, on a copy of these arrays.
  size_t array_count() const { return blocks_.size(); }
  std::span<uint8_t> bytes(size_t array) { return blocks_[array].bytes; }
  /// Where the source declares that the array holds pointers.
  std::vector<uint64_t> pointer_offsets(size_t array) const;

 private:
  class FieldReader;
  class FieldWriter;

  struct Block {
    std::vector<uint8_t> bytes;
    Type element;
    int64_t stride = 1;
    std::vector<int64_t> shape;
    const Record* record = nullptr;  // if it was given field by field
    int argument = -1;               // the one that it is, or lies within
    unsigned level = 0;              // how many pointers lead from there to it
    // Of an endless array: what it started with, and the words past its end that were touched.
    std::vector<uint8_t> pattern;
    std::unordered_map<uint64_t, std::array<uint8_t, 8>> beyond;
    uint64_t reached = 0;
  };

  static_assert(std::endian::native == std::endian::little);
  static void copy(void* to, const void* from, unsigned width) {
    width == 32 ? std::memcpy(to, from, 4) : std::memcpy(to, from, (width + 7) / 8);
  }
  static void write_word(uint8_t* to, Word word, unsigned width) {
    const uint64_t bits = zero_extend(static_cast<uint64_t>(word), width);
    copy(to, &bits, width);
  }
  static Word read_word(const uint8_t* from, unsigned width) {
    uint64_t bits = 0;
    copy(&bits, from, width);
    return wrap(bits, width);
  }

  uint8_t* bytes_at(NodeId id, Word address, unsigned width) {
    const size_t array = array_of(address);
    const int64_t offset = offset_of(address);
    if (array >= blocks_.size() || offset < 0 ||
        static_cast<uint64_t>(offset) + (width + 7) / 8 > blocks_[array].bytes.size()) {
      return bytes_beyond(id, address, width);
    }
    return blocks_[array].bytes.data() + offset;
  }

  uint8_t* bytes_beyond(NodeId id, Word address, unsigned width);
  [[noreturn]] void fail_bounds(NodeId id, Word address) const;
  [[noreturn]] void reject(size_t argument, std::string_view why) const;
  void log_store(NodeId id, Word address, Word value);
  void add_scalar(size_t argument);
  void add_extent(size_t argument);
  bool is_given_by_fields(size_t argument) const;
  void add_fields(size_t argument);
  Argument final_fields(size_t argument) const;
  void add_array(size_t argument);
  void add_overlap(size_t argument);
  void require_apart(size_t a, size_t b) const;
  /// Of an element as a run counts them, so of a whole struct.
  int64_t element_bytes(size_t array) const;
  void add_global(size_t index);
  void set_global(const Argument& given);
  size_t fill(size_t argument, Type element);
  Word word_at(size_t array, size_t element) const;
  Argument final_array(size_t argument) const;

  const Bytecode& program_;
  std::span<const Argument> arguments_;  // without the globals
  const Memory* caller_ = nullptr;
  std::vector<Block> own_blocks_;
  std::vector<Block>& blocks_ =
      own_blocks_;  // as in Bytecode, and then the arrays within arguments
  StoreLog* log_ = nullptr;
  std::vector<Word> argument_words_;
  uint64_t changes_ = 0;
};

}  // namespace graft
