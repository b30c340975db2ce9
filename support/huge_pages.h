#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace graft {

inline constexpr size_t kHugePage = size_t{2} << 20;

/// A hint for a large buffer that is about to be filled: it then takes far fewer page faults.
/// `graft rewrite` on 100,000 ops takes an eighth longer without it.
inline void prefer_huge_pages([[maybe_unused]] void* buffer, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < 2 * kHugePage) return;
  const size_t skipped = -reinterpret_cast<uintptr_t>(buffer) % kHugePage;
  madvise(static_cast<char*>(buffer) + skipped, (bytes - skipped) / kHugePage * kHugePage,
          MADV_HUGEPAGE);
#endif
}

/// Takes the page faults of a buffer now, without touching its bytes. Another thread may fill it.
inline void fault_in([[maybe_unused]] void* buffer, [[maybe_unused]] size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  // From the end, or both threads would get each page. Each call holds a lock that threads need to
  // get memory, so the steps are small.
  const size_t beyond = (reinterpret_cast<uintptr_t>(buffer) + bytes) % kHugePage;
  for (size_t end = bytes - std::min(bytes, beyond); end >= kHugePage; end -= kHugePage)
    madvise(static_cast<char*>(buffer) + end - kHugePage, kHugePage, MADV_POPULATE_WRITE);
#endif
}

}  // namespace graft
