// Any text is refused with a message, or else is parsed, checked and compiled to rules.
#include <cstdint>

#include "dsl/load.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string text(data, data + size);
  // Only a shipped set may be imported. A path would open whichever file the fuzzer happens to
  // name.
  for (size_t at = 0; (at = text.find("import", at)) != std::string::npos; ++at) {
    const std::string_view rest = std::string_view(text).substr(at + 6);
    if (rest.size() < 2 || rest[0] != ' ' || rest[1] < 'a' || rest[1] > 'z') return 0;
  }
  try {
    graft::parse_rules({"input", std::move(text)});
  } catch (const graft::Error&) {
    return 0;
  }
  return 0;
}
