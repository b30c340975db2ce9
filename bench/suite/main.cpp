// Times whole graft processes, beside mlir-opt where it can do the same job, and prints ratios.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "bench/suite/comparison.h"
#include "bench/suite/inputs.h"
#include "bench/suite/process.h"
#include "support/error.h"

namespace graft::bench {
namespace {

constexpr const char* kGraft = GRAFT_BINARY_DIR "/graft";
constexpr const char* kUsage = R"(Usage: ./dev bench [SECTION...] [--ops N] [--repeats N]

  peer         rewriting beside mlir-opt's PDL engine: time, memory and the result
  scaling      ten times the ops
  threads      -j 2 against -j 1, also for the rules that need analyses
  rules        1,000 rules that do not match
  loops        the loop and steering rules, and compiling, on ten times the loops
  check        graft check on ten times the rules
  small        a 50-op kernel, with start-up
  interpreter  op firings a second
  mapper       the mapper on the test kernels, on larger graphs and on larger arrays
  mutations    how many wrong changes to the shipped rules graft check rejects

  --ops N      the size of the large graphs (default: 1000000); other sizes follow from it
  --repeats N  how many turns the two sides of a ratio take (default: 15)

A figure is the median of its turns. The quartiles follow in brackets.
)";

struct Input {
  std::string name;
  std::string path;
  BigGraph graph;
  bool is_located = false;
};

/// The wall time on the line of the transform interpreter, which is the last figure before "(".
double peer_rewrite_seconds(const std::string& timing) {
  const size_t name = timing.find("InterpreterPass");
  if (name == std::string::npos) throw Error("mlir-opt printed no time for its InterpreterPass");
  const size_t bracket = timing.rfind(" (", name);
  return std::stod(timing.substr(timing.rfind(' ', bracket - 1)));
}

size_t op_lines(const std::string& path) {
  std::ifstream file(path);
  size_t count = 0;
  for (std::string line; std::getline(file, line);) count += line.starts_with("    ") ? 1 : 0;
  return count;
}

bool same_files(const std::string& a, const std::string& b) {
  std::ifstream first(a);
  std::ifstream second(b);
  using Bytes = std::istreambuf_iterator<char>;
  return std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

class Suite {
 public:
  size_t ops = 1'000'000;
  size_t repeats = 15;
  bool all_right = true;

  void peer() {
    for (const size_t size : {ops / 10, ops}) {
      for (const GraphShape shape : {GraphShape::located, GraphShape::wide, GraphShape::chain}) {
        const Input& input = big(size, shape);
        const Comparison costs([&] { return fuse_with_peer(input); }, fuse(input), repeats);
        print_heading(input.name + ": mlir-opt / graft");
        costs.print("rewriting", &RunCost::rewrite, at_least(30));
        costs.print("whole process", &RunCost::process, at_least(20));
        costs.print("peak memory", &RunCost::megabytes, at_least(2));
        const size_t left = op_lines(output_);
        const size_t given = op_lines(input.path);
        const double share = static_cast<double>(left) / static_cast<double>(given);
        print_figure("op lines left / given", fmt::format("{:.3f}, {} / {}", share, left, given),
                     share, at_most(0.667));
        fact("the result returns the right value", returns(output_, input.graph.result));
      }
    }
  }

  void scaling() {
    for (const GraphShape shape : {GraphShape::wide, GraphShape::chain}) {
      const Comparison costs(fuse(big(ops, shape)), fuse(big(ops / 10, shape)), repeats);
      print_heading(big(ops, shape).name + " / a tenth of that");
      costs.print("rewriting", &RunCost::rewrite, at_most(12));
      costs.print("whole process", &RunCost::process, at_most(12));
      costs.print("peak memory", &RunCost::megabytes, at_most(12));
    }
  }

  void threads() {
    const std::string serial = folder_.path("serial.mlir");
    const auto compare = [&](const std::string& name, const Comparison::Job& one,
                             const Comparison::Job& two, double target) {
      const auto keeping_output = [&] {
        const RunCost cost = one();
        std::filesystem::rename(output_, serial);
        return cost;
      };
      const Comparison costs(keeping_output, two, repeats);
      print_heading(name + ": -j 1 / -j 2");
      costs.print("rewriting", &RunCost::rewrite, at_least(target));
      costs.print("whole process", &RunCost::process, {});
      fact("the outputs are identical", same_files(output_, serial));
    };
    for (const size_t size : {ops / 10, ops}) {
      const Input& input = big(size, GraphShape::located);
      compare(input.name, fuse(input, {"-j", "1"}), fuse(input, {"-j", "2"}), 1.6);
    }
    const size_t count = std::max<size_t>(10, ops / 1000);
    const std::string path = predicate_loops(count);
    for (const std::string set : {"loops", "gates", "steering"}) {
      compare(fmt::format("{} loops, by {}", count, set),
              rewrite(path, {"--rules", set, "-j", "1"}),
              rewrite(path, {"--rules", set, "-j", "2"}), 1.5);
    }
  }

  void rules() {
    const Input& input = big(ops, GraphShape::wide);
    const std::string idle = folder_.path("idle.rules");
    write_idle_rules(idle, 1000);
    const Comparison costs(fuse(input, {"--rules", idle}), fuse(input), repeats);
    print_heading(input.name + ": with 1,000 rules that do not match / without");
    costs.print("rewriting", &RunCost::rewrite, at_most(2));
    costs.print("whole process", &RunCost::process, at_most(2));
  }

  void loops() {
    const size_t many = std::max<size_t>(10, ops / 1000);
    const std::string few_path = predicate_loops(many / 10);
    const std::string many_path = predicate_loops(many);
    print_heading(fmt::format("{} loops / {} loops", many, many / 10));
    for (const std::string set : {"loops", "steering"}) {
      const Comparison costs(rewrite(many_path, {"--rules", set}),
                             rewrite(few_path, {"--rules", set}), repeats);
      costs.print("rewriting by " + set, &RunCost::rewrite, at_most(15));
    }
    const auto compile = [&](size_t count) {
      const std::string path = folder_.path(fmt::format("siblings_{}.mlir", count));
      write_loops(path, count);
      return timed({kGraft, "compile", path, "--to", "predicate", "-o", output_});
    };
    const size_t siblings = std::max<size_t>(10, many * 3 / 10);
    const Comparison costs(compile(siblings), compile(siblings / 10), repeats);
    print_heading(fmt::format("{} loops / {} loops", siblings, siblings / 10));
    costs.print("compile --to predicate", &RunCost::process, at_most(12));
  }

  void check() {
    const auto check_of = [&](size_t count) {
      const std::string path = folder_.path(fmt::format("sound_{}.rules", count));
      write_sound_rules(path, count);
      return timed({kGraft, "check", path, "--require", "proved"});
    };
    const size_t many = std::max<size_t>(10, ops / 1000);
    const Comparison costs(check_of(many), check_of(many / 10), repeats);
    print_heading(fmt::format("{} rules / {} rules", many, many / 10));
    costs.print("graft check", &RunCost::process, at_most(12));
  }

  void small() {
    const Input& input = big(50, GraphShape::chain);
    const Words words{kGraft,  "rewrite", input.path,   "--rules", "constants", "--rules",
                      "loops", "--rules", "arithmetic", "-o",      output_};
    std::vector<double> milliseconds(10 * repeats);
    for (double& time : milliseconds) {
      std::filesystem::remove(output_);
      time = 1000 * folder_.run(words).seconds;
    }
    print_heading(input.name + ", by constants, loops and arithmetic");
    const double median = quantile(milliseconds, 0.5);
    print_figure("whole process",
                 fmt::format("{:.1f} ({:.1f} to {:.1f}) ms", median, quantile(milliseconds, 0.25),
                             quantile(milliseconds, 0.75)),
                 median, at_most(10));
  }

  void interpreter() {
    const size_t rounds = ops / 5;
    const std::string path = folder_.path("long.mlir");
    const BigGraph graph = write_big_graph(path, 300, GraphShape::chain, rounds);
    std::vector<double> seconds(repeats);
    for (double& time : seconds) time = interpret(path).seconds;
    const double millions = static_cast<double>(graph.ops * rounds) / quantile(seconds, 0.5) / 1e6;
    print_heading(fmt::format("graft run, {} ops for {} rounds", graph.ops, rounds));
    print_figure("op firings a second", fmt::format("{:.0f} million", millions), millions,
                 at_least(30));
    fact("the run returns the right value", returns(path, graph.result));
  }

  void mapper() {
    print_heading("the mapper");
    fmt::print("{}", folder_.run({GRAFT_BINARY_DIR "/bench/bench_mapper"}).output);
  }

  void mutations() {
    print_heading("mutation testing of graft check");
    fmt::print("{}", folder_.run({GRAFT_BINARY_DIR "/bench/bench_mutations"}).output);
  }

 private:
  const Input& big(size_t size, GraphShape shape) {
    const auto [entry, missing] = inputs_.try_emplace({size, shape});
    if (!missing) return entry->second;
    const char* kind = std::array{"wide", "chain", "located"}[static_cast<size_t>(shape)];
    const std::string path = folder_.path(fmt::format("{}_{}.mlir", kind, size));
    return entry->second = {fmt::format("{}, {} ops", kind, size), path,
                            write_big_graph(path, size, shape), shape == GraphShape::located};
  }

  std::string predicate_loops(size_t count) const {
    std::string path = folder_.path(fmt::format("loops_{}.mlir", count));
    write_loops(path, count);
    folder_.run({kGraft, "compile", path, "--to", "predicate", "--no-default-rules", "-o", path});
    folder_.run({kGraft, "rewrite", path, "--rules", "constants", "-o", path});
    return path;
  }

  Comparison::Job timed(const Words& words) const {
    return [this, words] { return RunCost{.process = folder_.run(words).seconds}; };
  }

  Comparison::Job rewrite(const std::string& path, Words words) const {
    words.insert(words.begin(), {kGraft, "rewrite", path, "--json", "-o", output_});
    return [this, words] {
      std::filesystem::remove(output_);
      const ToolResult finished = folder_.run(words);
      return RunCost{nlohmann::json::parse(finished.output).at("seconds").at("rewrite"),
                     finished.seconds, finished.megabytes};
    };
  }

  Comparison::Job fuse(const Input& input, Words words = {}) const {
    words.insert(words.end(), {"--rules", "constants", "--rules", "arithmetic"});
    return rewrite(input.path, std::move(words));
  }

  RunCost fuse_with_peer(const Input& input) const {
    std::filesystem::remove(folder_.path("peer.mlir"));
    Words words{"mlir-opt-19",
                "--allow-unregistered-dialect",
                "--mlir-timing",
                input.path,
                "-o",
                folder_.path("peer.mlir"),
                std::string("--transform-preload-library=transform-library-paths=") +
                    GRAFT_SOURCE_DIR "/bench/peer.pdl.mlir",
                "--transform-interpreter=disable-expensive-checks"};
    if (input.is_located) words.emplace_back("--mlir-print-debuginfo");
    const ToolResult finished = folder_.run(words);
    return {peer_rewrite_seconds(finished.errors), finished.seconds, finished.megabytes};
  }

  ToolResult interpret(const std::string& path) const {
    return folder_.run({kGraft, "run", path, "--args", fmt::format("[{}]", kArgument),
                        "--step-limit", "100000000000"});
  }

  bool returns(const std::string& path, int32_t value) const {
    return nlohmann::json::parse(interpret(path).output).at("return") == value;
  }

  void fact(std::string_view text, bool holds) {
    fmt::print("  {}: {}\n", text, holds ? "yes" : "NO");
    all_right &= holds;
  }

  WorkFolder folder_;
  std::string output_ = folder_.path("out.mlir");
  std::map<std::pair<size_t, GraphShape>, Input> inputs_;
};

using Section = void (Suite::*)();

int run(const Words& words) {
  const std::vector<std::pair<std::string, Section>> sections = {
      {"peer", &Suite::peer},       {"scaling", &Suite::scaling},
      {"threads", &Suite::threads}, {"rules", &Suite::rules},
      {"loops", &Suite::loops},     {"check", &Suite::check},
      {"small", &Suite::small},     {"interpreter", &Suite::interpreter},
      {"mapper", &Suite::mapper},   {"mutations", &Suite::mutations}};
  Suite suite;
  Words chosen;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const long number = i + 1 < words.size() ? std::atol(words[i + 1].c_str()) : 0;
    if ((word == "--ops" && number >= 1000) || (word == "--repeats" && number >= 1)) {
      (word == "--ops" ? suite.ops : suite.repeats) = static_cast<size_t>(number);
      ++i;
    } else if (std::any_of(sections.begin(), sections.end(),
                           [&](const auto& known) { return known.first == word; })) {
      chosen.push_back(word);
    } else {
      fmt::print("{}", kUsage);
      return word == "--help" ? 0 : 2;
    }
  }
  for (const auto& [name, section] : sections) {
    if (chosen.empty() || std::count(chosen.begin(), chosen.end(), name) != 0) (suite.*section)();
  }
  return suite.all_right ? 0 : 1;
}

}  // namespace
}  // namespace graft::bench

int main(int count, char** words) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    return graft::bench::run({words + 1, words + count});
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 1;
  }
}
