// Measures two jobs against each other, and prints figures beside their targets.
#pragma once

#include <cmath>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace graft::bench {

struct RunCost {
  double rewrite = 0;  // in seconds
  double process = 0;
  double megabytes = 0;
};

struct RatioTarget {
  double least = 0;
  double most = HUGE_VAL;
};

constexpr RatioTarget at_least(double least) { return {.least = least}; }
constexpr RatioTarget at_most(double most) { return {.most = most}; }

/// The speed of a shared machine drifts. So two jobs take turns, and each turn gives a ratio.
class Comparison {
 public:
  using Job = std::function<RunCost()>;

  /// Takes fewer turns, but at least three, if they are slow.
  Comparison(const Job& over, const Job& under, size_t turns);

  /// Prints the median ratio, its quartiles, and the median of each job.
  void print(std::string_view label, double RunCost::*measure, RatioTarget target) const;

 private:
  std::vector<std::pair<RunCost, RunCost>> turns_;
};

/// The value below which this share of the values lies.
double quantile(std::vector<double> values, double share);

void print_heading(std::string_view text);
void print_figure(std::string_view label, std::string_view text, double value, RatioTarget target);

}  // namespace graft::bench
