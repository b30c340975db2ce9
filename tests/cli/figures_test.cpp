// The II and the cycles of kernels on each shipped array. After a change that is meant, review
// what `GRAFT_UPDATE=1 build/tests/test_cli -tc='*figures*'` writes.
#include <doctest/doctest.h>

#include "tests/cli/shell.h"
#include "tests/support/fixtures.h"

namespace graft::test {

TEST_CASE("the figures of the test kernels stay as they are recorded") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  MESSAGE("skipped: the figures are those of every build, and a sanitizer takes long over them");
#else
  const Shell shell;
  std::string table;
  for (const std::string array : {"", "plain", "zeonica", "staged", "spatial", "edge", "edge8"}) {
    // Arrays with a sequencer take longer, and get fewer kernels.
    const std::string kernels = array.empty() || array == "plain"
                                    ? "*/rotated.cfg.mlir"
                                    : "fir/rotated.cfg.mlir histogram/rotated.cfg.mlir "
                                      "relu/rotated.cfg.mlir triangular/rotated.cfg.mlir";
    const Reply reply =
        shell("cd $CASES && graft sweep " + kernels + " --check runs.json --csv --no-header" +
              (array.empty() ? "" : " --arch " + array) + " | cut -d, -f1,3,5,6,9");
    table += reply.out;
  }
#if _GLIBCXX_RELEASE == 12
  check_golden(data_path("figures.csv"), table);
#else
  // Another compiler and library can break a tie the other way, which moves a cycle or two.
  shell.write("figures.csv", table);
  CHECK(shell("cut -d, -f1-4 figures.csv").out == shell("cut -d, -f1-4 $CASES/../figures.csv").out);
#endif
#endif
}

}  // namespace graft::test
