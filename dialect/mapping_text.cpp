#include "dialect/mapping_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "dialect/op_reader.h"

namespace graft::mlir {
namespace {

constexpr int kMaxNumber = 1 << 24;  // so that sums of times and ids cannot overflow
constexpr int kMaxII = 1 << 16;

/// The `{...}` that the parser is at.
class MappingDictionary {
 public:
  explicit MappingDictionary(Parser& in) : in_(in), at_(in.next()) {
    if (*at_ != '{') in.expected("'{'");
    in.attributes(entries_);
  }

  int number(std::string_view name, int lowest = 0, int highest = kMaxNumber) const {
    return static_cast<int>(in_.integer_value(entry(name), lowest, highest));
  }
  bool has(std::string_view name) const { return find_attribute(entries_, name) != nullptr; }
  std::string_view resource() const { return in_.string_value(entry("resource")); }

  /// The time_step, which the slot and the count of rounds must agree with.
  int time(int ii) const {
    if (ii == 0) return 0;
    const int step = number("time_step");
    if (differs("index_per_ii", step % ii) || differs("invalid_iterations", step / ii)) {
      fail(fmt::format("index_per_ii and invalid_iterations do not give time_step {} at II {}",
                       step, ii));
    }
    return step;
  }

  [[noreturn]] void fail(std::string_view message) const { in_.fail(at_, message); }

 private:
  const Attribute& entry(std::string_view name) const {
    const Attribute* found = find_attribute(entries_, name);
    if (found == nullptr) fail(fmt::format("{} is missing here", name));
    return *found;
  }
  bool differs(std::string_view name, int value) const {
    return has(name) && number(name) != value;
  }

  Parser& in_;
  const char* at_;
  Attributes entries_;
};

template <typename Visit>
void for_each_place(Parser& in, const Statement& statement, Visit visit) {
  const Attribute* places = find_attribute(statement.attributes, "mapping_locs");
  if (places != nullptr) in.list_value(*places, [&] { visit(MappingDictionary(in)); });
}

std::string place_start(int id, int time, int ii) {
  return fmt::format("{{id = {} : i32, index_per_ii = {} : i32, invalid_iterations = {} : i32, ",
                     id, time % ii, time / ii);
}

constexpr size_t kMaxHops = size_t{1} << 24;

}  // namespace

Mapping read_mapping_info(Parser& in, const Attribute& info, Form form) {
  const Parser::Detour detour(in, info);
  const MappingDictionary entries(in);
  if (form == Form::steering) {
    return {.columns = entries.number("x_tiles", 1, kMaxII),
            .rows = entries.number("y_tiles", 1, kMaxII),
            .queue_depth = entries.has("queue_depth") ? entries.number("queue_depth", 1) : 0};
  }
  return {.ii = entries.number("compiled_ii", 1, kMaxII),
          .recurrence_bound = entries.number("rec_mii"),
          .resource_bound = entries.number("res_mii"),
          .columns = entries.number("x_tiles", 1, kMaxII),
          .rows = entries.number("y_tiles", 1, kMaxII)};
}

void RouteReader::place(const Statement& statement, NodeId node) {
  mapping_.placements.resize(graph_.size());
  Placement& placement = mapping_.placements[node];
  for_each_place(in_, statement, [&](const MappingDictionary& place) {
    if (place.resource() != "tile") place.fail("an op goes on one tile");
    if (placement.tile >= 0) {
      // Neura lists a slow op's tile for each of its cycles.
      if (mapping_.ii == 0 || place.number("id") != placement.tile ||
          place.time(mapping_.ii) != placement.time + placement.latency++) {
        place.fail("an op goes on one tile");
      }
      return;
    }
    if (mapping_.ii != 0) {
      placement = {place.number("id"), place.number("x"), place.number("y"),
                   place.time(mapping_.ii)};
      return;
    }
    constexpr int kMaxSide = 1 << 12;
    const int x = place.number("x", 0, std::min(mapping_.columns, kMaxSide) - 1);
    const int y = place.number("y", 0, std::min(mapping_.rows, kMaxSide) - 1);
    placement = {y * mapping_.columns + x, x, y};
  });
  if (placement.tile < 0) {
    fail_op(in_, statement, "has no tile in mapping_locs, but the function is mapped");
  }
  if (const Attribute* id = find_attribute(statement.attributes, "dfg_id")) {
    placement.dfg_id = static_cast<int>(in_.integer_value(*id, 0, kMaxNumber));
  }
}

uint32_t RouteReader::read_move(const Statement& statement) {
  const int ii = mapping_.ii;
  std::vector<Hop>& hops = hops_.emplace_back();
  for_each_place(in_, statement, [&](const MappingDictionary& place) {
    Hop& hop = hops.emplace_back(Hop{.id = place.number("id"), .time = place.time(ii)});
    if (place.resource() == "link") return;
    if (ii == 0) place.fail("a move of placed form goes through links");
    if (place.resource() != "register") place.fail("a move goes through links and registers");
    hop.kind = Hop::Kind::reg;
    hop.tile_register = place.number("per_tile_register_id");
  });
  return static_cast<uint32_t>(hops_.size() - 1);
}

std::string mapping_info_text(const Mapping& mapping) {
  if (mapping.ii == 0) {
    const std::string depth = mapping.queue_depth == 0
                                  ? ""
                                  : fmt::format("queue_depth = {} : i32, ", mapping.queue_depth);
    return fmt::format(
        "mapping_info = {{mapping_mode = \"spatial-only\", {}x_tiles = {} : i32, y_tiles = {} : "
        "i32}}",
        depth, mapping.columns, mapping.rows);
  }
  return fmt::format(
      "mapping_info = {{compiled_ii = {} : i32, mapping_mode = \"spatial-temporal\", "
      "mapping_strategy = \"heuristic\", rec_mii = {} : i32, res_mii = {} : i32, "
      "x_tiles = {} : i32, y_tiles = {} : i32}}",
      mapping.ii, mapping.recurrence_bound, mapping.resource_bound, mapping.columns, mapping.rows);
}

std::string placement_text(const Placement& placement, int ii) {
  if (ii == 0) {
    return fmt::format(
        "mapping_locs = [{{id = {} : i32, resource = \"tile\", x = {} : i32, y = {} : i32}}]",
        placement.tile, placement.x, placement.y);
  }
  return fmt::format(
      "mapping_locs = [{}resource = \"tile\", time_step = {} : i32, x = {} : i32, y = {} : i32}}]",
      place_start(placement.tile, placement.time, ii), placement.time, placement.x, placement.y);
}

std::string hops_text(std::span<const Hop> hops, int ii) {
  std::string text = "mapping_locs = [";
  for (const Hop& hop : hops) {
    if (&hop != hops.data()) text += ", ";
    if (ii == 0) {
      text += fmt::format("{{id = {} : i32, resource = \"link\"}}", hop.id);
      continue;
    }
    text += place_start(hop.id, hop.time, ii);
    const bool is_link = hop.kind == Hop::Kind::link;
    if (!is_link) text += fmt::format("per_tile_register_id = {} : i32, ", hop.tile_register);
    text += fmt::format("resource = \"{}\", time_step = {} : i32}}", is_link ? "link" : "register",
                        hop.time);
  }
  return text + ']';
}

void RouteReader::finish() {
  mapping_.placements.resize(graph_.size());
  size_t total = 0;
  const auto add_route = [&](const Arrival& arrival, uint32_t feed, uint32_t move) {
    total += hops_[move].size() + 1;
    if (total > kMaxHops) graph_.fail(arrival.user, "the routes are too long to hold");
    mapping_.routes.push_back({arrival.user, arrival.operand, feed, hops_[move]});
  };
  for (const Arrival& arrival : arrivals_) {
    const Value value = graph_.operand(arrival.user, arrival.operand);
    if (graph_.op(value) != Op::prev) {
      if (value.is_wire() && arrival.move != kNoMove) add_route(arrival, 0, arrival.move);
      continue;
    }
    const auto first = std::ranges::lower_bound(feeds_, value.node(), {}, &Feed::prev);
    for (uint32_t i = 0; i < graph_[value.node()].operand_count; ++i) {
      add_route(arrival, i, first[i].move);
    }
  }
}

}  // namespace graft::mlir
