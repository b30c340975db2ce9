// Clamps, which clang turns into saturating ops, and absolute values.
#include <stdlib.h>
static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
int kernel(short *a, short *b, unsigned char *p, unsigned char *q, int n) {
  int distance = 0;
  for (int i = 0; i < n; i++) {
    short x = a[i], y = b[i];
    unsigned char u = p[i], v = q[i], sum = u + v;
    a[i] = clamp(x + y, -32768, 32767);
    b[i] = clamp(x - y, -32768, 32767);
    p[i] = sum < u ? 255 : sum;
    q[i] = u > v ? u - v : 0;
    distance += abs(x - y) + __builtin_elementwise_max(x, 9) + __builtin_elementwise_min(y, 9);
    distance += __builtin_elementwise_max((unsigned)x, 9u) ^ __builtin_elementwise_min((unsigned)y, 9u);
  }
  return distance;
}
