// A counted loop becomes a main loop, which makes whole groups of trips without a test between
// them, and the loop as it was for the rest. Where the one hands over to the other is computed
// before both, from the distance to the end as an unsigned number, so nothing can wrap. Any other
// loop keeps a test in each copy.

#include <fmt/core.h>

#include <bit>
#include <cassert>
#include <cmath>

#include "flow/narrow.h"
#include "flow/transforms.h"
#include "support/text.h"

namespace graft::loops {
namespace {

constexpr uint64_t kMaxFullTrips = 16;
constexpr size_t kMaxFullOps = 96;
constexpr size_t kMaxPlannedOps = 4096;

/// Puts copies of the loop in a row, of which the last goes on to `next`. Returns the first.
BlockId copy_trips(Cfg& cfg, const Loop& loop, uint64_t trips, std::optional<size_t> known_jump,
                   BlockId next) {
  for (uint64_t trip = 0; trip < trips; ++trip) {
    const std::vector<BlockId> copies = cfg.copy_blocks(loop.blocks);
    cfg[copies[loop.latch.from]].jumps[loop.latch.jump].to = next;
    next = copies[loop.header];
    cfg[next].mark = {};
    if (known_jump) cfg[next].always_take(*known_jump);
  }
  return next;
}

/// The first value of the counter that no whole group of trips covers.
Value emit_handover(Cfg& cfg, const Loop& loop, const CountedLoop& count, int64_t group) {
  const IntegerWriter emit{cfg, loop.preheader, cfg.type(count.counter)};
  const bool rises = count.step > 0;
  Value span = emit(Op::sub, {rises ? count.end : count.start, rises ? count.start : count.end});
  // The last value of the type as an inclusive end leaves a sole exit untaken for ever.
  if (count.is_inclusive() && loop.exits.size() == 1) span = emit(Op::add, {span, emit.number(1)});
  span = std::has_single_bit(static_cast<uint64_t>(group))
             ? emit(Op::and_, {span, emit.number(-group)})
             : emit(Op::sub, {span, emit(Op::urem, {span, emit.number(group)})});
  const Value handover = emit(rises ? Op::add : Op::sub, {count.start, span});
  if (count.test == "ne") return handover;
  return emit(Op::sel, {cfg.compare(loop.preheader, count.start, count.end, count.test), handover,
                        count.start});
}

/// Replaces the innermost loops of a constant count that `is_chosen` takes by their trips.
bool replace_by_trips(
    Cfg& cfg, std::string_view pass,
    const std::function<bool(const Loop&, uint64_t trips, size_t ops)>& is_chosen) {
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    const std::optional<uint64_t> trips = structure.constant_trips(loop);
    size_t ops = 0;
    for (const BlockId block : loop.blocks) ops += cfg[block].ops.size();
    if (!trips || !loop.children.empty() || !is_chosen(loop, *trips, ops)) return false;
    const size_t body = structure.counted(loop)->body;
    const BlockId first = copy_trips(cfg, loop, *trips, body, loop.header);
    cfg[loop.preheader].jumps[0].to = first;
    cfg[loop.header].always_take(1 - body);
    cfg[loop.header].mark = {};
    cfg.note(pass, loop.line, "replaced the loop by its " + counted(*trips, "trip"));
    return true;
  });
}

}  // namespace

bool can_group_trips(const Cfg& cfg, const CountedLoop& count, int factor) {
  const unsigned width = std::min(cfg.type(count.counter).width(), 32U);
  return std::abs(count.step) * factor < int64_t{1} << (width - 1);
}

void group_trips(Cfg& cfg, const Structure& structure, const Loop& loop, int factor,
                 const TripGroup& make_group) {
  const CountedLoop count = *structure.counted(loop);
  assert(can_group_trips(cfg, count, factor));
  const double trips = expected_repeats(cfg[loop.header], count.body);
  const bool is_exact = std::abs(trips - std::round(trips)) < 1e-3;
  const double left =
      is_exact ? std::fmod(std::round(trips), factor) : std::min(trips, (factor - 1) / 2.0);
  const double any_left = is_exact ? std::min(left, 1.0) : (factor - 1.0) / factor;

  const Value handover = emit_handover(cfg, loop, count, std::abs(count.step) * factor);
  std::vector<Value> parameters = cfg[loop.header].parameters;
  for (Value& parameter : parameters) parameter = cfg.new_variable(cfg.type(parameter));
  const BlockId main = cfg.add_block({.parameters = parameters, .line = loop.line});
  const BlockId first = make_group(main);
  const Value goes_on =
      cfg.compare(main, parameters[count.parameter], handover, count.test.strict());

  Jump rest{loop.header, parameters};
  rest.passed[count.parameter] = handover;
  if (can_guard_entry(structure, loop)) {
    Block guard = cfg[loop.header];
    guard.mark = {};
    guard.jumps[count.body] = rest;
    set_odds(guard, count.body, any_left);
    rest.to = cfg.add_block(std::move(guard));
  }
  cfg[main].operands = {goes_on};
  cfg[main].jumps = {{first, parameters}, rest};
  cfg[main].mark = cfg[loop.header].mark;
  cfg[main].mark.unroll = factor;
  set_repeats(cfg[main], 0, std::max(0.0, trips - left) / factor);
  cfg[loop.header].mark.role = LoopMark::Role::remainder;
  set_repeats(cfg[loop.header], count.body, any_left > 0 ? left / any_left : 1);
  cfg[loop.preheader].jumps[0].to = main;
}

bool unroll_fully(Cfg& cfg) {
  return replace_by_trips(cfg, "unroll_fully", [](const Loop& loop, uint64_t trips, size_t ops) {
    // A loop that nothing repeats gains no overlap from this, unless it is all but gone.
    return trips <= (loop.parent ? kMaxFullTrips : 3) && (trips <= 1 || trips * ops <= kMaxFullOps);
  });
}

bool unroll_away(Cfg& cfg) {
  return replace_by_trips(cfg, "unroll_away", [&](const Loop& loop, uint64_t trips, size_t ops) {
    return cfg[loop.header].mark.planned().vanishes &&
           trips <= kMaxPlannedOps / std::max<size_t>(ops, 1);
  });
}

bool unroll(Cfg& cfg) {
  return transform_loops(cfg, [&](const Structure& structure, const Loop& loop) {
    const LoopMark mark = cfg[loop.header].mark;
    const int factor = mark.planned().unroll;
    if (!loop.children.empty() || mark.unroll > 1 || factor <= 1) return false;
    const std::optional<CountedLoop> count = structure.counted(loop);
    const bool is_counted = count && can_group_trips(cfg, *count, factor);
    if (is_counted) {
      group_trips(cfg, structure, loop, factor, [&](BlockId next) {
        return copy_trips(cfg, loop, static_cast<uint64_t>(factor), count->body, next);
      });
    } else {
      const BlockId second =
          copy_trips(cfg, loop, static_cast<uint64_t>(factor - 1), std::nullopt, loop.header);
      cfg.jump_of(loop.latch).to = second;
      cfg[loop.header].mark.unroll = factor;
    }
    cfg.note(
        "unroll", loop.line,
        fmt::format("made {} copies of the body{}", factor, is_counted ? "" : " and its test"));
    return true;
  });
}

}  // namespace graft::loops
