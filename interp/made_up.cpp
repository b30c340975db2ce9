#include "interp/made_up.h"

#include <algorithm>
#include <array>

#include "engine/support/random.h"
#include "interp/memory.h"

namespace graft {
namespace {

constexpr size_t kFirstLength = 32;
constexpr size_t kMaxLength = 1 << 21;
constexpr uint64_t kQuickFirings = 60'000;
constexpr uint64_t kPatientFirings = 20'000'000;  // for one run, if no quick one was found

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
};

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

Number make_number(Type type, int whole, Random& random) {
  if (!type.is_float()) return decode(wrap(static_cast<uint64_t>(whole), type.width()), type);
  // A fraction with all its bits set at random shows a changed order of rounding.
  const double fraction = random.one_in(8) ? 0 : static_cast<double>(random.next() >> 11) * 0x1p-53;
  return decode(float_word(whole + fraction, type.width()), type);
}

class Maker {
 public:
  Maker(const Graph& graph, const MadeUpOptions& options)
      : graph_(graph), options_(options), interpreter_(graph) {
    limits_.step_limit = kQuickFirings + 64 * uint64_t{graph.size()};
    limits_.firing_orders = 0;
    for (const Type type : graph.arguments) lengths_.push_back(first_length(type));
  }

  std::vector<Run> run() {
    const size_t attempts = std::max(kRecipes.size(), options_.count * 2);
    std::optional<size_t> slow;
    for (size_t n = 0; n < attempts && runs_.size() < options_.count; ++n) {
      if (attempt(n, false) && !slow) slow = n;
      if (graph_.arguments.empty()) break;
    }
    if (runs_.empty() && slow) {
      limits_.step_limit += kPatientFirings;
      attempt(*slow, false);
    } else if (options_.aliasing == Aliasing::may_overlap) {
      add_overlapping_runs(attempts);
    }
    return std::move(runs_);
  }

 private:
  static size_t first_length(Type type) {
    if (type.kind() != Type::Kind::memref) return kFirstLength;
    double length = 1;
    for (const int64_t size : type.shape()) length *= size < 0 ? 4 : static_cast<double>(size);
    return static_cast<size_t>(std::min<double>(length, kMaxLength));
  }

  /// Overlapping runs take the place of up to half of the others.
  void add_overlapping_runs(size_t attempts) {
    const size_t plain = runs_.size();
    for (size_t n = 0; n < attempts && runs_.size() - plain < options_.count / 2; ++n)
      attempt(n, true);
    if (runs_.size() <= options_.count) return;
    const auto end = runs_.begin() + static_cast<ptrdiff_t>(plain);
    runs_.erase(end - static_cast<ptrdiff_t>(runs_.size() - options_.count), end);
  }

  Argument make_array(size_t argument, const Recipe& recipe, Random random) const {
    Argument array = Argument::array({});
    array.type = interpreter_.element_type(argument);
    const Type type = array.type.is_none() ? Type::integer(32) : array.type;
    array.values.reserve(lengths_[argument]);
    for (int running = 0; array.values.size() < lengths_[argument];) {
      const int drawn = random.between(recipe.elements.low, recipe.elements.high);
      if (recipe.contents != Contents::any_bits) {
        const bool ascending = recipe.contents == Contents::ascending;
        array.values.push_back(make_number(type, ascending ? running : drawn, random));
        running += drawn;
      } else if (type.is_float()) {
        array.values.push_back(make_number(type, random.between(-99999, 99999), random));
      } else {
        array.values.push_back(decode(wrap(random.next(), type.width()), type));
      }
    }
    return array;
  }

  Arguments make_arguments(size_t number, bool overlapping) const {
    const Recipe& recipe = kRecipes[number % kRecipes.size()];
    Random random(mix_bits(options_.seed) + 2 * number + (overlapping ? 1 : 0));
    const int common = random.between(recipe.scalars.low, recipe.scalars.high);
    Arguments arguments;
    for (const Type type : graph_.arguments) {
      const int drawn = random.between(recipe.scalars.low, recipe.scalars.high);
      // Each array has its own numbers, so that it can grow without changing the rest.
      Random own(random.next());
      arguments.push_back(
          type.is_address()
              ? make_array(arguments.size(), recipe, own)
              : Argument{false, {make_number(type, recipe.equal_scalars ? common : drawn, own)}});
    }
    if (overlapping) overlap(arguments, random);
    return arguments;
  }

  /// Lets each array point into the first one of its type.
  void overlap(Arguments& arguments, Random& random) const {
    for (size_t a = 0; a < arguments.size(); ++a) {
      for (size_t b = 0; b < a && arguments[a].is_array && arguments[a].inside < 0; ++b) {
        if (!arguments[b].is_array || arguments[b].inside >= 0) continue;
        if (arguments[a].type.is_none() || arguments[a].type != arguments[b].type) continue;
        if (graph_.arguments[a].shape().size() > 1 && graph_.arguments[a] != graph_.arguments[b])
          continue;
        arguments[a] = Argument::overlapping(static_cast<int>(b), random.below(4));
      }
    }
  }

  /// Whether the array is now long enough for the access that fell outside it.
  bool grow(const RunError& error, const Recipe& recipe) {
    if (error.argument < 0 || error.element < 0 || recipe.contents == Contents::any_bits)
      return false;
    const auto wanted = static_cast<size_t>(error.element);
    size_t& length = lengths_[static_cast<size_t>(error.argument)];
    if (wanted < length || wanted >= std::min<uint64_t>(kMaxLength, limits_.step_limit))
      return false;
    length = std::min(kMaxLength, std::max(2 * wanted, 4 * length));
    return true;
  }

  /// Adds a run if this attempt gives one. Returns whether it failed only for its length.
  bool attempt(size_t number, bool overlapping) {
    const std::vector<size_t> lengths = lengths_;
    for (;;) {
      Arguments arguments = make_arguments(number, overlapping);
      const auto same = [&](const Run& run) { return run.arguments == arguments; };
      const auto inside = [](const Argument& argument) { return argument.inside >= 0; };
      if (std::any_of(runs_.begin(), runs_.end(), same)) return false;
      if (overlapping && std::none_of(arguments.begin(), arguments.end(), inside)) return false;
      try {
        Outcome outcome = interpreter_.run(arguments, limits_);
        runs_.push_back({std::move(arguments), std::move(outcome)});
        return false;
      } catch (const RunError& error) {
        if (grow(error, kRecipes[number % kRecipes.size()])) continue;
        lengths_ = lengths;
        return !error.is_fault() || (error.element > 0 && error.element < int64_t{kMaxLength});
      }
    }
  }

  const Graph& graph_;
  const MadeUpOptions& options_;
  const Interpreter interpreter_;
  RunOptions limits_;
  std::vector<size_t> lengths_;
  std::vector<Run> runs_;
};

}  // namespace

std::vector<Run> make_up_runs(const Graph& reference, const MadeUpOptions& options) {
  MadeUpOptions fitted = options;
  // Every outcome holds all the globals, so large ones get a single run.
  const uint64_t held = global_elements(reference);
  if (held > kMaxGlobalElements) return {};
  if (held > kMaxLength) fitted.count = std::min<size_t>(options.count, 1);
  return Maker(reference, fitted).run();
}

}  // namespace graft
