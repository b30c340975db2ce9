
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "view/page.h"

namespace graft::view {
namespace {

constexpr double kLeft = 70;
constexpr double kRight = 720;
constexpr double kTop = 20;
constexpr double kBottom = 460;

/// Covers the values with about five steps of 1, 2 or 5 times a power of ten.
class Axis {
 public:
  Axis(std::span<const DesignPoint> points, double DesignPoint::*value, double from, double to)
      : from_(from), to_(to) {
    const auto [least, most] = std::ranges::minmax_element(points, {}, value);
    const double low = points.empty() ? 0 : (*least).*value;
    const double high = points.empty() ? 1 : (*most).*value;
    const double rough = std::max({high - low, high / 50, 1e-3}) / 5;
    step_ = std::pow(10, std::floor(std::log10(rough)));
    step_ *= rough > 5 * step_ ? 10 : rough > 2 * step_ ? 5 : rough > step_ ? 2 : 1;
    first_ = std::max(0.0, std::ceil(low / step_ - 1.2));
    last_ = std::floor(high / step_ + 1.2);
  }

  double place(double value) const {
    return from_ + (to_ - from_) * (value / step_ - first_) / (last_ - first_);
  }
  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; first_ + i <= last_; ++i) values.push_back((first_ + i) * step_);
    return values;
  }

 private:
  double from_;
  double to_;
  double step_ = 1;
  double first_ = 0;
  double last_ = 1;
};

std::string grid(const Axis& x, const Axis& y) {
  std::string text;
  for (const double area : x.ticks()) {
    text += fmt::format(
        R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}">{4:.10g}</text>)",
        x.place(area), kTop, kBottom, kBottom + 18, area);
  }
  for (const double cycles : y.ticks()) {
    text += fmt::format(
        R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4">{4:.4g}</text>)",
        kLeft, y.place(cycles), kRight, kLeft - 22, cycles);
  }
  return text;
}

}  // namespace

std::string plot_page(const std::string& title, std::span<const DesignPoint> points) {
  std::vector<DesignPoint> sorted(points.begin(), points.end());
  std::stable_sort(sorted.begin(), sorted.end(), [](const DesignPoint& a, const DesignPoint& b) {
    return std::pair(a.area, a.cycles) < std::pair(b.area, b.cycles);
  });
  const Axis x(points, &DesignPoint::area, kLeft, kRight);
  const Axis y(points, &DesignPoint::cycles, kBottom, kTop);
  std::string front;
  std::string marks;
  std::string rows;
  double fewest = INFINITY;
  for (size_t i = 0; i < sorted.size(); ++i) {
    const DesignPoint& point = sorted[i];
    const bool is_best = point.cycles < fewest;
    fewest = std::min(fewest, point.cycles);
    const double left = x.place(point.area);
    const double top = y.place(point.cycles);
    if (is_best)
      front += fmt::format(fmt::runtime(i == 0 ? "M{:.1f} {:.1f}" : "H{:.1f}V{:.1f}"), left, top);
    const std::string name = escape_markup(point.name);
    const char* kind = is_best ? "best" : "beaten";
    marks += fmt::format(
        R"(<circle class="{0}" cx="{1:.1f}" cy="{2:.1f}" r="5"><title>{3}</title></circle>)"
        R"(<text x="{1:.1f}" y="{2:.1f}" dx="12" dy="-8">{4}</text>)",
        kind, left, top, name, i + 1);
    rows +=
        fmt::format("<tr class=\"{}\"><td>{}</td><th>{}</th><td>{:.0f}</td><td>{:.3f}</td></tr>\n",
                    kind, i + 1, name, point.area, point.cycles);
  }
  return fill_template("plot.html", {{"name", escape_markup(title)},
                                     {"grid", grid(x, y)},
                                     {"front", front},
                                     {"marks", marks},
                                     {"rows", rows}});
}

}  // namespace graft::view
