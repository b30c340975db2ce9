#include "view/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>

namespace graft::view {
namespace {

constexpr double kWidth = 112;  // of a tile
constexpr double kHeight = 92;
constexpr double kGap = 36;
constexpr double kMargin = 14;
constexpr double kInset = 7;
constexpr double kLane = 7;  // from the middle of a pair of links to each
constexpr int kDotsInRow = 12;

struct PicturePoint {
  double x = 0;
  double y = 0;
};

PicturePoint corner(const Tile& tile) {
  return {kMargin + tile.x * (kWidth + kGap), kMargin + tile.y * (kHeight + kGap)};
}

/// From edge to edge, keeping to the right. A link that skips tiles is an arc.
std::string link_path(const Tile& from, const Tile& to) {
  const PicturePoint a{corner(from).x + kWidth / 2, corner(from).y + kHeight / 2};
  const PicturePoint b{corner(to).x + kWidth / 2, corner(to).y + kHeight / 2};
  const double length = std::hypot(b.x - a.x, b.y - a.y);
  const PicturePoint along{(b.x - a.x) / length, (b.y - a.y) / length};
  const double inside =
      3 + 1 / std::max(std::abs(along.x) / (kWidth / 2), std::abs(along.y) / (kHeight / 2));
  const auto at = [&](double forward, double right) {
    return fmt::format("{:.1f} {:.1f}", a.x + along.x * forward - along.y * right,
                       a.y + along.y * forward + along.x * right);
  };
  const bool near = std::abs(from.x - to.x) <= 1 && std::abs(from.y - to.y) <= 1;
  return fmt::format("M{} Q{} {}", at(inside, kLane), at(length / 2, near ? kLane : kHeight),
                     at(length - inside, kLane));
}

class ArrayPainter {
 public:
  ArrayPainter(const Graph& graph, const Mapping& mapping, const Array& array)
      : graph_(graph), mapping_(mapping), array_(array), ops_on_(array.tiles.size()) {
    assert(mapping.placements.size() == graph.size());
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (!is_wiring(graph[id].op) && mapping.placements[id].tile >= 0)
        ops_on_[tile_of(id)].push_back(id);
    }
  }

  std::string paint() {
    const double width = 2 * kMargin + array_.columns * (kWidth + kGap) - kGap;
    const double height = 2 * kMargin + array_.rows * (kHeight + kGap) - kGap;
    put(R"(<svg viewBox="0 0 {0} {1}" width="{2}" height="{3}" role="group" aria-label="The array"><defs>)",
        width, height, width * 1.5, height * 1.5);
    for (const char* name : {"idle", "busy", "lit", "pale"}) {
      put(R"(<marker id="{}-head" viewBox="0 0 6 6" refX="4" refY="3" markerWidth="3.4" )"
          R"(markerHeight="3.4" orient="auto"><path d="M0 0 6 3 0 6z"/></marker>)",
          name);
    }
    put("</defs>\n");
    for (const Link link : array_.links) {
      if (!link.exists) continue;
      put("<path class=\"link\" d=\"{}\"/>\n",
          link_path(array_.tiles[link.from], array_.tiles[link.to]));
    }
    for (size_t tile = 0; tile < array_.tiles.size(); ++tile)
      paint_tile(array_.tiles[tile], ops_on_[tile]);
    for (const Route& route : mapping_.routes) paint_route(route);
    put("</svg>");
    return std::move(text_);
  }

 private:
  template <typename... Arguments>
  void put(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
  }

  int tile_of(NodeId id) const {
    const int tile = array_.tile_at(mapping_.placements[id]);
    assert(tile >= 0);
    return tile;
  }

  int slot_of(int time) const { return time % std::max(mapping_.ii, 1); }

  void paint_tile(const Tile& tile, const std::vector<NodeId>& ops) {
    put("<g transform=\"translate({} {})\">", corner(tile).x, corner(tile).y);
    put(R"(<rect class="{}" width="{}" height="{}" rx="9"/>)", tile.exists ? "tile" : "gap", kWidth,
        kHeight);
    if (tile.exists) {
      put(R"(<text class="small" x="{}" y="15">{}, {}<tspan class="memory">{}</tspan></text>)",
          kInset, tile.x, tile.y, tile.has("mem") || tile.has("mem_indexed") ? " mem" : "");
    }
    if (tile.exists && mapping_.ii != 0) {
      put(R"(<text class="small use" x="{}" y="15">{}/{}</text>)", kWidth - kInset, ops.size(),
          mapping_.ii);
      put(R"(<rect class="slots" x="{}" y="{}" width="{}" height="8"/>)", kInset, kHeight - 15,
          kWidth - 2 * kInset);
    }
    for (size_t i = 0; i < ops.size(); ++i) paint_op(ops[i], i, ops.size());
    put("</g>\n");
  }

  void paint_op(NodeId id, size_t row, size_t rows) {
    const Placement& place = mapping_.placements[id];
    const int slot = slot_of(place.time);
    const std::string name = escape_markup(printable(graph_.op_name(id), 16));
    const double inner = kWidth - 2 * kInset;
    put(R"x(<g class="op" data-op="{}" data-slot="{}" data-about="{}: tile ({}, {}){}" tabindex="0">)x",
        id, slot, escape_markup(op_with_line(graph_, id)), place.x, place.y,
        mapping_.ii == 0 ? "" : fmt::format(", time {}, slot {}", place.time, slot));
    put(R"(<rect class="ring" width="{}" height="{}" rx="9"/>)", kWidth, kHeight);
    if (mapping_.ii == 0) {
      // All ops of the tile show at once, one above the other.
      const double height = (kHeight - 26) / static_cast<double>(std::max<size_t>(rows, 3));
      const double top = 21 + height * static_cast<double>(row);
      put(R"(<g class="card"><rect x="{}" y="{:.1f}" width="{}" height="{:.1f}" rx="4" fill="{}"/>)",
          kInset, top, inner, height - 2, op_colour(graph_, id));
      put(R"(<text x="{}" y="{:.1f}">{}</text></g></g>)", kWidth / 2, top + height / 2 + 3, name);
      return;
    }
    put(R"(<rect class="cell" x="{:.2f}" y="{}" width="{:.2f}" height="8"/>)",
        kInset + inner * slot / mapping_.ii, kHeight - 15, inner / mapping_.ii);
    put(R"(<g class="card"><rect x="{}" y="21" width="{}" height="36" rx="6" fill="{}"/>)", kInset,
        inner, op_colour(graph_, id));
    put(R"(<text x="{0}" y="36">{1}</text><text class="small" x="{0}" y="50">t = {2}</text></g></g>)",
        kWidth / 2, name, place.time);
  }

  void paint_route(const Route& route) {
    Value value = graph_.operand(route.user, route.operand);
    if (graph_.op(value) == Op::prev) value = graph_.operand(value.node(), route.feed);
    const NodeId producer = graph_.owner(value.node());
    const std::string ends = graph_.describe(producer) + " to " + graph_.describe(route.user);
    const int start =
        route.hops.empty() ? mapping_.placements[route.user].time : route.hops[0].time;
    put(R"(<g class="route" data-from="{}" data-to="{}" data-first-slot="{}" data-about="{}: {} cycle{}">)",
        producer, route.user, slot_of(start), escape_markup(ends), route.hops.size(),
        route.hops.size() == 1 ? "" : "s");
    int tile = tile_of(producer);
    for (const Hop& hop : route.hops) {
      const int slot = slot_of(hop.time);
      if (hop.kind == Hop::Kind::link) {
        assert(array_.links[hop.id].from == tile);
        const int next = array_.links[hop.id].to;
        put(R"(<path class="hop" data-slot="{}" d="{}"/>)", slot,
            link_path(array_.tiles[tile], array_.tiles[next]));
        tile = next;
        continue;
      }
      std::map<int, int>& held = dots_[{tile, slot}];
      const int dot = held.try_emplace(hop.tile_register, held.size()).first->second;
      const PicturePoint at = corner(array_.tiles[tile]);
      const int row = std::min(dot / kDotsInRow, 2);
      put(R"(<circle class="hop" data-slot="{}" cx="{}" cy="{}" r="3"><title>register {}</title></circle>)",
          slot, at.x + kInset + 4 + dot % kDotsInRow * 8, at.y + 63 + row * 5, hop.tile_register);
    }
    assert(tile == tile_of(route.user));
    put("</g>\n");
  }

  const Graph& graph_;
  const Mapping& mapping_;
  const Array& array_;
  std::vector<std::vector<NodeId>> ops_on_;
  std::map<std::pair<int, int>, std::map<int, int>> dots_;  // by tile and slot: each register's dot
  std::string text_;
};

}  // namespace

std::string array_picture(const Graph& graph, const Mapping& mapping, const Array& array) {
  return ArrayPainter(graph, mapping, array).paint();
}

}  // namespace graft::view
