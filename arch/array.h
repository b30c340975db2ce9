#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/mapping.h"
#include "engine/graph/op_table.h"
#include "engine/support/source.h"

namespace graft {

inline constexpr int kRegistersPerFile = 8;

struct Tile {
  int x = 0;
  int y = 0;
  bool exists = true;
  int registers = 0;
  std::vector<std::string> units;

  bool has(std::string_view unit) const;
  bool runs(const OpInfo& op) const;
};

/// One direction of a connection, between tile ids.
struct Link {
  int from = 0;
  int to = 0;

  friend bool operator==(Link, Link) = default;
};

enum class Topology : uint8_t { mesh, king_mesh };

/// A CGRA: a grid of tiles, and the links between them.
class Array {
 public:
  static constexpr int kMaxSide = 16;
  static constexpr int kMaxRegisters = 1024;
  static constexpr int kMaxControlItems = 4096;
  static constexpr int kMaxLatency = 64;

  /// A grid of tiles like `model`, not yet connected.
  Array(int width, int height, const Tile& model);

  std::string name;
  int columns = 0;
  int rows = 0;
  int ctrl_mem_items = 20;  // the highest II
  std::vector<Tile> tiles;  // by id, which is y * columns + x; missing tiles keep their place
  std::vector<Link> links;  // by id
  Latencies latencies;
  std::vector<std::string> notes;  // on settings of the file that have no effect; show them

  /// Replaces the links by those of the topology, between the tiles that exist.
  void connect(Topology topology);

  /// The id of the tile there, or -1 if there is none.
  int tile_at(int x, int y) const;
  int tile_count() const;
  /// Whether some tile can run the op.
  bool offers(const OpInfo& op) const;
  /// The id in the whole array of a tile's register.
  int register_id(int tile, int tile_register) const;
};

/// A mesh with every unit on each tile, but memory only where x = 0 or y = 0.
Array standard_mesh(int columns, int rows);

/// The standard mesh of 4 by 4 tiles.
const Array& default_array();

/// Reads Neura's architecture YAML. The units of the table's ops are valid names in `fu_types`.
Array read_array(const Source& source, const OpTable& ops);

/// Reads YAML such as `mul: 3`.
Latencies read_latencies(const Source& source, const OpTable& ops);

}  // namespace graft
