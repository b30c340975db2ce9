// The bits of floats, and their extremes and signs as doubles.
#include <math.h>
#include <string.h>
long kernel(float *x, double *y, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++) {
    float square = x[i] * x[i];
    int bits;
    memcpy(&bits, &square, sizeof bits);
    y[i] = copysign(fmax(y[i], 1), x[i]);
    sum += bits % 1000;
  }
  return sum;
}
