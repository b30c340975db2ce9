// A loop that has a closed form, which would need 65 bits.
long kernel(long n) {
  long sum = 0;
  for (long i = 0; i < n; i++) sum += i;
  return sum;
}
