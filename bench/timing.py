"""Times whole processes against each other, and prints figures beside their targets."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, NamedTuple, Optional, Sequence, Union

FEWEST_TURNS = 3
ENOUGH_SECONDS = 30

Words = Sequence[Union[str, Path]]


class Cost(NamedTuple):
    process: float  # in seconds, from its start to its exit
    megabytes: float  # its peak resident size
    output: str
    errors: str
    rewrite: float = 0  # in seconds, as the process reports it


Job = Callable[[], Cost]


def run(words: Words) -> Cost:
    """Ends the benchmarks if the program fails."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(words, stdout=output, stderr=errors) as child:
            _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if child.returncode != 0:
            sys.exit(f"bench: {' '.join(map(str, words))} failed:\n{errors.read()}")
        return Cost(seconds, usage.ru_maxrss / 1024, output.read(), errors.read())


def take_turns(turns: int, *jobs: Job) -> list[Sequence[Cost]]:
    """The costs of each job. They alternate, since the speed of a shared machine drifts."""
    rounds: list[list[Cost]] = []
    end = time.monotonic() + ENOUGH_SECONDS
    while len(rounds) < turns and (len(rounds) < FEWEST_TURNS or time.monotonic() < end):
        rounds.append([job() for job in jobs])
    return list(zip(*rounds))


def show(label: str, values: Sequence[float], detail: str = "", least: Optional[float] = None,
         most: Optional[float] = None) -> None:
    """Prints the median, its quartiles if there are several values, and any target."""
    median = statistics.median(values)
    text = f"{median:.2f}"
    if len(values) > 1:
        low, _, high = statistics.quantiles(values, method="inclusive")
        text += f" ({low:.2f} to {high:.2f})"
    target = ""
    if least is not None:
        target = f"target >= {least:<6} {'met' if median >= least else 'MISSED'}"
    if most is not None:
        target = f"target <= {most:<6} {'met' if median <= most else 'MISSED'}"
    print(f"  {label:24} {text + detail:44} {target}".rstrip())


def show_ratio(label: str, costs: Sequence[Sequence[Cost]], measure: str,
               least: Optional[float] = None, most: Optional[float] = None) -> None:
    """Prints the ratio of the first job to the second, and the median of each."""
    over, under = ([getattr(cost, measure) for cost in job] for job in costs[:2])
    digits, unit = (0, "MB") if measure == "megabytes" else (4, "s")
    medians = " / ".join(f"{statistics.median(values):.{digits}f}" for values in (over, under))
    show(label, [a / b for a, b in zip(over, under)], f", {medians} {unit}", least, most)
