// The folder that runs without graft: the array, its testbench and a Makefile.
#pragma once

#include "rtl/design.h"

namespace graft::rtl {

/// `array` is what `array_files` gave for the design.
std::vector<File> folder_files(const Design& design, std::vector<File> array);

}  // namespace graft::rtl
