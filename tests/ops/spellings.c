/* Each function is one idiom, and its name begins with that of the unit in idiom_units.rules. */
#include <stdint.h>

int smin_1(int a, int b) { return a < b ? a : b; }
int smin_2(int a, int b) { return a >= b ? b : a; }
int smin_3(int a, int b) { if (a <= b) return a; return b; }
int smin_4(int a, int b) { return b ^ ((a ^ b) & -(a < b)); }
int smin_5(int a, int b) { return a > 254 ? 255 : a; }
int smax_1(int a, int b) { return a < b ? b : a; }
int smax_2(int a, int b) { return a >= b ? a : b; }
int smax_3(int a, int b) { return a & ~(a >> 31); }
unsigned umin_1(unsigned a, unsigned b) { return a > b ? b : a; }
unsigned umin_2(unsigned a, unsigned b) { return a >= 16 ? 16 : a; }
unsigned umax_1(unsigned a, unsigned b) { return a <= b ? b : a; }
unsigned umax_2(unsigned a, unsigned b) { return a == 0 ? 1 : a; }
float least_1(float a, float b) { return a < b ? a : b; }
float most_1(float a, float b) { return b < a ? a : b; }
int magnitude_1(int a, int b) { return a < 0 ? -a : a; }
int magnitude_2(int a, int b) { int m = a >> 31; return (a + m) ^ m; }
unsigned udistance_1(unsigned a, unsigned b) { return a > b ? a - b : b - a; }
int sdistance_1(int a, int b) { return a < b ? (unsigned)b - a : (unsigned)a - b; }
int clamp_1(int a, int b) { return a < 0 ? 0 : a > 255 ? 255 : a; }
int clamp_2(int a, int b) { if (a > 127) a = 127; if (a < -128) a = -128; return a; }
int clamp_3(int a, int b) { if (a > 255) return 255; if (a < 0) return 0; return a; }
unsigned uadd_1(unsigned a, unsigned b) { unsigned s = a + b; return s < a ? ~0u : s; }
uint8_t uadd_2(uint8_t a, uint8_t b) { int s = a + b; return s > 255 ? 255 : s; }
unsigned usub_1(unsigned a, unsigned b) { return a >= b ? a - b : 0; }
short sadd_1(short a, short b) { int s = a + b; return s > 32767 ? 32767 : s < -32768 ? -32768 : s; }
short ssub_1(short a, short b) { int s = a - b; return s > 32767 ? 32767 : s < -32768 ? -32768 : s; }
unsigned rol_1(unsigned a, unsigned n) { return a << n | a >> (32 - n); }
unsigned rol_2(unsigned a, unsigned n) { return a << (n & 31) | a >> (-n & 31); }
unsigned rol_3(unsigned a, unsigned n) { return a << 5 | a >> 27; }
uint64_t rol_4(uint64_t a, int n) { return a << n | a >> (64 - n); }
unsigned ror_1(unsigned a, unsigned n) { return a >> (n & 31) | a << (-n & 31); }
