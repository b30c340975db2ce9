#include "cli/heap.h"

#include <climits>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace graft::cli {

void prepare_heap() {
#ifdef __GLIBC__
  // Each stage then reuses what the one before it freed. `graft rewrite` on 100,000 ops takes a
  // tenth longer without this, and a twentieth longer with mimalloc.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
#endif
}

}  // namespace graft::cli
