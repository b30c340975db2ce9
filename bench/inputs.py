"""The inputs of the benchmarks. Each is the same on every run."""
import operator
import random
from pathlib import Path
from typing import NamedTuple, Optional, Sequence, TextIO

ARGUMENT = 4711
INT = "!neura.data<i32, i1>"
BOOL = "!neura.data<i1, i1>"
NOTHING = "()"
MASK = 2**32 - 1
STEPS_IN_LANE = 8


class Wire(NamedTuple):
    name: str
    type: str


class Term(NamedTuple):
    wire: Wire
    by_round: list[int]


class BigGraph(NamedTuple):
    ops: int  # without reserve, ctrl_mov and yield
    result: int  # for ARGUMENT, worked out without graft


class GraphWriter:
    """Writes a function in predicate form and generic spelling, which mlir-opt reads too."""

    def __init__(self, out: TextIO, signature: str, located: bool = False) -> None:
        self.out = out
        self.located = located
        self.lines = 0
        out.write(f"module {{\n  func.func @kernel{signature} attributes "
                  '{accelerator = "neura", dataflow_mode = "predicate"} {\n')

    def op(self, name: str, operands: Sequence[Wire] = (), properties: str = "",
           gives: str = INT) -> Wire:
        result = Wire(f"%{self.lines}", gives)
        defined = "" if gives == NOTHING else f"{result.name} = "
        names = ", ".join(wire.name for wire in operands)
        types = ", ".join(wire.type for wire in operands)
        stated = f" <{{{properties}}}>" if properties else ""
        place = f' loc("kernel.c":{self.lines // 3 + 1}:{self.lines % 61 + 3})'
        self.out.write(f'    {defined}"neura.{name}"({names}){stated} : ({types}) -> {gives}'
                       f'{place if self.located else ""}\n')
        self.lines += 1
        return result

    def finish(self, how: str, value: Wire, when: Wire) -> None:
        self.op(how, [self.op("grant_predicate", [value, when], gives=value.type)], gives=NOTHING)
        self.op("yield", [], "operandSegmentSizes = array<i32: 0, 0>", NOTHING)
        self.out.write("  }\n}\n")


class BigLoop(GraphWriter):
    """Keeps what each value is in each round, and so knows what the loop returns."""

    def __init__(self, out: TextIO, rounds: int, located: bool) -> None:
        super().__init__(out, "(%arg0: i32) -> i32", located)
        self.rounds = rounds
        self.random = random.Random(1)
        self.carried = 0
        # The index is odd, so that a product with it loses no bits.
        indices = list(range(3, 2 * rounds + 3, 2))
        index, reserve = self.carry("3 : i32")
        self.index = Term(index, indices)
        self.last = self.op("icmp", [index, self.constant(indices[-1]).wire], 'cmpType = "eq"',
                            BOOL)
        self.again = self.op("not", [self.last], gives=BOOL)
        self.send_back(self.op("add", [index, self.constant(2).wire]), reserve)
        argument, reserve = self.carry('"%arg0"')
        self.send_back(argument, reserve)
        self.argument = Term(argument, [ARGUMENT] * rounds)

    def constant(self, value: int) -> Term:
        return Term(self.op("constant", [], f"value = {value} : i32"), [value] * self.rounds)

    def binary(self, name: str, a: Term, b: Term) -> Term:
        if name != "sub" and self.random.random() < 0.5:
            a, b = b, a
        values = map(getattr(operator, name), a.by_round, b.by_round)
        return Term(self.op(name, [a.wire, b.wire]), [value & MASK for value in values])

    def carry(self, start: str) -> tuple[Wire, Wire]:
        """A value that goes from round to round, and its reserve."""
        self.carried += 1
        granted = self.op("grant_once", [self.op("constant", [], f"value = {start}")])
        reserve = self.op("reserve")
        return self.op("phi_start", [granted, reserve]), reserve

    def send_back(self, value: Wire, reserve: Wire) -> None:
        self.op("ctrl_mov", [self.op("grant_predicate", [value, self.again]), reserve],
                gives=NOTHING)

    def accumulate(self, term: Term, start: int) -> Term:
        before, reserve = self.carry(f"{start} : i32")
        sums = [start]
        for value in term.by_round[:-1]:
            sums.append((sums[-1] + value) & MASK)
        total = self.binary("add", term, Term(before, sums))
        self.send_back(total.wire, reserve)
        return total

    def step(self, term: Term) -> Term:
        """In ten steps: four constant operands, an accumulator, four products and a shared one."""
        kind = self.random.randrange(10)
        number = self.random.randrange(1, 1000)
        if kind < 4:
            return self.binary("sub" if kind % 2 else "add", term, self.constant(number))
        if kind == 4:
            return self.accumulate(term, number)
        product = self.binary("mul", term, self.index)
        total = self.binary("add", product, self.argument)
        for _ in range(2 if kind == 9 else 0):
            total = self.binary("add", total, product)
        return total

    def lane(self, term: Term) -> Term:
        for _ in range(STEPS_IN_LANE):
            term = self.step(term)
        return term

    def chain(self, lines: int) -> Term:
        term = self.argument
        while self.lines < lines:
            term = self.lane(term)
        return term

    def tree(self, lines: int) -> Term:
        # Joining lanes as they come keeps this process small, and its children's peaks start there.
        by_height: dict[int, Term] = {0: self.argument}
        lanes = 0
        while self.lines < lines:
            lanes += 1
            term = self.lane(self.binary("add", self.index, self.constant(lanes)))
            height = 0
            while height in by_height:
                term = self.binary("add", by_height.pop(height), term)
                height += 1
            by_height[height] = term
        total, *higher = (by_height[height] for height in sorted(by_height))
        for term in higher:
            total = self.binary("add", term, total)
        return total


def write_big_graph(path: Path, lines: int, shape: str, rounds: int = 4) -> BigGraph:
    """One loop of about so many op lines, each of which bears on the result.

    A "wide" one has short lanes that a tree joins, a "located" one also has a source location on
    each op, and a "chain" is one long lane.
    """
    with path.open("w") as out:
        loop = BigLoop(out, rounds, shape == "located")
        total = loop.chain(lines) if shape == "chain" else loop.tree(lines)
        loop.finish("return_value", total.wire, loop.last)
    return BigGraph(loop.lines - 2 * loop.carried - 1, (total.by_round[-1] ^ 2**31) - 2**31)


def write_mixing_loop(path: Path, ops: int, accesses: bool = False) -> None:
    """A loop that loads a value, mixes it with about so many adds and xors, and stores it.

    With `accesses`, three in five of those ops are loads and stores of one array, and their
    addresses.
    """
    with path.open("w") as out:
        graph = GraphWriter(out, "(%arg0: !llvm.ptr, %arg1: !llvm.ptr)")

        def access(array: int, index: Wire, stored: Optional[Wire] = None) -> Wire:
            if stored is None:
                return graph.op("load_indexed", [index], f'lhs_value = "%arg{array}"')
            return graph.op("store_indexed", [stored, index], f'rhs_value = "%arg{array}"', NOTHING)

        always = graph.op("grant_always", [], "constant_value = true", BOOL)
        out.write(f'    %index, %more = "neura.loop_control"({always.name}) <{{end = 64 : i32, '
                  'iterationType = "increment", start = 0 : i32, step = 1 : i32}> : '
                  f"({BOOL}) -> ({INT}, {BOOL})\n")
        index = Wire("%index", INT)
        x = y = access(0, index)
        for step in range(ops // (5 if accesses else 2)):
            if accesses:
                row = graph.op("add", [index], f"rhs_value = {64 * step} : i32")
                y = access(1, row)
                access(1, row, x)
            x = graph.op("add", [x, y])
            y = graph.op("xor", [y, x])
        access(1, index, y)
        done = graph.op("not", [Wire("%more", BOOL)], gives=BOOL)
        graph.finish("return_void", done, done)


def write_loops(path: Path, count: int) -> None:
    """So many times `for (i = 0; i < end; ++i) a[i] = total += a[i]`, in control-flow form."""
    def constant(name: str, value: int) -> str:
        return f'    {name} = "neura.constant"() <{{value = {value} : i32}}> : () -> i32\n'

    text = ("module {\n  func.func @kernel(%arg0: !llvm.ptr, %arg1: i32) -> i32 attributes "
            '{accelerator = "neura"} {\n' + constant("%total0", 1))
    for n in range(count):
        end = f"%end{n}" if n % 2 else "%arg1"
        text += f"""{constant(f"%zero{n}", 0)}\
    neura.br %zero{n}, %total{n} : i32, i32 to ^head{n}
  ^head{n}(%i{n}: i32, %total{n + 1}: i32):
{constant(end, 3 + n % 5) if n % 2 else ""}\
    %more{n} = "neura.icmp"(%i{n}, {end}) <{{cmpType = "slt"}}> : (i32, i32) -> i1
    neura.cond_br %more{n} : i1 then to ^body{n} else to ^exit{n}
  ^body{n}:
    %cell{n} = "neura.gep"(%arg0, %i{n}) : (!llvm.ptr, i32) -> !llvm.ptr
    %old{n} = "neura.load"(%cell{n}) : (!llvm.ptr) -> i32
    %sum{n} = "neura.add"(%total{n + 1}, %old{n}) : (i32, i32) -> i32
    "neura.store"(%sum{n}, %cell{n}) : (i32, !llvm.ptr) -> ()
{constant(f"%one{n}", 1)}\
    %next{n} = "neura.add"(%i{n}, %one{n}) : (i32, i32) -> i32
    neura.br %next{n}, %sum{n} : i32, i32 to ^head{n}
  ^exit{n}:
"""
    path.write_text(text + f'    "neura.return"(%total{count}) : (i32) -> ()\n  }}\n}}\n')


def write_idle_rules(path: Path, count: int) -> None:
    """Different rules, of which a big graph has the two outer ops but none of those below."""
    present = ["add", "sub", "mul"]
    absent = ["xor", "and", "or", "shl", "ashr", "lshr"]
    text = "phase arithmetic {\n"
    for n in range(count):
        inner = f"{absent[n // 9 % 6]}({absent[n // 54 % 6]}(a, {n // 324 + 2}), c)"
        outer = f"{present[n % 3]}({present[n // 3 % 3]}({inner}, d), e)"
        text += f"  rule idle_{n} {{ r = {outer} => r = a }}\n"
    path.write_text(text + "}\n")


def write_sound_rules(path: Path, count: int) -> None:
    """Different sound rules, each with an example."""
    text = "phase merged_constants {\n"
    for n in range(count):
        a, b = 2 * n + 3, 1000 + n
        op, merged = [("add", a + b), ("xor", a ^ b), ("and", a & b), ("or", a | b)][n % 4]
        after = f"{op}(x, {merged})"
        text += f"  rule merge_{n} {{ r = {op}({op}(x: i32, {a}), {b}) => r = {after} }}\n"
        text += f"  example merge_{n} {{ {op}({op}(x, {a}), {b}) => {after} }}\n"
    path.write_text(text + "}\n")
