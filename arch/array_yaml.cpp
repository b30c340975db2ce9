// Reads arrays and latencies. Every key is used, noted as having no effect, or refused.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "arch/capability_keys.h"
#include "arch/hardware_sizes.h"
#include "arch/yaml_document.h"

namespace graft {
namespace {

using yaml::among;
using yaml::KeyedValue;
using yaml::Names;
using yaml::Section;
using yaml::YamlFile;

constexpr int kNoLimit = 1 << 30;

/// The names that `fu_types` may hold.
Names unit_names(const OpTable& ops) {
  Names units = default_array().tiles.front().units;
  for (const OpInfo& info : ops) {
    for (const std::string& unit : info.units) {
      if (!among(units, unit)) units.push_back(unit);
    }
  }
  return units;
}

/// Adds lines such as `mul: 3`, and the list `unpipelined`, to what is known.
void add_latencies(const YamlFile& document, const KeyedValue& map, const OpTable& ops,
                   Latencies& latencies) {
  Names keys = mappable_ops(ops);
  keys.emplace_back("unpipelined");
  for (const KeyedValue& setting : document.entries(map, keys, "op")) {
    if (setting.name == "unpipelined" && !(ops.find(setting.name) && setting.value.IsScalar())) {
      latencies.unpipelined = document.words(setting, unit_names(ops), "unit");
    } else {
      name_latency(latencies, ops, *ops.find(setting.name),
                   document.number(setting, 1, Array::kMaxLatency));
    }
  }
}

void read_capabilities(const YamlFile& document, const KeyedValue& map, const OpTable& ops,
                       Array& array) {
  Names names;
  for (const CapabilityKey& key : capability_keys()) names.push_back(key.name);
  const Section section(document, map, names);
  for (const CapabilityKey& key : capability_keys()) {
    if (const KeyedValue* setting = section.find(key.name))
      key.read(document, *setting, ops, array);
  }
}

class ArrayReader {
 public:
  ArrayReader(const Source& source, const OpTable& ops)
      : source_(source), ops_(ops), document_(source), units_(unit_names(ops)) {}

  Array read() {
    const KeyedValue root = document_.root();
    if (root.value.IsNull()) throw Error(source_.name + ": the file describes no array");
    const Section top(document_, root,
                      {"architecture", "multi_cgra_defaults", "per_cgra_defaults", "cgra_defaults",
                       "tile_defaults", "tile_overrides", "link_defaults", "link_overrides",
                       "extensions", "simulator", "capabilities", "latencies", "sizes"});
    require_one_cgra(top.or_empty("multi_cgra_defaults"));
    const Section grid = grid_section(top);
    Array array(grid.number("columns", 1, Array::kMaxSide, 4),
                grid.number("rows", 1, Array::kMaxSide, 4), default_tile(top));
    array.ctrl_mem_items = grid.number("ctrl_mem_items", 1, Array::kMaxControlItems, 20);
    array.name = read_name(top.or_empty("architecture"));
    for (const KeyedValue& entry : document_.items(top.or_empty("tile_overrides"))) {
      override_tile(array, entry);
    }
    if (array.tile_count() == 0) document_.fail(top.require("tile_overrides"), "no tile is left");
    array.connect(topology(grid));
    read_link_timing(Section(document_, top.or_empty("link_defaults"), {"latency", "bandwidth"}));
    first_added_link_ = array.links.size();
    for (const KeyedValue& entry : document_.items(top.or_empty("link_overrides"))) {
      override_link(array, entry);
    }
    read_capabilities(document_, top.or_empty("capabilities"), ops_, array);
    add_latencies(document_, top.or_empty("latencies"), ops_, array.latencies);
    read_sizes(Section(document_, top.or_empty("sizes"), hardware_size_names()), array);
    if (const std::string conflict = conflict_in(array, ops_); !conflict.empty()) {
      document_.fail(top.require("capabilities"), conflict);
    }
    for (const char* name : {"extensions", "simulator"}) {
      note(top.find(name), "graft models only tiles, links and registers");
    }
    array.notes = std::move(notes_);
    return array;
  }

 private:
  void note(const KeyedValue* setting, std::string_view reason) {
    if (setting == nullptr || setting->value.IsNull() || !noted_.insert(setting->name).second)
      return;
    notes_.push_back(
        fmt::format("{}: {} has no effect: {}", document_.place(*setting), setting->name, reason));
  }

  /// Warns, once for each `kind`, of a setting that means another array to Neura's compiler.
  void note_difference(const KeyedValue& setting, const std::string& kind, std::string_view text) {
    if (!noted_.insert(kind).second) return;
    notes_.push_back(fmt::format("{}: {}", document_.place(setting), text));
  }

  std::string read_name(const KeyedValue& map) const {
    const Section section(document_, map, {"name", "version", "description"});
    const KeyedValue* name = section.find("name");
    return name != nullptr ? document_.word(*name)
                           : std::filesystem::path(source_.name).stem().string();
  }

  void require_one_cgra(const KeyedValue& map) {
    const Section section(document_, map, {"rows", "columns", "base_topology", "memory"});
    for (const char* side : {"rows", "columns"}) {
      if (section.number(side, 1, kNoLimit, 1) == 1) continue;
      document_.fail(section.require(side),
                     "graft maps onto one CGRA, not several: multi_cgra_defaults must have 1 row "
                     "and 1 column");
    }
    if (const KeyedValue* setting = section.find("base_topology")) topology_name(*setting);
    note(section.find("memory"), "graft's banks are those of the capability `scratchpad`");
  }

  Section grid_section(const Section& top) {
    const KeyedValue* older = top.find("cgra_defaults");
    if (older != nullptr && top.find("per_cgra_defaults") != nullptr) {
      document_.fail(older->mark, "cgra_defaults is another name for per_cgra_defaults; give one");
    }
    Section grid(document_, older != nullptr ? *older : top.or_empty("per_cgra_defaults"),
                 {"rows", "columns", "ctrl_mem_items", "base_topology", "memory", "memory_side",
                  "global_reduce_entries"});
    note(grid.find("memory"), "graft's banks are those of the capability `scratchpad`");
    note(grid.find("memory_side"), "the tiles that list mem in fu_types reach memory");
    note(grid.find("global_reduce_entries"), "graft has no op for a global reduction");
    return grid;
  }

  std::string topology_name(const KeyedValue& setting) const {
    static const Names known{"mesh", "king_mesh", "king mesh", "torus", "ring"};
    std::string name = document_.word(setting);
    if (!among(known, name)) {
      document_.fail(setting,
                     fmt::format("unknown topology '{}'{}", name, did_you_mean(name, known)));
    }
    return name;
  }

  Topology topology(const Section& grid) const {
    const KeyedValue* setting = grid.find("base_topology");
    const std::string name = setting != nullptr ? topology_name(*setting) : "mesh";
    if (name == "ring") {
      document_.fail(
          *setting,
          "graft does not model the ring topology; use mesh, king_mesh or torus, and shape it "
          "with tile_overrides and link_overrides");
    }
    if (name == "torus") return Topology::torus;
    return name == "mesh" ? Topology::mesh : Topology::king_mesh;
  }

  Names read_units(const KeyedValue& list) {
    static const Names without_op{"alloca", "vfmul",        "counter", "extract_predicate",
                                  "mac",    "vector_reduce"};
    Names units;
    for (const KeyedValue& item : document_.items(list)) {
      const std::string unit = document_.word(item);
      if (among(units_, unit)) {
        if (!among(units, unit)) units.push_back(unit);
      } else if (among(without_op, unit)) {
        const KeyedValue named{"the unit " + unit, item.mark, item.value};
        note(&named, "graft maps no op onto it");
      } else {
        document_.fail(item, fmt::format("unknown unit '{}'{} (the unit of an op that a rule file "
                                         "defines needs that file in --rules)",
                                         unit, did_you_mean(unit, units_)));
      }
    }
    return units;
  }

  void read_tile(const Section& section, Tile& tile) {
    tile.registers = section.number("num_registers", 0, Array::kMaxRegisters, tile.registers);
    if (const KeyedValue* count = section.find("num_registers");
        count != nullptr && tile.registers % kRegistersPerFile != 0) {
      note_difference(
          *count, "rounded registers",
          fmt::format("graft uses all {} registers, but Neura rounds them down to {}",
                      tile.registers, tile.registers / kRegistersPerFile * kRegistersPerFile));
    }
    if (const KeyedValue* units = section.find("fu_types")) tile.units = read_units(*units);
  }

  /// What the file leaves out is as on the default array's first tile, which has every unit.
  Tile default_tile(const Section& top) {
    Tile tile = default_array().tiles.front();
    const KeyedValue map = top.or_empty("tile_defaults");
    const Section section(document_, map, {"num_registers", "fu_types"});
    read_tile(section, tile);
    if (section.find("num_registers") == nullptr) {
      note_difference(map, "default registers",
                      fmt::format("without num_registers in tile_defaults, graft gives a tile {} "
                                  "registers and Neura 64",
                                  tile.registers));
    }
    return tile;
  }

  /// The id of the tile that the keys PREFIXtile_x and PREFIXtile_y name.
  int named_tile(const Array& array, const Section& section, const std::string& prefix) const {
    for (const char* key : {"cgra_x", "cgra_y"}) {
      if (section.number(prefix + key, -1, kNoLimit, 0) <= 0) continue;
      document_.fail(section.require(prefix + key),
                     fmt::format("graft maps onto one CGRA, so {}{} must be 0", prefix, key));
    }
    const int x = document_.number(section.require(prefix + "tile_x"), 0, array.columns - 1);
    const int y = document_.number(section.require(prefix + "tile_y"), 0, array.rows - 1);
    return y * array.columns + x;
  }

  void override_tile(Array& array, const KeyedValue& entry) {
    const Section section(
        document_, entry,
        {"cgra_x", "cgra_y", "tile_x", "tile_y", "fu_types", "num_registers", "existence"});
    Tile& tile = array.tiles[named_tile(array, section, "")];
    read_tile(section, tile);
    if (const KeyedValue* exists = section.find("existence")) tile.exists = document_.flag(*exists);
    if (tile.exists && tile.registers > 0 && section.find("num_registers") == nullptr) {
      note_difference(entry, "override registers",
                      fmt::format("an override without num_registers keeps its {} registers in "
                                  "graft, but has none in Neura",
                                  tile.registers));
    }
  }

  void read_sizes(const Section& section, Array& array) const {
    for (const std::string& name : hardware_size_names()) {
      const KeyedValue* size = section.find(name);
      if (size == nullptr) continue;
      array.sizes[name] = document_.number(*size, 0, INT32_MAX);
      try {
        HardwareSizes::of(array);
      } catch (const Error& error) {
        document_.fail(*size, error.what());
      }
    }
  }

  void read_link_timing(const Section& section) {
    if (section.number("latency", 0, kNoLimit, 1) != 1) {
      document_.fail(section.require("latency"),
                     "graft models only links that take one cycle, so latency must be 1");
    }
    // Nearly every file states Neura's default, which asks for nothing.
    constexpr int kUsualBandwidth = 32;
    if (section.number("bandwidth", 1, kNoLimit, kUsualBandwidth) != kUsualBandwidth) {
      note(section.find("bandwidth"), "a link carries one value of any width in each cycle");
    }
  }

  void override_link(Array& array, const KeyedValue& entry) {
    const Section section(
        document_, entry,
        {"src_cgra_x", "src_cgra_y", "dst_cgra_x", "dst_cgra_y", "src_tile_x", "src_tile_y",
         "dst_tile_x", "dst_tile_y", "latency", "bandwidth", "existence"});
    const Link link{named_tile(array, section, "src_"), named_tile(array, section, "dst_")};
    if (link.from == link.to) document_.fail(entry.mark, "a link must join two different tiles");
    const auto present = std::find(array.links.begin(), array.links.end(), link);
    const KeyedValue* exists = section.find("existence");
    if (exists != nullptr && !document_.flag(*exists)) {
      if (present != array.links.end()) {
        present->exists = false;
      } else {
        notes_.push_back(document_.place(entry) + ": there is no such link to remove");
      }
      return;
    }
    read_link_timing(section);
    for (const int end : {link.from, link.to}) {
      if (array.tiles[end].exists) continue;
      document_.fail(entry.mark,
                     fmt::format("this link ends on {}, which was removed", array.tile_name(end)));
    }
    if (present != array.links.end()) return;
    // Neura gives every second id to the links that it adds.
    if (array.links.size() > first_added_link_) array.links.push_back({.exists = false});
    array.links.push_back(link);
  }

  const Source& source_;
  const OpTable& ops_;
  YamlFile document_;
  Names units_;
  size_t first_added_link_ = 0;
  Names notes_;
  std::set<std::string> noted_;
};

}  // namespace

Array read_array(const Source& source, const OpTable& ops) {
  return ArrayReader(source, ops).read();
}

Latencies read_latencies(const Source& source, const OpTable& ops, Latencies known) {
  const YamlFile document(source);
  add_latencies(document, document.root(), ops, known);
  return known;
}

}  // namespace graft
