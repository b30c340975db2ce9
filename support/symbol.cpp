#include "support/symbol.h"

#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>

namespace graft {
namespace {

struct SymbolTable {
  std::mutex mutex;
  std::deque<std::string> texts{""};
  std::unordered_map<std::string_view, uint32_t> ids{{"", 0}};
};

SymbolTable& table() {
  static SymbolTable instance;
  return instance;
}

}  // namespace

Symbol::Symbol(std::string_view text) {
  SymbolTable& symbols = table();
  const std::lock_guard lock(symbols.mutex);
  if (const auto found = symbols.ids.find(text); found != symbols.ids.end()) {
    id_ = found->second;
    return;
  }
  id_ = static_cast<uint32_t>(symbols.texts.size());
  symbols.ids.emplace(symbols.texts.emplace_back(text), id_);
}

std::string_view Symbol::text() const {
  SymbolTable& symbols = table();
  const std::lock_guard lock(symbols.mutex);
  return symbols.texts[id_];
}

}  // namespace graft
