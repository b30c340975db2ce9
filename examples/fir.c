// One output of a finite impulse response filter: the weighted sum of the last 32 samples.
#define TAPS 32

int fir(const int *samples, const int *weights) {
  int sum = 0;
  for (int i = 0; i < TAPS; i++) sum += samples[i] * weights[i];
  return sum;
}
