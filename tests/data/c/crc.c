// Bits of unsigned words: shifts, rotations, division and comparison.
int kernel(unsigned char *data, int n) {
  unsigned crc = 0xffffffff;
  for (int i = 0; i < n; i++) {
    crc ^= data[i];
    crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
    crc = crc << 5 | crc >> 27;
    if (crc > 0x90000000) crc /= 7;
  }
  return (int)crc;
}
