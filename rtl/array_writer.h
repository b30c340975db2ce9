#pragma once

#include "rtl/design.h"

namespace graft::rtl {

/// What a write on the configuration bus goes to: the top four bits of its address. Twelve bits for
/// the tile follow, counting those that exist, and sixteen for the word.
enum class Target : uint8_t { control_word, constant, last_slot, row, sequencer_register, store };

/// The array as Verilog, one file for each module. The top is graft_array, or graft_chip around it.
std::vector<File> array_files(const Design& design);
/// In hexadecimal. It changes with anything that would change the bits.
std::string array_fingerprint(const Design& design);

/// The hand-written module that starts the tiles: the sequencer, or else the launcher.
Cell controller_of(const Design& design);

// The folder that runs without graft: the array, its testbench and a Makefile.

/// `array` is what `array_files` gave for the design.
std::vector<File> folder_files(const Design& design, std::vector<File> array);

}  // namespace graft::rtl
