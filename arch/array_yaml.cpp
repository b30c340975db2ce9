// Reads arrays and latencies. Every key is used, noted as having no effect, or refused.
#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>
#include <set>

#include "arch/array.h"
#include "engine/support/error.h"
#include "engine/support/nearest.h"

namespace graft {
namespace {

using Names = std::vector<std::string>;

constexpr size_t kMaxYamlBytes = size_t{1} << 20;
constexpr int kNoLimit = 1 << 30;

bool among(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// A key and its value. Messages point at the key where the value is empty.
struct Setting {
  std::string name;
  YAML::Mark mark;
  YAML::Node value;
};

/// A YAML file whose values are read by type and range.
class Document {
 public:
  explicit Document(const Source& source) : source_(source) {}

  Setting root() const {
    if (source_.text.size() > kMaxYamlBytes) {
      throw Error(fmt::format("{}: larger than the limit of 1 MiB", source_.name));
    }
    // To the parser such a file is one line, which a comment at its start would hide.
    const std::string& text = source_.text;
    if (const size_t at = text.find('\r');
        at != std::string::npos && text.find('\n') == std::string::npos) {
      source_.fail(at, "the lines end in a carriage return alone; save the file with LF or CRLF");
    }
    try {
      // LoadAll never ends on some malformed text, so a second document is looked for by hand.
      const YAML::Node node = YAML::Load(text);
      if (!node.IsNull()) refuse_second_document(node.Mark());
      return {"the file", node.IsNull() ? YAML::Mark() : node.Mark(), node};
    } catch (const YAML::DeepRecursion& error) {
      fail(error.mark, "this YAML is nested too deeply");
    } catch (const YAML::Exception& error) {
      fail(error.mark, "bad YAML: " + error.msg);
    }
  }

  [[noreturn]] void fail(const YAML::Mark& mark, std::string_view message) const {
    source_.fail(static_cast<size_t>(std::max(mark.pos, 0)), message);
  }
  [[noreturn]] void fail(const Setting& setting, std::string_view message) const {
    fail(setting.value.IsScalar() ? setting.value.Mark() : setting.mark, message);
  }

  std::string place(const Setting& setting) const {
    return fmt::format("{}:{}", source_.name, setting.mark.line + 1);
  }

  /// The entries of a map, each of which must have a known name, once.
  std::vector<Setting> entries(const Setting& map, const Names& known,
                               std::string_view noun = "key") const {
    if (!map.value.IsNull() && !map.value.IsMap()) {
      fail(map, map.name + " must hold lines such as `name: value`");
    }
    std::vector<Setting> found;
    for (const auto& entry : map.value) {
      const Setting setting{entry.first.Scalar(), entry.first.Mark(), entry.second};
      if (setting.name == "<<") fail(setting.mark, "YAML merge keys are not read; list the keys");
      if (!among(known, setting.name)) {
        fail(setting.mark, fmt::format("unknown {} '{}' in {}{}", noun, setting.name, map.name,
                                       did_you_mean(setting.name, known)));
      }
      for (const Setting& earlier : found) {
        if (earlier.name != setting.name) continue;
        fail(setting.mark,
             fmt::format("'{}' was already given on line {}", setting.name, earlier.mark.line + 1));
      }
      found.push_back(setting);
    }
    return found;
  }

  std::vector<Setting> items(const Setting& list) const {
    if (!list.value.IsNull() && !list.value.IsSequence()) fail(list, list.name + " must be a list");
    std::vector<Setting> found;
    for (const auto& item : list.value) {
      found.push_back({"an entry of " + list.name, item.IsNull() ? list.mark : item.Mark(), item});
    }
    return found;
  }

  std::string word(const Setting& setting) const {
    if (!setting.value.IsScalar()) fail(setting, setting.name + " must be a single value");
    return setting.value.Scalar();
  }

  int number(const Setting& setting, int low, int high) const {
    const std::string text = setting.value.IsScalar() ? setting.value.Scalar() : "";
    int value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < low || value > high) {
      fail(setting,
           fmt::format("{} must be a whole number from {} to {}", setting.name, low, high));
    }
    return value;
  }

  bool flag(const Setting& setting) const {
    const std::string text = word(setting);
    bool value = text == "1";
    if (text != "0" && text != "1" && !YAML::convert<bool>::decode(setting.value, value)) {
      fail(setting, setting.name + " must be true or false");
    }
    return value;
  }

 private:
  void refuse_second_document(const YAML::Mark& first) const {
    const std::string& text = source_.text;
    const auto start = static_cast<size_t>(first.pos);
    const size_t end = std::min(text.find("\n---", start), text.find("\n...", start));
    if (end != std::string::npos && !YAML::Load(text.substr(end + 4)).IsNull()) {
      source_.fail(end + 1, "a second YAML document; the file must hold one");
    }
  }

  const Source& source_;
};

/// The settings of one map, by name.
class Section {
 public:
  Section(const Document& document, const Setting& map, const Names& known)
      : document_(document), map_(map), settings_(document.entries(map, known)) {}

  const Setting* find(std::string_view name) const {
    const auto found = std::find_if(settings_.begin(), settings_.end(),
                                    [&](const Setting& setting) { return setting.name == name; });
    return found == settings_.end() ? nullptr : &*found;
  }
  Setting or_empty(const std::string& name) const {
    const Setting* setting = find(name);
    return setting != nullptr ? *setting : Setting{name, map_.mark, YAML::Node()};
  }
  const Setting& require(std::string_view name) const {
    const Setting* setting = find(name);
    if (setting == nullptr) document_.fail(map_.mark, fmt::format("{} lacks {}", map_.name, name));
    return *setting;
  }
  int number(std::string_view name, int low, int high, int otherwise) const {
    const Setting* setting = find(name);
    return setting != nullptr ? document_.number(*setting, low, high) : otherwise;
  }

 private:
  const Document& document_;
  Setting map_;
  std::vector<Setting> settings_;
};

class ArrayReader {
 public:
  ArrayReader(const Source& source, const OpTable& ops) : source_(source), document_(source) {
    for (size_t op = 0; op < ops.size(); ++op) {
      for (const std::string& unit : ops[static_cast<Op>(op)].units) {
        if (!among(units_, unit)) units_.push_back(unit);
      }
    }
  }

  Array read() {
    const Setting root = document_.root();
    if (root.value.IsNull()) throw Error(source_.name + ": the file describes no array");
    const Section top(document_, root,
                      {"architecture", "multi_cgra_defaults", "per_cgra_defaults", "cgra_defaults",
                       "tile_defaults", "tile_overrides", "link_defaults", "link_overrides",
                       "extensions", "simulator"});
    require_one_cgra(top.or_empty("multi_cgra_defaults"));
    const Section grid = grid_section(top);
    Array array(grid.number("columns", 1, Array::kMaxSide, 4),
                grid.number("rows", 1, Array::kMaxSide, 4), default_tile(top));
    array.ctrl_mem_items = grid.number("ctrl_mem_items", 1, Array::kMaxControlItems, 20);
    array.name = read_name(top.or_empty("architecture"));
    for (const Setting& entry : document_.items(top.or_empty("tile_overrides"))) {
      override_tile(array, entry);
    }
    if (array.tile_count() == 0) document_.fail(top.require("tile_overrides"), "no tile is left");
    array.connect(topology(grid));
    read_link_timing(Section(document_, top.or_empty("link_defaults"), {"latency", "bandwidth"}));
    for (const Setting& entry : document_.items(top.or_empty("link_overrides"))) {
      override_link(array, entry);
    }
    for (const char* name : {"extensions", "simulator"}) {
      note(top.find(name), "graft models only tiles, links and registers");
    }
    array.notes = std::move(notes_);
    return array;
  }

 private:
  void note(const Setting* setting, std::string_view reason) {
    if (setting == nullptr || setting->value.IsNull() || !noted_.insert(setting->name).second)
      return;
    notes_.push_back(
        fmt::format("{}: {} has no effect: {}", document_.place(*setting), setting->name, reason));
  }

  std::string read_name(const Setting& map) const {
    const Section section(document_, map, {"name", "version", "description"});
    const Setting* name = section.find("name");
    return name != nullptr ? document_.word(*name)
                           : std::filesystem::path(source_.name).stem().string();
  }

  void require_one_cgra(const Setting& map) {
    const Section section(document_, map, {"rows", "columns", "base_topology", "memory"});
    for (const char* side : {"rows", "columns"}) {
      if (section.number(side, 1, kNoLimit, 1) == 1) continue;
      document_.fail(section.require(side),
                     "graft maps onto one CGRA, not several: multi_cgra_defaults must have 1 row "
                     "and 1 column");
    }
    if (const Setting* setting = section.find("base_topology")) topology_name(*setting);
    note(section.find("memory"), "graft takes memory to be unlimited and without banks");
  }

  Section grid_section(const Section& top) {
    const Setting* older = top.find("cgra_defaults");
    if (older != nullptr && top.find("per_cgra_defaults") != nullptr) {
      document_.fail(older->mark, "cgra_defaults is another name for per_cgra_defaults; give one");
    }
    Section grid(document_, older != nullptr ? *older : top.or_empty("per_cgra_defaults"),
                 {"rows", "columns", "ctrl_mem_items", "base_topology", "memory", "memory_side",
                  "global_reduce_entries"});
    note(grid.find("memory"), "graft takes memory to be unlimited and without banks");
    note(grid.find("memory_side"), "the tiles that list mem in fu_types reach memory");
    note(grid.find("global_reduce_entries"), "graft has no op for a global reduction");
    return grid;
  }

  std::string topology_name(const Setting& setting) const {
    static const Names known{"mesh", "king_mesh", "king mesh", "ring"};
    std::string name = document_.word(setting);
    if (!among(known, name)) {
      document_.fail(setting,
                     fmt::format("unknown topology '{}'{}", name, did_you_mean(name, known)));
    }
    return name;
  }

  Topology topology(const Section& grid) const {
    const Setting* setting = grid.find("base_topology");
    const std::string name = setting != nullptr ? topology_name(*setting) : "mesh";
    if (name == "ring") {
      document_.fail(*setting,
                     "graft does not model the ring topology; use mesh or king_mesh, and shape it "
                     "with tile_overrides and link_overrides");
    }
    return name == "mesh" ? Topology::mesh : Topology::king_mesh;
  }

  Names read_units(const Setting& list) {
    static const Names without_op{"alloca", "vfmul", "counter", "extract_predicate"};
    Names units;
    for (const Setting& item : document_.items(list)) {
      const std::string unit = document_.word(item);
      if (among(units_, unit)) {
        if (!among(units, unit)) units.push_back(unit);
      } else if (among(without_op, unit)) {
        const Setting named{"the unit " + unit, item.mark, item.value};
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
    if (const Setting* units = section.find("fu_types")) tile.units = read_units(*units);
  }

  /// What the file leaves out is as on the default array's first tile, which has every unit.
  Tile default_tile(const Section& top) {
    Tile tile = default_array().tiles.front();
    read_tile(Section(document_, top.or_empty("tile_defaults"), {"num_registers", "fu_types"}),
              tile);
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

  void override_tile(Array& array, const Setting& entry) {
    const Section section(
        document_, entry,
        {"cgra_x", "cgra_y", "tile_x", "tile_y", "fu_types", "num_registers", "existence"});
    Tile& tile = array.tiles[named_tile(array, section, "")];
    read_tile(section, tile);
    if (const Setting* exists = section.find("existence")) tile.exists = document_.flag(*exists);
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

  void override_link(Array& array, const Setting& entry) {
    const Section section(
        document_, entry,
        {"src_cgra_x", "src_cgra_y", "dst_cgra_x", "dst_cgra_y", "src_tile_x", "src_tile_y",
         "dst_tile_x", "dst_tile_y", "latency", "bandwidth", "existence"});
    const Link link{named_tile(array, section, "src_"), named_tile(array, section, "dst_")};
    if (link.from == link.to) document_.fail(entry.mark, "a link must join two different tiles");
    const auto present = std::find(array.links.begin(), array.links.end(), link);
    const Setting* exists = section.find("existence");
    if (exists != nullptr && !document_.flag(*exists)) {
      if (present != array.links.end()) {
        array.links.erase(present);
      } else {
        notes_.push_back(document_.place(entry) + ": there is no such link to remove");
      }
      return;
    }
    read_link_timing(section);
    for (const int end : {link.from, link.to}) {
      const Tile& tile = array.tiles[end];
      if (tile.exists) continue;
      document_.fail(entry.mark, fmt::format("this link ends on tile ({}, {}), which was removed",
                                             tile.x, tile.y));
    }
    if (present == array.links.end()) array.links.push_back(link);
  }

  const Source& source_;
  Document document_;
  Names units_;
  Names notes_;
  std::set<std::string> noted_;
};

}  // namespace

Array read_array(const Source& source, const OpTable& ops) {
  return ArrayReader(source, ops).read();
}

Latencies read_latencies(const Source& source, const OpTable& ops) {
  Names names;
  for (size_t op = 0; op < ops.size(); ++op) {
    const OpInfo& info = ops[static_cast<Op>(op)];
    if (!info.units.empty()) names.push_back(info.name);
  }
  const Document document(source);
  Latencies latencies;
  latencies.by_op.assign(ops.size(), 1);
  for (const Setting& setting : document.entries(document.root(), names, "op")) {
    const int cycles = document.number(setting, 1, Array::kMaxLatency);
    // Ops that MLIR spells alike, as the two kinds of gep, are one op to the user.
    const std::string& spelling = ops[*ops.find(setting.name)].spelling;
    for (size_t op = 0; op < ops.size(); ++op) {
      const OpInfo& info = ops[static_cast<Op>(op)];
      if (info.name == setting.name || (!spelling.empty() && info.spelling == spelling)) {
        latencies.by_op[op] = cycles;
      }
    }
  }
  return latencies;
}

}  // namespace graft
