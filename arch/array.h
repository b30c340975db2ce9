#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"
#include "engine/graph/op_table.h"
#include "support/source.h"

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
  bool exists = true;  // one that was removed keeps its id

  friend bool operator==(Link, Link) = default;
};

enum class Topology : uint8_t { mesh, king_mesh, torus };

/// What an array can do besides running the ops of its units. The defaults allow the most.
/// capability_keys.cpp has a row for each key.
struct Capabilities {
  struct Sequencer {
    int switch_cycles = 0;
  };
  struct Steering {
    int queue_depth = 1;
    int flow_ops_per_tile = 1;
    int channels = 1;
  };

  int width = 64;             // of the widest value, and of addresses
  bool operand_merge = true;  // if not, a `prev` has one feed, and is only operand 1 of a phi_start
  bool loop_restart = true;   // if not, a loop_control runs once, and its bounds are immediates
  std::optional<int> phi_inputs;          // a phi has from two to so many
  std::optional<int> immediate_operands;  // only the first so many operands can be immediates
  std::vector<std::string> without_ops;   // ops, and tests such as "icmp.ne"
  std::optional<Sequencer> sequencer;     // with it, the array runs staged form
  std::optional<Steering> steering;       // with it, the array runs placed form
  // `lock_step` and `scratchpad` are matters of timing, and so stand in Latencies.

  /// Whether a link can carry a value of this type.
  bool carries(Type type) const {
    return !type.is_number() || static_cast<int>(type.width()) <= width;
  }
  /// The entry of `without_ops` that rules out this node, or null.
  const std::string* excludes(const Graph& graph, NodeId id) const;
};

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
  std::vector<Link> links;  // by id; missing links keep their place
  Topology topology = Topology::mesh;  // that the links were made from
  Capabilities capabilities;
  Latencies latencies;
  std::map<std::string, int> sizes;  // those of HardwareSizes that the file gives
  std::vector<std::string>
      notes;  // on settings that have no effect, or another in Neura; show them

  /// Cuts the grid, or repeats its last column and row. The links must then be made anew.
  void resize(int width, int height);
  /// Replaces the links by those of the topology, between the tiles that exist.
  void connect(Topology base);

  /// The id of the tile there, or -1 if there is none.
  int tile_at(int x, int y) const;
  int tile_at(const Placement& place) const { return tile_at(place.x, place.y); }
  /// "tile (1, 2)", for messages.
  std::string tile_name(int tile) const;
  int tile_count() const;
  int tiles_with(const std::string& unit) const;
  /// Whether some tile can run the op. A compare may still lack some of its tests.
  bool offers(const OpInfo& op) const;
  /// Whether the tile with this id has the node's units and width, and `without_ops` allows it.
  bool runs(int tile, const Graph& graph, NodeId id) const;
  bool lock_step() const { return latencies.lock_step; }
  const std::optional<Scratchpad>& scratchpad() const { return latencies.scratchpad; }
  /// The id in the whole array of a tile's register.
  int register_id(int tile, int tile_register) const;
};

/// A mesh with every unit on each tile, but memory only where x = 0 or y = 0.
Array standard_mesh(int columns, int rows);

/// The standard mesh of 4 by 4 tiles.
const Array& default_array();

/// Reads Neura's architecture YAML. The units of the table's ops are valid names in `fu_types`.
Array read_array(const Source& source, const OpTable& ops);

/// Reads YAML such as `mul: 3`, which adds to and overrides what is `known`.
Latencies read_latencies(const Source& source, const OpTable& ops, Latencies known = {});

/// The names of the arrays in arch/arrays/.
std::vector<std::string> shipped_array_names();
/// Throws an Error if there is none of this name.
Array shipped_array(const std::string& name, const OpTable& ops = *OpTable::shipped());

/// What `--arch` and `--latency` mean. `name` is a file, or else a shipped array; if it is empty,
/// the default array. `latency_file` may be empty.
Array load_array(const std::string& name, const std::string& latency_file, const OpTable& ops);

// Sets latencies, and tells which units an op holds.

/// Sets the latency of an op and of those that MLIR spells alike. 0 takes it away again.
void name_latency(Latencies& latencies, const OpTable& ops, Op op, int cycles);

/// Rewriting drops attributes, so before it each `latency` attribute of the graph becomes the least
/// latency of its kind of op.
void adopt_stated_latencies(Latencies& latencies, const Graph& graph);

/// The units that the op keeps busy for all of its cycles, as bits over Latencies::unpipelined.
uint64_t held_units(const Latencies& latencies, const OpInfo& op);

// Arrays that differ from another in one setting, for sweeps and searches.

/// The array with one setting changed. Throws an Error for an unknown key or an unfit value.
///
/// - `size` takes COLUMNSxROWS. New tiles repeat the last row and column.
/// - `size` and `topology` connect the tiles anew, which undoes any link_overrides.
/// - `without_ops` and `unpipelined` take names joined by `+`, or `none`.
/// - A key of `scratchpad`, `sequencer` or `steering` gives the array that capability if it lacks
/// it.
Array varied(Array array, std::string_view key, std::string_view value, const OpTable& ops);

/// The keys that `varied` takes.
std::vector<std::string> variation_keys(const OpTable& ops);

/// An array file that `read_array` reads back as the same array.
std::string to_yaml(const Array& array, const OpTable& ops);

}  // namespace graft
