// As smooth.c, but the last difference is used twice.
int smooth_error(const int *samples, int gain, int n) {
  int state = 0, error = 0;
  for (int i = 0; i < n; i++) {
    error = samples[i] - state;
    state = error * gain;
  }
  return state + error;
}
