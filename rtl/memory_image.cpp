#include "rtl/simulator.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "interp/mapped_memory.h"

namespace graft::rtl {
namespace {

// Between arrays and before the first, so that a pointer just outside one is in no other. A chip
// has no room for that.
constexpr uint64_t kGap = 64;

template <typename Change>
void change_word(uint8_t* bytes, const Change& change) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  word = static_cast<uint64_t>(change(word));
  std::memcpy(bytes, &word, sizeof word);
}

}  // namespace

MemoryImage::MemoryImage(const Bytecode& program, const Arguments& arguments, const Design& design)
    : program_(program),
      graph_(program.graph),
      memory_(program, arguments),
      address_bits_(design.parameters.address_bits),
      width_(static_cast<unsigned>(design.parameters.width)),
      gap_(design.is_chip() ? 0 : kGap),
      base_(design.is_chip() ? uint64_t{1} << (address_bits_ - 2) : 0),
      starts_{gap_} {
  for (size_t array = 0; array < memory_.array_count(); ++array) {
    const uint64_t bytes = memory_.bytes(array).size();
    const bool is_number = array < graph_.arguments.size() && !graph_.arguments[array].is_address();
    if (design.is_chip() && bytes != 0 && !is_number) {
      const auto row = static_cast<uint64_t>(design.array.scratchpad()->banks) * 4;
      const auto start = static_cast<uint64_t>(first_bank(program.source.first_banks, array)) * 4;
      starts_.back() += (start + row - starts_.back() % row) % row;
    }
    const uint64_t unit = design.is_chip() ? 4 : 8;
    starts_.push_back(starts_.back() + (is_number ? 0 : (bytes + unit - 1) / unit * unit + gap_));
  }
  starts_.back() += starts_.back() % 8;
  if (starts_.back() >> address_bits_ != 0) {
    fail_too_small(
        graph_, kNoNode,
        fmt::format("the arrays take {} bytes, which need more bits of address", starts_.back()),
        {"address_bits", address_bits_, static_cast<size_t>(std::bit_width(starts_.back()))});
  }
}

uint64_t MemoryImage::pointer(Word address) const {
  const size_t array = array_of(address);
  if (array >= memory_.array_count()) return static_cast<uint64_t>(address);
  const int scale = std::min(3, std::countr_zero(static_cast<uint64_t>(memory_.stride(address))));
  return static_cast<uint64_t>(scale) << address_bits_ |
         (base_ + starts_[array] + static_cast<uint64_t>(offset_of(address)));
}

Word MemoryImage::address(uint64_t pointer) const {
  const uint64_t byte = zero_extend(pointer, static_cast<unsigned>(address_bits_)) - base_;
  const auto after = std::ranges::upper_bound(starts_, byte + gap_ / 2);
  if (after == starts_.begin() || after == starts_.end()) return static_cast<Word>(pointer);
  return address_of(static_cast<size_t>(after - starts_.begin() - 1)) +
         static_cast<Word>(byte - after[-1]);
}

std::vector<uint64_t> MemoryImage::possible_pointers(size_t array) {
  std::vector<uint64_t> offsets;
  if (array - graph_.arguments.size() >= graph_.globals.size() ||
      !program_.elements[array].gets_addresses)
    return offsets;
  for (uint64_t at = 0; at + sizeof(Word) <= memory_.bytes(array).size(); at += sizeof(Word))
    offsets.push_back(at);
  return offsets;
}

std::string MemoryImage::inputs_text() const {
  std::string text;
  for (uint32_t a = 0; a < graph_.arguments.size(); ++a) {
    const Word word = memory_.value_of(Immediate::of_argument(graph_.arguments[a], a));
    if (!graph_.arguments[a].is_address() && wrap(static_cast<uint64_t>(word), width_) != word) {
      graph_.fail(
          kNoNode,
          fmt::format("argument {} does not fit a datapath of {} bits; compile with --width {}", a,
                      width_, width_));
    }
    text +=
        fmt::format("{:016x}\n",
                    graph_.arguments[a].is_address() ? pointer(word) : static_cast<uint64_t>(word));
  }
  for (size_t g = 0; g < graph_.globals.size(); ++g) {
    text += fmt::format("{:016x}\n",
                        pointer(memory_.value_of({Immediate::Kind::global, Type::pointer(), g})));
  }
  return text;
}

std::string MemoryImage::memory_text() {
  std::vector<uint64_t> words(starts_.back() / sizeof(uint64_t));
  for (size_t array = 0; array < memory_.array_count(); ++array) {
    uint8_t* start = reinterpret_cast<uint8_t*>(words.data()) + starts_[array];
    std::ranges::copy(memory_.bytes(array), start);
    for (const auto& offsets : {memory_.pointer_offsets(array), possible_pointers(array)}) {
      for (const uint64_t offset : offsets)
        change_word(start + offset,
                    [&](uint64_t word) { return pointer(static_cast<Word>(word)); });
    }
  }
  std::string text;
  for (const uint64_t word : words) text += fmt::format("{:016x}\n", word);
  return text;
}

Outcome MemoryImage::outcome(uint64_t result, Type returned, const std::string& dump) {
  std::vector<uint64_t> words(starts_.back() / sizeof(uint64_t));
  std::istringstream lines(dump);
  for (uint64_t& word : words) lines >> std::hex >> word;
  if (!lines) throw Error("the simulator's dump of the memory is cut short");
  for (size_t array = 0; array < memory_.array_count(); ++array) {
    const std::span<uint8_t> bytes = memory_.bytes(array);
    uint8_t* dumped = reinterpret_cast<uint8_t*>(words.data()) + starts_[array];
    for (const uint64_t offset : possible_pointers(array)) {
      Word expected = 0;
      std::memcpy(&expected, &bytes[offset], sizeof expected);
      change_word(dumped + offset, [&](uint64_t word) {
        return word == pointer(expected) ? static_cast<uint64_t>(expected) : word;
      });
    }
    std::copy_n(dumped, bytes.size(), bytes.begin());
    for (const uint64_t offset : memory_.pointer_offsets(array)) {
      change_word(&bytes[offset], [&](uint64_t word) { return address(word); });
    }
  }
  Outcome outcome{.returned_type = returned};
  memory_.report(outcome);
  if (returned.is_address()) {
    outcome.returned =
        Number::of_integer(offset_of(address(result)) / memory_.stride(address(result)));
  } else if (!returned.is_none()) {
    outcome.returned = decode(static_cast<Word>(result), returned);
  }
  return outcome;
}

void MemoryImage::set_globals(const Outcome& outcome) {
  for (size_t g = 0; g < graph_.globals.size(); ++g) {
    const Argument& global = outcome.globals[g];
    uint8_t* cell = memory_.bytes(graph_.arguments.size() + g).data();
    for (const Number number : global.values) {
      const uint64_t bits =
          zero_extend(static_cast<uint64_t>(*encode(number, global.type)), global.type.width());
      std::memcpy(cell, &bits, stride_of(global.type));
      cell += stride_of(global.type);
    }
  }
}

}  // namespace graft::rtl
