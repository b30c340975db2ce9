#include "cli/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

namespace graft::cli {

void prepare_heap() {
  // Each stage then reuses what the one before it freed.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
#ifdef MADV_POPULATE_WRITE
  // About what the shipped rules take. One call for all its pages costs half as much as their
  // faults.
  constexpr size_t kBytes = size_t{384} << 10;
  void* block = std::aligned_alloc(static_cast<size_t>(sysconf(_SC_PAGESIZE)), kBytes);
  if (block != nullptr) madvise(block, kBytes, MADV_POPULATE_WRITE);
  std::free(block);
#endif
}

}  // namespace graft::cli
