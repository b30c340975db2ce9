// Cycles against area, for a sweep or a search for units.
#pragma once

#include <span>
#include <string>

namespace graft::view {

struct DesignPoint {
  std::string name;
  double area = 0;    // in gate equivalents
  double cycles = 0;  // as a share of the baseline's
};

/// One HTML page with the plot and its table. A line joins the points that no other beats on both.
std::string plot_page(const std::string& title, std::span<const DesignPoint> points);

}  // namespace graft::view
