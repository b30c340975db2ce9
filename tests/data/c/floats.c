// Conversions and the float functions that have ops. a * b + c must round twice.
#include <math.h>
double kernel(float *x, int *k, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    float v = x[i] * 1.1f + 0.3f;
    sum += fabs(v) / 3 - fmaxf(v, 1) + fminf(-v, (unsigned)k[i]) + copysignf(k[i], v);
    k[i] = (int)(v * 10) + (unsigned)fabsf(v) + (v != v) + (v <= 2);
    x[i] = (float)sum;
  }
  return sum;
}
