// A configuration as text. docs/configurations.md describes the formats.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "arch/config/configuration.h"
#include "engine/graph/program.h"
#include "interp/run.h"

namespace graft::config {

/// Numbers that stand in for arguments and for the addresses of the function's own arrays.
class Bindings {
 public:
  /// Each setting is `arg2=7`, `2=7` or `@table=64`. Throws an Error if one does not suit the
  /// graph, or if the addresses break what it assumes.
  Bindings(const Graph& graph, const std::vector<std::string>& settings);
  Bindings() = default;

  /// The number for an immediate, or else the immediate itself.
  Immediate resolve(const Immediate& immediate) const;

  /// Throws an Error if two arrays that the function takes to be apart get addresses at which they
  /// meet. `run` runs it, which shows how far it reaches into each.
  void require_apart(const Bytecode& code, const Runner& run) const;

 private:
  std::vector<uint64_t> least_lengths(const Graph& graph, const Runner& run) const;

  std::map<std::pair<Immediate::Kind, uint64_t>, Immediate> numbers_;
};

struct TextOptions {
  Bindings bindings;
  bool float_bits = false;  // write a float as the integer of its bits, which Zeonica can read
};

/// The formats of Neura's stack. They throw an Error that names an op which they cannot encode.
std::string to_yaml(const Configuration& configuration, const TextOptions& options = {});
std::string to_assembly(const Configuration& configuration, const TextOptions& options = {});

/// What those formats can hold but Zeonica does not run, one sentence each.
std::vector<std::string> zeonica_notes(const Configuration& configuration,
                                       const TextOptions& options);

/// Holds every configuration.
std::string to_json(const Configuration& configuration, const Bindings& bindings = {});
/// Of staged form: the sequencer's program, and the configuration of each stage.
std::string to_json(const Program& program, const Array& array, const Bindings& bindings = {});

}  // namespace graft::config
