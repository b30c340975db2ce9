#pragma once

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

namespace graft::test {

/// Runs `work` with this many threads, even on a machine with fewer cores.
template <typename Work>
auto on_threads(int threads, const Work& work) {
  const tbb::global_control control(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute(work);
}

}  // namespace graft::test
