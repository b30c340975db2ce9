#include "bench/suite/comparison.h"

#include <fmt/core.h>

#include <algorithm>

namespace graft::bench {
namespace {

constexpr size_t kFewestTurns = 3;
constexpr double kEnoughSeconds = 30;

}  // namespace

Comparison::Comparison(const Job& over, const Job& under, size_t turns) {
  double seconds = 0;
  while (turns_.size() < turns && (turns_.size() < kFewestTurns || seconds < kEnoughSeconds)) {
    const RunCost first = over();
    const RunCost second = under();
    turns_.emplace_back(first, second);
    seconds += first.process + second.process;
  }
}

void Comparison::print(std::string_view label, double RunCost::*measure, RatioTarget target) const {
  std::vector<double> over;
  std::vector<double> under;
  std::vector<double> ratios;
  for (const auto& [first, second] : turns_) {
    over.push_back(first.*measure);
    under.push_back(second.*measure);
    ratios.push_back(over.back() / under.back());
  }
  const bool is_size = measure == &RunCost::megabytes;
  const double median = quantile(ratios, 0.5);
  print_figure(label,
               fmt::format("{0:.2f} ({1:.2f} to {2:.2f}), {3:.{5}f} / {4:.{5}f} {6}", median,
                           quantile(ratios, 0.25), quantile(ratios, 0.75), quantile(over, 0.5),
                           quantile(under, 0.5), is_size ? 0 : 4, is_size ? "MB" : "s"),
               median, target);
}

double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   place - static_cast<double>(below));
}

void print_heading(std::string_view text) { fmt::print("\n{}\n", text); }

void print_figure(std::string_view label, std::string_view text, double value, RatioTarget target) {
  const bool is_floor = target.least > 0;
  if (!is_floor && std::isinf(target.most)) return fmt::print("  {:22} {}\n", label, text);
  fmt::print("  {:22} {:44} target {} {:<6} {}\n", label, text,
             is_floor ? ">=" : "<=", is_floor ? target.least : target.most,
             value >= target.least && value <= target.most ? "met" : "MISSED");
}

}  // namespace graft::bench
