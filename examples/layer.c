// A fully connected layer of signed bytes.
void layer(const signed char *restrict in, const signed char *restrict weights, int *restrict out) {
  for (int o = 0; o < 32; o++) {
    int sum = 0;
    for (int i = 0; i < 64; i++) sum += in[i] * weights[o * 64 + i];
    out[o] = sum;
  }
}
