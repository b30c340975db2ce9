// Places, buffers and routes one steering graph.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "arch/spatial/floor.h"
#include "arch/spatial/timing.h"

namespace graft::spatial {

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
