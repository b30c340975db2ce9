"""graft's commands as functions. Each flag is a keyword: `--may-alias` is `may_alias=True`.

See docs/python.md.
"""

import html
import json
import logging
import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from . import _arguments, _native
from ._errors import Error, GraftWarning, UsageError

__all__ = ["Error", "GraftWarning", "Kernel", "Rows", "UsageError",
           "area", "check", "compile", "explain", "rewrite", "run", "suggest", "sweep"]
__version__ = _native.version

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]
Report = dict[str, Any]

# Where it is installed, the package has the program that reads C for it.
_PROGRAMS = os.path.join(os.path.dirname(__file__), "bin")
if os.path.isdir(_PROGRAMS):
    os.environ["PATH"] = os.pathsep.join([_PROGRAMS, *os.get_exec_path()])


def _words(value: object) -> list[str]:
    """The values of a flag. A dict gives one `KEY=VALUE,VALUE` for each of its entries."""
    if isinstance(value, Mapping):
        return [f"{key}={','.join(_words(item))}" for key, item in value.items()]
    if isinstance(value, os.PathLike | bytes):
        return [os.fsdecode(value)]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [word for item in value for word in _words(item)]
    return [str(value).lower() if isinstance(value, bool) else str(value)]


def _linked(source: Paths) -> dict[str, object]:
    """The first file, and those that are linked with it."""
    files = _words(source)
    return {"inputs": files[:1], "more": files[1:]}


def _call(command: str, strict: bool = True, /, **options: object) -> tuple[_native.Answer, Report]:
    answer = _native.Answer(command, {
        key: value if isinstance(value, bool) else [os.fsencode(word) for word in _words(value)]
        for key, value in options.items() if value is not None})
    report: Report = json.loads(answer.report())
    errors = []
    for kind, text in answer.messages():
        if kind == "trace":
            sys.stderr.write(text)
        elif kind == "note":
            logging.getLogger(__name__).info("%s", text)
        elif kind == "error" and strict:
            errors.append(text)
        else:
            warnings.warn(text, GraftWarning, stacklevel=3)
    if errors:
        error = Error("\n".join(errors))
        error.report = report
        raise error
    return answer, report


class Kernel:
    """What `compile` or `rewrite` made. In a notebook it shows as the page of `graft view`."""

    def __init__(self, answer: _native.Answer, report: Report) -> None:
        self._answer = answer
        self.report = report
        """The command's JSON."""

    @property
    def text(self) -> str:
        """The MLIR that `-o` would write."""
        return self._answer.text()

    def run(self, *args: object) -> int | float | None:
        """Runs the kernel, updates NumPy arrays and lists in place, and returns its result."""
        result: int | float | None = self.measure(*args)["return"]
        return result

    def measure(self, *args: object) -> Report:
        """As `run`, but returns the JSON of `graft run --args`, with the cycles."""
        text, widths = self._answer.run(json.dumps(_arguments.encode(args)))
        report: Report = json.loads(text)
        _arguments.update(args, report["args"], widths)
        return report

    def html(self) -> str:
        """The page of `graft view`."""
        return self._answer.page()

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and ids apart from the notebook's.
        return (f'<iframe title="graft" srcdoc="{html.escape(self.html())}" '
                'style="width: 100%; height: 720px; border: 0"></iframe>')

    def __repr__(self) -> str:
        facts = (f" {key}={self.report[key]}" for key in ("function", "ii", "cycles", "ops_after")
                 if self.report.get(key) is not None)
        return f"<graft.Kernel{''.join(facts)}>"


def compile(source: Paths, *, arch: Path | None = None, rules: Paths = (),
            check: Path | None = None, **options: object) -> Kernel:
    """Fuses and maps a kernel, and checks the result by running it."""
    return Kernel(*_call("compile", **_linked(source), arch=arch, rules=rules, check=check,
                         **options))


def rewrite(source: Paths, rules: Paths, **options: object) -> Kernel:
    """Applies only these rule files and shipped sets, to a fixpoint."""
    return Kernel(*_call("rewrite", **_linked(source), rules=rules, **options))


def run(source: Paths, *args: object, **options: object) -> Report:
    """Runs a file as it is, on these arguments or with `check=`. Updates nothing in place."""
    given = json.dumps(_arguments.encode(args)) if args or not options.get("check") else None
    return _call("run", **_linked(source), args=given, **options)[1]


def check(rules: Paths = (), *, strict: bool = True, **options: object) -> Report:
    """Judges rule files. Unless `strict`, a fault is a warning, and `ok` is false."""
    return _call("check", strict, inputs=rules, **options)[1]


def explain(source: Paths, **options: object) -> Report:
    """Says what limits II, with `ii=True`, or where `rule=` fires."""
    return _call("explain", **_linked(source), **options)[1]


def sweep(kernels: Paths, *, arch: Paths = (), vary: Mapping[str, object] | None = None,
          variant: Mapping[str, Paths] | None = None, strict: bool = True,
          **options: object) -> "Rows":
    """Compiles each kernel for each array and variant. Unless `strict`, rows may fail."""
    return Rows(_call("sweep", strict, inputs=kernels, arch=arch, vary=vary, variant=variant,
                      **options)[1])


class Rows(list[Report]):
    """The rows of a sweep, as `pandas.DataFrame` takes them."""

    def __init__(self, report: Report) -> None:
        super().__init__(report["rows"])
        self.report = report
        """The command's JSON, which also has the means."""


def suggest(kernels: Paths, *, arch: Path | None = None, **options: object) -> Report:
    """Finds the units that would speed up the kernels."""
    return _call("suggest", inputs=kernels, arch=arch, **options)[1]


def area(arch: Path | None = None, **options: object) -> Report:
    """The area of an array and of its parts, as `graft rtl --area`."""
    return _call("rtl", arch=arch, area=True, **options)[1]
