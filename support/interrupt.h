// Lets a host such as Python stop long work, where the program would just die of Ctrl-C.
#pragma once

#include <atomic>

namespace graft {

/// No std::exception, so that nothing takes it for the failure of one candidate or one row.
struct Interrupted {};

/// While this is above zero, all work in the process is asked to stop.
inline std::atomic<int> interrupt_requests = 0;

/// Each loop that can run for long calls this.
inline void throw_if_interrupted() {
  if (interrupt_requests.load(std::memory_order_relaxed) > 0) throw Interrupted();
}

}  // namespace graft
