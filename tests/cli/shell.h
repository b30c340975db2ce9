// Runs the real program as a user would: from bash, in an empty folder.
#pragma once

#include <string>

#include "tests/support/fixtures.h"

namespace graft::test {

struct Reply {
  int code = 0;
  std::string out;
  std::string err;

  /// Whether the command exited with `wanted` and named `cause` on stderr.
  bool failed(int wanted, std::string_view cause) const;
  /// The text after "key": in the JSON on stdout.
  std::string json(const std::string& key) const;
};

/// In its commands `graft` is the built program, and $CASES, $FORMS, $ARCH, $RULES and $ROOT name
/// the test data and the source tree.
class Shell {
 public:
  Shell();
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell();

  Reply operator()(const std::string& commands) const;
  void write(const std::string& name, std::string_view text) const;

 private:
  std::string folder_;
};

}  // namespace graft::test
