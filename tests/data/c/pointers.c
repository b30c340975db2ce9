// Pointers that move, are compared and are subtracted.
long kernel(short *text, long n, short key) {
  short *low = text, *high = text + n - 1, *found = 0;
  for (; low < high; low++, high--) {
    short kept = *low;
    *low = *high;
    *high = kept;
    if (kept > key) found = high;
  }
  return found ? found - text : -1;
}
