"""Times whole graft processes, beside mlir-opt where it can do the same job, and prints ratios."""
import argparse
import filecmp
import json
import re
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Optional, Sequence, Union

import inputs
from timing import Cost, Job, run, show, show_ratio, take_turns

HERE = Path(__file__).resolve().parent
CASES = HERE.parent / "tests/data/cases"
FUSE = ("--rules", "constants", "--rules", "arithmetic")
SECTIONS = ("peer", "scaling", "threads", "rules", "loops", "check", "small", "interpreter",
            "mapper", "plain", "mutations")


def op_lines(path: Path) -> int:
    with path.open() as lines:
        return sum(line.startswith("    ") for line in lines)


class Suite:
    def __init__(self, build: Path, folder: Path, ops: int, repeats: int) -> None:
        self.build = build
        self.folder = folder
        self.ops = ops
        self.many = max(10, ops // 1000)  # loops, or rules
        self.repeats = repeats
        self.output = folder / "out.mlir"
        self.graphs: dict[Path, inputs.BigGraph] = {}
        self.all_right = True

    def peer(self) -> None:
        """rewriting beside mlir-opt's PDL engine: time, memory and the result"""
        for size in (self.ops // 10, self.ops):
            for shape in ("located", "wide", "chain"):
                path = self.big(size, shape)
                costs = self.compare(f"{shape}, {size} ops: mlir-opt / graft",
                                     self.fuse_with_peer(path, shape), self.rewrite(path, *FUSE))
                show_ratio("rewriting", costs, "rewrite", least=30 if size < self.ops else None)
                show_ratio("whole process", costs, "process", least=20 if size < self.ops else 40)
                show_ratio("peak memory", costs, "megabytes", least=2)
                left, given = op_lines(self.output), op_lines(path)
                show("op lines left / given", [left / given], f", {left} / {given}", most=0.667)
                self.fact("the result returns the right value",
                          self.returns(self.output, self.graphs[path].result))

    def scaling(self) -> None:
        """ten times the ops"""
        for shape in ("wide", "chain"):
            costs = self.compare(f"{shape}, {self.ops} ops / a tenth of that",
                                 self.rewrite(self.big(self.ops, shape), *FUSE),
                                 self.rewrite(self.big(self.ops // 10, shape), *FUSE))
            show_ratio("rewriting", costs, "rewrite", most=12)
            show_ratio("whole process", costs, "process", most=12)
            show_ratio("peak memory", costs, "megabytes", most=12)

    def threads(self) -> None:
        """-j 2 against -j 1 and against two processes, also for the rules that need analyses"""
        serial = self.folder / "serial.mlir"
        for size in (self.ops // 10, self.ops):
            path = self.big(size, "located")
            pair = [self.rewrite(path, *FUSE, "-j", "1", output=self.folder / name)
                    for name in ("first.mlir", "second.mlir")]

            def side_by_side() -> Cost:
                with ThreadPoolExecutor(2) as pool:
                    return max(done.result() for done in [pool.submit(job) for job in pair])

            costs = self.compare(f"located, {size} ops: -j 1 / -j 2",
                                 self.rewrite(path, *FUSE, "-j", "1", output=serial),
                                 self.rewrite(path, *FUSE, "-j", "2"), side_by_side)
            show_ratio("rewriting", costs, "rewrite", least=1.6)
            show_ratio("whole process", costs, "process")
            show("two processes gain", [2 * one.process / both.process
                                        for one, _, both in zip(*costs)])
            show("share of that gain", [both.process / (2 * two.process)
                                        for _, two, both in zip(*costs)],
                 least=0.9 if size == self.ops else None)
            self.fact("the outputs are identical", filecmp.cmp(self.output, serial, False))
        path = self.predicate_loops(self.many)
        for rules in ("loops", "gates", "steering"):
            costs = self.compare(f"{self.many} loops, by {rules}: -j 1 / -j 2",
                                 self.rewrite(path, "--rules", rules, "-j", "1", output=serial),
                                 self.rewrite(path, "--rules", rules, "-j", "2"))
            show_ratio("rewriting", costs, "rewrite", least=1.5)
            show_ratio("whole process", costs, "process")
            self.fact("the outputs are identical", filecmp.cmp(self.output, serial, False))

    def rules(self) -> None:
        """1,000 rules that do not match"""
        path = self.big(self.ops, "wide")
        idle = self.folder / "idle.rules"
        inputs.write_idle_rules(idle, 1000)
        costs = self.compare(f"wide, {self.ops} ops: with 1,000 rules that do not match / without",
                             self.rewrite(path, "--rules", idle, *FUSE), self.rewrite(path, *FUSE))
        show_ratio("rewriting", costs, "rewrite", most=2)
        show_ratio("whole process", costs, "process", most=2)

    def loops(self) -> None:
        """the loop and steering rules, and compiling, on ten times the loops"""
        paths = [self.predicate_loops(count) for count in (self.many, self.many // 10)]
        for rules in ("loops", "steering"):
            costs = self.compare(f"{self.many} loops / {self.many // 10} loops, by {rules}",
                                 *(self.rewrite(path, "--rules", rules) for path in paths))
            show_ratio("rewriting", costs, "rewrite", most=15)
        siblings = max(10, self.many * 3 // 10)
        jobs = []
        for count in (siblings, siblings // 10):
            path = self.folder / f"siblings_{count}.mlir"
            inputs.write_loops(path, count)
            jobs.append(self.graft("compile", path, "--to", "predicate", "-o", self.output))
        costs = self.compare(f"{siblings} loops / {siblings // 10} loops", *jobs)
        show_ratio("compile --to predicate", costs, "process", most=12)

    def check(self) -> None:
        """graft check on ten times the rules"""
        def check_of(count: int) -> Job:
            path = self.folder / f"sound_{count}.rules"
            inputs.write_sound_rules(path, count)
            # With a cache of its own each time, or only the first turn would prove anything.
            return lambda: run(["env", f"XDG_CACHE_HOME={tempfile.mkdtemp(dir=self.folder)}",
                                self.build / "graft", "check", path, "--require", "proved"])

        costs = self.compare(f"{self.many} rules / {self.many // 10} rules",
                             check_of(self.many), check_of(self.many // 10))
        show_ratio("graft check", costs, "process", most=12)

    def small(self) -> None:
        """a 50-op kernel, with start-up"""
        job = self.rewrite(self.big(50, "chain"), "--rules", "constants", "--rules", "loops",
                           "--rules", "arithmetic")
        print("\nchain, 50 ops, by constants, loops and arithmetic")
        show("whole process", [1000 * job().process for _ in range(10 * self.repeats)], " ms",
             most=10)

    def interpreter(self) -> None:
        """op firings a second"""
        rounds = self.ops // 5
        path = self.folder / "long.mlir"
        graph = inputs.write_big_graph(path, 300, "chain", rounds)
        costs, = self.compare(f"graft run, {graph.ops} ops for {rounds} rounds",
                              self.interpret(path))
        show("op firings a second", [graph.ops * rounds / cost.process / 1e6 for cost in costs],
             " million", least=30)
        self.fact("the run returns the right value", self.returns(path, graph.result))

    def mapper(self) -> None:
        """graft map on the test kernels, on larger graphs and on larger arrays"""
        print("\ngraft map -j 1 on the test kernels")
        costs = [self.graft("map", path, "-j", "1", "--json")()
                 for path in sorted(CASES.glob("*/*.folded.mlir"))[:self.many]]
        proven = sum(json.loads(cost.output)["optimal"] for cost in costs)
        times = [1000 * cost.process for cost in costs]
        show("whole process", times, f" ms, at most {max(times):.0f}")
        print(f"  proven optimal: {proven} of {len(costs)}")

        roomy = self.folder / "roomy.yaml"
        mesh = HERE.parent / "tests/data/arch/mesh_4x4.yaml"
        roomy.write_text(re.sub(r"ctrl_mem_items: \d+", "ctrl_mem_items: 200", mesh.read_text()))

        def mapping(ops: int, array: Path, accesses: bool = False) -> Job:
            path = self.folder / f"mixing_{ops}_{accesses}.mlir"
            inputs.write_mixing_loop(path, ops, accesses)
            return self.graft("map", path, "--arch", array, "-j", "1", "--json")

        large = min(1500, max(150, self.ops // 100))
        for heading, most, *jobs in (
            ("50 adds and xors: 8x8 / 4x4", 10,
             mapping(50, mesh.with_name("mesh_8x8.yaml")), mapping(50, mesh)),
            (f"{large} adds and xors / {large // 10}", 20,
             mapping(large, roomy), mapping(large // 10, roomy)),
            (f"{large // 3} ops with many accesses / {large // 30}", 20,
             mapping(large // 3, roomy, True), mapping(large // 30, roomy, True)),
        ):
            turns = self.compare(heading, *jobs)
            show_ratio("graft map -j 1", turns, "process", most=most)
            print("  " + " / ".join("II {ii}, bound {lower_bound}".format(**json.loads(cost.output))
                                    for cost, *_ in turns))

    def plain(self) -> None:
        """compiling for the array `plain`, which has no lock step, against the default array"""
        def turns_of(path: Path, turns: int) -> list[Sequence[Cost]]:
            return take_turns(turns, self.graft("compile", path, "--arch", "plain"),
                              self.graft("compile", path))

        print("\ngraft compile: --arch plain / the default array")
        show_ratio("slow_plain.c", turns_of(HERE / "slow_plain.c", self.repeats), "process", most=3)
        large = self.folder / "mixing.mlir"
        inputs.write_mixing_loop(large, min(200, self.many), accesses=True)
        show_ratio("a large loop with many accesses", turns_of(large, min(self.repeats, 3)),
                   "process")
        ratios = {}
        for path in sorted(CASES.glob("*/*.cfg.mlir"))[:self.many]:
            ratios[path.relative_to(CASES)] = statistics.median(
                plain.process / usual.process
                for plain, usual in zip(*turns_of(path, min(self.repeats, 3))))
        show(f"{len(ratios)} test kernels", list(ratios.values()))
        worst = max(ratios, key=ratios.__getitem__)
        show("the worst of them", [ratios[worst]], f", {worst}", most=3)

    def mutations(self) -> None:
        """how many wrong changes to the shipped rules graft check rejects"""
        print("\nmutation testing of graft check")
        print(run([self.build / "tests/mutations", str(self.many // 5)]).output, end="")

    def big(self, size: int, shape: str) -> Path:
        path = self.folder / f"{shape}_{size}.mlir"
        if path not in self.graphs:
            self.graphs[path] = inputs.write_big_graph(path, size, shape)
        return path

    def predicate_loops(self, count: int) -> Path:
        path = self.folder / f"loops_{count}.mlir"
        inputs.write_loops(path, count)
        self.graft("compile", path, "--to", "predicate", "--no-default-rules", "-o", path)()
        self.graft("rewrite", path, "--rules", "constants", "-o", path)()
        return path

    def compare(self, heading: str, *jobs: Job) -> list[Sequence[Cost]]:
        print(f"\n{heading}")
        return take_turns(self.repeats, *jobs)

    def graft(self, *words: Union[str, Path]) -> Job:
        return lambda: run([self.build / "graft", *words])

    def rewrite(self, path: Path, *words: Union[str, Path], output: Optional[Path] = None) -> Job:
        written = output or self.output

        def job() -> Cost:
            written.unlink(missing_ok=True)
            cost = self.graft("rewrite", path, "--json", "-o", written, *words)()
            return cost._replace(rewrite=json.loads(cost.output)["seconds"]["rewrite"])
        return job

    def fuse_with_peer(self, path: Path, shape: str) -> Job:
        written = self.folder / "peer.mlir"

        def job() -> Cost:
            written.unlink(missing_ok=True)
            cost = run(["mlir-opt-19", "--allow-unregistered-dialect", "--mlir-timing", path,
                        "-o", written,
                        f"--transform-preload-library=transform-library-paths={HERE}/peer.pdl.mlir",
                        "--transform-interpreter=disable-expensive-checks",
                        *(["--mlir-print-debuginfo"] if shape == "located" else [])])
            # The wall time is the last figure on the line of the transform interpreter.
            wall = re.search(r"([\d.]+) \([^()]*\)\s+\S*InterpreterPass", cost.errors)
            if wall is None:
                sys.exit("bench: mlir-opt printed no time for its InterpreterPass")
            return cost._replace(rewrite=float(wall[1]))
        return job

    def interpret(self, path: Path) -> Job:
        return self.graft("run", path, "--args", f"[{inputs.ARGUMENT}]",
                          "--step-limit", "100000000000")

    def returns(self, path: Path, value: int) -> bool:
        return bool(json.loads(self.interpret(path)().output)["return"] == value)

    def fact(self, text: str, holds: bool) -> None:
        print(f"  {text}: {'yes' if holds else 'NO'}")
        self.all_right &= holds


def main() -> int:
    listed = "\n".join(f"  {name:12} {getattr(Suite, name).__doc__}" for name in SECTIONS)
    parser = argparse.ArgumentParser(
        prog="./dev bench", formatter_class=argparse.RawDescriptionHelpFormatter,
        description="A figure is the median of its turns. The quartiles follow in brackets.",
        epilog=f"sections:\n{listed}")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="default: all")
    parser.add_argument("--ops", type=int, default=1_000_000, metavar="N",
                        help="the size of the large graphs; other sizes follow (default: 1000000)")
    parser.add_argument("--repeats", type=int, default=15, metavar="N",
                        help="how many turns the sides of a ratio take (default: 15)")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", metavar="DIR",
                        help="the folder that has graft")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}")
    if options.ops < 1000 or options.repeats < 1:
        parser.error("--ops must be at least 1000, and --repeats at least 1")
    with tempfile.TemporaryDirectory(prefix="graft-") as folder:
        suite = Suite(options.build, Path(folder), options.ops, options.repeats)
        for name in SECTIONS:
            if name in (options.sections or SECTIONS):
                getattr(suite, name)()
    return 0 if suite.all_right else 1


if __name__ == "__main__":
    sys.exit(main())
