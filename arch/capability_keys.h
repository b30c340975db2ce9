// The keys under `capabilities` in an array file. Reading, writing and varying an array all go by
// this one table.
#pragma once

#include <functional>
#include <span>

#include "arch/array.h"
#include "arch/yaml_document.h"

namespace graft {

struct CapabilityKey {
  std::string name;
  std::function<void(const yaml::YamlFile&, const yaml::KeyedValue&, const OpTable&, Array&)> read;
  /// A null node where the array has the default.
  std::function<YAML::Node(const Array&)> write;
  yaml::Names parts;  // the keys within it, if it is a map
  bool is_list = false;
};

std::span<const CapabilityKey> capability_keys();

/// Why no hardware has these capabilities and latencies together; empty if some can.
std::string conflict_in(const Array& array, const OpTable& ops);

/// The names of the ops that a tile could run.
yaml::Names mappable_ops(const OpTable& ops);

}  // namespace graft
