#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "arch/array.h"

namespace graft::search {

using TileSet = std::bitset<size_t{Array::kMaxSide} * Array::kMaxSide>;

/// The tiles of an array with x and y below `side`, numbered densely. It is numbered just as an
/// array of only those tiles would be, so a search gives the same result on both.
class Fabric {
 public:
  static constexpr int kUnreachable = 1000;

  struct OutgoingLink {
    int to = 0;
    int link = 0;  // an index into `link_ids`
  };
  struct FabricSite {
    int id = 0;  // in the array
    int registers = 0;
    int entries = 0;  // the links that end here
    std::vector<OutgoingLink> exits;
    std::vector<int> around;  // itself, and the tiles at the other end of its links

    int files() const { return (registers + kRegistersPerFile - 1) / kRegistersPerFile; }
  };

  Fabric(const Array& whole, int side);

  const Array* array;
  std::vector<FabricSite> sites;
  std::vector<int> link_ids;  // in the array
  bool connected = true;      // every tile reaches every other

  int size() const { return static_cast<int>(sites.size()); }
  const Tile& tile(int site) const { return array->tiles[sites[site].id]; }
  int distance(int from, int to) const { return distances_[from * size_ + to]; }
  /// The fewest cycles from a result on one tile to its use on the other.
  int transit(int from, int to) const { return transits_[from * size_ + to]; }

 private:
  void measure_from(int start);

  int size_ = 0;
  std::vector<int16_t> distances_;
  std::vector<int16_t> transits_;
};

}  // namespace graft::search
