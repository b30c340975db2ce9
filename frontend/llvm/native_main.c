// The fixed part of the native program. harness.cpp adds the kernel, and the calls of the rest.
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "image.h"

enum { kSeconds = 5, kStackBytes = 100 << 20, kGraftSocket = 3 };

static void* slot(enum ImageSlot which) { return (void*)(kImageAddress + which * kSlotBytes); }

void graft_undefined_if(_Bool happens) { *(uint8_t*)slot(kUndefinedSlot) |= happens; }

void graft_branch(void) {
  if (--*(uint64_t*)slot(kFuelSlot) == 0) _exit(1);
}

void graft_fill(void* local, uint64_t size) { memset(local, *(uint8_t*)slot(kFillSlot), size); }

// The words are the number of an op and its operands. The result replaces the first.
void graft_ask(uint64_t* words, uint64_t size) {
  if (write(kGraftSocket, words, size) < 0 || read(kGraftSocket, words, 8) != 8) _exit(1);
}

void graft_call_kernel(void);

static void limit(int what, rlim_t value) { setrlimit(what, &(struct rlimit){value, value}); }

int main(void) {
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_CPU, kSeconds);
  limit(RLIMIT_STACK, kStackBytes);
  const off_t size = lseek(STDIN_FILENO, 0, SEEK_END);
  void* image =
      mmap(slot(0), size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, STDIN_FILENO, 0);
  if (image == MAP_FAILED) return 1;
  graft_call_kernel();
  return write(STDOUT_FILENO, image, size) != size;
}
