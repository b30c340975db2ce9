// The rules of patterns/llvm.rules are the meaning of LLVM's ops, so LLVM itself judges them: one
// kernel applies every op to edge values, and is run natively too.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <limits>
#include <set>

#include "dsl/load.h"
#include "engine/rewrite/rewrite.h"
#include "frontend/input.h"
#include "frontend/native.h"
#include "tests/frontend/scratch.h"

using namespace graft;
using namespace graft::test;

namespace {

using Words = std::initializer_list<const char*>;

/// A kernel of straight code, which reads %a, %b and %c of each type and keeps all its results.
class Kernel {
 public:
  Kernel() {
    for (const unsigned width : kWidths) add_integers(width);
    add_floats("float", "f32", 32);
    add_floats("double", "f64", 64);
    const std::string start = emit("ptrtoint i64* %in to i64");
    keep("i64", emit(fmt::format("sub i64 {}, {}",
                                 emit(fmt::format("ptrtoint i64* {} to i64",
                                                  emit("getelementptr i64, i64* %in, i64 3"))),
                                 start)));
  }

  std::string text() const {
    std::string all =
        "define void @kernel(i64* %in, i64* %out, double* %floats) {\n" + body_ + "ret void\n}\n";
    for (const std::string& declaration : declarations_) all += declaration;
    return all;
  }

  /// For each type three operands, which go through all pairs of edge values as `turn` rises.
  Arguments arguments(size_t turn) const {
    std::vector<int64_t> in;
    const auto add = [&](const std::vector<uint64_t>& edges) {
      for (const size_t index : {turn, turn / kEdges, turn + turn / kEdges}) {
        in.push_back(static_cast<int64_t>(edges.at(index % kEdges)));
      }
    };
    for (const unsigned width : kWidths) {
      const uint64_t sign = uint64_t{1} << (width - 1);
      add({0, 1, 2, UINT64_MAX, UINT64_MAX - 1, sign, sign - 1, sign + 1, uint64_t{1} << width / 2,
           width - 1, 0x9e3779b97f4a7c15});
    }
    add(float_edges<float, uint32_t>());
    add(float_edges<double, uint64_t>());
    return {Argument::integers(in), Argument::integers(std::vector<int64_t>(integers_)),
            Argument::integers(std::vector<int64_t>(floats_))};
  }

  static constexpr size_t kEdges = 11;

 private:
  static constexpr unsigned kWidths[] = {1, 2, 3, 4, 8, 13, 16, 24, 32, 48, 64};

  template <typename Float, typename Bits>
  static std::vector<uint64_t> float_edges() {
    using Limits = std::numeric_limits<Float>;
    std::vector<uint64_t> edges;
    for (const Float value : {Float(0), -Float(0), Float(1.5), Float(-2.5), Float(3e9),
                              Limits::denorm_min(), Limits::max(), Limits::infinity(),
                              -Limits::infinity(), Limits::quiet_NaN(), -Limits::quiet_NaN()}) {
      edges.push_back(std::bit_cast<Bits>(value));
    }
    return edges;
  }

  std::string emit(const std::string& instruction) {
    std::string name = fmt::format("%v{}", names_++);
    body_ += fmt::format("{} = {}\n", name, instruction);
    return name;
  }
  std::string resized(const char* how, const std::string& from, const std::string& value,
                      const std::string& to) {
    return from == to ? value : emit(fmt::format("{} {} {} to {}", how, from, value, to));
  }
  std::string input(const std::string& type) {
    const std::string cell = emit(fmt::format("getelementptr i64, i64* %in, i64 {}", inputs_++));
    return resized("trunc", "i64", emit("load i64, i64* " + cell), type);
  }
  void keep(const std::string& type, const std::string& value) {
    const bool is_float = type[0] != 'i';
    const std::string wide = is_float ? "double" : "i64";
    const std::string whole = resized(is_float ? "fpext" : "zext", type, value, wide);
    const std::string cell =
        emit(fmt::format("getelementptr {0}, {0}* {1}, i64 {2}", wide,
                         is_float ? "%floats" : "%out", is_float ? floats_++ : integers_++));
    body_ += fmt::format("store {0} {1}, {0}* {2}\n", wide, whole, cell);
  }
  std::string call(const std::string& result, const std::string& name, const std::string& type,
                   const std::vector<std::string>& operands) {
    std::string types;
    std::string passed;
    for (const std::string& operand : operands) {
      const std::string own =
          fmt::format("{}{}", types.empty() ? "" : ", ", operand == "false" ? "i1" : type);
      types += own;
      passed += fmt::format("{} {}", own, operand);
    }
    declarations_.insert(fmt::format("declare {} @llvm.{}({})\n", result, name, types));
    return emit(fmt::format("call {} @llvm.{}({})", result, name, passed));
  }

  void add_integers(unsigned width) {
    const std::string t = fmt::format("i{}", width);
    const std::string a = input(t);
    const std::string b = input(t);
    const std::string c = input(t);
    const auto binary = [&](std::string_view op, const std::string& x, const std::string& y) {
      return emit(fmt::format("{} {} {}, {}", op, t, x, y));
    };
    const auto choice = [&](const std::string& test, const std::string& x, const std::string& y) {
      return emit(fmt::format("select i1 {0}, {1} {2}, {1} {3}", test, t, x, y));
    };
    const auto intrinsics = [&](Words names, const std::vector<std::string>& operands) {
      for (const char* name : names) keep(t, call(t, fmt::format("{}.{}", name, t), t, operands));
    };
    for (const char* op : {"add", "sub", "mul", "and", "or", "xor"}) keep(t, binary(op, a, b));
    keep(t, binary("xor", a, "-1"));
    for (const char* test : {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"}) {
      keep("i1", binary(fmt::format("icmp {}", test), a, b));
    }
    keep("i64", resized("sext", t, a, "i64"));
    for (const char* to : {"float", "double"}) {
      for (const char* how : {"sitofp", "uitofp"}) keep(to, resized(how, t, a, to));
    }
    intrinsics({"smax", "smin", "umax", "umin"}, {a, b});
    intrinsics({"fshl", "fshr"}, {a, b, c});
    intrinsics({"ctpop", "bitreverse"}, {a});
    intrinsics({"abs", "ctlz", "cttz"}, {a, "false"});
    if (width % 16 == 0) intrinsics({"bswap"}, {a});
    if (width == 1) return;
    intrinsics({"fshl"}, {a, b, "1"});
    for (const auto& [test, count] :
         {std::pair("ult", "2"), {"ugt", "1"}, {"eq", "1"}, {"ne", "1"}}) {
      keep("i1", binary(fmt::format("icmp {}", test), call(t, "ctpop." + t, t, {a}), count));
    }
    intrinsics({"uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"}, {a, b});
    for (const char* op : {"sadd", "uadd", "ssub", "usub", "smul", "umul"}) {
      const std::string pair = fmt::format("{{{}, i1}}", t);
      const std::string both = call(pair, fmt::format("{}.with.overflow.{}", op, t), t, {a, b});
      keep(t, emit(fmt::format("extractvalue {} {}, 0", pair, both)));
      keep("i1", emit(fmt::format("extractvalue {} {}, 1", pair, both)));
    }
    // LLVM defines no shift by the width or more, no division by 0, and not all by -1.
    const std::string count = binary("urem", b, std::to_string(width));
    for (const char* op : {"shl", "ashr", "lshr"}) keep(t, binary(op, a, count));
    const std::string divisor = choice(binary("icmp ult", binary("add", b, "1"), "2"), "1", b);
    for (const char* op : {"sdiv", "udiv", "srem", "urem"}) keep(t, binary(op, a, divisor));
  }

  void add_floats(const std::string& t, const std::string& suffix, unsigned width) {
    const std::string bits = fmt::format("i{}", width);
    const std::string a = resized("bitcast", bits, input(bits), t);
    const std::string b = resized("bitcast", bits, input(bits), t);
    const std::string c = resized("bitcast", bits, input(bits), t);
    const auto binary = [&](std::string_view op, const std::string& x, const std::string& y) {
      return emit(fmt::format("{} {} {}, {}", op, t, x, y));
    };
    const auto intrinsic = [&](const char* name, const std::vector<std::string>& operands) {
      return call(t, fmt::format("{}.{}", name, suffix), t, operands);
    };
    for (const char* op : {"fadd", "fsub", "fmul", "fdiv"}) keep(t, binary(op, a, b));
    keep(t, intrinsic("fmuladd", {a, b, c}));
    for (const char* test : {"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge",
                             "ult", "ule", "une", "uno"}) {
      keep("i1", binary(fmt::format("fcmp {}", test), a, b));
    }
    // These keep every bit of a NaN.
    for (const std::string& value : {emit(fmt::format("fneg {} {}", t, a)), intrinsic("fabs", {a}),
                                     intrinsic("copysign", {a, b})}) {
      keep(bits, resized("bitcast", t, value, bits));
    }
    // Of two zeros either may be the result, and the sum hides which.
    for (const char* name : {"maxnum", "minnum", "maximum", "minimum"})
      keep(t, binary("fadd", intrinsic(name, {a, b}), "0.0"));
    keep("float", resized("fptrunc", t, a, "float"));
    const std::string size = intrinsic("fabs", {a});
    const std::string fits = binary("fcmp olt", size, "4294967296.0");
    for (const auto& [how, value, to] :
         {std::tuple("fptosi", a, "i64"), std::tuple("fptoui", size, "i32")}) {
      keep(to, resized(how, t, emit(fmt::format("select i1 {0}, {1} {2}, {1} 0.0", fits, t, value)),
                       to));
    }
  }

  std::string body_;
  std::set<std::string> declarations_;
  size_t names_ = 0;
  size_t inputs_ = 0;
  size_t integers_ = 0;
  size_t floats_ = 0;
};

}  // namespace

TEST_CASE_FIXTURE(Scratch, "the llvm rules agree with LLVM on edge values") {
  const Kernel kernel;
  const std::string path = write("all.ll", kernel.text());
  const RuleSet rules = load_rules(std::vector<std::string>{"llvm"});
  Function function = frontend::import_sources(path, {.ops = rules.ops});
  std::set<std::string> fired;
  for (const auto& each : rewrite(function.graph, rules).fired) fired.insert(each.rule->name);
  for (const auto& phase : rules.phases) {
    for (const auto& rule : phase.rules) CHECK_MESSAGE(fired.contains(rule->name), rule->name);
  }
  std::vector<Run> runs;
  for (size_t turn = 0; turn < Kernel::kEdges * Kernel::kEdges; ++turn)
    runs.push_back({kernel.arguments(turn)});
  const Reference reference = expect_results(function, runs);
  CHECK(reference.why_not_native == "");
  CHECK(reference.native_runs == runs.size());
}

TEST_CASE_FIXTURE(Scratch, "maximum passes a NaN on, and ranks the zeros") {
  const Graph graph = load("a.mlir", R"(llvm.func @f(%a: f32, %b: f32) -> f32 {
    %high = llvm.intr.maximum(%a, %b) : (f32, f32) -> f32
    %low = llvm.intr.minimum(%a, %b) : (f32, f32) -> f32
    %r = llvm.fsub %low, %high : f32
    llvm.return %r : f32 })");
  CHECK(answer(graph, "[1, 3]") == "-2.0");
  CHECK(answer(graph, "[0.0, -0.0]") == "-0.0");
  CHECK(answer(graph, "[1, NaN]") == "NaN");
}

TEST_CASE_FIXTURE(Scratch, "is.fpclass is true for just the classes of its mask") {
  // One float of each class, in the order of the mask's bits.
  const std::vector<int64_t> members = {0x7f800001, 0xffc00000, 0xff800000, 0x80800000, 0x807fffff,
                                        0x80000000, 0,          1,          0x7f7fffff, 0x7f800000};
  std::string kernel = "define void @f(i32 %bits, ptr %out) {\n%x = bitcast i32 %bits to float\n";
  std::vector<unsigned> masks;
  for (unsigned mask = 0; mask < 1024; mask += 31) {
    kernel += fmt::format(R"(%is{0} = call i1 @llvm.is.fpclass.f32(float %x, i32 {1})
      %word{0} = zext i1 %is{0} to i32
      %cell{0} = getelementptr i32, ptr %out, i64 {0}
      store i32 %word{0}, ptr %cell{0}
      )",
                          masks.size(), mask);
    masks.push_back(mask);
  }
  const Graph graph =
      load("a.ll", kernel + "ret void\n}\ndeclare i1 @llvm.is.fpclass.f32(float, i32)");
  for (size_t bit = 0; bit < members.size(); ++bit) {
    const Outcome outcome = run(
        graph, nullptr,
        {Argument::integer(members[bit]), Argument::integers(std::vector<int64_t>(masks.size()))});
    for (size_t i = 0; i < masks.size(); ++i)
      CHECK(outcome.arguments[1].values[i].bits == (masks[i] >> bit & 1));
  }
}
