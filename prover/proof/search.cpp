#include "prover/proof/search.h"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <utility>

#include "prover/smt/circuit.h"
#include "support/parallel.h"

namespace graft::prover {
namespace {

using smt::Circuit;
using smt::Expr;
using smt::Unknowns;

constexpr size_t kLanes = 128;
constexpr size_t kOrdinarySamples = 50;
constexpr size_t kCornerSamples = 200;
constexpr unsigned kBitsOfJob = 24;
constexpr uint64_t kCostOfCompiling = 4'000;  // in lanes

std::vector<Word> lane_of(Circuit& circuit, const Unknowns& unknowns, size_t lane) {
  std::vector<Word> values;
  for (size_t i = 0; i < unknowns.all().size(); ++i) values.push_back(circuit.unknown(i)[lane]);
  return values;
}

/// Gives the inputs of each lane the bits of the next number from `first` on, and runs them.
void run_from(Circuit& circuit, const Unknowns& unknowns, uint64_t first) {
  unsigned place = 0;
  for (const size_t input : circuit.inputs()) {
    const unsigned width = unknowns.all()[input].type.width();
    circuit.count_in(input, first, place, width);
    place += width;
  }
  circuit.run();
}

smt::Answer sweep(const Unknowns& unknowns, Expr formula, const Circuit::Known& known,
                  uint64_t& budget) {
  Circuit circuit(unknowns, {&formula, 1}, kLanes, known);
  const auto affords = [&](uint64_t lanes) {
    const bool enough = circuit.cost() * lanes <= budget;
    if (enough) budget -= circuit.cost() * lanes;
    return enough;
  };
  if (!affords(kCostOfCompiling)) return {};
  unsigned bits = 0;
  for (const size_t input : circuit.inputs()) {
    const Type type = unknowns.all()[input].type;
    bits += type.width();
    if (!type.is_none()) continue;
    // For most values of a flag nothing is left to compute.
    for (const Word value : {kTrue, Word{0}}) {
      Circuit::Known more = known;
      more[input] = value;
      smt::Answer answer = sweep(unknowns, formula, more, budget);
      if (!answer.is_impossible()) return answer;
    }
    return {smt::Answer::Kind::impossible};
  }
  if (bits > kMostSweptBits || !affords(uint64_t{1} << bits)) return {};

  const unsigned job_bits = std::min(bits, kBitsOfJob);
  std::atomic<uint64_t> lowest = UINT64_MAX;  // so that the threads do not decide which is found
  for_each_job(size_t{1} << (bits - job_bits), [&](uint64_t job) {
    Circuit own = circuit;
    for (uint64_t at = job << job_bits; at < (job + 1) << job_bits && at < lowest; at += kLanes) {
      run_from(own, unknowns, at);
      if (!own.is_ever_true(0)) continue;
      for (uint64_t seen = lowest; at < seen && !lowest.compare_exchange_weak(seen, at);) continue;
    }
  });
  if (lowest == UINT64_MAX) return {smt::Answer::Kind::impossible};
  run_from(circuit, unknowns, lowest);
  const auto lane = std::ranges::find(circuit.output(0), kTrue) - circuit.output(0).begin();
  return {smt::Answer::Kind::found,
          unknowns.model(lane_of(circuit, unknowns, static_cast<size_t>(lane)))};
}

/// One round as a circuit, whose registers are fed back.
class LongRuns {
 public:
  LongRuns(Comparison& comparison, size_t runs)
      : comparison_(comparison),
        unknowns_(comparison.unknowns),
        now_(comparison.any_registers()),
        circuit_(unknowns_, outputs(), runs),
        alive_(runs, kTrue),
        held_(now_.size() * runs) {
    for (const Register& held : now_) registers_.push_back(unknowns_.number_of(held.value));
  }

  std::optional<Counterexample> run(int64_t rounds) {
    for (int64_t start = 0, end = 1; start < rounds;
         start = std::exchange(end, end + end / 2 + 1)) {
      choose_inputs(start);
      for (int64_t number = start; number < std::min(end, rounds); ++number) {
        circuit_.run();
        Word any_alive = 0;
        for (size_t lane = 0; lane < alive_.size(); ++lane) {
          any_alive |= alive_[lane] &= circuit_.output(kAllowed)[lane];
          if ((alive_[lane] & circuit_.output(kWrong)[lane]) != 0) return describe(lane, number);
        }
        if (any_alive == 0) return std::nullopt;
        if (!feed_back()) break;
      }
    }
    return std::nullopt;
  }

 private:
  enum Output : size_t { kAllowed, kWrong, kFirstRegister };
  static constexpr size_t kLimits = 3;
  static constexpr int kTries = 16;  // to find inputs that the premises allow

  struct Stretch {
    int64_t start;
    std::vector<std::vector<Word>> values;  // for each lane
  };

  std::vector<Expr> outputs() {
    Registers next = now_;
    round_ = comparison_.step(1, next);
    std::vector<Expr> all{comparison_.assumed() && round_.assumed, round_.wrong};
    for (size_t i = 0; i < next.size(); ++i) {
      all.push_back(next[i].value);
      if (!now_[i].type.is_float()) continue;
      // A register does not say whether arithmetic made its NaN, whose bits would then not count.
      all[kAllowed] = all[kAllowed] && !apply(smt::Fn::is_nan, float_of(now_[i].value));
    }
    return all;
  }

  /// The highest signed number, the highest without a sign, and the lowest.
  static Word limit(size_t which, Type type) {
    if (type.is_none()) return kTrue;
    if (type.is_float()) return float_word(std::array{1.0, 0.1, -1e30}[which], type.width());
    const Word lowest = wrap(uint64_t{1} << (type.width() - 1), type.width());
    return std::array{~lowest, kTrue, lowest}[which];
  }

  /// The registers start as zeros. So do the results of functions, which thus agree among rounds.
  void draw_inputs(size_t lane, bool is_first, bool may_be_extreme) {
    using Kind = Unknowns::Entry::Kind;
    const auto oddness = static_cast<Oddness>(random_.below(3));
    const std::vector<Word> drawn = draw_all(random_, unknowns_, oddness, circuit_.literals());
    for (size_t i = 0; i < drawn.size(); ++i) {
      const Unknowns::Entry& entry = unknowns_.all()[i];
      const bool changes =
          entry.kind == Kind::of_round || (is_first && entry.kind == Kind::constant);
      if (!changes || std::ranges::count(registers_, i) != 0) continue;
      const size_t which = lane < kLimits ? lane : random_.below(2 * kLimits);
      const bool extreme = may_be_extreme && which < kLimits && entry.kind == Kind::of_round &&
                           !entry.type.is_address();
      circuit_.unknown(i)[lane] = extreme ? limit(which, entry.type) : drawn[i];
    }
  }

  void choose_inputs(int64_t start) {
    for (int tries = 0, drawn = 1; tries < kTries && std::exchange(drawn, 0) > 0; ++tries) {
      for (size_t lane = 0; lane < alive_.size(); ++lane) {
        if (alive_[lane] == 0 || (tries > 0 && circuit_.output(kAllowed)[lane] != 0)) continue;
        draw_inputs(lane, start == 0, tries < kTries / 4);
        ++drawn;
      }
      circuit_.run();
    }
    Stretch& stretch = stretches_.emplace_back(Stretch{start});
    for (size_t lane = 0; lane < alive_.size(); ++lane) {
      stretch.values.push_back(lane_of(circuit_, unknowns_, lane));
    }
  }

  /// False if no register changes, so that the rest of the stretch would only repeat this round.
  bool feed_back() {
    auto held = held_.begin();
    for (size_t i = 0; i < registers_.size(); ++i) {
      for (const Word word : circuit_.output(kFirstRegister + i)) *held++ = word;
    }
    Word changed = 0;
    held = held_.begin();
    for (const size_t number : registers_) {
      auto alive = alive_.begin();
      for (Word& word : circuit_.unknown(number)) {
        changed |= (word ^ *held) & *alive++;
        word = *held++;
      }
    }
    return changed != 0;
  }

  std::optional<Counterexample> describe(size_t lane, int64_t last) {
    std::vector<ComparedRound> rounds;
    std::vector<smt::Model> models;
    const auto add = [&](int64_t number, std::span<const Word> values) {
      rounds.emplace_back(round_).before.number = number;
      models.push_back(unknowns_.model(values));
    };
    for (const Stretch& stretch : stretches_) {
      if (stretch.start < last) add(stretch.start, stretch.values[lane]);
    }
    add(last, lane_of(circuit_, unknowns_, lane));
    if (!models.back().holds(round_.differs)) return std::nullopt;
    return describe_counterexample(comparison_, rounds, models);
  }

  Comparison& comparison_;
  const Unknowns& unknowns_;
  const Registers now_;
  ComparedRound round_;
  Circuit circuit_;
  std::vector<size_t> registers_;  // the numbers of their unknowns
  std::vector<Word> alive_;        // for each lane, whether the premises have held so far
  std::vector<Word> held_;
  std::vector<Stretch> stretches_;
  Random random_{1};
};

}  // namespace

Sampling try_samples(const Unknowns& unknowns, Expr wrong, Expr possible, size_t count) {
  const size_t lanes = std::min(count, kLanes);
  Circuit circuit(unknowns, std::array{wrong, possible}, lanes);
  Sampling sampling;
  Random random(1);
  for (size_t number = 0; number < count;) {
    for (size_t lane = 0; lane < lanes; ++lane, ++number) {
      const Oddness oddness = number < std::min(kOrdinarySamples, count / 4) ? Oddness::ordinary
                              : number < std::min(kCornerSamples, count / 2) ? Oddness::corners
                                                                             : Oddness::edges;
      const std::vector<Word> drawn = draw_all(random, unknowns, oddness, circuit.literals());
      for (size_t i = 0; i < drawn.size(); ++i) circuit.unknown(i)[lane] = drawn[i];
    }
    circuit.run();
    sampling.met_premises |= circuit.is_ever_true(1);
    for (size_t lane = 0; lane < lanes; ++lane) {
      if (circuit.output(0)[lane] == 0) continue;
      smt::Model model = unknowns.model(lane_of(circuit, unknowns, lane));
      if (model.holds(wrong)) return {{smt::Answer::Kind::found, std::move(model)}, true};
    }
  }
  return sampling;
}

smt::Answer try_all_values(const Unknowns& unknowns, Expr formula, uint64_t& budget) {
  return sweep(unknowns, formula, {}, budget);
}

std::optional<Counterexample> try_long_runs(Comparison& comparison, size_t runs, int64_t rounds) {
  assert(runs > 0 && !comparison.first_registers().empty());
  return LongRuns(comparison, runs).run(rounds);
}

}  // namespace graft::prover
