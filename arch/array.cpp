#include "arch/array.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace graft {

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

void Array::connect(Topology topology) {
  // Neura numbers links in this order.
  static constexpr std::array<std::pair<int, int>, 8> kSteps{
      {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}}};
  const size_t directions = topology == Topology::king_mesh ? 8 : 4;
  links.clear();
  for (const Tile& tile : tiles) {
    for (size_t i = 0; tile.exists && i < directions; ++i) {
      const int to = tile_at(tile.x + kSteps[i].first, tile.y + kSteps[i].second);
      if (to >= 0) links.push_back({tile_at(tile.x, tile.y), to});
    }
  }
}

int Array::tile_at(int x, int y) const {
  const bool inside = x >= 0 && x < columns && y >= 0 && y < rows;
  return inside && tiles[y * columns + x].exists ? y * columns + x : -1;
}

int Array::tile_count() const {
  return static_cast<int>(
      std::count_if(tiles.begin(), tiles.end(), [](const Tile& tile) { return tile.exists; }));
}

bool Array::offers(const OpInfo& op) const {
  return std::any_of(tiles.begin(), tiles.end(), [&](const Tile& tile) { return tile.runs(op); });
}

int Array::register_id(int tile, int tile_register) const {
  for (int earlier = 0; earlier < tile; ++earlier) tile_register += tiles[earlier].registers;
  return tile_register;
}

Array standard_mesh(int columns, int rows) {
  Tile plain;
  plain.registers = 32;
  plain.units = {"add",       "mul",   "div",          "fadd",      "fmul",     "fdiv",
                 "logic",     "cmp",   "sel",          "type_conv", "shift",    "fadd_fadd",
                 "fmul_fadd", "grant", "loop_control", "phi",       "constant", "return"};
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

}  // namespace graft
