// ThreadSanitizer cannot see how a prebuilt TBB orders its tasks. So this file is compiled without
// it, and tells it of each order that the callers may rely on.
#include "support/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cassert>
#include <exception>
#include <vector>

#ifdef GRAFT_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace graft {
namespace {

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

void for_each_run(size_t items, const RunWork& work, size_t length) {
  assert(length <= kRunLength);
  for_each_job(run_count(items, length), [&](size_t run) {
    work(run, static_cast<uint32_t>(run * length),
         static_cast<uint32_t>(std::min(items, (run + 1) * length)));
  });
}

void for_each_in_order(size_t jobs, const std::function<void(size_t, size_t)>& prepare,
                       const std::function<bool(size_t, size_t)>& take) {
  if (jobs == 1) {
    prepare(0, 0);
    take(0, 0);
    return;
  }
  std::array<std::exception_ptr, kSlots> failures;  // of preparing
  size_t started = 0;
  std::atomic<bool> goes_on = true;
  std::exception_ptr failure;
  Handover steps;
  const auto attempt = [&](std::exception_ptr& thrown, const auto& step) {
    steps.enter();
    try {
      throw_if_interrupted();
      if (goes_on) step();
    } catch (...) {
      thrown = std::current_exception();
    }
    steps.leave();
  };
  const auto start = [&](tbb::flow_control& flow) {
    if (started == jobs || !goes_on) flow.stop();
    return started++;
  };
  const auto work = [&](size_t job) {
    attempt(failures[job % kSlots], [&] { prepare(job, job % kSlots); });
    return job;
  };
  const auto finish = [&](size_t job) {
    if (goes_on) failure = failures[job % kSlots];
    if (!failure) attempt(failure, [&] { goes_on = take(job, job % kSlots); });
    if (failure) goes_on = false;
  };
  steps.leave();
  using enum tbb::filter_mode;
  tbb::parallel_pipeline(kSlots, tbb::make_filter<void, size_t>(serial_in_order, start) &
                                     tbb::make_filter<size_t, size_t>(parallel, work) &
                                     tbb::make_filter<size_t, void>(serial_in_order, finish));
  steps.enter();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace graft
