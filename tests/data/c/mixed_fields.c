// A struct with fields of three sizes and padding, given as its bytes.
struct sample { unsigned char gain; short offset; int value; };
int kernel(unsigned char *raw, int n) {
  struct sample *s = (struct sample *)raw;
  int sum = 0;
  for (int i = 0; i < n; i++) {
    sum += s[i].gain * s[i].offset;
    s[i].value = sum;
  }
  return sum;
}
