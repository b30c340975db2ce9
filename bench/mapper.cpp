// Times the mapper alone, on one thread, on the test kernels and on large made-up loops.
#include "arch/mapper.h"

#include <fmt/core.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "arch/legality.h"
#include "dialect/module.h"
#include "engine/graph/legalize.h"
#include "support/error.h"
#include "tests/support/loop_kernel.h"

namespace {

using namespace graft;

constexpr int kRepeats = 3;
constexpr int kSeeds = 20;

/// The figures of a group of graphs.
class Tally {
 public:
  /// Maps the graph, and prints a row for it if it has a name. Returns the milliseconds.
  double add(const Graph& graph, const Array& array, const std::string& name = "") {
    MapResult result;
    double best = 1e9;
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
      const std::clock_t start = std::clock();
      result = map_graph(graph, array);
      best = std::min(best, 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    check_mapping(graph, result.mapping, array);
    times_.push_back(best);
    proven_ += result.optimal ? 1 : 0;
    if (name.empty()) return best;
    fmt::print("{:<36} {:>4} ops  II {:>2}  bound {:>2}  {:>7.1f} ms\n", name, graph.op_count(),
               result.mapping.ii, result.lower_bound, best);
    return best;
  }

  void print(const std::string& name) {
    std::sort(times_.begin(), times_.end());
    fmt::print("{:<36} {} of {} proven optimal; median {:.1f} ms, slowest {:.1f} ms\n", name,
               proven_, times_.size(), times_[times_.size() / 2], times_.back());
  }

 private:
  std::vector<double> times_;
  int proven_ = 0;
};

void time_cases() {
  const std::filesystem::path folder = GRAFT_SOURCE_DIR "/tests/data/cases";
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().string().ends_with(".folded.mlir")) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  Tally tally;
  for (const std::filesystem::path& path : files) {
    Graph graph = read_module(read_source(path)).functions.front().graph;
    legalize(graph);
    tally.add(graph, default_array(), path.parent_path().filename() / path.stem().stem());
  }
  tally.print("test kernels on 4x4");
}

void time_loops(int ops, int side, int seeds) {
  Tally tally;
  for (int seed = 0; seed < seeds; ++seed) {
    tally.add(test::random_loop_kernel(seed, ops), standard_mesh(side, side));
  }
  tally.print(fmt::format("made-up loops of {0} ops on {1}x{1}", ops, side));
}

/// A loop that loads a value, mixes it with about `ops` adds and xors, and stores it. With
/// `accesses`, three in five of those ops are loads and stores of one array, and their addresses.
Graph mixing_loop(int ops, bool accesses = false) {
  Graph graph;
  const Type i32 = Type::integer(32);
  const auto number = [&](int value) { return graph.integer(i32, value); };
  graph.arguments = {Type::pointer(), Type::pointer()};
  const Value index = graph.add(
      Op::loop_control, i32,
      {graph.boolean(true), graph.keyword("increment"), number(0), number(64), number(1)});
  graph[index.node()].runs_once = 1;
  const Value more = graph.add(Op::result, Type::boolean(), {index});
  Value x = graph.add(Op::load_indexed, i32, {graph.argument(0), index});
  Value y = x;
  for (int step = 0; step < ops / (accesses ? 5 : 2); ++step) {
    if (accesses) {
      const Value row = graph.add(Op::add, i32, {index, number(64 * step)});
      y = graph.add(Op::load_indexed, i32, {graph.argument(1), row});
      graph.add(Op::store_indexed, Type::boolean(), {x, graph.argument(1), row});
    }
    x = graph.add(Op::add, i32, {x, y});
    y = graph.add(Op::xor_, i32, {y, x});
  }
  graph.add(Op::store_indexed, Type::boolean(), {y, graph.argument(1), index});
  const Value done = graph.add(Op::not_, Type::boolean(), {more});
  graph.add(Op::return_void, {}, {graph.add(Op::grant_predicate, Type::boolean(), {done, done})});
  legalize(graph);
  return graph;
}

void time_growth() {
  Array roomy = default_array();
  roomy.ctrl_mem_items = 200;
  Tally tally;
  const auto compare = [](double less, double more, int target) {
    fmt::print("  {:.1f} times as long; the target is at most {}\n", more / less, target);
  };
  double less = tally.add(mixing_loop(50), default_array(), "50 adds and xors on 4x4");
  compare(less, tally.add(mixing_loop(50), standard_mesh(8, 8), "50 adds and xors on 8x8"), 10);
  less = tally.add(mixing_loop(150), roomy, "150 adds and xors on 4x4");
  compare(less, tally.add(mixing_loop(1500), roomy, "1500 adds and xors on 4x4"), 20);
  less = tally.add(mixing_loop(50, true), roomy, "50 ops with many accesses on 4x4");
  compare(less, tally.add(mixing_loop(500, true), roomy, "500 ops with many accesses on 4x4"), 20);
}

}  // namespace

int main() {
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  try {
    fmt::print("CPU time on one thread, the least of {} runs\n", kRepeats);
    time_cases();
    for (const int ops : {16, 32, 48, 64}) time_loops(ops, 4, kSeeds);
    time_loops(500, 8, 3);
    time_growth();
  } catch (const Error& error) {
    fmt::print(stderr, "bench_mapper: {}\n", error.what());
    return 1;
  }
}
