// The bit intrinsics, at several widths.
void kernel(int *in, long *out, int n) {
  for (int i = 0; i < n; i++) {
    unsigned x = in[i] | 64, by = in[i];
    unsigned long wide = x * 0x9e3779b97f4a7c15ul;
    long *o = out + 12 * i;
    o[0] = __builtin_popcount(x);
    o[1] = __builtin_popcountl(wide);
    o[2] = __builtin_clz(x);
    o[3] = __builtin_ctzl(wide);
    o[4] = __builtin_bswap16(x);
    o[5] = __builtin_bswap32(x);
    o[6] = __builtin_bswap64(wide);
    o[7] = __builtin_bitreverse32(x);
    o[8] = __builtin_rotateleft32(x, by);
    o[9] = __builtin_rotateright64(wide, by);
    o[10] = __builtin_bitreverse8(x);
    o[11] = __builtin_rotateright16(x, 3);
  }
}
