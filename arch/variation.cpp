// A variation edits the array's YAML and reads it again, so it takes just what a file takes.

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>

#include "arch/capability_keys.h"
#include "support/error.h"
#include "support/nearest.h"
#include "support/text.h"

namespace graft {
namespace {

using yaml::Names;

YAML::Node in_one_line(YAML::Node node) {
  node.SetStyle(YAML::EmitterStyle::Flow);
  return node;
}

YAML::Node list_of(const Names& names) { return in_one_line(YAML::Node(names)); }

YAML::Node capabilities_node(const Array& array) {
  YAML::Node node(YAML::NodeType::Map);
  for (const CapabilityKey& key : capability_keys()) {
    const YAML::Node value = key.write(array);
    if (!value.IsNull()) node[key.name] = key.is_list ? in_one_line(value) : value;
  }
  return node;
}

YAML::Node latencies_node(const Latencies& latencies, const OpTable& ops) {
  YAML::Node node(YAML::NodeType::Map);
  for (const OpInfo& info : ops) {
    // Of ops that MLIR spells alike, the first stands for all.
    if (latencies.named.contains(info.name) &&
        ops.find_spelled(info.spelling).value_or(info.op) == info.op) {
      node[info.name] = latencies.of(ops, info.op);
    }
  }
  if (!latencies.unpipelined.empty()) node["unpipelined"] = list_of(latencies.unpipelined);
  return node;
}

bool alike(const Tile& a, const Tile& b) {
  return a.exists == b.exists && a.registers == b.registers && a.units == b.units;
}

/// The commonest tile is the default.
void add_tiles(YAML::Node& root, const Array& array) {
  const Tile& usual = *std::ranges::max_element(array.tiles, {}, [&](const Tile& tile) {
    return std::ranges::count_if(
        array.tiles, [&](const Tile& other) { return tile.exists && alike(tile, other); });
  });
  root["tile_defaults"]["num_registers"] = usual.registers;
  root["tile_defaults"]["fu_types"] = list_of(usual.units);
  for (const Tile& tile : array.tiles) {
    if (alike(tile, usual)) continue;
    YAML::Node entry;
    entry["tile_x"] = tile.x;
    entry["tile_y"] = tile.y;
    if (tile.exists) {
      entry["num_registers"] = tile.registers;
      entry["fu_types"] = tile.units;
    } else {
      entry["existence"] = false;
    }
    root["tile_overrides"].push_back(in_one_line(entry));
  }
}

void add_links(YAML::Node& root, const Array& array) {
  Array base = array;
  base.connect(array.topology);
  const auto is_kept = [&](size_t id) {
    return id < base.links.size() && id < array.links.size() && base.links[id] == array.links[id];
  };
  const auto add = [&](Link link, bool exists) {
    YAML::Node entry;
    entry["src_tile_x"] = array.tiles[link.from].x;
    entry["src_tile_y"] = array.tiles[link.from].y;
    entry["dst_tile_x"] = array.tiles[link.to].x;
    entry["dst_tile_y"] = array.tiles[link.to].y;
    entry["existence"] = exists;
    root["link_overrides"].push_back(in_one_line(entry));
  };
  for (size_t id = 0; id < base.links.size(); ++id) {
    if (!is_kept(id)) add(base.links[id], false);
  }
  for (size_t id = 0; id < array.links.size(); ++id) {
    if (!is_kept(id) && array.links[id].exists) add(array.links[id], true);
  }
}

YAML::Node array_node(const Array& array, const OpTable& ops) {
  static constexpr const char* kTopologies[] = {"mesh", "king_mesh", "torus"};
  YAML::Node root;
  root["architecture"]["name"] = array.name;
  YAML::Node grid = root["per_cgra_defaults"];
  grid["rows"] = array.rows;
  grid["columns"] = array.columns;
  grid["ctrl_mem_items"] = array.ctrl_mem_items;
  grid["base_topology"] = kTopologies[static_cast<size_t>(array.topology)];
  if (const YAML::Node node = capabilities_node(array); node.size() != 0)
    root["capabilities"] = node;
  if (const YAML::Node node = latencies_node(array.latencies, ops); node.size() != 0)
    root["latencies"] = node;
  for (const auto& [name, size] : array.sizes) root["sizes"][name] = size;
  add_tiles(root, array);
  add_links(root, array);
  return root;
}

void resize(Array& array, std::string_view size) {
  const auto side = [&](std::string_view text) {
    const int value = to_number<int>(text).value_or(0);
    if (value >= 1 && value <= Array::kMaxSide) return value;
    throw Error(fmt::format("size={}: write it as 6x4, with 1 to {} columns and rows", size,
                            Array::kMaxSide));
  };
  const size_t cross = size.find('x');
  array.resize(side(size.substr(0, cross)),
               side(cross == std::string_view::npos ? "" : size.substr(cross + 1)));
  array.connect(array.topology);
}

YAML::Node split_names(std::string_view joined) {
  Names names;
  if (joined != "none") boost::split(names, joined, [](char c) { return c == '+'; });
  return list_of(names);
}

void set(YAML::Node& root, const std::string& key, const std::string& value) {
  const size_t dot = key.find('.');
  const std::string group = key.substr(0, dot);
  if (key == "topology") {
    root["per_cgra_defaults"]["base_topology"] = value;
    root.remove("link_overrides");
  } else if (key == "ctrl_mem_items") {
    root["per_cgra_defaults"][key] = value;
  } else if (key == "registers") {
    root["tile_defaults"]["num_registers"] = value;
    for (YAML::Node entry : root["tile_overrides"]) entry["num_registers"] = value;
  } else if (key == "unpipelined") {
    root["latencies"][key] = split_names(value);
  } else if (group == "latency") {
    root["latencies"][key.substr(dot + 1)] = value;
  }
  for (const CapabilityKey& capability : capability_keys()) {
    if (capability.name != group) continue;
    YAML::Node node = root["capabilities"][group];
    (capability.parts.empty() ? node : node[key.substr(dot + 1)]) =
        capability.is_list ? split_names(value) : YAML::Node(value);
  }
}

}  // namespace

std::vector<std::string> variation_keys(const OpTable& ops) {
  Names keys{"size", "topology", "registers", "ctrl_mem_items", "unpipelined"};
  for (const CapabilityKey& key : capability_keys()) {
    if (key.parts.empty()) keys.push_back(key.name);
    for (const std::string& part : key.parts) keys.push_back(key.name + '.' + part);
  }
  for (const std::string& op : mappable_ops(ops)) keys.push_back("latency." + op);
  return keys;
}

Array varied(Array array, std::string_view key, std::string_view value, const OpTable& ops) {
  if (const Names keys = variation_keys(ops); std::ranges::count(keys, key) == 0) {
    throw Error(fmt::format("an array has no setting '{}'{}", key, did_you_mean(key, keys)));
  }
  if (key == "size") resize(array, value);
  if (key.starts_with("steering.") && !array.capabilities.steering) {
    array.capabilities.steering = shipped_array("spatial").capabilities.steering;
  }
  YAML::Node root = array_node(array, ops);
  set(root, std::string(key), std::string(value));
  try {
    Array result = read_array({"", YAML::Dump(root)}, ops);
    result.notes = array.notes;
    return result;
  } catch (const Error& error) {
    // The place in a text that the user never saw would only mislead.
    const std::string_view message = error.what();
    const size_t start = message.find(' ') + 1;
    throw Error(
        fmt::format("{}={}: {}", key, value, message.substr(start, message.find('\n') - start)));
  }
}

std::string to_yaml(const Array& array, const OpTable& ops) {
  return YAML::Dump(array_node(array, ops)) + '\n';
}

}  // namespace graft
