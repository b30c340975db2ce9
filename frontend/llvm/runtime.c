// The functions of the C library that a kernel may call although no array has a unit for them.
// They are linked and inlined like the user's own, and have few branches, as those cost slots.
#include <stddef.h>
#include <stdint.h>

#define OWN(name) graft_runtime_##name

int OWN(abs)(int x) { return __builtin_abs(x); }
long OWN(labs)(long x) { return __builtin_labs(x); }
long long OWN(llabs)(long long x) { return __builtin_llabs(x); }
void* OWN(memset)(void* to, int byte, size_t n) { return __builtin_memset(to, byte, n); }
void* OWN(memcpy)(void* to, const void* from, size_t n) { return __builtin_memcpy(to, from, n); }
void* OWN(memmove)(void* to, const void* from, size_t n) { return __builtin_memmove(to, from, n); }

int OWN(memcmp)(const unsigned char* a, const unsigned char* b, size_t n) {
  for (size_t i = 0; i < n; i++) {
    if (a[i] != b[i]) return a[i] - b[i];
  }
  return 0;
}
int OWN(bcmp)(const void* a, const void* b, size_t n) { return OWN(memcmp)(a, b, n); }

static int clamp(int n, int low, int high) { return n < low ? low : n > high ? high : n; }

// Float and Bits are the two readings of one word, F is the suffix of the functions, DIGITS the
// number of stored bits of the fraction, and BIAS that of the exponent.
#define FOR_FLOATS(Float, Bits, F, DIGITS, BIAS, COMPLEX_PRODUCT)                               \
  Float OWN(fabs##F)(Float x) { return __builtin_fabs##F(x); }                                  \
  Float OWN(fmax##F)(Float a, Float b) { return __builtin_fmax##F(a, b); }                      \
  Float OWN(fmin##F)(Float a, Float b) { return __builtin_fmin##F(a, b); }                      \
  Float OWN(copysign##F)(Float a, Float b) { return __builtin_copysign##F(a, b); }              \
  Float OWN(roundeven##F)(Float x) { return __builtin_rint##F(x); }                             \
  long OWN(lround##F)(Float x) { return (long)__builtin_round##F(x); }                          \
  long OWN(lrint##F)(Float x) { return (long)__builtin_rint##F(x); }                            \
  long long OWN(llround##F)(Float x) { return OWN(lround##F)(x); }                              \
  long long OWN(llrint##F)(Float x) { return OWN(lrint##F)(x); }                                \
                                                                                                \
  static Bits bits_of##F(Float x) { return __builtin_bit_cast(Bits, x); }                       \
  static Float of_bits##F(Bits bits) { return __builtin_bit_cast(Float, bits); }                \
  static Float two_to##F(int n) { return of_bits##F((Bits)(n + BIAS) << DIGITS); }              \
  static int exponent##F(Float x) { return (int)(bits_of##F(x) >> DIGITS) & (2 * BIAS + 1); }   \
                                                                                                \
  /* Three factors reach every result. Going down, the last is the smallest, so that only it */ \
  /* can round a result that is not zero. */                                                    \
  Float OWN(ldexp##F)(Float x, int n) {                                                         \
    n = clamp(n, 3 * (1 - BIAS), 3 * BIAS);                                                     \
    const int last = clamp(n, 1 - BIAS, BIAS);                                                  \
    const int first = (n - last) >> 1;                                                          \
    return x * two_to##F(first) * two_to##F(n - last - first) * two_to##F(last);                \
  }                                                                                             \
  Float OWN(scalbn##F)(Float x, int n) { return OWN(ldexp##F)(x, n); }                          \
                                                                                                \
  Float OWN(frexp##F)(Float x, int* power) {                                                    \
    const int scale = exponent##F(x) == 0 ? DIGITS : 0;                                         \
    const Float normal = x * two_to##F(scale);                                                  \
    const int biased = exponent##F(normal);                                                     \
    const _Bool is_plain = (unsigned)(biased - 1) < 2 * BIAS;                                   \
    const int change = is_plain ? biased - (BIAS - 1) : 0;                                      \
    *power = is_plain ? change - scale : 0;                                                     \
    return of_bits##F(bits_of##F(normal) - ((Bits)change << DIGITS));                           \
  }                                                                                             \
                                                                                                \
  Float OWN(modf##F)(Float x, Float * whole) {                                                  \
    const int power = exponent##F(x) - BIAS;                                                    \
    const Bits fraction =                                                                       \
        power < 0 ? (Bits)-1 >> 1 : (((Bits)1 << DIGITS) - 1) >> clamp(power, 0, DIGITS);       \
    *whole = of_bits##F(bits_of##F(x) & ~fraction);                                             \
    return __builtin_copysign##F(x == *whole ? 0 : x - *whole, x);                              \
  }                                                                                             \
                                                                                                \
  /* A part of a factor, as C's Annex G takes it when it looks for an infinite product. */      \
  static Float tamed##F(Float part, _Bool factor_is_infinite) {                                 \
    const Float direction = __builtin_copysign##F(__builtin_isinf(part) ? 1 : 0, part);         \
    return (factor_is_infinite | (part != part)) ? direction : part;                            \
  }                                                                                             \
  _Complex Float OWN(COMPLEX_PRODUCT)(Float a, Float b, Float c, Float d) {                     \
    const Float re = a * c - b * d, im = a * d + b * c;                                         \
    const _Bool left = (_Bool)__builtin_isinf(a) | (_Bool)__builtin_isinf(b);                   \
    const _Bool right = (_Bool)__builtin_isinf(c) | (_Bool)__builtin_isinf(d);                  \
    const _Bool overflows = (_Bool)__builtin_isinf(a * c) | (_Bool)__builtin_isinf(b * d) |     \
                            (_Bool)__builtin_isinf(a * d) | (_Bool)__builtin_isinf(b * c);      \
    const _Bool recovers = (re != re) & (im != im) & (left | right | overflows);                \
    a = tamed##F(a, left), b = tamed##F(b, left);                                               \
    c = tamed##F(c, right), d = tamed##F(d, right);                                             \
    const Float infinity = __builtin_inf##F();                                                  \
    return __builtin_complex(recovers ? infinity * (a * c - b * d) : re,                        \
                             recovers ? infinity * (a * d + b * c) : im);                       \
  }

FOR_FLOATS(float, uint32_t, f, 23, 127, __mulsc3)
FOR_FLOATS(double, uint64_t, , 52, 1023, __muldc3)
