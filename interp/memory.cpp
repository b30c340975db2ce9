#include "interp/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cmath>

#include "engine/analysis/alias_sets.h"
#include "support/nearest.h"
#include "support/text.h"

namespace graft {
namespace {

constexpr uint64_t kMaxEndlessBytes = uint64_t{1} << 40;

/// The type of one cell. Where floats may lie among integers, the given number tells which it is.
Type cell_type(Type element, Number given) {
  const bool float_width = element.width() == 32 || element.width() == 64;
  return given.is_float() && float_width ? Type::floating(element.width()) : element;
}

/// Whether changed elements read better without a sign: a graph does not say.
bool looks_unsigned(const Argument& given, Type element, const ElementUse& use) {
  const uint64_t top_bit = uint64_t{1} << (element.width() - 1);
  for (const Number& number : given.values) {
    if (number.floating() < 0) return false;
    if (!number.is_float() && number.bits >= top_bit) return true;
  }
  return !use.sign_extended && element.width() < 32 && (use.zero_extended || element.width() == 8);
}

std::optional<Extent> extent_of(const Graph& graph, size_t argument) {
  return argument < graph.pointees.size() ? Extent::parse(graph.pointees[argument]) : std::nullopt;
}

/// The size of a dimension, from the numbers in the first list at its depth and at the next.
std::optional<uint64_t> measure(const Argument& array, const Extent& extent) {
  std::vector<uint64_t> lengths{array.values.size()};
  size_t depth = 0;
  for (const Argument::Mark& mark : array.marks) {
    if (mark.kind == Argument::Mark::open) ++depth;
    if (mark.kind != Argument::Mark::close) continue;
    lengths.resize(std::max(lengths.size(), depth + 1), UINT64_MAX);
    lengths[depth] = std::min<uint64_t>(lengths[depth], mark.before);
    --depth;
  }
  if (lengths[0] == 0) return 0;
  const size_t d = extent.dimension;
  if (d + 1 < lengths.size()) return lengths[d] / std::max<uint64_t>(lengths[d + 1], 1);
  uint64_t size = lengths.back();
  for (size_t other = lengths.size() - 1; other < extent.shape.size(); ++other) {
    if (other == d) continue;
    if (extent.shape[other] <= 0) return std::nullopt;
    size /= static_cast<uint64_t>(extent.shape[other]);
  }
  return size;
}

}  // namespace

uint64_t global_elements(const Graph& graph) {
  uint64_t total = 0;
  for (const Global& global : graph.globals)
    total += std::min(global.count, kMaxGlobalElements + 1);
  return total;
}

void require_runnable_globals(const Graph& graph) {
  if (global_elements(graph) <= kMaxGlobalElements) return;
  const Global& largest = *std::ranges::max_element(graph.globals, {}, &Global::count);
  graph.fail(kNoNode,
             fmt::format("cannot run {}: its own arrays have more than {} elements; {} has {}",
                         graph.name, kMaxGlobalElements, largest.name, largest.count));
}

Memory::Memory(const Bytecode& program, const Arguments& arguments, StoreLog* log)
    : program_(program),
      arguments_(arguments.begin(), std::ranges::find_if(arguments, &Argument::is_global)),
      own_blocks_(program.elements.size()),
      log_(log) {
  const Graph& graph = program.graph;
  size_t needed = graph.arguments.size();
  while (needed > 0 && extent_of(graph, needed - 1)) --needed;
  if (arguments_.size() < needed || arguments_.size() > graph.arguments.size()) {
    graph.fail(kNoNode, fmt::format("{} takes {}, but got {}", graph.name,
                                    counted(needed, "argument"), arguments_.size()));
  }
  require_runnable_globals(graph);
  for (size_t g = 0; g < graph.globals.size(); ++g) add_global(g);
  for (const Argument& global : std::span(arguments).subspan(arguments_.size())) set_global(global);
  argument_words_.resize(graph.arguments.size());
  for (size_t a = 0; a < graph.arguments.size(); ++a) {
    if (graph.arguments[a].kind() == Type::Kind::opaque) continue;
    if (a >= arguments_.size()) {
      add_extent(a);
    } else if (!graph.arguments[a].is_address()) {
      add_scalar(a);
    } else if (!arguments[a].is_overlapping()) {
      add_array(a);
      if (arguments[a].is_endless) blocks_[a].pattern = blocks_[a].bytes;
      argument_words_[a] =
          advance(address_of(a), static_cast<int64_t>(arguments[a].offset), element_bytes(a));
    }
  }
  for (size_t a = 0; a < arguments_.size(); ++a) {
    if (arguments[a].is_overlapping()) add_overlap(a);
  }
}

Memory::Memory(const Bytecode& stage, Memory& caller, std::vector<Word> argument_words)
    : program_(stage),
      arguments_(caller.arguments_),
      caller_(&caller),
      blocks_(caller.blocks_),
      log_(caller.log_),
      argument_words_(std::move(argument_words)) {}

void Memory::log_store(NodeId id, Word address, Word value) {
  const Type type = program_.type(program_.inputs(id)[0]);
  const bool is_nan = type.is_float() && std::isnan(as_double(value, type.width()));
  log_->push_back({address, is_nan ? -1 : value});
}

void Memory::add_extent(size_t argument) {
  const Extent extent = *extent_of(program_.graph, argument);
  if (extent.is_half()) {
    if (extent.array >= argument) reject(argument, "is half of no earlier argument");
    argument_words_[argument] =
        wrap(static_cast<uint64_t>(argument_words_[extent.array] >> 32 * extent.dimension), 32);
    return;
  }
  if (extent.array >= arguments_.size()) reject(argument, "is the size of no array");
  if (arguments_[extent.array].is_overlapping() || arguments_[extent.array].offset != 0)
    reject(extent.array, "points into an array, so its sizes must follow as further arguments");
  const std::optional<uint64_t> size = measure(arguments_[extent.array], extent);
  if (!size) reject(extent.array, "needs lists within lists, which show its sizes");
  argument_words_[argument] = static_cast<Word>(*size);
}

void Memory::reject(size_t argument, std::string_view why) const {
  const Graph& graph = program_.graph;
  graph.fail(kNoNode, fmt::format("argument {} of {} has type {}, but {}", argument, graph.name,
                                  graph.arguments[argument].text(), why));
}

void Memory::add_scalar(size_t argument) {
  const Argument& given = arguments_[argument];
  if (given.is_array || given.values.size() != 1) reject(argument, "got an array");
  const std::optional<Word> word = encode(given.values[0], program_.graph.arguments[argument]);
  if (!word) reject(argument, "got " + given.values[0].text());
  argument_words_[argument] = *word;
}

/// Returns the index of the first number that is not of this type.
size_t Memory::fill(size_t argument, Type element) {
  const Argument& given = arguments_[argument];
  const bool mixed = program_.elements[argument].may_hold_floats || !given.type.is_none();
  Block& block = blocks_[argument];
  block.element = element;
  block.stride = stride_of(element);
  block.bytes.assign(given.values.size() * stride_of(element), 0);
  for (size_t i = 0; i < given.values.size(); ++i) {
    const Number number = given.values[i];
    const std::optional<Word> word = encode(number, mixed ? cell_type(element, number) : element);
    if (!word) return i;
    write_word(&block.bytes[i * block.stride], *word, element.width());
  }
  return given.values.size();
}

void Memory::add_array(size_t argument) {
  const Argument& given = arguments_[argument];
  if (!given.is_array) reject(argument, "got a number in place of an array");
  blocks_[argument].shape = program_.graph.arguments[argument].shape();
  blocks_[argument].argument = static_cast<int>(argument);
  if (is_given_by_fields(argument)) return add_fields(argument);
  for (const Argument::Mark& mark : given.marks) {
    if (mark.kind == Argument::Mark::null) reject(argument, "has null in the place of a number");
  }
  const std::vector<Type> types =
      given.type.is_none() ? program_.elements[argument].types : std::vector{given.type};
  size_t misfit = 0;
  for (const Type element : types) {
    if ((misfit = fill(argument, element)) == given.values.size()) return;
  }
  if (types.empty()) return;
  reject(argument, fmt::format("its element {} is {}, which is no {}", misfit,
                               given.values[misfit].text(), types.back().text()));
}

int64_t Memory::element_bytes(size_t array) const {
  const Block& block = blocks_[array];
  return block.record != nullptr ? static_cast<int64_t>(block.record->size) : block.stride;
}

void Memory::add_overlap(size_t argument) {
  const Graph& graph = program_.graph;
  const Argument& given = arguments_[argument];
  const bool is_in_global = given.inside < 0;
  const size_t host = is_in_global ? graph.arguments.size() + global_named(given.inside_global)
                                   : static_cast<size_t>(given.inside);
  if (!is_in_global && (host >= arguments_.size() || !arguments_[host].is_array ||
                        arguments_[host].is_overlapping())) {
    reject(argument, "it can point only into an argument that is a list");
  }
  const ElementUse& use = program_.elements[argument];
  if (const Type element = use.narrowest(); !element.is_none()) {
    if (!is_in_global && blocks_[host].bytes.empty() &&
        fill(host, element) < arguments_[host].values.size()) {
      reject(host, "has a number that is no " + element.text());
    }
    // A plain gep steps by the elements of the array that it points into.
    const bool is_alike = !use.pointee.records.empty() &&
                          use.pointee.text() == program_.elements[host].pointee.text();
    if (!is_alike && stride_of(element) != blocks_[host].stride)
      reject(argument, fmt::format("points into {}, whose elements have another size", name(host)));
  }
  require_apart(argument, host);
  for (size_t other = 0; other < argument; ++other) {
    if (arguments_[other].is_overlapping() && array_of(argument_words_[other]) == host)
      require_apart(other, argument);
  }
  argument_words_[argument] =
      advance(address_of(host), static_cast<int64_t>(given.offset), element_bytes(host));
}

/// Refuses two arrays that do overlap, if the function counts on their being apart.
void Memory::require_apart(size_t a, size_t b) const {
  const Graph& graph = program_.graph;
  const std::vector<ElementUse>& uses = program_.elements;
  const bool is_unused = uses[a].types.empty() || uses[b].types.empty();
  if (can_overlap(graph, a, b) || is_unused || (!uses[a].is_written && !uses[b].is_written)) return;
  const char* cause = !graph.aliasing.may_overlap
                          ? "its arrays are apart. That is so after --no-alias, and in Neura's "
                            "dialect without --may-alias"
                      : is_private(graph, a) || is_private(graph, b)
                          ? "they do not, since one of them is `restrict`"
                          : "they do not, since the source accesses them as different types";
  graph.fail(kNoNode, fmt::format("{} and {} overlap in this run, but {} assumes that {}", name(a),
                                  name(b), graph.name, cause));
}

size_t Memory::global_named(Symbol name) const {
  const Graph& graph = program_.graph;
  std::vector<std::string> names;
  for (size_t g = 0; g < graph.globals.size(); ++g) {
    const Global& global = graph.globals[g];
    if (global.storage == Global::Storage::local || global.storage == Global::Storage::constant)
      continue;
    if (global.name == name.text()) return g;
    names.push_back(global.name);
  }
  graph.fail(kNoNode, fmt::format("{} uses no global variable '{}'{}", graph.name, name.text(),
                                  did_you_mean(name.text(), names)));
}

void Memory::set_global(const Argument& given) {
  assert(given.is_global());
  const Graph& graph = program_.graph;
  const size_t index = global_named(given.name);
  const Global& global = graph.globals[index];
  if (given.values.size() > global.count) {
    graph.fail(kNoNode, fmt::format("the run gives {} numbers for {}, which holds {}",
                                    given.values.size(), global.name, global.count));
  }
  uint8_t* cell = blocks_[graph.arguments.size() + index].bytes.data();
  for (const Number number : given.values) {
    const std::optional<Word> word = encode(number, global.element);
    if (!word) {
      graph.fail(kNoNode, fmt::format("the run gives {} for {}, which is no {}", number.text(),
                                      global.name, global.element.text()));
    }
    write_word(cell, *word, global.element.width());
    cell += stride_of(global.element);
  }
}

void Memory::add_global(size_t index) {
  const Global& global = program_.graph.globals[index];
  const size_t array = program_.graph.arguments.size() + index;
  Block& block = blocks_[array];
  const unsigned stride = stride_of(global.element);
  block.element = global.element;
  block.stride = stride;
  block.bytes.resize(global.count * stride);
  for (size_t i = 0; i < std::min<size_t>(global.initial.size(), global.count); ++i) {
    const Word word = number_word(global.element, global.initial[i]);
    write_word(&block.bytes[i * stride], word, global.element.width());
  }
}

Word Memory::value_of(const Immediate& immediate) const {
  switch (immediate.kind) {
    case Immediate::Kind::argument:
      return argument_words_.at(immediate.bits);
    case Immediate::Kind::global:
      if (is_null(program_.graph.globals[immediate.bits])) return kNull;
      return address_of(program_.graph.arguments.size() + immediate.bits);
    default:
      return number_word(immediate.type, immediate.bits);
  }
}

Word Memory::advance(Word address, int64_t count, int64_t stride) {
  const int64_t from = offset_of(address);
  // Neither a step back nor an index whose bytes wrap around may land inside the array.
  if (std::abs(from) >= kFarthestOffset) return address;
  const auto to = static_cast<int64_t>(std::clamp<__int128_t>(
      from + static_cast<__int128_t>(count) * stride, -kFarthestOffset, kFarthestOffset));
  return static_cast<Word>(static_cast<uint64_t>(address) + static_cast<uint64_t>(to - from));
}

Word Memory::element(NodeId id, std::span<const Word> base_and_indices) const {
  const Word base = base_and_indices[0];
  const auto indices = base_and_indices.subspan(1);
  if (indices.empty() || array_of(base) >= blocks_.size()) return base;
  const Block& block = blocks_[array_of(base)];
  const uint32_t stated = program_.code[id].detail;
  const std::vector<int64_t>& shape = stated == 0 ? block.shape : program_.shapes[stated - 1];
  for (size_t d = 1; d < indices.size(); ++d) {
    if (d >= shape.size() || shape[d] < 0) {
      throw program_.error(RunError::Kind::bounds, id,
                           fmt::format("{} indices, but dimension {} of {} has no known size",
                                       indices.size(), d, name(array_of(base))));
    }
  }
  // Index by index, as the geps do that can take the place of the access.
  Word address = base;
  for (size_t d = 0; d < indices.size(); ++d) {
    auto count = static_cast<uint64_t>(indices[d]);
    for (size_t inner = d + 1; inner < indices.size(); ++inner) {
      count *= static_cast<uint64_t>(shape[inner]);
    }
    address = advance(address, static_cast<int64_t>(count), block.stride);
  }
  return address;
}

Word Memory::allocate(NodeId id, std::span<const Word> sizes) {
  const size_t array = program_.code[id].detail;
  Block& block = blocks_[array];
  block.element = program_.elements[array].narrowest();
  block.stride = stride_of(block.element);
  block.shape = program_.graph[id].type.shape();
  if (block.shape.empty()) block.shape.assign(sizes.size(), -1);
  auto bytes = static_cast<uint64_t>(block.stride);
  size_t next = 0;
  for (int64_t& size : block.shape) {
    if (size < 0 && next < sizes.size()) size = sizes[next++];
    if (size < 0 || static_cast<uint64_t>(size) > kMaxArrayBytes ||
        (bytes *= static_cast<uint64_t>(size)) > kMaxArrayBytes) {
      throw program_.error(RunError::Kind::bounds, id,
                           fmt::format("a size of {} is negative or past the limit of {} MiB", size,
                                       kMaxArrayBytes >> 20));
    }
  }
  if (block.bytes.size() < bytes) block.bytes.resize(bytes);
  return address_of(array);
}

std::string Memory::name(size_t array) const {
  if (caller_ != nullptr) return caller_->name(array);
  const size_t arguments = program_.graph.arguments.size();
  if (array < arguments) return fmt::format("argument {}", array);
  if (blocks_[array].level > 0)
    return fmt::format("a list in argument {}", blocks_[array].argument);
  const std::vector<Global>& globals = program_.graph.globals;
  const size_t index = array - arguments;
  if (index < globals.size()) return "array " + globals[index].name;
  return "the array of " + program_.describe(program_.allocas[index - globals.size()]);
}

uint8_t* Memory::bytes_beyond(NodeId id, Word address, unsigned width) {
  if (array_of(address) >= blocks_.size() || offset_of(address) < 0) fail_bounds(id, address);
  Block& block = blocks_[array_of(address)];
  const auto offset = static_cast<uint64_t>(offset_of(address));
  if (block.pattern.empty() || offset < block.bytes.size() || offset > kMaxEndlessBytes ||
      offset % 8 + (width + 7) / 8 > 8) {
    fail_bounds(id, address);
  }
  block.reached = std::max(block.reached, offset + (width + 7) / 8);
  // A word that is only read needs no room of its own.
  const uint64_t in_pattern = offset % block.pattern.size();
  if (!is_store(program_.code[id].op) && !block.beyond.contains(offset / 8) &&
      in_pattern + (width + 7) / 8 <= block.pattern.size()) {
    return &block.pattern[in_pattern];
  }
  const auto [word, added] = block.beyond.try_emplace(offset / 8);
  for (uint64_t i = 0; added && i < 8; ++i) {
    word->second[i] = block.pattern[(offset / 8 * 8 + i) % block.pattern.size()];
  }
  return &word->second[offset % 8];
}

void Memory::fail_bounds(NodeId id, Word address) const {
  const size_t array = array_of(address);
  if (array >= blocks_.size()) {
    throw program_.error(RunError::Kind::bounds, id,
                         address == kNull ? "the address is null, or the source stops here: at "
                                            "exit, abort, a failed assert or an endless loop"
                                          : "the address points into no array");
  }
  const Block& block = blocks_[array];
  const int64_t offset = offset_of(address);
  const int64_t last = offset + (program_.code[id].width + 7) / 8 - 1;
  const int64_t element = offset < 0 ? (offset + 1) / block.stride - 1 : last / block.stride;
  const size_t count = block.bytes.size() / static_cast<size_t>(block.stride);
  RunError error = program_.error(
      RunError::Kind::bounds, id,
      fmt::format(
          "{} is outside {}, which has {}",
          std::abs(offset) == kFarthestOffset ? "the address" : fmt::format("element {}", element),
          name(array), counted(count, "element")));
  error.argument = block.argument;
  error.level = block.level;
  const bool in_records = block.record != nullptr && element >= 0;
  error.element = in_records ? last / static_cast<int64_t>(block.record->size) : element;
  throw error;
}

Word Memory::word_at(size_t array, size_t element) const {
  const Block& block = blocks_[array];
  return read_word(&block.bytes[element * static_cast<size_t>(block.stride)],
                   block.element.width());
}

Argument Memory::final_array(size_t argument) const {
  if (blocks_[argument].record != nullptr) return final_fields(argument);
  Argument array = arguments_[argument];
  array.marks.clear();
  const Type element = blocks_[argument].element;
  if (element.is_none()) return array;
  const ElementUse& use = program_.elements[argument];
  const bool mixed = use.may_hold_floats || !array.type.is_none();
  const bool as_unsigned = looks_unsigned(array, element, use);
  array.type = element;
  for (size_t i = 0; i < array.values.size(); ++i) {
    Number& number = array.values[i];
    const Type type = mixed ? cell_type(element, number) : element;
    const Word word = word_at(argument, i);
    if (encode(number, type) != word) number = decode(word, type, as_unsigned);
  }
  return array;
}

void Memory::report(Outcome& outcome) const {
  const Graph& graph = program_.graph;
  for (size_t a = 0; a < arguments_.size(); ++a) {
    outcome.arguments.push_back(final_array(a));
    const auto size = static_cast<uint64_t>(element_bytes(a));
    outcome.arguments.back().offset = arguments_[a].offset;
    outcome.arguments.back().reached = (blocks_[a].reached + size - 1) / size;
    if (!arguments_[a].is_array) outcome.arguments.back().type = graph.arguments[a];
  }
  for (size_t g = 0; g < graph.globals.size(); ++g) {
    Argument& global = outcome.globals.emplace_back(Argument::array({}));
    global.name = Symbol(graph.globals[g].name);
    global.type = graph.globals[g].element;
    global.values.reserve(graph.globals[g].count);
    for (size_t i = 0; i < graph.globals[g].count; ++i) {
      global.values.push_back(decode(word_at(graph.arguments.size() + g, i), global.type));
    }
  }
}

}  // namespace graft
