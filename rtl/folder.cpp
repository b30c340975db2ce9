#include "rtl/array_writer.h"

#include <fmt/format.h>

#include "rtl/wire_domain.h"

namespace graft::rtl {
namespace {

std::string sizes_header(const Design& design) {
  std::string text = fmt::format(
      "`define GRAFT_FINGERPRINT 64'h{}\n`define GRAFT_WIDTH {}\n`define GRAFT_ADDRESS_BITS {}\n"
      "`define GRAFT_MEMORY_PORTS {}\n`define GRAFT_CONFIG_BITS {}\n",
      array_fingerprint(design), design.parameters.width, design.parameters.address_bits,
      std::max(design.memory_ports(), 1), design.config_bits());
  if (!design.has_store()) return text;
  return text + fmt::format(
                    "`define GRAFT_STORE_WORDS {}\n`define GRAFT_TILES {}\n`define "
                    "GRAFT_CONTROL_BITS {}\n",
                    design.parameters.store_words, design.tiles.size(), design.control_bits());
}

std::string math_source() {
  std::string cases = fmt::format("    case {}: return a / b;\n", kFloatDivision);
  int number = kFloatDivision;
  for (const MathFunction& function : math_functions()) {
    cases += fmt::format("    GRAFT_FUNCTION({}, {}, {})\n", ++number, function.name,
                         std::string_view("a, b, c").substr(0, 3 * function.arity - 2));
  }
  cases.pop_back();
  return filled("math.cpp.in", {{"CASES", cases}});
}

}  // namespace

std::vector<File> folder_files(const Design& design, std::vector<File> array) {
  std::string list;
  for (const File& file : array) list += file.name + '\n';
  const auto add = [&](const char* name, const char* shipped) {
    array.push_back({std::string("testbench/") + name, std::string(shipped_text(shipped))});
  };
  const bool is_chip = design.is_chip();
  const std::string makefile = filled(
      "Makefile.in", {{"TOP", is_chip ? "graft_chip" : "graft_array"},
                      {"SIMULATED", is_chip ? "graft_chip" : "graft_testbench"},
                      {"BENCH", is_chip ? "testbench/bus.cpp" : "testbench/graft_testbench.sv"}});
  array.insert(
      array.end(),
      {{"files.txt", list}, {"Makefile", makefile}, {"testbench/math.cpp", math_source()}});
  add("sharing.vlt", "sharing.vlt");
  add("main.cpp", is_chip ? "chip_main.cpp.in" : "main.cpp.in");
  if (is_chip) {
    add("bus.cpp", "bus.cpp.in");
    add("graft_chip.h", "graft_chip.h.in");
  } else {
    add("graft_testbench.sv", "graft_testbench.sv");
    array.push_back({"testbench/sizes.svh", sizes_header(design)});
  }
  return array;
}

}  // namespace graft::rtl
