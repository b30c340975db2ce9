// The sizes and initial bytes of an LLVM module's globals, read only for those that are used.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "dialect/outline.h"
#include "frontend/draft.h"
#include "frontend/layout.h"

namespace graft::frontend {

/// Of all the globals and locals of a kernel.
inline constexpr uint64_t kMaxOwnedBytes = uint64_t{1} << 26;

/// The bytes of an attribute such as `dense<[1, 2]>`, without the zeros at their end.
std::vector<uint8_t> constant_bytes(mlir::Parser& in, std::string_view value, const Layout& layout);

class Globals {
 public:
  Globals(mlir::Parser& in, const mlir::Outline& outline, Layouts& layouts);

  struct Result {
    OwnedArray array;
    std::string refusal;             // why graft cannot hold it; empty if it can
    const Layout* layout = nullptr;  // none for a string
  };

  Result read(const std::string& symbol);

 private:
  struct Declaration {
    bool is_constant = false;
    std::string_view type;
    std::string_view value;
    mlir::Scanner::Mark region{};  // of the ops that build the value, if there are any
  };

  void read_custom();
  void read_generic();
  void find_constructed(const mlir::Outline& outline);

  mlir::Parser& in_;
  Layouts& layouts_;
  std::unordered_map<std::string, Declaration> declarations_;
  std::unordered_set<std::string> constructed_;  // what the code that runs before main can reach
};

}  // namespace graft::frontend
