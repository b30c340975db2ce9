#include "cli/heap.h"

#include <malloc.h>

#include <climits>

namespace graft::cli {

void prepare_heap() {
  // Each stage then reuses what the one before it freed. `graft rewrite` on 100,000 ops takes a
  // tenth longer without this, and a twentieth longer with mimalloc.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

}  // namespace graft::cli
