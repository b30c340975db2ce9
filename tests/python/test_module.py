"""The module against the program, whose path is in $GRAFT."""

import _thread
import json
import os
import re
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path
from typing import Any

import graft
import numpy
import pandas

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
FIR = EXAMPLES / "fir.c"
WRONG_RULE = "phase p { rule wrong { r = add(x, 1) => r = x } }"


def command(*words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ["GRAFT"], *map(str, words)], capture_output=True, text=True)


def report_of(*words: object) -> Any:
    return json.loads(command(*words, "--json").stdout)


class InEmptyFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def kernel(self, source: str) -> graft.Kernel:
        Path("k.c").write_text(source)
        return graft.compile("k.c")


class Commands(InEmptyFolder):
    def test_compile_gives_the_report_and_the_text_of_the_command(self) -> None:
        runs = EXAMPLES / "fir.runs.json"
        rules = EXAMPLES / "sub_mul.rules"
        kernel = graft.compile(FIR, arch="edge", rules=[rules], check=runs, effort=0.5)
        flags = "--arch", "edge", "--rules", rules, "--check", runs, "--effort", 0.5
        self.assertEqual(kernel.report, report_of("compile", FIR, *flags, "-o", "k.mlir"))
        self.assertEqual(kernel.text, Path("k.mlir").read_text())
        args = [list(range(32)), [3] * 32]
        ran = report_of("run", "k.mlir", "--arch", "edge", "--args", json.dumps(args))
        self.assertEqual(kernel.measure(*args), ran)
        self.assertEqual(graft.run("k.mlir", *args, arch="edge"), ran)
        self.assertEqual(ran["return"], 3 * 31 * 16)

    def test_a_mapping_draws_itself_after_its_files_are_gone(self) -> None:
        Path("mine.yaml").write_text((EXAMPLES / "small.yaml").read_text())
        kernel = graft.compile(FIR, arch="mine.yaml")
        os.remove("mine.yaml")
        self.assertEqual(kernel.html().count('class="tile"'), 6)
        self.assertRegex(kernel._repr_html_(), r'^<iframe [^<]*srcdoc="&lt;!DOCTYPE[^<"]*" style')

    def test_several_sources_are_linked(self) -> None:
        Path("a.c").write_text("int twice(int); int kernel(int x) { return twice(x) + 1; }")
        Path("b.c").write_text("int twice(int x) { return 2 * x; }")
        self.assertEqual(graft.compile(["a.c", Path("b.c")]).run(20), 41)

    def test_rewrite_applies_only_its_rules(self) -> None:
        kernel = graft.rewrite(EXAMPLES / "smooth.c", EXAMPLES / "sub_mul.rules")
        fired = [(rule["rule"], rule["times"]) for rule in kernel.report["rules"]]
        self.assertEqual(fired, [("sub_mul", 1)])
        self.assertEqual(kernel.run([1, 2, 3], 2, 3), 6)

    def test_a_sweep_gives_rows_that_pandas_takes(self) -> None:
        rows = graft.sweep([FIR], vary={"size": ["2x2", "3x3"], "loop_restart": True})
        self.assertEqual(rows.report, report_of("sweep", FIR, "--vary", "size=2x2,3x3",
                                                "--vary", "loop_restart=true"))
        self.assertEqual(list(pandas.DataFrame(rows).status), ["ok", "ok"])
        with self.assertWarnsRegex(graft.GraftWarning, "1 of 1 rows failed"):
            self.assertEqual(graft.sweep("none.c", strict=False)[0]["status"], "failed")

    def test_suggest_and_area_give_the_reports_of_the_commands(self) -> None:
        graph = ROOT / "tests/data/cases/fir/rotated.cfg.mlir"
        self.assertEqual(graft.suggest(graph, top=1, max_ops=2),
                         report_of("suggest", graph, "--top", 1, "--max-ops", 2))
        Path("a.yaml").write_text("per_cgra_defaults: {rows: 1, columns: 1, ctrl_mem_items: 2}\n"
                                  "tile_defaults: {num_registers: 8, fu_types: [logic, return]}")
        area = graft.area("a.yaml", width=32)
        self.assertGreater(area["area"], 0)
        self.assertEqual(area, report_of("rtl", "--area", "--arch", "a.yaml", "--width", 32))

    def test_a_fault_raises_the_message_of_the_command(self) -> None:
        Path("bad.rules").write_text(WRONG_RULE)
        Path("bytes.rules").write_bytes(b"phase \xff {")
        with self.assertRaises(graft.Error) as missing:
            graft.compile("none.c")
        self.assertEqual(f"error: {missing.exception}\n", command("compile", "none.c").stderr)
        with self.assertRaisesRegex(graft.Error, "rule 'wrong' is unsound") as unsound:
            graft.check("bad.rules")
        self.assertEqual(unsound.exception.report, report_of("check", "bad.rules"))
        with self.assertRaisesRegex(graft.Error, "bytes.rules:1"):
            graft.compile(FIR, rules="bytes.rules")

    def test_wrong_options_are_named(self) -> None:
        wrong: list[tuple[dict[str, Any], str]] = [
            ({"efort": 2}, "did you mean 'effort'"), ({"effort": 0}, "positive"),
            ({"to": "tape"}, "not 'tape'"), ({"trace": "yes"}, "True or False"),
            ({"arch": ["a", "b"]}, "one value"), ({"output": "-"}, "no '-'")]
        for options, message in wrong:
            with self.assertRaisesRegex(graft.UsageError, message):
                graft.compile(FIR, **options)

    def test_a_file_that_an_earlier_call_read_can_be_written_again(self) -> None:
        for _ in range(2):
            graft.compile(FIR, output="k.mlir")
            self.assertEqual(graft.run("k.mlir", [1] * 32, [2] * 32)["return"], 64)

    def test_the_manual_runs(self) -> None:
        for example in EXAMPLES.glob("*.*"):
            os.symlink(example, example.name)
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
        names: dict[str, Any] = {}
        exec("\n".join(blocks), names)
        self.assertEqual(len(names["table"]), 4)


class Arrays(InEmptyFolder):
    def test_arrays_of_any_shape_and_dtype_are_updated_in_place(self) -> None:
        scale = self.kernel("void f(const int *a, int *b, int n) {"
                            "  for (int i = 0; i < n; i++) b[i] = a[i] * 300; }")
        source = numpy.arange(-2, 2, dtype=numpy.int32)
        source.flags.writeable = False
        whole = numpy.zeros(8, numpy.int64)
        targets: list[Any] = [numpy.zeros((2, 2), "i4"), numpy.zeros(4, "i2"), whole[::2]]
        for target in targets:
            self.assertIsNone(scale.run(source, target, numpy.int32(4)))
            self.assertEqual(list(target.flat), [-600, -300, 0, 300])
        self.assertEqual(list(whole[1::2]), [0] * 4)
        narrow = numpy.zeros(4, numpy.int8)
        with self.assertRaisesRegex(graft.Error, "leaves -600 in argument 1"):
            scale.run(source, narrow, 4)
        self.assertFalse(narrow.any())
        with self.assertRaisesRegex(graft.Error, "read-only"):
            scale.run([1, 1, 1, 1], source, 4)

    def test_integers_wrap_as_in_numpy(self) -> None:
        random: Any = numpy.random.default_rng(1)
        for name, dtypes in ("char", "i1 u1"), ("long", "i8 u8"):
            add = self.kernel(f"void f(unsigned {name} *a, const unsigned {name} *b) {{"
                              "  for (int i = 0; i < 40; i++) a[i] += b[i]; }")
            for dtype in dtypes.split():
                limits = numpy.iinfo(dtype)
                a, b = random.integers(limits.min, limits.max, (2, 40), dtype, endpoint=True)
                expected = a + b
                add.run(a, b)
                numpy.testing.assert_array_equal(a, expected)

    def test_floats_that_were_only_read_keep_their_precision(self) -> None:
        negate = self.kernel("void f(const float *a, float *b) {"
                             "  for (int i = 0; i < 4; i++) b[i] = -a[i]; }")
        a, b = numpy.array([0.1, 0, numpy.inf, numpy.nan]), numpy.zeros(4, numpy.float32)
        negate.run(a, b)
        self.assertEqual(a[0], 0.1)
        self.assertEqual(b[:3].tobytes(), (-a[:3].astype(numpy.float32)).tobytes())
        self.assertTrue(numpy.isnan(b[3]))

    def test_arrays_that_share_memory_do_so_in_the_run(self) -> None:
        shift = self.kernel("void f(const int *a, int *b, int n) {"
                            "  for (int i = 0; i < n; i++) b[i] = a[i] + 1; }")
        a = numpy.zeros(5, numpy.int32)
        shift.run(a, a[1:], 4)
        self.assertEqual(list(a), [0, 1, 2, 3, 4])
        with self.assertRaisesRegex(graft.Error, "arguments 0 and 1 overlap"):
            shift.run(a[1:], a, 4)


class Interrupts(InEmptyFolder):
    def test_another_thread_can_interrupt_an_endless_run(self) -> None:
        Path("k.c").write_text("long f(long x, long n) {"
                               "  for (long i = 0; i < n; i++) x = x * x + i; return x; }")
        kernel = graft.compile("k.c", step_limit=2**62)
        # The timer's thread runs only if the call has released the GIL.
        threading.Timer(0.2, _thread.interrupt_main).start()
        with self.assertRaises(KeyboardInterrupt):
            kernel.run(3, 2**50)
        self.assertEqual(kernel.run(3, 2), 82)


if __name__ == "__main__":
    unittest.main()
