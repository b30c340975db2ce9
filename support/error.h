#pragma once

#include <stdexcept>

namespace graft {

/// Bad input or a failed check. The message says what and where: "file:line:column: cause".
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace graft
