#pragma once

#include <span>
#include <string>
#include <string_view>

#include "arch/array.h"
#include "engine/graph/graph.h"
#include "engine/graph/staged.h"
#include "view/dot.h"

namespace graft::view {

/// One HTML page that needs no other file. With a mapping in `options`, which must be legal on
/// `array`, it shows the array beside the graph; without one, `array` is not used. Where the graph
/// of a mapping cannot be drawn the page says why in its place, and so does `warning`.
std::string to_html(const Graph& graph, DotOptions options, const Array& array,
                    std::string& warning);

/// The array as SVG, with all that happens in every slot. The page's script and style choose what
/// shows, by the attributes data-slot, data-op, data-from and data-to. The mapping must be legal.
std::string array_picture(const Graph& graph, const Mapping& mapping, const Array& array);

// Pages that show one of several things at a time: the rewrites of a compile, or a program's
// stages.

inline constexpr size_t kMaxShownRewrites = 1000;

struct ShownRewrite {
  std::string rule;
  std::string place;   // of the rule
  uint32_t line = 0;   // of the op
  std::string before;  // netlists, as a trace has them
  std::string after;
  std::string staying;  // the lines of `before` that are also there afterwards
};

/// Each rewrite with a picture of its ops before and after; of many, only the first.
std::string rewrites_page(const std::string& name, std::span<const ShownRewrite> rewrites);

/// The sequencer's program as a graph of blocks.
std::string sequencer_dot(const Staged& staged);

/// The sequencer, and then the page of each stage, with these options.
std::string stages_page(const Staged& staged, std::span<const DotOptions> options,
                        const Array& array, std::string& warning);

// Cycles against area, for a sweep or a search for units.

struct DesignPoint {
  std::string name;
  double area = 0;    // in gate equivalents, or with a clock in square micrometres
  double cycles = 0;  // as a share of the baseline's; with a clock, the time
};

/// One HTML page with the plot and its table. A line joins the points that no other beats on both.
std::string plot_page(const std::string& subject, std::vector<DesignPoint> points,
                      bool has_clock = false);

}  // namespace graft::view
