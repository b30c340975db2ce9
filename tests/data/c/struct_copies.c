// Small structs that are copied whole, which clang does with one wide load and store.
typedef struct { float re, im; } Pair;
typedef struct { short x, y, z, w; } Quad;
void kernel(Pair *a, Pair *b, Quad *quads, Quad *best, int n) {
  for (int i = 0; i < n; i++) {
    if (a[i].re > 0) {
      Pair kept = a[i];
      a[i] = b[n - 1 - i];
      b[n - 1 - i] = kept;
      *best = quads[i];
      quads[i] = (Quad){1, -2, 3, -4};
    }
  }
}
