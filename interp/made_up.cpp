#include "interp/made_up.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "interp/memory.h"
#include "support/random.h"

namespace graft {
namespace {

constexpr size_t kFirstLength = 32;
constexpr size_t kFirstInnerLength = 12;  // of an array that a pointer in an argument points to
constexpr unsigned kChainLength = 4;      // of structs that point to their own kind
constexpr size_t kMaxLength = 1 << 22;
constexpr uint64_t kQuickFirings = 60'000;
constexpr uint64_t kPatientFirings = 20'000'000;  // for one run, if no quick one was found
constexpr uint64_t kStorelessFirings = 100'000'000;
constexpr size_t kMaxLongTries = 4;
constexpr size_t kEndlessPeriod = 1021;  // a prime, so that rows differ
constexpr size_t kMaxFilled = 1 << 16;   // elements of a global

// The search for inputs that reach what the first guesses did not.
constexpr size_t kSearchAttempts = 160;
constexpr size_t kMaxSlowSearches = 12;
constexpr size_t kLeastFound = 3;  // one run alone could hide a fault by chance
constexpr uint64_t kSearchFirings = 250'000;

/// How many elements after its host an overlapping argument starts, in one run after the other.
constexpr std::array kOverlapDistances = {1, -1, 0, 2, -2};
constexpr size_t kOverlapHalo = 2;

struct Range {
  int low;
  int high;
};

enum class Contents : uint8_t { random, ascending, any_bits };

/// One guess at what a kernel accepts.
struct Recipe {
  Range scalars;
  Range elements;
  Contents contents = Contents::random;
  bool equal_scalars = false;  // for sizes that must agree
  /// Numbers that the kernel names. If there are any, every other draw takes one.
  std::span<const int64_t> named_scalars{};
  std::span<const int64_t> named_elements{};
};

int64_t draw(Range range, std::span<const int64_t> named, Random& random) {
  if (named.empty() || random.one_in(2)) return random.between(range.low, range.high);
  return named[random.below(named.size())];
}

// The first ones that run are taken, so the most telling come first and the safest last.
constexpr std::array<Recipe, 18> kRecipes = {{
    {{5, 11}, {-9, 9}},
    {{4, 9}, {0, 7}},
    {{0, 0}, {0, 7}},
    {{1, 2}, {1, 7}},
    {{3, 8}, {0, 0}, Contents::any_bits},
    {{-6, 6}, {-200, 200}},
    {{3, 8}, {0, 2}, Contents::ascending},
    {{6, 14}, {0, 3}},
    {{3, 7}, {1, 9}},
    {{4, 8}, {0, 3}, Contents::random, true},
    {{2, 4}, {1, 2}, Contents::ascending, true},
    {{2, 5}, {0, 1}},
    {{1, 3}, {1, 3}},
    {{16, 32}, {1, 15}},
    {{1, 1}, {1, 1}},
    {{2, 2}, {0, 0}},
    {{0, 1}, {0, 1}},
    {{-4, -1}, {-4, -1}},
}};

// The search combines these, and their counts share no factor.
constexpr std::array<Range, 5> kSearchScalars = {
    {{17, 40}, {2, 9}, {64, 140}, {0, 33}, {256, 1100}}};
constexpr std::array<Range, 3> kSearchElements = {{{0, 7}, {0, 1}, {-200, 200}}};

/// The numbers in the graph with their neighbours, on which its tests are likely to turn.
std::vector<int64_t> named_numbers(const Graph& graph) {
  std::set<int64_t> numbers;
  for (const Immediate& immediate : graph.immediates()) {
    const bool is_float = immediate.kind == Immediate::Kind::floating;
    if (!immediate.is_number() || (is_float && !(std::abs(immediate.floating()) < 0x1p62)))
      continue;
    const auto number =
        static_cast<uint64_t>(is_float ? std::llround(immediate.floating()) : immediate.integer());
    for (const uint64_t near : {number - 1, number, number + 1, 2 * number + 1})
      numbers.insert(static_cast<int64_t>(near));
  }
  return {numbers.begin(), numbers.end()};
}

Number make_number(Type type, int64_t whole, Random& random) {
  if (!type.is_float()) return decode(wrap(static_cast<uint64_t>(whole), type.width()), type);
  // A fraction with all its bits set at random shows a changed order of rounding.
  const double fraction = random.one_in(8) ? 0 : static_cast<double>(random.next() >> 11) * 0x1p-53;
  return decode(float_word(static_cast<double>(whole) + fraction, type.width()), type);
}

/// The limits of a type, and for floats what is no ordinary number.
std::vector<Number> edge_values(Type type, bool allows_nan) {
  if (type.is_float()) {
    const bool is_single = type.width() == 32;
    const double largest =
        is_single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    const double least = is_single ? std::numeric_limits<float>::denorm_min()
                                   : std::numeric_limits<double>::denorm_min();
    std::vector<double> floats = {-0.0, least, 0.0};
    if (allows_nan) floats = {HUGE_VAL, std::nan(""), -0.0, -HUGE_VAL, largest, least, 0.0};
    std::vector<Number> values(floats.size());
    std::transform(floats.begin(), floats.end(), values.begin(), Number::of_float);
    return values;
  }
  const uint64_t sign = uint64_t{1} << (type.width() - 1);
  std::vector<Number> values;
  for (const uint64_t bits : {sign - 1, sign, UINT64_MAX, uint64_t{0}, uint64_t{1}}) {
    values.push_back(decode(wrap(bits, type.width()), type));
  }
  return values;
}

/// The sign and payload of a NaN that arithmetic makes are not defined, and such a graph shows
/// them.
bool shows_bits_of_computed_floats(const Graph& graph) {
  bool computes = false;
  bool shows = false;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    computes |=
        graph[id].type.is_float() && ((op >= Op::fadd && op <= Op::fdiv) || op == Op::fmax ||
                                      op == Op::fmin || op >= Op::first_declared);
    shows |= op == Op::cast && graph.type(graph.operand(id, 0)).is_float() &&
             graph.immediate(graph.operand(id, 1)).keyword() == Symbol("bitcast");
  }
  return computes && shows;
}

/// The elements of one array argument.
class ArrayMaker {
 public:
  ArrayMaker(const Recipe& recipe, Random random, const std::vector<size_t>& lengths,
             size_t halo = 0)
      : recipe_(recipe), random_(random), lengths_(lengths) {
    array_.offset = halo;
  }

  Argument of_numbers(Type type) {
    array_.type = type;
    const size_t length = array_.offset + lengths_[0];
    array_.values.reserve(length);
    while (array_.values.size() < length) add(type.is_none() ? Type::integer(32) : type);
    return std::move(array_);
  }

  Argument of_records(const Pointee& pointee) {
    add_records(pointee, 0, lengths_[0]);
    return std::move(array_);
  }

 private:
  void add(Type type) {
    const int64_t drawn = draw(recipe_.elements, recipe_.named_elements, random_);
    if (recipe_.contents != Contents::any_bits) {
      const bool ascending = recipe_.contents == Contents::ascending;
      array_.values.push_back(make_number(type, ascending ? running_ : drawn, random_));
      if (ascending) running_ += drawn;
    } else if (type.is_float()) {
      array_.values.push_back(make_number(type, random_.between(-99999, 99999), random_));
    } else {
      array_.values.push_back(decode(wrap(random_.next(), type.width()), type));
    }
  }

  bool is_full() const { return array_.values.size() + array_.marks.size() >= kMaxLength; }

  void add_records(const Pointee& pointee, int index, size_t count) {
    const Record& record = pointee.records[static_cast<size_t>(index)];
    const bool is_first_guess = count <= kFirstLength || count == kEndlessPeriod;
    if (is_first_guess && record.value_count() > kFirstLength) count = 1;
    if (path_.empty()) count += array_.offset;
    path_.push_back(index);
    for (size_t i = 0; i < count && !is_full(); ++i) {
      for (const Field& field : record.fields) {
        for (uint64_t n = 0; n < field.count && !is_full(); ++n) {
          if (field.type.is_address()) {
            add_pointer(pointee, field.target);
          } else {
            add(field.type);
            array_.types.push_back(field.type);
          }
        }
      }
    }
    path_.pop_back();
  }

  void add_pointer(const Pointee& pointee, int target) {
    const size_t level = path_.size();
    if (target < 0 || level > kChainLength) return array_.add_mark(Argument::Mark::null);
    const bool is_chain = std::find(path_.begin(), path_.end(), target) != path_.end();
    array_.add_mark(Argument::Mark::open);
    add_records(pointee, target, is_chain ? 1 : lengths_[level]);
    array_.add_mark(Argument::Mark::close);
  }

  const Recipe& recipe_;
  Random random_;
  const std::vector<size_t>& lengths_;
  Argument array_ = Argument::array({});
  std::vector<int> path_;  // the records that lead here
  int64_t running_ = 0;
};

class InputGenerator {
 public:
  InputGenerator(const Graph& graph, const MadeUpOptions& options)
      : graph_(graph), options_(options), interpreter_(graph), halos_(graph.arguments.size()) {
    limits_.step_limit = kQuickFirings + 64 * uint64_t{graph.size()};
    limits_.firing_orders = 0;
    for (const Type type : graph.arguments) {
      lengths_.emplace_back(kChainLength + 1, kFirstInnerLength)[0] = first_length(type);
    }
  }

  std::vector<Run> run() {
    const size_t attempts = std::max(kRecipes.size(), options_.count * 2);
    std::vector<size_t> slow;
    for (size_t n = 0; n < attempts && runs_.size() < options_.count; ++n) {
      if (attempt(n)) slow.push_back(n);
      if (!has_inputs()) break;
    }
    // Not sooner, or every number that should be an index would pass for one.
    allows_halos_ = true;
    const bool misses_loop = (runs_.empty() && !slow.empty()) || search(attempts, slow);
    if (misses_loop && !slow.empty()) {
      std::vector<Run> quick = std::exchange(runs_, {});
      add_long_run(slow);
      std::ranges::move(quick, std::back_inserter(runs_));
    } else if (!runs_.empty()) {
      if (graph_.aliasing.may_overlap) add_overlapping_runs();
      add_edge_runs();
    }
    return std::move(runs_);
  }

 private:
  bool has_inputs() const {
    return !graph_.arguments.empty() ||
           std::ranges::count(graph_.globals, Global::Storage::exported, &Global::storage) > 0;
  }

  Recipe recipe_of(size_t number) const {
    if (number < first_search_) return kRecipes[number % kRecipes.size()];
    const size_t turn = number - first_search_;
    if (turn < kRecipes.size()) return kRecipes[turn];
    Recipe recipe{kSearchScalars[turn % kSearchScalars.size()],
                  kSearchElements[turn % kSearchElements.size()]};
    if (turn % 2 == 1) recipe.named_scalars = named_numbers_;
    if (turn % 4 >= 2) recipe.named_elements = named_numbers_;
    return recipe;
  }

  /// Adds runs until every loop and store has acted, and puts one that enters the most loops first.
  /// Returns whether a loop is still not reached.
  bool search(size_t first, std::vector<size_t>& slow) {
    std::optional<IdleNodes> never;  // unknown without any run
    size_t fewest_loops = SIZE_MAX;
    // Returns whether the run reaches something new.
    const auto take = [&](size_t index, const IdleNodes& idle) {
      if (idle.loops.size() < fewest_loops) {
        fewest_loops = idle.loops.size();
        std::swap(runs_[0], runs_[index]);
        std::swap(numbers_[0], numbers_[index]);
      }
      return never ? never->keep_common(idle) : (never = idle, true);
    };
    const auto idle_in = [&](const Run& run) {
      return idle_nodes(interpreter_, run.arguments, limits_.step_limit);
    };
    for (size_t r = 0; r < runs_.size(); ++r) {
      take(r, idle_in(runs_[r]));
      if (fewest_loops == 0 && never->empty()) break;
    }
    if (!has_inputs() || (never && never->empty())) return false;

    first_search_ = first;
    named_numbers_ = named_numbers(graph_);
    limits_.step_limit += kSearchFirings;
    const std::optional<IdleNodes> missed = never;
    size_t found = 0;
    size_t too_slow = 0;
    for (size_t turn = 0; turn < kSearchAttempts && too_slow < kMaxSlowSearches; ++turn) {
      const size_t known = runs_.size();
      const auto sizes = std::pair(lengths_, halos_);
      if (attempt(first + turn)) {
        ++too_slow;
        if (turn < kRecipes.size()) slow.push_back(first + turn);
      }
      if (runs_.size() == known) continue;
      const IdleNodes idle = idle_in(runs_.back());
      const bool helps = found < kLeastFound && (!missed || IdleNodes(*missed).keep_common(idle));
      const bool is_typical = idle.loops.size() < fewest_loops;
      if (take(known, idle) || helps || is_typical) {
        if (++found >= kLeastFound && never->empty()) break;
      } else {
        runs_.pop_back();
        numbers_.pop_back();
        std::tie(lengths_, halos_) = sizes;
      }
    }
    // A guess that only spins in a loop that has been reached, as on a negative count, is no help.
    std::erase_if(slow, [&](size_t number) {
      return never && std::ranges::includes(idle_in({make_arguments(number)}).loops, never->loops);
    });
    return !never || !never->loops.empty();
  }

  static size_t first_length(Type type) {
    if (type.kind() != Type::Kind::memref) return kFirstLength;
    double length = 1;
    for (const int64_t size : type.shape()) length *= size < 0 ? 4 : static_cast<double>(size);
    return static_cast<size_t>(std::min<double>(length, kMaxLength));
  }

  /// The guesses that were too slow share one budget, so that the time stays bounded.
  void add_long_run(const std::vector<size_t>& slow) {
    limits_.step_limit += kPatientFirings;
    for (size_t i = 0; i < std::min(slow.size(), kMaxLongTries); ++i) {
      if (attempt_long(slow[i])) return;
    }
  }

  /// Runs a guess on endless arrays, which saves starting again each time one must grow. Returns
  /// false if the guess faults.
  bool attempt_long(size_t number) {
    for (size_t a = 0; a < lengths_.size(); ++a) {
      if (graph_.arguments[a] == Type::pointer()) lengths_[a][0] = kEndlessPeriod;
    }
    Arguments arguments = make_arguments(number);
    for (Argument& argument : arguments)
      argument.is_endless = argument.is_array && !argument.is_global();
    const auto stores = std::make_shared<StoreLog>();
    RunOptions limits = limits_;
    limits.stores = stores.get();
    Outcome outcome{.firings = limits.step_limit, .is_partial = true};
    try {
      outcome = interpreter_.run(arguments, limits);
    } catch (const RunError& error) {
      if (error.is_fault())
        return grow(error, recipe_of(number)) && (error.level > 0 || error.element < 0) &&
               attempt_long(number);
      // A loop that only repeats its stores may be endless, which a dataflow graph reports.
      const auto is_last = [&](const Store& each) {
        return each.address == stores->back().address && each.value == stores->back().value;
      };
      const auto latest = std::span(*stores).last(std::min<size_t>(stores->size(), 64));
      if (!numbers_.empty() && std::ranges::count_if(latest, is_last) > 1) return false;
      // Without stores only the end of the run shows anything.
      if (stores->empty() && limits.step_limit < kStorelessFirings && options_.allows_partial) {
        limits_.step_limit = kStorelessFirings;
        return attempt_long(number);
      }
    }
    uint64_t reached = 0;
    for (const Argument& argument : outcome.arguments) reached += argument.reached;
    if (!outcome.is_partial && reached <= kMaxLength) {
      for (size_t a = 0; a < lengths_.size(); ++a) {
        lengths_[a][0] = std::max<size_t>(lengths_[a][0], outcome.arguments[a].reached);
      }
      keeps_stores_ = options_.allows_partial;
      attempt(number);
    }
    if (runs_.empty() && options_.allows_partial && !(outcome.is_partial && stores->empty())) {
      outcome.stores = stores;
      runs_.push_back({std::move(arguments), std::move(outcome)});
    }
    return true;
  }

  /// Varies the first run. An argument gets edge values if the graph still ends soon with them,
  /// which leaves out sizes and indices.
  void add_edge_runs() {
    if (options_.edge_count == 0 || !has_inputs()) return;
    const Arguments typical = runs_[0].arguments;
    size_t numbers = 0;
    for (const Argument& argument : typical) numbers += argument.values.size();
    if (numbers > kQuickFirings) return;
    const bool allows_nan = !shows_bits_of_computed_floats(interpreter_.program().graph);
    std::vector<Arguments> tries(options_.edge_count, typical);
    Random random(options_.seed);
    for (size_t a = 0; a < typical.size(); ++a) {
      for (size_t n = 0; n < tries.size(); ++n) {
        tries[n][a] = with_edges(a, n, allows_nan, random);
        if (ends_soon(tries[n])) continue;
        tries[n][a] = typical[a];
        if (n == 0) break;
      }
    }
    for (Arguments& arguments : tries) {
      if (is_known(arguments)) continue;
      Outcome outcome = interpreter_.run(arguments, limits_);
      runs_.push_back({std::move(arguments), std::move(outcome)});
    }
  }

  /// A number goes through the edge values in turn. An array has them at every other place or so.
  Argument with_edges(size_t index, size_t turn, bool allows_nan, Random& random) const {
    Argument argument = runs_[0].arguments[index];
    std::map<uint32_t, std::vector<Number>> edges;
    for (size_t i = 0; i < argument.values.size(); ++i) {
      const Type type = !argument.is_array       ? graph_.arguments[index]
                        : argument.types.empty() ? argument.type
                                                 : argument.types[i];
      if (!type.is_number()) continue;
      std::vector<Number>& values = edges[type.bits()];
      if (values.empty()) values = edge_values(type, allows_nan);
      if (!argument.is_array) {
        // The first turn has the largest integer, which tells a size from data.
        argument.values[i] = values[turn * (1 + index % 4) % values.size()];
      } else if (random.one_in(2 + turn)) {
        argument.values[i] = values[random.below(values.size())];
      }
    }
    return argument;
  }

  bool ends_soon(const Arguments& arguments) const {
    try {
      interpreter_.run(arguments, limits_);
      return true;
    } catch (const RunError&) {
      return false;
    }
  }

  bool is_known(const Arguments& arguments) const {
    return std::ranges::count(runs_, arguments, &Run::arguments) != 0;
  }

  /// Varies the typical run.
  void add_overlapping_runs() {
    const size_t most = runs_.size() + options_.count / 2;
    for (size_t turn = 0; turn < kOverlapDistances.size() && runs_.size() < most; ++turn)
      attempt(numbers_[0], turn);
  }

  Argument make_array(size_t argument, const Recipe& recipe, Random random, size_t halo) const {
    const ElementUse& use = interpreter_.program().elements[argument];
    ArrayMaker maker(recipe, random, lengths_[argument], halos_[argument] + halo);
    return use.pointee.has_fields() ? maker.of_records(use.pointee)
                                    : maker.of_numbers(use.narrowest());
  }

  /// `overlap` counts the runs whose arrays overlap.
  Arguments make_arguments(size_t number, std::optional<size_t> overlap = {}) const {
    const Recipe recipe = recipe_of(number);
    Random random(mix_bits(options_.seed) + 2 * number);
    const int common = random.between(recipe.scalars.low, recipe.scalars.high);
    Arguments arguments;
    for (const Type type : graph_.arguments) {
      const int64_t drawn = draw(recipe.scalars, recipe.named_scalars, random);
      // Each array has its own numbers, so that it can grow without changing the rest.
      Random own(random.next());
      arguments.push_back(
          type.is_address()
              ? make_array(arguments.size(), recipe, own, overlap ? kOverlapHalo : 0)
              : Argument{false, {make_number(type, recipe.equal_scalars ? common : drawn, own)}});
    }
    for (const Global& global : graph_.globals) {
      // Some guesses leave a global as it starts, since the kernel may count on that.
      const bool is_kept = global.initial.empty() ? number % 8 == 7 : number % 2 == 0;
      if (global.storage != Global::Storage::exported || is_kept) continue;
      const std::vector<size_t> length{std::min<size_t>(global.count, kMaxFilled)};
      const Recipe scalar{.elements = recipe.scalars, .named_elements = recipe.named_scalars};
      ArrayMaker maker(global.count == 1 ? scalar : recipe, Random(random.next()), length);
      arguments.push_back(maker.of_numbers(global.element));
      arguments.back().name = Symbol(global.name);
    }
    if (overlap) let_overlap(arguments, *overlap);
    return arguments;
  }

  /// Whether argument `a` has elements like those of an earlier one, or of a global.
  bool is_alike(size_t a, size_t host) const {
    const std::vector<ElementUse>& uses = interpreter_.program().elements;
    if (uses[a].types.empty() || uses[a].types != uses[host].types) return false;
    if (host >= graph_.arguments.size())
      return graph_.globals[host - graph_.arguments.size()].storage == Global::Storage::exported;
    return host < a && uses[a].pointee.text() == uses[host].pointee.text() &&
           (graph_.arguments[a].shape().size() <= 1 ||
            graph_.arguments[a] == graph_.arguments[host]);
  }

  /// Lets each array point into another, where the function allows that and it can matter.
  void let_overlap(Arguments& arguments, size_t turn) const {
    const std::vector<ElementUse>& uses = interpreter_.program().elements;
    const size_t count = graph_.arguments.size();
    const size_t arrays = count + graph_.globals.size();
    std::vector<std::vector<size_t>> sharers(arrays);  // of each host, with itself
    for (size_t array = 0; array < arrays; ++array) sharers[array] = {array};
    for (size_t a = 0; a < count; ++a) {
      const auto is_allowed = [&](size_t other) { return can_overlap(graph_, a, other); };
      const auto is_written = [&](size_t other) { return uses[other].is_written; };
      std::vector<size_t> hosts;
      for (size_t host = 0; host < arrays; ++host) {
        if (is_alike(a, host) && std::ranges::all_of(sharers[host], is_allowed) &&
            !sharers[host].empty() &&
            (is_written(a) || std::ranges::any_of(sharers[host], is_written))) {
          hosts.push_back(host);
        }
      }
      if (hosts.empty()) continue;
      const size_t host = hosts[turn % hosts.size()];
      const int distance =
          kOverlapDistances[(turn + sharers[host].size() - 1) % kOverlapDistances.size()];
      sharers[host].push_back(a);
      sharers[a].clear();
      if (host < count) {
        const auto start = static_cast<int64_t>(arguments[host].offset) + distance;
        arguments[a] = Argument::overlapping(static_cast<int>(host), static_cast<size_t>(start));
      } else {
        arguments[a] = Argument::overlapping(-1, static_cast<size_t>(std::abs(distance)));
        arguments[a].inside_global = Symbol(graph_.globals[host - count].name);
      }
    }
  }

  /// Whether the array now reaches far enough, at either end, for the access that fell outside it.
  bool grow(const RunError& error, const Recipe& recipe) {
    if (error.argument < 0 || recipe.contents == Contents::any_bits) return false;
    if (error.element < 0) {
      size_t& halo = halos_[static_cast<size_t>(error.argument)];
      const size_t wanted = 2 * (halo + static_cast<size_t>(-error.element));
      if (!allows_halos_ || error.level > 0 || wanted > kQuickFirings) return false;
      halo = wanted;
      return true;
    }
    const auto wanted = static_cast<size_t>(error.element);
    size_t& length = lengths_[static_cast<size_t>(error.argument)].at(error.level);
    if (length == kMaxLength || wanted >= std::min<uint64_t>(kMaxLength, limits_.step_limit) ||
        (wanted < length && length > kFirstLength)) {
      return false;
    }
    length = std::min(kMaxLength, std::max(2 * wanted, 4 * length));
    return true;
  }

  /// Adds a run if this attempt gives one. Returns whether it failed only for its length.
  bool attempt(size_t number, std::optional<size_t> overlap = {}) {
    const Recipe recipe = recipe_of(number);
    const auto sizes = std::pair(lengths_, halos_);
    for (;;) {
      Arguments arguments = make_arguments(number, overlap);
      if (is_known(arguments)) return false;
      if (overlap && std::ranges::none_of(arguments, &Argument::is_overlapping)) return false;
      const auto stores = keeps_stores_ ? std::make_shared<StoreLog>() : nullptr;
      RunOptions limits = limits_;
      limits.stores = stores.get();
      try {
        Outcome outcome = interpreter_.run(arguments, limits);
        outcome.stores = stores;
        runs_.push_back({std::move(arguments), std::move(outcome)});
        numbers_.push_back(number);
        return false;
      } catch (const RunError& error) {
        if (grow(error, recipe)) continue;
        std::tie(lengths_, halos_) = sizes;
        const bool is_wild = recipe.contents == Contents::any_bits;
        return !error.is_fault() || (error.argument >= 0 && error.element > 0 && !is_wild);
      }
    }
  }

  const Graph& graph_;
  const MadeUpOptions& options_;
  const Interpreter interpreter_;
  RunOptions limits_;
  std::vector<std::vector<size_t>> lengths_;  // of each argument, and of the arrays within it
  std::vector<size_t> halos_;                 // the elements before the one that each points to
  bool allows_halos_ = false;
  bool keeps_stores_ = false;
  size_t first_search_ = SIZE_MAX;  // the number of the search's first attempt
  std::vector<int64_t> named_numbers_;
  std::vector<Run> runs_;
  std::vector<size_t> numbers_;  // of the attempts that gave the first runs
};

}  // namespace

std::vector<Run> make_up_runs(const Graph& reference, const MadeUpOptions& options) {
  MadeUpOptions fitted = options;
  // Every outcome holds all the globals, so large ones get a single run.
  require_runnable_globals(reference);
  if (global_elements(reference) > kQuickFirings) fitted.edge_count = 0;
  if (global_elements(reference) > kMaxLength / 8)
    fitted.count = std::min<size_t>(options.count, 1);
  return InputGenerator(reference, fitted).run();
}

}  // namespace graft
