"""Vector arithmetic for numba kernels, written as ordinary Python.

LLVM vectorises simple loops by itself, but not a lookup, where each lane reads another address. A
function under `@in_lanes` runs once, when a kernel is compiled, and each operation on its `Lanes`
becomes a portable vector instruction: AVX2 on a PC, NEON on a Mac.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

LANES = 8
FLOAT, INT, SHORT = ir.FloatType(), ir.IntType(32), ir.IntType(16)


@dataclass(frozen=True)
class Lanes:
    """A vector, or a single number, in the code being generated. Integers count as signed."""

    builder: Any
    value: Any

    @property
    def kind(self) -> Any:
        return getattr(self.value.type, "element", self.value.type)

    def __len__(self) -> int:
        return int(self.value.type.count)

    def __add__(self, other: "Lanes | float") -> "Lanes":
        return self._arithmetic("add", other)

    def __sub__(self, other: "Lanes | float") -> "Lanes":
        return self._arithmetic("sub", other)

    def __mul__(self, other: "Lanes | float") -> "Lanes":
        return self._arithmetic("mul", other)

    def __truediv__(self, other: "Lanes | float") -> "Lanes":
        return self._arithmetic("div", other)

    def __gt__(self, other: "Lanes | float") -> "Lanes":
        return self._compare(">", other)

    def __lt__(self, other: "Lanes | float") -> "Lanes":
        return self._compare("<", other)

    def choose(self, where_true: "Lanes", otherwise: "Lanes") -> "Lanes":
        return self._emit("select", where_true.value, otherwise.value)

    def at_least(self, other: "Lanes | float") -> "Lanes":
        """Not-a-number gives way to `other`, here and in `at_most`."""
        return (self > other).choose(self, self.like(other))

    def at_most(self, other: "Lanes | float") -> "Lanes":
        return (self < other).choose(self, self.like(other))

    def to(self, kind: Any) -> "Lanes":
        """From INT to FLOAT, or back: that truncates, and the value must fit."""
        if kind == self.kind:
            return self
        return self._emit("sitofp" if kind == FLOAT else "fptosi", ir.VectorType(kind, len(self)))

    def packed(self, other: "Lanes", *, signed: bool) -> "Lanes":
        """Both vectors' integers, saturated to half their width, half a vector of each in turn."""
        count, width = len(self), self.kind.width // 2
        wanted = ir.VectorType(ir.IntType(width), 2 * count)
        if "+avx2" in cpu_target.target_context.codegen().magic_tuple()[2]:
            # From the general form LLVM makes a dozen slow shuffles of what is one instruction.
            name = f"pack{'ss' if signed else 'us'}{'dw' if width == 16 else 'wb'}"
            return self._call(f"llvm.x86.avx2.{name}", wanted, other)
        starts, least = (0, count, count // 2, 3 * count // 2), -signed * 2 ** (width - 1)
        both = self.pick((start + n for start in starts for n in range(count // 2)), other)
        return both.at_least(least).at_most(least + 2**width - 1)._emit("trunc", wanted)

    def as_bits(self, kind: Any = INT) -> "Lanes":
        """The same bits, read as integers of this kind. Little-endian."""
        bits = len(self) * (32 if self.kind == FLOAT else self.kind.width)
        return self._emit("bitcast", ir.VectorType(kind, bits // kind.width))

    def shifted(self, bits: "Lanes") -> "Lanes":
        """Integers divided by 2 ** bits, rounded down."""
        return self._emit("ashr", bits.value)

    def dot_pairs(self, weights: "Lanes") -> "Lanes":
        """Each pair of 16-bit lanes, times the two halves of a lane of INT, summed as INT."""
        wide = ir.VectorType(INT, len(self))
        halves = weights.as_bits(SHORT)
        products = self._emit("sext", wide) * halves._emit("sext", wide)
        return products.pick(range(0, len(self), 2)) + products.pick(range(1, len(self), 2))

    def pick(self, places: Iterable[int], then: "Lanes | None" = None) -> "Lanes":
        """These lanes of this vector, counting on into `then`."""
        order = list(places)
        mask = ir.VectorType(INT, len(order))(order)
        return self._emit("shuffle_vector", (self if then is None else then).value, mask)

    def widened(self, places: Iterable[int]) -> "Lanes":
        """These lanes of 8 or 16 bits as 32, in one shuffle with zeros."""
        padding = [len(self)] * (INT.width // self.kind.width - 1)
        spread = self.pick((lane for at in places for lane in (at, *padding)), self.like(0))
        return spread.as_bits()

    def floor(self) -> "Lanes":
        return self._call(f"llvm.floor.v{len(self)}f32", self.value.type)

    def joined(self, other: "Lanes") -> "Lanes":
        return self.pick(range(2 * len(self)), other)

    def repeated(self, count: int = LANES) -> "Lanes":
        """A single number in every lane."""
        empty = ir.VectorType(self.kind, 1)(None)
        first = Lanes(self.builder, self.builder.insert_element(empty, self.value, INT(0)))
        return first.pick([0] * count)

    def like(self, other: "Lanes | float") -> "Lanes":
        """A constant in the shape of this vector; other lanes as they are."""
        if isinstance(other, Lanes):
            return other
        is_vector = self.value.type != self.kind
        return Lanes(self.builder, self.value.type([other] * len(self) if is_vector else other))

    def constant(self, kind: Any, count: int, value: float) -> "Lanes":
        return Lanes(self.builder, ir.VectorType(kind, count)([value] * count))

    def fold(
        self, step: Callable[["Lanes", list["Lanes"]], list["Lanes"]], start: list["Lanes"]
    ) -> list["Lanes"]:
        """A loop of this many turns, known only at run time. `step` gets the turn and the state."""
        builder = self.builder
        slots = [cgutils.alloca_once_value(builder, each.value) for each in start]

        def state() -> list[Lanes]:
            return [Lanes(builder, builder.load(slot)) for slot in slots]

        with cgutils.for_range(builder, self.value) as loop:
            for slot, each in zip(slots, step(Lanes(builder, loop.index), state()), strict=True):
                builder.store(each.value, slot)
        return state()

    def _arithmetic(self, name: str, other: "Lanes | float") -> "Lanes":
        if self.kind == FLOAT:
            return self._emit(f"f{name}", self.like(other).value, flags=["contract"])
        return self._emit(name, self.like(other).value)

    def _compare(self, sign: str, other: "Lanes | float") -> "Lanes":
        compare = self.builder.fcmp_ordered if self.kind == FLOAT else self.builder.icmp_signed
        return Lanes(self.builder, compare(sign, self.value, self.like(other).value))

    def _call(self, name: str, kind: Any, *others: "Lanes") -> "Lanes":
        values = [each.value for each in (self, *others)]
        signature = ir.FunctionType(kind, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return Lanes(self.builder, self.builder.call(function, values))

    def _emit(self, name: str, *arguments: Any, **options: Any) -> "Lanes":
        return Lanes(self.builder, getattr(self.builder, name)(self.value, *arguments, **options))


@dataclass(frozen=True)
class Memory:
    """A contiguous array from some element on. Nothing checks its bounds."""

    builder: Any
    pointer: Any
    kind: Any

    def __add__(self, elements: Lanes | int) -> "Memory":
        offset = elements.value if isinstance(elements, Lanes) else INT(elements)
        return Memory(self.builder, self.builder.gep(self.pointer, [offset]), self.kind)

    def number(self) -> Lanes:
        return Lanes(self.builder, self.builder.load(self.pointer))

    def load(self, count: int = LANES) -> Lanes:
        pointer = self.builder.bitcast(self.pointer, ir.VectorType(self.kind, count).as_pointer())
        return Lanes(self.builder, self.builder.load(pointer, align=1))

    def store(self, lanes: Lanes) -> None:
        pointer = self.builder.bitcast(self.pointer, lanes.value.type.as_pointer())
        self.builder.store(lanes.value, pointer, align=1)


def in_lanes(body: Callable[..., None]) -> Any:
    """For a kernel to call with one tuple. Arrays arrive as `Memory`, and numbers as `Lanes`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def wrapped(place: int, kind: Any) -> Lanes | Memory:
            value = builder.extract_value(values[0], place)
            if not isinstance(kind, types.Array):
                return Lanes(builder, value)
            data = context.make_array(kind)(context, builder, value).data
            return Memory(builder, data, context.get_data_type(kind.dtype))

        body(*(wrapped(*argument) for argument in enumerate(signature.args[0])))

    return intrinsic(lambda typing, arguments: (types.void(arguments), generate))
