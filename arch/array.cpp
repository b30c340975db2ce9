#include "arch/array.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <filesystem>

#include "arch/capability_keys.h"
#include "support/embedded.h"
#include "support/error.h"

namespace graft {

/// The files of arch/arrays/, as they were at build time.
std::span<const EmbeddedFile> shipped_arrays();

namespace {

constexpr size_t kMaxFileBytes = 16 << 20;

/// Ops that MLIR spells alike, as the two kinds of gep, are one op to the user.
bool is_named(const OpInfo& op, std::string_view name) {
  constexpr std::string_view kDialect = "neura.";
  return op.name == name ||
         (op.spelling.starts_with(kDialect) && op.spelling.substr(kDialect.size()) == name);
}

Array find_array(const std::string& name, const OpTable& ops) {
  if (name.empty()) return default_array();
  std::error_code ignored;
  const bool is_word = name != "-" && name.find_first_of("./") == std::string::npos;
  if (is_word &&
      (!std::filesystem::exists(name, ignored) || std::filesystem::is_directory(name, ignored))) {
    return shipped_array(name, ops);
  }
  return read_array(read_source(name, kMaxFileBytes), ops);
}

}  // namespace

const std::string* Capabilities::excludes(const Graph& graph, NodeId id) const {
  for (const std::string& entry : without_ops) {
    const std::string_view text = entry;
    const size_t dot = text.find('.');
    if (!is_named(graph.info(id), text.substr(0, dot))) continue;
    if (dot == std::string_view::npos) return &entry;
    const Immediate test = Immediate::of_keyword(Symbol(text.substr(dot + 1)));
    for (const Value operand : graph.operands(id)) {
      if (operand.is_immediate() && graph.immediate(operand) == test) return &entry;
    }
  }
  return nullptr;
}

bool Tile::has(std::string_view unit) const {
  return std::find(units.begin(), units.end(), unit) != units.end();
}

bool Tile::runs(const OpInfo& op) const {
  return exists && !op.units.empty() &&
         std::all_of(op.units.begin(), op.units.end(), [&](auto& unit) { return has(unit); });
}

Array::Array(int width, int height, const Tile& model) : columns(width), rows(height) {
  for (int id = 0; id < width * height; ++id) {
    Tile& tile = tiles.emplace_back(model);
    tile.x = id % width;
    tile.y = id / width;
  }
}

void Array::resize(int width, int height) {
  Array grid(width, height, Tile());
  for (Tile& tile : grid.tiles) {
    const Tile& model = tiles[std::min(tile.y, rows - 1) * columns + std::min(tile.x, columns - 1)];
    tile = {tile.x, tile.y, model.exists, model.registers, model.units};
  }
  columns = width;
  rows = height;
  tiles = std::move(grid.tiles);
}

void Array::connect(Topology base) {
  topology = base;
  // Neura numbers links in this order.
  static constexpr std::array<std::pair<int, int>, 8> kSteps{
      {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}}};
  const size_t directions = topology == Topology::king_mesh ? 8 : 4;
  links.clear();
  for (const Tile& tile : tiles) {
    for (size_t i = 0; tile.exists && i < directions; ++i) {
      int x = tile.x + kSteps[i].first;
      int y = tile.y + kSteps[i].second;
      // The ends of a side of one or two tiles are joined already.
      if (topology == Topology::torus && columns > 2) x = (x + columns) % columns;
      if (topology == Topology::torus && rows > 2) y = (y + rows) % rows;
      const int to = tile_at(x, y);
      if (to >= 0) links.push_back({tile_at(tile.x, tile.y), to});
    }
  }
}

int Array::tile_at(int x, int y) const {
  const bool inside = x >= 0 && x < columns && y >= 0 && y < rows;
  return inside && tiles[y * columns + x].exists ? y * columns + x : -1;
}

std::string Array::tile_name(int tile) const {
  return fmt::format("tile ({}, {})", tiles[tile].x, tiles[tile].y);
}

int Array::tile_count() const {
  return static_cast<int>(std::ranges::count_if(tiles, &Tile::exists));
}

int Array::tiles_with(const std::string& unit) const {
  return static_cast<int>(std::ranges::count_if(
      tiles, [&](const Tile& tile) { return tile.exists && tile.has(unit); }));
}

bool Array::offers(const OpInfo& op) const {
  return std::ranges::none_of(capabilities.without_ops,
                              [&](const std::string& entry) { return is_named(op, entry); }) &&
         std::ranges::any_of(tiles, [&](const Tile& tile) { return tile.runs(op); });
}

bool Array::runs(int tile, const Graph& graph, NodeId id) const {
  return tiles[tile].runs(graph.info(id)) && capabilities.carries(graph[id].type) &&
         capabilities.excludes(graph, id) == nullptr;
}

int Array::register_id(int tile, int tile_register) const {
  for (int earlier = 0; earlier < tile; ++earlier) tile_register += tiles[earlier].registers;
  return tile_register;
}

Array standard_mesh(int columns, int rows) {
  Tile plain;
  plain.registers = 32;
  plain.units = {"add",          "mul", "div",       "fadd",   "fmul",      "fdiv",      "logic",
                 "cmp",          "sel", "type_conv", "shift",  "fadd_fadd", "fmul_fadd", "grant",
                 "loop_control", "phi", "constant",  "return", "math"};
  Array array(columns, rows, plain);
  array.name = fmt::format("mesh_{}x{}", columns, rows);
  for (Tile& tile : array.tiles) {
    if (tile.x == 0 || tile.y == 0) tile.units.insert(tile.units.end(), {"mem", "mem_indexed"});
  }
  array.connect(Topology::mesh);
  return array;
}

const Array& default_array() {
  static const Array array = standard_mesh(4, 4);
  return array;
}

std::vector<std::string> shipped_array_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : shipped_arrays()) {
    names.push_back(std::filesystem::path(file.name).stem().string());
  }
  return names;
}

Array shipped_array(const std::string& name, const OpTable& ops) {
  for (const EmbeddedFile& file : shipped_arrays()) {
    if (file.name == name + ".yaml") return read_array({name, std::string(file.text)}, ops);
  }
  throw Error(fmt::format("{}: no such file, and no shipped array; those are {}", name,
                          fmt::join(shipped_array_names(), ", ")));
}

Array load_array(const std::string& name, const std::string& latency_file, const OpTable& ops) {
  Array array = find_array(name, ops);
  if (!latency_file.empty()) {
    array.latencies =
        read_latencies(read_source(latency_file, kMaxFileBytes), ops, array.latencies);
    if (const std::string conflict = conflict_in(array, ops); !conflict.empty()) {
      throw Error(fmt::format("{}: {}", latency_file, conflict));
    }
  }
  return array;
}

void name_latency(Latencies& latencies, const OpTable& ops, Op op, int cycles) {
  assert(cycles >= 0);
  for (const OpInfo& each : ops) {
    if (each.op != op && (each.spelling != ops[op].spelling || each.units.empty())) continue;
    if (cycles == 0) {
      latencies.named.erase(each.name);
    } else {
      latencies.named[each.name] = cycles;
    }
  }
}

void adopt_stated_latencies(Latencies& latencies, const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    const int cycles = latencies.of(graph, id);
    if (cycles > latencies.of(*graph.ops, graph[id].op))
      name_latency(latencies, *graph.ops, graph[id].op, cycles);
  }
}

uint64_t held_units(const Latencies& latencies, const OpInfo& op) {
  uint64_t held = 0;
  for (size_t unit = 0; unit < latencies.unpipelined.size(); ++unit) {
    if (std::ranges::count(op.units, latencies.unpipelined[unit]) != 0)
      held |= uint64_t{1} << unit % 64;
  }
  return held;
}

}  // namespace graft
