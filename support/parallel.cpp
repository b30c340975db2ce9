// ThreadSanitizer cannot see how a prebuilt TBB orders its tasks. So this file is compiled without
// it, and tells it of each order that the callers may rely on.
#include "support/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>

#include <algorithm>

#ifdef GRAFT_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace graft {
namespace {

constexpr size_t kTextsInFlight = 8;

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

/// Lies after one handover and before another, even if it ends by an exception.
class TextStage {
 public:
  TextStage(Handover& after, Handover& before) : before_(before) { after.enter(); }
  TextStage(const TextStage&) = delete;
  TextStage& operator=(const TextStage&) = delete;
  ~TextStage() { before_.leave(); }

 private:
  Handover& before_;
};

/// Each task comes after what its caller did before, and before what it does next.
class Fork {
 public:
  Fork() { start_.leave(); }
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;
  ~Fork() { end_.enter(); }

  TextStage task() { return {start_, end_}; }

 private:
  Handover start_;
  Handover end_;
};

void do_run(size_t run, size_t items, const RunWork& work) {
  work(run, static_cast<uint32_t>(run * kRunLength),
       static_cast<uint32_t>(std::min(items, (run + 1) * kRunLength)));
}

}  // namespace

void for_each_job(size_t jobs, const std::function<void(size_t)>& work) {
  throw_if_interrupted();
  if (jobs == 1) work(0);
  if (jobs <= 1) return;
  Fork fork;
  const auto do_job = [&](size_t job) {
    const TextStage task = fork.task();
    throw_if_interrupted();
    work(job);
  };
  tbb::parallel_for(size_t{0}, jobs, do_job, tbb::simple_partitioner());
}

void for_each_run(size_t items, const RunWork& work) {
  for_each_job(run_count(items), [&](size_t run) { do_run(run, items, work); });
}

void for_each_run_serially(size_t items, const RunWork& work) {
  for (size_t run = 0; run < run_count(items); ++run) do_run(run, items, work);
}

void make_texts_in_order(size_t jobs, const std::function<void(size_t, std::string&)>& make,
                         const std::function<void(std::string_view)>& take) {
  struct TextSlot {
    std::string text;
    Handover owner;
  };
  std::array<TextSlot, kTextsInFlight> slots;
  Handover turn;
  Fork fork;
  size_t next = 0;
  const auto number = [&](tbb::flow_control& flow) {
    if (next == jobs) flow.stop();
    return next++;
  };
  const auto fill = [&](size_t job) {
    TextSlot& slot = slots[job % kTextsInFlight];
    const TextStage task = fork.task();
    const TextStage owning(slot.owner, slot.owner);
    make(job, slot.text);
    return &slot;
  };
  const auto empty = [&](TextSlot* slot) {
    const TextStage task = fork.task();
    const TextStage owning(slot->owner, slot->owner);
    const TextStage in_turn(turn, turn);
    take(slot->text);
  };
  tbb::parallel_pipeline(
      kTextsInFlight,
      tbb::make_filter<void, size_t>(tbb::filter_mode::serial_in_order, number) &
          tbb::make_filter<size_t, TextSlot*>(tbb::filter_mode::parallel, fill) &
          tbb::make_filter<TextSlot*, void>(tbb::filter_mode::serial_in_order, empty));
}

}  // namespace graft
