#include "rtl/folder.h"

#include <fmt/format.h>

#include "rtl/wire_domain.h"

namespace graft::rtl {
namespace {

std::string sizes_header(const Design& design, const std::string& fingerprint) {
  std::string text = fmt::format(
      "`define GRAFT_FINGERPRINT 64'h{}\n`define GRAFT_WIDTH {}\n`define GRAFT_ADDRESS_BITS {}\n"
      "`define GRAFT_MEMORY_PORTS {}\n`define GRAFT_CONFIG_BITS {}\n",
      fingerprint, design.parameters.width, design.parameters.address_bits,
      std::max(design.memory_ports(), 1), design.config_bits());
  if (!design.has_sequencer()) return text;
  return text + fmt::format(
                    "`define GRAFT_STORE_WORDS {}\n`define GRAFT_TILES {}\n`define "
                    "GRAFT_CONTROL_BITS {}\n",
                    kStoreWords, design.tiles.size(), design.control_bits());
}

std::string math_source() {
  std::string cases = fmt::format("    case {}: return a / b;\n", kFloatDivision);
  int number = kFloatDivision;
  for (const MathFunction& function : math_functions()) {
    cases += fmt::format("    GRAFT_FUNCTION({}, {}, {})\n", ++number, function.name,
                         std::string_view("a, b, c").substr(0, 3 * function.arity - 2));
  }
  std::string text(shipped_text("math.cpp.in"));
  constexpr std::string_view kMark = "@CASES@\n";
  return text.replace(text.find(kMark), kMark.size(), cases);
}

}  // namespace

std::vector<File> folder_files(const Design& design, std::vector<File> array) {
  std::string list;
  for (const File& file : array) list += file.name + '\n';
  const auto shipped = [](const char* name) { return std::string(shipped_text(name)); };
  const std::string sizes = sizes_header(design, fingerprint(array));
  array.insert(array.end(), {{"files.txt", list},
                             {"Makefile", shipped("Makefile")},
                             {"testbench/graft_testbench.sv", shipped("graft_testbench.sv")},
                             {"testbench/sharing.vlt", shipped("sharing.vlt")},
                             {"testbench/sizes.svh", sizes},
                             {"testbench/main.cpp", shipped("main.cpp.in")},
                             {"testbench/math.cpp", math_source()}});
  return array;
}

}  // namespace graft::rtl
