// Times whole graft processes, beside mlir-opt where it can do the same job, and prints ratios.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "bench/suite/inputs.h"
#include "bench/suite/process.h"
#include "engine/support/error.h"

namespace graft::bench {
namespace {

constexpr const char* kGraft = GRAFT_BINARY_DIR "/graft";
constexpr const char* kUsage = R"(Usage: ./dev bench [SECTION...] [--ops N] [--repeats N]

  peer         rewriting beside mlir-opt's PDL engine: time, memory and the result
  scaling      ten times the ops
  threads      -j 2 against -j 1
  rules        1,000 rules that do not match
  loops        the loop and steering rules on ten times the loops
  small        a 50-op kernel, with start-up
  interpreter  op firings a second
  mapper       the mapper on the test kernels and on a large graph

  --ops N      the size of the large graphs (default: 1000000); other sizes follow from it
  --repeats N  how often graft runs for each figure, of which the best counts (default: 5)
)";

struct Cost {
  double rewrite = HUGE_VAL;
  double process = HUGE_VAL;
  double megabytes = HUGE_VAL;

  void keep_best(double rewrite_seconds, const Finished& finished) {
    rewrite = std::min(rewrite, rewrite_seconds);
    process = std::min(process, finished.seconds);
    megabytes = std::min(megabytes, finished.megabytes);
  }
};

struct Input {
  std::string name;
  std::string path;
  BigGraph graph;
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
  size_t repeats = 5;
  bool all_right = true;

  void peer() {
    for (const size_t size : {ops / 10, ops}) {
      for (const Shape shape : {Shape::wide, Shape::chain}) {
        const Input& input = big(size, shape);
        const Cost ours = fuse(input);
        const Cost theirs = fuse_with_peer(input);
        heading(input.name + ": mlir-opt / graft");
        ratio("rewriting", theirs.rewrite, ours.rewrite, "s", 10, HUGE_VAL);
        ratio("whole process", theirs.process, ours.process, "s", 15, HUGE_VAL);
        ratio("peak memory", theirs.megabytes, ours.megabytes, "MB", 2, HUGE_VAL);
        ratio("op lines left / given", static_cast<double>(op_lines(output_)),
              static_cast<double>(op_lines(input.path)), "", 0, 0.667);
        fact("the result returns the right value", returns(output_, input.graph.result));
      }
    }
  }

  void scaling() {
    for (const Shape shape : {Shape::wide, Shape::chain}) {
      const Cost small = fuse(big(ops / 10, shape));
      const Cost large = fuse(big(ops, shape));
      heading(big(ops, shape).name + " / a tenth of that");
      ratio("rewriting", large.rewrite, small.rewrite, "s", 0, 12);
      ratio("whole process", large.process, small.process, "s", 0, 12);
      ratio("peak memory", large.megabytes, small.megabytes, "MB", 0, 12);
    }
  }

  void threads() {
    for (const size_t size : {ops / 10, ops}) {
      const Input& input = big(size, Shape::wide);
      const Cost one = fuse(input, {"-j", "1"});
      std::filesystem::rename(output_, shop_.path("serial.mlir"));
      const Cost two = fuse(input, {"-j", "2"});
      heading(input.name + ": -j 1 / -j 2");
      ratio("rewriting", one.rewrite, two.rewrite, "s", 1.4, HUGE_VAL);
      fact("the outputs are identical", same_files(output_, shop_.path("serial.mlir")));
    }
  }

  void rules() {
    const Input& input = big(ops, Shape::wide);
    write_idle_rules(shop_.path("idle.rules"), 1000);
    const Cost with = fuse(input, {"--rules", shop_.path("idle.rules")});
    const Cost without = fuse(input);
    heading(input.name + ": with 1,000 rules that do not match / without");
    ratio("rewriting", with.rewrite, without.rewrite, "s", 0, 2);
    ratio("whole process", with.process, without.process, "s", 0, 2);
  }

  void loops() {
    const size_t many = std::max<size_t>(10, ops / 1000);
    const std::string few_path = predicate_loops(many / 10);
    const std::string many_path = predicate_loops(many);
    heading(fmt::format("{} loops / {} loops", many, many / 10));
    for (const std::string set : {"loops", "steering"}) {
      const Cost large = rewrite(many_path, {"--rules", set});
      const Cost small = rewrite(few_path, {"--rules", set});
      ratio("rewriting by " + set, large.rewrite, small.rewrite, "s", 0, 15);
    }
  }

  void small() {
    const Input& input = big(50, Shape::chain);
    std::vector<double> times;
    for (size_t n = 0; n < 10 * repeats; ++n) {
      times.push_back(shop_
                          .run({kGraft, "rewrite", input.path, "--rules", "constants", "--rules",
                                "loops", "--rules", "arithmetic", "-o", output_})
                          .seconds);
    }
    std::sort(times.begin(), times.end());
    heading(input.name + ", by constants, loops and arithmetic");
    figure("whole process, median", fmt::format("{:.1f} ms", times[times.size() / 2] * 1000),
           times[times.size() / 2] * 1000, 0, 10);
  }

  void interpreter() {
    const size_t rounds = ops / 5;
    const std::string path = shop_.path("long.mlir");
    const BigGraph graph = write_big_graph(path, 300, Shape::chain, rounds);
    double seconds = HUGE_VAL;
    for (size_t n = 0; n < repeats; ++n) seconds = std::min(seconds, interpret(path).seconds);
    const double millions = static_cast<double>(graph.ops * rounds) / seconds / 1e6;
    heading(fmt::format("graft run, {} ops for {} rounds", graph.ops, rounds));
    figure("op firings a second", fmt::format("{:.0f} million", millions), millions, 30, HUGE_VAL);
    fact("the run returns the right value", returns(path, graph.result));
  }

  void mapper() {
    heading("the mapper");
    fmt::print("{}", shop_.run({GRAFT_BINARY_DIR "/bench/bench_mapper"}).out);
  }

 private:
  const Input& big(size_t size, Shape shape) {
    const auto [entry, missing] = inputs_.try_emplace({size, shape});
    if (!missing) return entry->second;
    const char* kind = shape == Shape::wide ? "wide" : "chain";
    const std::string path = shop_.path(fmt::format("{}_{}.mlir", kind, size));
    return entry->second = {fmt::format("{}, {} ops", kind, size), path,
                            write_big_graph(path, size, shape)};
  }

  std::string predicate_loops(size_t count) const {
    std::string path = shop_.path(fmt::format("loops_{}.mlir", count));
    write_loops(path, count);
    shop_.run({kGraft, "compile", path, "--to", "predicate", "--no-default-rules", "-o", path});
    shop_.run({kGraft, "rewrite", path, "--rules", "constants", "-o", path});
    return path;
  }

  Cost rewrite(const std::string& path, Words words) const {
    words.insert(words.begin(), {kGraft, "rewrite", path, "--json", "-o", output_});
    Cost cost;
    for (size_t n = 0; n < repeats; ++n) {
      std::filesystem::remove(output_);
      const Finished finished = shop_.run(words);
      cost.keep_best(nlohmann::json::parse(finished.out).at("seconds").at("rewrite"), finished);
    }
    return cost;
  }

  Cost fuse(const Input& input, Words words = {}) const {
    words.insert(words.end(), {"--rules", "constants", "--rules", "arithmetic"});
    return rewrite(input.path, std::move(words));
  }

  /// The peer takes half a minute on the large graphs, so there it runs once.
  Cost fuse_with_peer(const Input& input) const {
    Cost cost;
    for (size_t n = 0; n < repeats && (n == 0 || cost.process < 10); ++n) {
      std::filesystem::remove(shop_.path("peer.mlir"));
      const Finished finished =
          shop_.run({"mlir-opt-19", "--allow-unregistered-dialect", "--mlir-timing", input.path,
                     "-o", shop_.path("peer.mlir"),
                     std::string("--transform-preload-library=transform-library-paths=") +
                         GRAFT_SOURCE_DIR "/bench/peer.pdl.mlir",
                     "--transform-interpreter=disable-expensive-checks"});
      cost.keep_best(peer_rewrite_seconds(finished.err), finished);
    }
    return cost;
  }

  Finished interpret(const std::string& path) const {
    return shop_.run({kGraft, "run", path, "--args", fmt::format("[{}]", kArgument), "--step-limit",
                      "100000000000"});
  }

  bool returns(const std::string& path, int32_t value) const {
    return nlohmann::json::parse(interpret(path).out).at("return") == value;
  }

  static void heading(std::string_view text) { fmt::print("\n{}\n", text); }

  static void figure(std::string_view label, std::string_view text, double value, double least,
                     double most) {
    fmt::print("  {:24} {:38} target {} {:<6} {}\n", label, text,
               least > 0 ? ">=" : "<=", least > 0 ? least : most,
               value >= least && value <= most ? "met" : "MISSED");
  }

  static void ratio(std::string_view label, double a, double b, std::string_view unit, double least,
                    double most) {
    const int digits = unit == "s" ? 4 : 0;
    figure(label, fmt::format("{:<7.3f} = {:.{}f} / {:.{}f} {}", a / b, a, digits, b, digits, unit),
           a / b, least, most);
  }

  void fact(std::string_view text, bool holds) {
    fmt::print("  {}: {}\n", text, holds ? "yes" : "NO");
    all_right &= holds;
  }

  Workshop shop_;
  std::string output_ = shop_.path("out.mlir");
  std::map<std::pair<size_t, Shape>, Input> inputs_;
};

using Section = void (Suite::*)();

int run(const Words& words) {
  const std::vector<std::pair<std::string, Section>> sections = {
      {"peer", &Suite::peer},
      {"scaling", &Suite::scaling},
      {"threads", &Suite::threads},
      {"rules", &Suite::rules},
      {"loops", &Suite::loops},
      {"small", &Suite::small},
      {"interpreter", &Suite::interpreter},
      {"mapper", &Suite::mapper}};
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
