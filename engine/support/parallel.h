#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace graft {

/// Small enough to share out a graph of 100,000 ops, and large enough that a kernel is one run and
/// starts no thread.
inline constexpr size_t kRunLength = 8192;

constexpr size_t run_count(size_t items) { return (items + kRunLength - 1) / kRunLength; }

/// Cuts the items into runs, whose bounds do not depend on the number of threads, and calls
/// `work(run, begin, end)` for each, in parallel.
void for_each_run(size_t items, const std::function<void(size_t, uint32_t, uint32_t)>& work);

}  // namespace graft
