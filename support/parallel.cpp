// ThreadSanitizer cannot see how a prebuilt TBB orders its tasks. So this file is compiled without
// it, and tells it of each order that the callers may rely on.
#include "support/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <exception>
#include <vector>

#ifdef GRAFT_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace graft {
namespace {

constexpr size_t kTextsInWave = 16;

/// What a thread did before `leave` happens before what any thread does after a later `enter`.
struct Handover {
#ifdef GRAFT_THREAD_SANITIZER
  void leave() { __tsan_release(this); }
  void enter() { __tsan_acquire(this); }
#else
  void leave() {}
  void enter() {}
#endif
};

}  // namespace

bool has_several_threads() {
  return tbb::this_task_arena::max_concurrency() > 1 &&
         tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism) > 1;
}

void for_each_job(size_t jobs, const std::function<void(size_t)>& work) {
  throw_if_interrupted();
  if (jobs == 1) work(0);
  if (jobs <= 1) return;
  std::vector<std::exception_ptr> failures(jobs);
  std::atomic<size_t> failed = jobs;  // any job that did; the later ones need not start
  Handover start;
  Handover end;
  const auto do_job = [&](size_t job) {
    if (job > failed) return;
    start.enter();
    try {
      throw_if_interrupted();
      work(job);
    } catch (...) {
      failures[job] = std::current_exception();
      failed = job;
    }
    end.leave();
  };
  start.leave();
  tbb::parallel_for(size_t{0}, jobs, do_job, tbb::simple_partitioner());
  end.enter();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void for_each_run(size_t items, const RunWork& work) {
  for_each_job(run_count(items), [&](size_t run) {
    work(run, static_cast<uint32_t>(run * kRunLength),
         static_cast<uint32_t>(std::min(items, (run + 1) * kRunLength)));
  });
}

// One job hands on the texts of a wave, while the others make those of the next.
void make_texts_in_order(size_t jobs, const std::function<void(size_t, std::string&)>& make,
                         const std::function<void(std::string_view)>& take) {
  std::array<std::string, 2 * kTextsInWave> texts;
  for (size_t taken = 0, made = 0; taken < jobs;) {
    const size_t wave = std::min(kTextsInWave, jobs - made);
    const size_t takers = taken < made ? 1 : 0;
    for_each_job(takers + wave, [&](size_t job) {
      if (const size_t own = made + job - takers; job >= takers)
        return make(own, texts[own % texts.size()]);
      for (; taken < made; ++taken) take(texts[taken % texts.size()]);
    });
    made += wave;
  }
}

}  // namespace graft
