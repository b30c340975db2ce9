// C as libraries have it. The natively compiled source judges the results.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "frontend/native.h"
#include "support/random.h"
#include "tests/frontend/scratch.h"

using namespace graft;
using namespace graft::test;

namespace {

struct Library : Scratch {
  /// Throws if the graph and the native code differ on these runs, or else on made-up ones.
  Graph confirmed(const std::string& source, std::vector<Run> runs = {},
                  const InputOptions& options = {}) const {
    const Function function = load_input(write("a.c", source), options).functions.at(0);
    const size_t given = runs.size();
    const Reference reference = expect_results(function, runs);
    CHECK_MESSAGE(reference.native_runs >= std::max<size_t>(given, 1), reference.why_not_native);
    return function.graph;
  }
};

size_t carried_addresses(const Graph& graph) {
  return static_cast<size_t>(std::ranges::count_if(graph.nodes, [](const Node& node) {
    return node.op == Op::block_argument && node.type.is_address();
  }));
}

/// The bits of these values, and then room for `results` words for each pair of them.
template <typename Number>
std::vector<Run> on_all_pairs(const std::vector<Number>& values, size_t results) {
  std::vector<int64_t> words;
  for (const Number value : values) {
    words.push_back(std::bit_cast<std::conditional_t<sizeof value == 4, int32_t, int64_t>>(value));
  }
  return {{{Argument::integers(words), Argument::integer(std::ssize(words)),
            Argument::integers(std::vector<int64_t>(results * words.size() * words.size()))}}};
}

template <typename Float>
std::vector<Float> edge_floats() {
  using Limits = std::numeric_limits<Float>;
  return {0,
          -Float(0),
          1,
          Float(-2.75),
          Float(0.3),
          Float(1e7),
          Limits::max(),
          Limits::min(),
          3 * Limits::denorm_min(),
          -Limits::infinity(),
          Limits::quiet_NaN()};
}

}  // namespace

TEST_CASE_FIXTURE(Library, "several sources are linked") {
  const InputOptions options{
      .linked = {write("b.c",
                       "const int scale[2] = {3, 5};\nstatic int own(int x) { return -x; }\n"
                       "int twice(int x) { return own(x) * -2; }"),
                 write("c.ll", "define i32 @next(i32 %x) {\n %y = add i32 %x, 1\n ret i32 %y\n}")}};
  const Graph graph = confirmed(R"(
    extern const int scale[]; int twice(int), next(int);
    static int own(int x) { return x & 1; }
    inline int half(int x) { return x >> 1; }
    int kernel(short x) { return next(twice(half(x))) * scale[own(x)]; })",
                                {}, options);
  CHECK(answer(graph, "[7]") == "35");
  CHECK(contains(refusal("a.c", "int twice(int x) { return x; }", options), "multiply defined"));
  CHECK(contains(refusal("a.c", "", {.linked = {write("b.mlir", "")}}), "b.mlir: only C, C++"));
}

TEST_CASE_FIXTURE(Library, "stepping pointers and falling counts become indices") {
  const Graph graph = confirmed(
      R"(
    typedef struct { unsigned char rows, columns; short *data; } Matrix;
    void kernel(const Matrix *m, int *out, int *end) {
      const short *row = m->data;
      for (unsigned r = m->rows & 7; r > 0; r--) {
        const short *down = m->data;
        unsigned left = (m->columns & 3) + 1;
        do {
          *out++ = *row++ * *down;
          down += m->rows & 7;
        } while (--left);
      }
      for (unsigned long n = m->columns & 3; n--;) *--end = 1;
    })",
      {{parse_arguments(
          {"args", "[[2, 1, [1, 2, 3, 4]], [0, 0, 0, 0, 0], {\"into\": 1, \"at\": 5}]"})}});
  CHECK(carried_addresses(graph) == 0);
}

TEST_CASE_FIXTURE(Library, "random nests of stepping pointers give the native results") {
  Random random(27);
  const auto any = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random.below(choices.size())];
  };
  std::string source =
      "void kernel(unsigned *a, const unsigned short *b, unsigned n, unsigned m) {\n"
      "n &= 3; m &= 3; unsigned *p; const unsigned short *q;\n";
  const auto loop = [&](const std::string& count, const std::string& body) {
    return fmt::format(
        fmt::runtime(
            any({"{{ unsigned k = {}; while (k--) {{ {} }} }}",
                 "{{ unsigned char k = {} + 1; do {{ {} }} while (--k); }}",
                 "for (unsigned long k = {} * 2; k > 1; k -= 2) {{ {} }}",
                 "for (int k = 0; k < (int){}; k++) {{ {} }}",
                 "for (unsigned k = {}; k; k--) {{ {} if (*q % 3 == 0) break; }}",
                 "for (const void *e = q + {}; q < (unsigned short *)e; q++) {{ *p++ += 1; }}"})),
        count, body);
  };
  for (int nest = 0; nest < 24; ++nest) {
    const std::string step = any({"*p++ += *q++;", "*--p ^= *q; q += m;",
                                  "p[1] = *p * 3 + k; p += 2;", "*(k & 1 ? p : a) += *q--;"});
    const std::string inner = loop("m", step);
    source += "p = a + 64; q = b + 64;\n" + loop("n", inner + any({"", "p += m;", "q -= 1;"})) +
              "\n*p += *q;\n";
  }
  std::vector<Run> runs;
  for (int turn = 0; turn < 16; ++turn) {
    std::vector<int64_t> cells(160);
    for (int64_t& cell : cells) cell = static_cast<int64_t>(random.below(1000));
    runs.push_back({{Argument::integers(cells), Argument::integers(cells), Argument::integer(turn),
                     Argument::integer(turn / 4)}});
  }
  confirmed(source + "}", runs);
}

TEST_CASE_FIXTURE(Library, "a store through a chosen pointer is one store for each array") {
  const Graph graph = confirmed(R"(void kernel(int *a, int *b, int n) {
    for (int i = 0; i < n; i++) (a[i] > 0 ? a : b)[i] = i; })");
  CHECK(std::ranges::count(graph.nodes, Op::store, &Node::op) == 2);
}

TEST_CASE_FIXTURE(Library, "a `void *` in a struct leads to what the kernel uses it as") {
  const Graph graph = confirmed(R"(struct context { void *buffer; int *sums; };
    void kernel(struct context *c, int i) { c->sums[i & 3] = ((short *)c->buffer)[i & 1]; })");
  CHECK(graph.pointees.at(0) == "16: 0 *2, 8 *1; 4: 0 i32; 2: 0 i16");
  CHECK(std::ranges::count(graph.nodes, Op::gep_typed, &Node::op) == 0);
}

TEST_CASE_FIXTURE(Library, "null is zero bits, and a constant may hold addresses") {
  const Graph graph = confirmed(R"(
    static const char *const names[] = {"ab", 0, "cde", "f"};
    int kernel(int *a) {
      int *first[4] = {0}, kinds = 0;
      for (int i = 0; i < 4; i++)
        if (!first[a[i] & 3]) first[a[i] & 3] = &a[i], kinds++;
      return names[kinds & 3] ? names[kinds & 3][0] : -1;
    })");
  CHECK(answer(graph, "[[1, 5, 2, 1]]") == "99");
  CHECK(answer(graph, "[[0, 4, 8, 0]]") == "-1");
}

TEST_CASE_FIXTURE(Library, "ldexp, frexp, modf and complex products are exact on edge values") {
  const std::string source = R"(
    #include <complex.h>
    #include <math.h>
    static Bits bits(Float x) { return x != x ? 1 : __builtin_bit_cast(Bits, x); }
    void kernel(const Bits *in, int n, Bits *out) {
      static const int powers[] = {0, 1, -1, -2, 150, -150, 277, -1075, 2098, -2098, -2147483647 - 1};
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
          Float x = __builtin_bit_cast(Float, in[i]), y = __builtin_bit_cast(Float, in[j]), whole;
          int power;
          *out++ = bits(F(ldexp)(x, powers[j]));
          *out++ = bits(F(frexp)(x, &power));
          *out++ = power;
          *out++ = bits(F(modf)(x, &whole));
          *out++ = bits(whole);
          Float complex z = __builtin_complex(x, y) * __builtin_complex(y, __builtin_bit_cast(Float, in[(i + j) % n]));
          *out++ = bits(__real__ z);
          *out++ = bits(__imag__ z);
        }
    })";
  confirmed(source, on_all_pairs(edge_floats<float>(), 7),
            {.defines = {"Float=float", "Bits=int", "F(name)=name##f"}});
  confirmed(source, on_all_pairs(edge_floats<double>(), 7),
            {.defines = {"Float=double", "Bits=long", "F(name)=name"}});
}

TEST_CASE_FIXTURE(Library, "integers of 128 bits give the native results on edge values") {
  confirmed(R"(
    typedef unsigned __int128 Wide;
    void kernel(const unsigned long *in, int n, long *out) {
      Wide sum = 0;
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
          unsigned long a = in[i], b = in[j];
          Wide x = (Wide)a << 64 | b, y = (Wide)b * a;
          __int128 wide;
          long narrow;
          sum += x - y;
          *out++ = y >> 64;
          *out++ = (__int128)(long)a * (long)b >> 62;
          *out++ = (sum * x << (b & 127)) >> 64;
          *out++ = (__int128)x >> (a & 127);
          *out++ = (x < y) + 2 * ((__int128)x >= (__int128)sum) + 4 * (x == y);
          *out++ = __builtin_mul_overflow(a, (long)b, &narrow) + 2 * __builtin_mul_overflow((__int128)x, (__int128)(long)b, &wide) +
                   4 * __builtin_sub_overflow(a, b, &narrow);
        }
    })",
            on_all_pairs<int64_t>(
                {0, 1, -1, 63, 64, 129, INT64_MIN, INT64_MAX, 0xffffffff, 0x123456789abcdef}, 6));
  CHECK(refusal("a.c", "long f(long a, long b) {\n return ((__int128)a << 64) / b; }") ==
        "a.c:2: graft cannot compile sdiv of i128");
}

TEST_CASE_FIXTURE(Library, "memcmp and tail recursion are loops") {
  const Graph graph = confirmed(R"(
    #include <string.h>
    static unsigned gcd(unsigned a, unsigned b) { return b ? gcd(b, a % b) : a; }
    int kernel(const char *s, const char *t, unsigned n) {
      return memcmp(s, t, n & 7) < 0 ? -1 : memcmp(s, t, 2) == 0 ? gcd(n, 12) : 0;
    })");
  CHECK(answer(graph, "[[1, 2], [1, -3], 2]") == "-1");
  CHECK(answer(graph, "[[1, 2], [1, 2], 18]") == "6");
}

TEST_CASE_FIXTURE(Library, "a path that cannot return is a fault of the run") {
  const Graph graph = load("a.c", R"(#include <assert.h>
    #include <stdio.h>
    #include <stdlib.h>
    int kernel(int x, int *seen) {
      if (x == 1) { fprintf(stderr, "bad\n"); exit(2); }
      if (x == 2) for (;;) ++*seen;
      assert(x != 3);
      if (x == 4) abort();
      return x;
    })");
  CHECK(answer(graph, "[5, [0]]") == "5");
  for (const char* arguments : {"[1, [0]]", "[2, [0]]", "[3, [0]]", "[4, [0]]"}) {
    CHECK(contains(error_of([&] { answer(graph, arguments); }), "the source stops here"));
  }
  CHECK(refusal("a.c", "void f(int *a) { for (;;) ++*a; }") == "a.c:1: f never returns");
}

TEST_CASE_FIXTURE(Library, "a buffer that a loop allocates may be used, but not kept") {
  const std::string start =
      "int f(int n) { int *last = &n, sum = 0; for (int i = 0; i < n; i++) {\n"
      "int *fresh = __builtin_alloca(8); fresh[i & 1] = i; sum += fresh[n & 0 | i & 1];";
  CHECK(answer(load("a.c", start + "} return sum; }"), "[4]") == "6");
  CHECK(refusal("a.c", start + "sum += *last; last = fresh; } return sum; }")
            .starts_with("a.c:2: a buffer that is allocated in a loop"));
}
