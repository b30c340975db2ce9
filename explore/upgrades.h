// The changes to an array from which the search for a design chooses.
#pragma once

#include <map>

#include "explore/suggest.h"

namespace graft::explore {

struct Upgrade {
  using Change = std::function<ArrayDesign(ArrayDesign)>;  // throws an Error if it cannot

  std::string name;  // "add loop_control on 2 tiles"
  Change apply;
  std::set<size_t> kernels;    // that it may change
  std::vector<Change> leaner;  // the same on ever fewer tiles, for when it is dear
};

class Upgrades {
 public:
  /// Compiles the kernels for the array with every shipped unit, to learn which are of any use.
  Upgrades(const Workload& workload, const Array& array);

  /// The capabilities and the known units that the design lacks, and more tiles for its units.
  std::vector<Upgrade> of_hardware(const ArrayDesign& design, const Measurements& measured) const;
  Upgrade of_new_units(const std::vector<Prospect>& prospects) const;
  /// The units that no kernel uses: of those that the search has added, which later ones can
  /// displace, or also of the given ones.
  std::vector<std::string> unused_units(const ArrayDesign& design, const Measurements& measured,
                                        bool of_given) const;

 private:
  struct Demand {
    std::set<size_t> kernels;
    size_t tiles = 0;
  };

  Upgrade more_tiles(const std::string& unit, size_t count, std::set<size_t> kernels) const;
  ArrayDesign with_tiles(ArrayDesign design, const std::string& unit, size_t count) const;

  const Workload& workload_;
  const Array& given_;
  std::map<std::string, Demand> demands_;  // by unit
};

}  // namespace graft::explore
