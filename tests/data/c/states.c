// A switch with shared, negative and falling cases.
int kernel(int *code, int n) {
  int x = 1;
  for (int i = 0; i < n; i++) {
    switch (code[i]) {
      case -2: x = -x; break;
      case 0: case 3: x += 5;  // falls through
      case 1: x *= 3; break;
      case 4: continue;
      default: code[i] = x;
    }
    x ^= i;
  }
  return x;
}
