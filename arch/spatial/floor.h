// What one array offers to one netlist: the tiles that each op can take, and their distances.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arch/array.h"
#include "arch/spatial/netlist.h"

namespace graft::spatial {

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

}  // namespace graft::spatial
