// Gives a fuzzer each file, whole and cut short. A finding aborts, or leaves as an exception.
#include <cstdint>
#include <span>
#include <string>

#include "support/source.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int count, char** paths) {
  for (const char* path : std::span(paths, static_cast<size_t>(count)).subspan(1)) {
    const std::string text = graft::read_bytes(path).value();
    for (const size_t size : {text.size(), text.size() / 2})
      LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(text.data()), size);
  }
  return count > 1 ? 0 : 1;
}
