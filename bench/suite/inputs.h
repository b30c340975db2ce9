// The inputs of the benchmarks. Each is the same on every run.
#pragma once

#include <cstdint>
#include <string>

namespace graft::bench {

/// A located graph is wide, and each of its ops has a source location of its own.
enum class GraphShape { wide, chain, located };

inline constexpr int32_t kArgument = 4711;

struct BigGraph {
  size_t ops = 0;      // without reserve, ctrl_mov and yield
  int32_t result = 0;  // for kArgument, worked out without graft
};

/// Writes one loop of about `lines` op lines in predicate form and generic spelling: short lanes
/// joined by a tree, or one chain. Its body is full of constant operands, accumulators and products
/// that feed a sum, some of them shared. Every op bears on the result.
BigGraph write_big_graph(const std::string& path, size_t lines, GraphShape shape,
                         size_t rounds = 4);

/// Writes a function of `count` counted loops, one after the other, in control-flow form.
void write_loops(const std::string& path, size_t count);

/// Writes `count` different rules that start to match a big graph's ops, and never match in full.
void write_idle_rules(const std::string& path, size_t count);

/// Writes `count` different sound rules, each with an example.
void write_sound_rules(const std::string& path, size_t count);

}  // namespace graft::bench
