// The image of a run's memory, on which the native program calls the kernel. This is C and C++.
//
// The program maps its standard input at kImageAddress. The image starts with slots: the result, a
// byte with which locals are filled, the flag for undefined behaviour, the branches that the run
// may still take, and then the parameters. The globals that the caller can see follow them. At its
// end the program writes the image to its standard output.
#pragma once

#include <stdint.h>

static const uint64_t kImageAddress = (uint64_t)1 << 36;
static const uint64_t kSlotBytes = 64;
enum ImageSlot { kResultSlot, kFillSlot, kUndefinedSlot, kFuelSlot, kFirstParameterSlot };
