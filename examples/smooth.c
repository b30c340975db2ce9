// A leaky integrator: each sample moves the state, and the state is then scaled.
int smooth(const int *samples, int gain, int n) {
  int state = 0;
  for (int i = 0; i < n; i++) state = (samples[i] - state) * gain;
  return state;
}
