#include "engine/support/parallel.h"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace graft {

void for_each_run(size_t items, const std::function<void(size_t, uint32_t, uint32_t)>& work) {
  const auto do_run = [&](size_t run) {
    work(run, static_cast<uint32_t>(run * kRunLength),
         static_cast<uint32_t>(std::min(items, (run + 1) * kRunLength)));
  };
  const size_t runs = run_count(items);
  if (runs == 1) do_run(0);
  if (runs > 1) tbb::parallel_for(size_t{0}, runs, do_run);
}

}  // namespace graft
