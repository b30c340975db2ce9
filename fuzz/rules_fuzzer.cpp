// Any text is refused with a message, or else is parsed, checked and compiled to rules.
#include <cstdint>

#include "dsl/load.h"
#include "engine/support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string text(data, data + size);
  // An import would open whichever file the fuzzer happens to name.
  if (text.find("import") != std::string::npos) return 0;
  try {
    graft::parse_rules({"input", std::move(text)});
  } catch (const graft::Error&) {
    return 0;
  }
  return 0;
}
