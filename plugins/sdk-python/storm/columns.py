"""Reads and writes whole columns of plain values. Built-ins do the looping, as they cost far less fuel."""

from collections.abc import Sequence
from itertools import accumulate, batched, chain
from typing import Any

from wit_world.imports import columns as wit
from wit_world.imports.declarations import Field, Scalar

ZEROS: dict[Scalar, object] = {
    Scalar.FLAG: False,
    Scalar.NUMBER: 0.0,
    Scalar.INTEGER: 0,
    Scalar.TEXT: "",
    Scalar.OBJECT: 0,
    Scalar.VECTOR: (0.0, 0.0, 0.0),
}
_TYPES: dict[Scalar, tuple[str, tuple[type, ...]]] = {
    Scalar.FLAG: ("a bool", (bool,)),
    Scalar.NUMBER: ("a float", (float, int)),
    Scalar.INTEGER: ("an int", (int,)),
    Scalar.TEXT: ("a str", (str,)),
    Scalar.OBJECT: ("an Id, such as `role.id` or NONE", (int,)),
    Scalar.VECTOR: ("three numbers", (tuple, list)),
}


def split[Items: Sequence[Any]](items: Items, ends: list[int]) -> list[Items]:
    return [items[start:end] for start, end in zip([0, *ends], ends)]


def read(field: Field, column: wit.Column) -> list[Any]:
    """One value for each row."""
    values: Any = column.cells.value
    match field.scalar:
        case Scalar.FLAG:
            values = list(map(bool, values))
        case Scalar.INTEGER:
            values = list(map(int, values))
        case Scalar.VECTOR:
            values = list(batched(values, 3))
        case Scalar.TEXT:
            values = list(map(bytes.decode, split(values.bytes, values.ends)))
    return values if column.ends is None else split(values, column.ends)


def write(owner: str, field: Field, values: list[Any]) -> wit.Column:
    label: str = f"`{field.name}` of `{owner}`"
    ends: list[int] | None = None
    if field.is_list:
        for value in values:
            if not isinstance(value, list | tuple):
                raise TypeError(f"{label} must be a list, not {value!r}")
        label, ends = f"each of {label}", list(accumulate(map(len, values)))
        values = list(chain.from_iterable(values))
    require(label, field.scalar, values)
    return wit.Column(_cells(field.scalar, values), ends)


def require(label: str, scalar: Scalar, values: Sequence[Any]) -> None:
    if not _admits(scalar, values):
        culprit: object = next(value for value in values if not _admits(scalar, [value]))
        raise TypeError(f"{label} must be {_TYPES[scalar][0]}, not {culprit!r}")


def _admits(scalar: Scalar, values: Sequence[Any]) -> bool:
    for found in set(map(type, values)):
        # A bool is an int to Python, but not to the host.
        if not issubclass(found, _TYPES[scalar][1]) or (found is bool) != (scalar is Scalar.FLAG):
            return False
    if scalar is Scalar.VECTOR:
        return set(map(len, values)) <= {3} and _admits(Scalar.NUMBER, list(chain.from_iterable(values)))
    return scalar is not Scalar.OBJECT or not values or (min(values) >= 0 and max(values) < 1 << 64)


def _cells(scalar: Scalar, values: list[Any]) -> wit.Cells:
    match scalar:
        case Scalar.FLAG:
            return wit.Cells_Flags(bytes(values))
        case Scalar.OBJECT:
            return wit.Cells_Objects(values)
        case Scalar.TEXT:
            encoded: list[bytes] = list(map(str.encode, values))
            return wit.Cells_Texts(wit.Texts(b"".join(encoded), list(accumulate(map(len, encoded)))))
        case Scalar.VECTOR:
            return wit.Cells_Numbers(list(map(float, chain.from_iterable(values))))
    return wit.Cells_Numbers(list(map(float, values)))
