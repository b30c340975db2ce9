#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace graft {

/// A hint for a large buffer that is about to be filled: it then takes far fewer page faults.
/// `graft rewrite` on 100,000 ops takes an eighth longer without it.
inline void prefer_huge_pages([[maybe_unused]] void* buffer, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes < 2 * kHugePage) return;
  const size_t skipped = -reinterpret_cast<uintptr_t>(buffer) % kHugePage;
  madvise(static_cast<char*>(buffer) + skipped, (bytes - skipped) / kHugePage * kHugePage,
          MADV_HUGEPAGE);
#endif
}

}  // namespace graft
