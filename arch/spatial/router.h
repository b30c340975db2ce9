#pragma once

#include <span>
#include <vector>

#include "arch/spatial/floor.h"

namespace graft::spatial {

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
