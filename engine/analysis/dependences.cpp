// Between two accesses each symbol of their addresses stays, steps on, or is set anew, and the
// clocks say how many rounds the last takes at least. So for any number of rounds, either the
// accesses are that far apart, or the symbols can only have moved in ways that are quicker. Whether
// the addresses can then be equal is a question of integers: for a constant offset a congruence,
// and otherwise one for the solver, with the bounds of the loops and the tests that gate each
// access.
#include "engine/analysis/dependences.h"

#include <algorithm>
#include <bit>

#include "engine/analysis/facts.h"
#include "engine/analysis/rounds.h"
#include "engine/graph/compare.h"

namespace graft {
namespace {

/// An index that needs this many steps to wrap around to an element is taken never to reach it.
constexpr uint64_t kEndlessSteps = uint64_t{1} << 28;
constexpr uint64_t kLongestDistance = 1 << 12;
/// The solver is not asked to tell distances from this one on apart.
constexpr int kFarEnough = 32;

/// The least k >= 1 with stride * k = offset in the low `width` bits, or Rounds::kNoWay.
int steps_to_meet(uint64_t stride, uint64_t offset, unsigned width) {
  stride = zero_extend(stride, width);
  offset = zero_extend(offset, width);
  if (stride == 0) return offset == 0 ? 1 : Rounds::kNoWay;
  const auto twos = static_cast<unsigned>(std::countr_zero(stride));
  if (offset % (uint64_t{1} << twos) != 0) return Rounds::kNoWay;
  const uint64_t odd = stride >> twos;
  uint64_t inverse = odd;  // Newton's method doubles the right bits in each turn
  for (int turn = 0; turn < 5; ++turn) inverse *= 2 - odd * inverse;
  const uint64_t before_last = zero_extend((offset >> twos) * inverse - 1, width - twos);
  if (before_last >= kEndlessSteps - 1) return Rounds::kNoWay;
  return static_cast<int>(std::min(before_last + 1, kLongestDistance));
}

}  // namespace

/// The facts at the earlier access, moment 0, and at the later one, moment 1.
class Dependences::Meeting final : public Facts {
 public:
  /// What a symbol does between the two.
  struct Motion {
    enum class Kind : uint8_t { stays, steps_at_most, steps_exactly, jumps } kind = Kind::jumps;
    int64_t step = 0;  // at most or exactly once for each unit of `distance`
  };

  Meeting(Dependences& dependences, int least_distance, std::function<Motion(Value)> motion)
      : Facts(dependences.analyses_.definitions()),
        distance(system.new_unknown({least_distance, least_distance == 0 ? 0 : kEndlessSteps})),
        dependences_(dependences),
        analyses_(dependences.analyses_),
        graph_(analyses_.graph),
        motion_(std::move(motion)) {}

  const Polynomial distance;

  /// Adds what is known of the symbols in the rounds of a clock.
  void assume(Formula clock, int moment) {
    Clocks& clocks = analyses_.clocks();
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const auto loop = CountingOp::of(graph_, Value::wire(id));
      if (loop && clocks.implies(clock, clocks.valid(id))) assume_running(*loop, moment);
    }
    for (const auto& [left, known, right] : dependences_.tests_on(clock))
      assume_compare(left, known, right, moment);
  }

  /// The two have different indices of one run of the loop.
  void assume_step(const CountingOp& loop) {
    const int64_t step = loop.step.value_or(0);
    const Value index = loop.index;
    if (step == 0 || may_wrap(index, step)) return;
    const Polynomial first = at(index, 0);
    system.require_order(1, (at(index, 1) - first) * (step > 0 ? 1 : -1));
  }

  /// The loop ran to its end and started again between the two, each of which has an index of it.
  void assume_restart(const CountingOp& loop, int idle_rounds) {
    const std::optional<int64_t> step = loop.step;
    const std::optional<Polynomial> end = bound(loop, loop.end, 0);
    const std::optional<Polynomial> start = bound(loop, loop.start, 1);
    if (!step || *step == 0 || may_wrap(loop.index, *step)) return;
    const Wide sign = *step > 0 ? 1 : -1;
    const Polynomial rest = end ? (*end - at(loop.index, 0)) * sign : Polynomial(1);
    const Polynomial again = start ? (at(loop.index, 1) - *start) * sign : Polynomial();
    system.require_order(rest + again, (distance - idle_rounds) * (sign * *step));
  }

  /// The least distance at which the addresses can be equal, or Rounds::kNoWay.
  int least_distance(const Addresses& pair) {
    const Polynomial difference = apart(pair.earlier, pair.later);
    if (distance.is_zero()) return system.can_vanish(difference, pair.width) ? 0 : Rounds::kNoWay;
    return system.least_to_vanish(difference, pair.width, distance, kFarEnough)
        .value_or(Rounds::kNoWay);
  }

 private:
  bool stays(Value symbol) override {
    return analyses_.origins().is_fixed(symbol) || motion_(symbol).kind == Motion::Kind::stays;
  }

  Polynomial introduce(Value symbol, int moment) override {
    const unsigned width = graph_.type(symbol).width();
    const Motion motion = moment == 0 ? Motion() : motion_(symbol);
    Polynomial value = system.new_unknown(range_of(symbol));
    if (motion.kind != Motion::Kind::jumps) {
      Polynomial steps = distance;
      if (motion.kind == Motion::Kind::steps_at_most) {
        system.require_order(steps = system.new_unknown({0, kEndlessSteps}), distance);
      }
      const Polynomial moved = at(symbol, 0) + steps * motion.step;
      system.require_equal(value,
                           may_wrap(symbol, motion.step) ? system.as_signed(moved, width) : moved);
    }
    return value;
  }

  Interval made_range(Value value) const { return range_by_ops(analyses_.definitions(), value); }

  /// The values that a counter starts from, and its step.
  std::optional<std::pair<Interval, int64_t>> counting(Value symbol) const {
    if (const auto loop = CountingOp::of(graph_, symbol)) {
      if (!loop->step) return std::nullopt;
      return std::pair(made_range(loop->start), *loop->step);
    }
    const std::optional<Induction> induction = Induction::of(analyses_, symbol);
    if (!induction || induction->starts.size() != 1) return std::nullopt;
    return std::pair(made_range(induction->starts[0].value), induction->step);
  }

  bool may_wrap(Value symbol, int64_t step) const {
    const unsigned width = graph_.type(symbol).width();
    const Interval whole = Interval::of_width(width);
    const auto counts = counting(symbol);
    const auto wraps_from = [&](Interval values) {
      return !counter_range(counts ? counts->first : whole, step, values, kEndlessSteps, width);
    };
    const int towards = step > 0 ? 1 : -1;
    const auto loop = CountingOp::of(graph_, symbol);
    if (!wraps_from(loop ? made_range(loop->end) + -towards : whole)) return false;
    return step != towards || !is_held_back(symbol, step);
  }

  /// Whether it steps only in rounds in which it is strictly below some value, or above.
  bool is_held_back(Value symbol, int64_t step) const {
    const std::optional<Induction> induction = Induction::of(analyses_, symbol);
    return induction && std::ranges::all_of(induction->steps, [&](Value next) {
             const auto& tests = dependences_.tests_on(analyses_.clocks().valid(next));
             return std::ranges::any_of(tests, [&](const KnownTest& fact) {
               const Compare known = fact.left == symbol ? fact.test : fact.test.mirrored();
               return (fact.left == symbol || fact.right == symbol) && !known.is_unsigned() &&
                      !known.holds_if_equal() &&
                      !(step > 0 ? known.holds_if_greater() : known.holds_if_less());
             });
           });
  }

  Interval range_of(Value symbol) const {
    Interval range = made_range(symbol);
    const auto counts = graph_.type(symbol).is_integer() ? counting(symbol) : std::nullopt;
    if (!counts || counts->second == 0) return range;
    const bool rises = counts->second > 0;
    Interval narrowed = range;
    if (!may_wrap(symbol, counts->second)) {
      (rises ? narrowed.lowest : narrowed.highest) =
          rises ? counts->first.lowest : counts->first.highest;
    }
    if (const auto loop = CountingOp::of(graph_, symbol)) {
      const Interval ends = made_range(loop->end);
      (rises ? narrowed.highest : narrowed.lowest) = rises ? ends.highest - 1 : ends.lowest + 1;
    }
    return narrowed.lowest <= narrowed.highest ? narrowed : range;
  }

  Polynomial as_read(Value value, int moment) override {
    const ClosedForm form = analyses_.addresses().of(value);
    const Interval range = made_range(value);
    if (form.sum.degree() > 1) return system.new_unknown(range);
    Polynomial low_bits = system.as_signed(at(form, moment), form.width);
    if (range.lies_in(Interval::of_width(form.width))) return low_bits;
    Polynomial whole = system.new_unknown(range);
    system.require_equal(system.as_signed(whole, form.width), low_bits);
    return whole;
  }

  /// A bound as the running loop read it, if its symbols are still as they were.
  std::optional<Polynomial> bound(const CountingOp& loop, Value value, int moment) {
    if (!std::ranges::all_of(analyses_.addresses().of(value).symbols(),
                             [&](Value symbol) { return dependences_.is_steady(symbol, loop); })) {
      return std::nullopt;
    }
    return as_read(value, moment);
  }

  void assume_running(const CountingOp& loop, int moment) {
    const int64_t step = loop.step.value_or(0);
    if (step == 0) return;
    const Wide sign = step > 0 ? 1 : -1;
    const Polynomial index = at(loop.index, moment) * sign;
    if (const auto end = bound(loop, loop.end, moment))
      system.require_order(index + 1, *end * sign);
    if (may_wrap(loop.index, step)) return;
    if (const auto start = bound(loop, loop.start, moment))
      system.require_order(*start * sign, index);
  }

  Dependences& dependences_;
  Analyses& analyses_;
  const Graph& graph_;
  std::function<Motion(Value)> motion_;
};

std::optional<uint64_t> Dependences::Addresses::offset() const {
  const Polynomial apart = (earlier.sum - later.sum).wrapped(width);
  if (!apart.is_constant() || earlier.slack + later.slack != 0) return std::nullopt;
  return zero_extend(static_cast<uint64_t>(apart.constant()), width);
}

const std::optional<ClosedForm>& Dependences::address_of(NodeId access) {
  const auto [entry, is_new] = addresses_.try_emplace(access);
  if (is_new) entry->second = analyses_.addresses().address({analyses_.graph, access});
  return entry->second;
}

std::optional<Dependences::Addresses> Dependences::addresses(NodeId earlier, NodeId later) {
  const Graph& graph = analyses_.graph;
  if (!Access::is_one(graph[earlier].op) || !Access::is_one(graph[later].op) ||
      accessed_type(graph, earlier).width() != accessed_type(graph, later).width()) {
    return std::nullopt;
  }
  const std::optional<ClosedForm>& a = address_of(earlier);
  const std::optional<ClosedForm>& b = address_of(later);
  if (!a || !b) return std::nullopt;
  // Offsets from different bases cannot be compared.
  for (const uint32_t symbol : (a->sum - b->sum).symbols()) {
    if (graph.type(value_of_symbol(symbol)).is_address()) return std::nullopt;
  }
  return Addresses{*a, *b, std::min(a->width, b->width)};
}

const std::vector<KnownTest>& Dependences::tests_on(Formula clock) {
  constexpr size_t kMaxTests = 4;
  const Graph& graph = analyses_.graph;
  const auto [entry, is_new] = tests_.try_emplace(clock);
  for (NodeId id = graph.size(); is_new && id-- > 0 && entry->second.size() < kMaxTests;) {
    if (const auto known = KnownTest::on(analyses_, clock, id)) entry->second.push_back(*known);
  }
  return entry->second;
}

bool Dependences::is_steady(Value symbol, const CountingOp& loop) {
  if (analyses_.origins().is_fixed(symbol)) return true;
  Clocks& clocks = analyses_.clocks();
  return analyses_.rounds().gap(clocks.valid(loop.index), clocks.valid(symbol),
                                clocks.is_false(loop.more)) == Rounds::kNoWay;
}

bool Dependences::within_round(NodeId a, NodeId b) {
  Clocks& clocks = analyses_.clocks();
  if (!analyses_.alias_sets().conflict(a, b) || !clocks.overlap(clocks.valid(a), clocks.valid(b))) {
    return false;
  }
  const std::optional<Addresses> pair = addresses(a, b);
  if (!pair) return true;
  if (const std::optional<uint64_t> offset = pair->offset()) return *offset == 0;
  if (questions_left_-- <= 0) return true;
  Meeting meeting(*this, 0, [](Value) { return Meeting::Motion{Meeting::Motion::Kind::stays}; });
  meeting.assume(clocks.bdd.both(clocks.valid(a), clocks.valid(b)), 0);
  return meeting.least_distance(*pair) == 0;
}

int Dependences::over(Formula event, bool delayed, Formula from, Formula to) {
  Rounds& rounds = analyses_.rounds();
  return delayed ? rounds.distance(from, event) + rounds.gap(event, to)
                 : rounds.gap(from, event) + rounds.distance(event, to);
}

int Dependences::over_change(Value symbol, Formula from, Formula to) {
  if (analyses_.origins().is_fixed(symbol)) return Rounds::kNoWay;
  return over(analyses_.clocks().valid(symbol), false, from, to);
}

std::optional<Dependences::Stepping> Dependences::stepping(Value symbol, Formula from, Formula to) {
  const Graph& graph = analyses_.graph;
  Clocks& clocks = analyses_.clocks();
  Rounds& rounds = analyses_.rounds();
  if (const auto loop = CountingOp::of(graph, symbol)) {
    if (!loop->step) return std::nullopt;
    const Formula ends = clocks.is_false(loop->more);
    const bool outlives_loop = clocks.overlap(from, ends) ||
                               rounds.gap(ends, from, clocks.valid(symbol)) != Rounds::kNoWay;
    return Stepping{*loop->step, loop->runs_once ? Rounds::kNoWay
                                 : outlives_loop ? 1
                                                 : over(ends, true, from, to)};
  }
  std::optional<Induction> induction = Induction::of(analyses_, symbol);
  if (!induction) induction = induction_by_index(analyses_, symbol);
  if (!induction) return std::nullopt;
  Stepping found{induction->step, Rounds::kNoWay};
  for (const Induction::Input& start : induction->starts) {
    found.over_restart =
        std::min(found.over_restart, over(clocks.valid(start.value), start.delayed, from, to));
  }
  return found;
}

std::optional<int> Dependences::over_restart_if_it_moves(Value symbol, const Addresses& pair,
                                                         Formula from, Formula to) {
  Clocks& clocks = analyses_.clocks();
  std::vector<Induction::Input> inputs = header_inputs(analyses_.graph, symbol);
  const std::optional<Polynomial> factor = pair.earlier.sum.factor_of(symbol.bits());
  if (inputs.size() != 2 || !factor || !factor->is_constant() ||
      analyses_.origins().of(symbol) != symbol || questions_left_-- <= 0) {
    return std::nullopt;
  }
  ClosedForm step;
  const auto steps = [&](const Induction::Input& input) {
    step = analyses_.addresses().of(input.value);
    step.sum = (step.sum - Polynomial::of_symbol(symbol.bits())) * factor->constant();
    return input.delayed && step.slack == 0 && std::ranges::all_of(step.symbols(), [&](Value part) {
             return analyses_.origins().is_fixed(part);
           });
  };
  if (!steps(inputs[1])) std::swap(inputs[0], inputs[1]);
  if (!steps(inputs[1])) return std::nullopt;
  // The step never changes, so a test on the way into the loop holds for all of it.
  const Formula entry = clocks.valid(inputs[0].value);
  Meeting meeting(*this, 0, [](Value) { return Meeting::Motion{Meeting::Motion::Kind::stays}; });
  meeting.assume(entry, 0);
  ClosedForm zero = step;
  zero.sum = 0;
  if (meeting.least_distance({step, zero, std::min(step.width, pair.width)}) == 0)
    return std::nullopt;
  return over(entry, inputs[0].delayed, from, to);
}

int Dependences::by_offset(const Addresses& pair, Formula from, Formula to, bool& is_exact) {
  const uint64_t offset = *pair.offset();
  const std::vector<Value> symbols = pair.earlier.symbols();
  const auto over_others = [&](Value kept) {
    int fewest = Rounds::kNoWay;
    for (const Value symbol : symbols) {
      if (symbol != kept) fewest = std::min(fewest, over_change(symbol, from, to));
    }
    return fewest;
  };
  int bound = offset == 0 ? 1 : over_others({});
  // Either some symbol is set anew, or only this one moves, by 0 or more steps.
  for (const Value symbol : symbols) {
    const std::optional<Polynomial> factor = pair.earlier.sum.factor_of(symbol.bits());
    const std::optional<Stepping> moves = stepping(symbol, from, to);
    if (!moves && offset == 0 &&
        analyses_.rounds().gap(from, to, analyses_.clocks().valid(symbol)) > 1) {
      // One step that is not zero cannot lead to the same element.
      if (const auto restart = over_restart_if_it_moves(symbol, pair, from, to))
        bound = std::max(bound, std::min({2, *restart, over_others(symbol)}));
    }
    if (!moves || !factor || !factor->is_constant()) continue;
    // The symbol wraps at its own width.
    const auto multiple = static_cast<uint64_t>(factor->constant());
    const unsigned width =
        std::min(pair.width, analyses_.graph.type(symbol).width() + std::countr_zero(multiple));
    const int standing = offset == 0
                             ? analyses_.rounds().gap(from, to, analyses_.clocks().valid(symbol))
                             : Rounds::kNoWay;
    const int moving = std::min(
        standing, steps_to_meet(multiple * static_cast<uint64_t>(moves->step), offset, width));
    const int anew = std::min(over_others(symbol), moves->over_restart);
    bound = std::max(bound, std::min(moving, anew));
    is_exact = is_exact || moving <= anew;
  }
  return bound;
}

int Dependences::by_solver(const Addresses& pair, Formula from, Formula to) {
  using Kind = Meeting::Motion::Kind;
  const Graph& graph = analyses_.graph;
  Clocks& clocks = analyses_.clocks();
  std::map<Value, std::pair<int, std::optional<Stepping>>> paces;
  const auto pace = [&](Value symbol) {
    if (!paces.contains(symbol))
      paces[symbol] = {over_change(symbol, from, to), stepping(symbol, from, to)};
    return paces[symbol];
  };
  // The innermost loop_control that gives both an index, and how soon a symbol can be set anew.
  std::optional<CountingOp> loop;
  int soonest_jump = Rounds::kNoWay;
  for (const ClosedForm* address : {&pair.earlier, &pair.later}) {
    for (const Value symbol : address->symbols()) {
      if (analyses_.origins().is_fixed(symbol)) continue;
      const auto [change, moves] = pace(symbol);
      if (!moves && change <= 1) return 1;
      soonest_jump = std::min(soonest_jump, moves ? moves->over_restart : change);
      const auto counting = CountingOp::of(graph, symbol);
      if (moves && counting && clocks.implies(clocks.bdd.either(from, to), clocks.valid(symbol)) &&
          (!loop || is_steady(loop->index, *counting))) {
        loop = counting;
      }
    }
  }
  if (questions_left_-- <= 0) return 1;

  enum class Run : uint8_t { any, same, later };
  // A bound, given that the accesses are fewer than `horizon` rounds apart.
  const auto within = [&](int horizon, Run run) {
    Meeting meeting(*this, 1, [&](Value symbol) -> Meeting::Motion {
      const auto [change, moves] = pace(symbol);
      const bool is_index = run != Run::any && symbol == loop->index;
      if (is_index) return {run == Run::same ? Kind::steps_at_most : Kind::jumps, moves->step};
      if (change >= horizon || (run == Run::same && is_steady(symbol, *loop))) return {Kind::stays};
      if (moves && moves->over_restart >= horizon) return {Kind::steps_at_most, moves->step};
      return {};
    });
    meeting.assume(from, 0);
    meeting.assume(to, 1);
    if (run == Run::same) meeting.assume_step(*loop);
    if (run == Run::later) {
      const Formula ends = clocks.is_false(loop->more);
      meeting.assume_restart(*loop, analyses_.rounds().gap(ends, clocks.valid(loop->index)));
    }
    return std::min(horizon, meeting.least_distance(pair));
  };
  if (!loop) {
    const int near = within(soonest_jump, Run::any);
    const bool may_be_farther = near == soonest_jump && near < kFarEnough;
    return may_be_farther ? std::max(near, within(Rounds::kNoWay, Run::any)) : near;
  }
  const int same_run = within(Rounds::kNoWay, Run::same);
  if (same_run == 1 || pace(loop->index).second->over_restart >= same_run) return same_run;
  return std::min(same_run, within(Rounds::kNoWay, Run::later));
}

int Dependences::across_rounds(NodeId earlier, NodeId later) {
  if (!analyses_.alias_sets().conflict(earlier, later)) return Rounds::kNoWay;
  const Formula from = analyses_.clocks().valid(earlier);
  const Formula to = analyses_.clocks().valid(later);
  int bound = analyses_.rounds().gap(from, to);
  const std::optional<Addresses> pair = addresses(earlier, later);
  if (!pair || bound >= Rounds::kNoWay) return bound;
  bool is_exact = false;
  if (pair->offset()) bound = std::max(bound, by_offset(*pair, from, to, is_exact));
  if (!is_exact && bound < kFarEnough) bound = std::max(bound, by_solver(*pair, from, to));
  return std::min(bound, Rounds::kNoWay);
}

int Dependences::across_iterations(NodeId earlier, NodeId later, Formula header,
                                   const std::function<bool(Value)>& changes) {
  using Kind = Meeting::Motion::Kind;
  if (!analyses_.alias_sets().conflict(earlier, later)) return Rounds::kNoWay;
  const Graph& graph = analyses_.graph;
  Clocks& clocks = analyses_.clocks();
  const std::optional<Addresses> pair = addresses(earlier, later);
  if (!pair || questions_left_-- <= 0) return 1;
  Meeting meeting(*this, 1, [&](Value symbol) -> Meeting::Motion {
    const auto loop = CountingOp::of(graph, symbol);
    if (loop && clocks.same(clocks.valid(loop->more), header)) {
      // In the round that ends the loop, the latest index is that of the iteration before.
      const Formula either = clocks.bdd.either(clocks.valid(earlier), clocks.valid(later));
      if (!loop->step) return {};
      const bool at_end = clocks.overlap(either, clocks.is_false(loop->more));
      return {at_end ? Kind::steps_at_most : Kind::steps_exactly, *loop->step};
    }
    if (!changes(symbol)) return {Kind::stays};
    const std::optional<Induction> induction = Induction::of(analyses_, symbol);
    if (!induction || induction->starts.size() != 1 || !clocks.same(clocks.valid(symbol), header))
      return {};
    return {Kind::steps_exactly, induction->step};
  });
  meeting.assume(clocks.valid(earlier), 0);
  meeting.assume(clocks.valid(later), 1);
  return meeting.least_distance(*pair);
}

bool Dependences::is_known(NodeId a, NodeId b) {
  const std::optional<Addresses> pair = addresses(a, b);
  if (!pair || !pair->offset()) return false;
  const Formula from = analyses_.clocks().valid(a);
  const Formula to = analyses_.clocks().valid(b);
  return std::ranges::all_of(pair->earlier.symbols(), [&](Value symbol) {
    return over_change(symbol, from, to) > 1 || stepping(symbol, from, to);
  });
}

}  // namespace graft
