// Places, buffers and routes one steering graph.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "arch/array.h"
#include "arch/spatial/timing.h"

namespace graft::spatial {

// What one array offers to one netlist: the tiles that each op can take, and their distances.

/// The tile of each cell.
using Sites = std::vector<int>;

class Floor {
 public:
  static constexpr int kUnreachable = 1000;

  /// The array must have `steering`.
  Floor(const Netlist& placed, const Array& target);

  /// In links.
  int distance(int from, int to) const { return distances_[from * array.tiles.size() + to]; }
  bool allows(uint32_t cell, int tile) const { return allowed_[cell * array.tiles.size() + tile]; }

  /// Any legal tiles for the cells. If there are none, `shortage` says what is short.
  std::optional<Sites> first_sites(std::string& shortage) const;

  const Netlist& netlist;
  const Array& array;
  const Capabilities::Steering limits;
  std::vector<int> tiles;                  // those that exist
  std::vector<std::vector<int>> links_of;  // those that leave each tile

 private:
  std::string describe_shortage(uint32_t unplaced, const std::vector<bool>& wanted) const;

  std::vector<int> distances_;
  std::vector<bool> allowed_;
};

struct Layout {
  Graph graph;  // with its buffers
  Mapping mapping;
  int cycles = 0;  // of the recorded runs
};

/// A layout on which the recorded runs are fast, or nothing and in `shortage` what is short. Each
/// seed gives another.
std::optional<Layout> lay_out(const Floor& floor, Profile& profile, double effort, uint64_t seed,
                              std::string& shortage);

/// For a graph that does not fit: a sentence on an array like this one, on which it was laid out.
std::string array_that_would_do(const Netlist& netlist, const Array& array);

struct AnnealOptions {
  double effort = 1;
  uint64_t seed = 1;
  double speed = 1;  // how much cycles count against the length of the wires; 0 ignores them
  std::vector<double> crowding;  // for each tile, what an operand there costs; may be empty
};

struct Annealed {
  Sites sites;
  std::vector<double> weights;  // for each queue, roughly the cycles that one more link would cost
};

/// Improves a legal placement, so that the recorded runs take few cycles and the wires are short.
Annealed anneal(const Floor& floor, Profile& profile, Sites sites, const AnnealOptions& options);

/// For each queue, the tiles of its buffers from the producer on.
using BufferSites = std::vector<std::vector<int>>;

/// Balances paths that rejoin: lengthens the queues for whose room the recorded runs wait, with
/// the flow ops that the placement leaves free. Each buffer that it returns saves a cycle or more.
BufferSites add_buffers(const Floor& floor, Profile& profile, const Sites& sites);

struct Connection {
  NodeId value = kNoNode;  // the connections of one value share a channel on each link
  int from = 0;
  int to = 0;
  double weight = 0;  // what a link more costs it
};

struct Routing {
  bool connected = true;                // whether links lead to every reader
  int channels = 0;                     // the most values on one link
  std::vector<std::vector<int>> paths;  // the links of each connection
  std::vector<double> congestion;       // for each link, how hard values fought over it
};

/// Succeeds if the result is connected and has no more than `channels` values on a link.
Routing route(const Floor& floor, std::span<const Connection> connections, int channels);

}  // namespace graft::spatial
