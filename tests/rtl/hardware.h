// An array with its Verilog and its simulator, which is built once for all tests.
#pragma once

#include <cstdlib>

#include "arch/legality.h"
#include "driver/rulebook.h"
#include "rtl/simulator.h"
#include "tests/support/fixtures.h"

namespace graft::test {

struct Hardware {
  Hardware(const std::string& file, const std::string& latencies, const HardwareSizes& sizes)
      : array(load_array(file, latencies, *rules.ops())), design(array, *rules.ops(), sizes) {
    setenv("XDG_CACHE_HOME", GRAFT_BINARY_DIR "/cache", 1);
  }

  /// Throws unless the Verilog has the interpreter's results. `modelled` gets that one's cycles.
  Outcome run(const rtl::LoadedKernel& kernel, const Arguments& arguments, uint64_t& modelled) {
    if (!simulator) simulator.emplace(design);
    return kernel.run(*simulator, arguments, {}, "", &modelled);
  }

  const std::vector<std::string> files{source_path("tests/rtl/units.rules")};
  const Rulebook rules{files};
  const Array array;
  const rtl::Design design;
  std::optional<rtl::Simulator> simulator;
};

inline Hardware& full_hardware() {
  static Hardware hardware(source_path("tests/rtl/full.yaml"), source_path("tests/rtl/slow.yaml"),
                           {.address_bits = 16});
  return hardware;
}

inline Hardware& bare_hardware() {
  static Hardware hardware(source_path("tests/rtl/bare.yaml"), "",
                           {.width = 32, .address_bits = 16});
  return hardware;
}

}  // namespace graft::test
