"""Fields, and the two sorts of class that hold only fields: interfaces and messages."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NewType, dataclass_transform, get_args, get_origin

from wit_world.imports import declarations as wit

# An object. It stays safe to keep after the object has gone.
Id = NewType("Id", int)
# X, Y and Z. Y is up.
Vector = tuple[float, float, float]
# No object. It is the only id that is falsy.
NONE: Id = Id(0)
# How a node's field meets its tree. `required` is an input that the tree must give.
Port = Literal["input", "required", "output", "inout"]

SCALARS: dict[object, wit.Scalar] = {
    bool: wit.Scalar.FLAG,
    float: wit.Scalar.NUMBER,
    int: wit.Scalar.INTEGER,
    str: wit.Scalar.TEXT,
    Id: wit.Scalar.OBJECT,
    Vector: wit.Scalar.VECTOR,
}


class Options:
    """What `field()`, `role()` and `view()` give."""


@dataclass
class FieldOptions(Options):
    unnamed: wit.Field
    is_public: bool
    port: Port | None


def field(
    doc: str = "",
    *,
    unit: str = "",
    default: str = "",
    min: str = "",
    max: str = "",
    choices: Sequence[str] = (),
    hidden: bool = False,
    detail: bool = False,
    since: int = 0,
    formerly: Sequence[str] = (),
    public: bool = False,
    port: Port | None = None,
) -> Any:
    """The options of an annotated field. `default`, `min` and `max` are expressions, such as `"40 Nm"`."""
    unnamed: wit.Field = wit.Field(
        "", doc, wit.Scalar.FLAG, False, unit, default, min, max, as_list(choices), hidden, detail, since,
        as_list(formerly), [],
    )
    return FieldOptions(unnamed, public, port)


def as_list(items: Any) -> Any:
    """Anything but a tuple stays as it is, so that a lone text is refused and not split into letters."""
    return list(items) if isinstance(items, tuple) else items


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def doc_of(cls: type) -> str:
    return " ".join((cls.__doc__ or "").split())


def members_of(cls: type) -> dict[str, tuple[Any, Any]]:
    """The annotation and the options of each member that the class itself declares."""
    hints: dict[str, Any] = inspect.get_annotations(cls, eval_str=True)
    for name, value in vars(cls).items():
        if isinstance(value, Options) and name not in hints:
            raise TypeError(f"`{name}` of `{cls.__name__}` needs a type annotation")
    return {
        name: (hint, vars(cls).get(name, field()))
        for name, hint in hints.items()
        if ClassVar not in (hint, get_origin(hint))
    }


def declare_field(cls: type, name: str, hint: Any, options: Any) -> wit.Field:
    label: str = f"field `{name}` of `{cls.__name__}`"
    is_list: bool = get_origin(hint) is list
    scalar: wit.Scalar | None = SCALARS.get(get_args(hint)[0] if is_list else hint)
    if scalar is None:
        raise TypeError(
            f"{label} must be a bool, float, int, str, Id, Vector or a list of one, or a role() or a view()"
        )
    if isinstance(options, bool | int | float):
        options = field(default=str(options).lower())
    if not isinstance(options, FieldOptions):
        raise TypeError(f'{label}: give its default as an expression, with field(default="...")')
    if options.port is not None:
        raise TypeError(f"{label}: only a node has ports")
    return replace(options.unnamed, name=name, scalar=scalar, is_list=is_list)


def fields_of(cls: type) -> list[wit.Field]:
    return [declare_field(cls, name, *member) for name, member in members_of(cls).items()]


class Record:
    def __repr__(self) -> str:
        values: str = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({values})"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"`{name}` of `{type(self).__name__}` is read-only: only its owner changes it")


class Interface(Record):
    """Public fields and commands: `class Tool(Interface, id="pack:tool@1")`.

    A capacity or a relation implements one by inheriting from it. One that another plugin defines needs
    only the fields that are used here.
    """

    # The object whose fields these are.
    id: Id
    _id: ClassVar[str]
    _protocol: ClassVar[wit.Protocol]

    def __init_subclass__(cls, id: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if Interface not in cls.__bases__:
            return
        parts: re.Match[str] | None = re.fullmatch(r"([^@]+)(?:@(\d+))?", id or snake_case(cls.__name__))
        if parts is None:
            raise TypeError(f"an interface's id is `name@1` or `pack:name@1`, not `{id}`")
        cls._protocol = wit.Protocol(parts[1], int(parts[2] or 1), doc_of(cls), fields_of(cls), [], [])
        cls._id = f"{cls._protocol.name}@{cls._protocol.major}"
        if any(declared.name == "id" for declared in cls._protocol.fields):
            raise TypeError(f"`{cls.__name__}` cannot have a field named `id`")


@dataclass_transform(kw_only_default=True)
class Message(Record):
    """Takes one of these class options:

    - `of=Interface` for a command, perhaps with `name` and `optional`.
    - `starts="relation"` or `starts_child="relation"`, with some of that relation's roles and fields.
    - `verb="name"` for a node's request, with the verb's targets, by their roles, and parameters.
    - `earlier=True` for a migration, with the fields as an earlier version had them.
    - `host="storm:events@1"` or another of the host's owners.
    """

    _signature: ClassVar[wit.Signature]
    _names: ClassVar[frozenset[str]]

    def __init_subclass__(
        cls,
        *,
        of: type[Interface] | None = None,
        starts: str | None = None,
        starts_child: str | None = None,
        verb: str | None = None,
        earlier: bool = False,
        host: str | None = None,
        name: str | None = None,
        optional: bool = False,
    ) -> None:
        owners: list[str] = [
            owner
            for owner in (
                of and of._id,
                starts and "storm:relations@1",
                starts_child and "storm:children@1",
                verb and "storm:verbs@1",
                earlier and "storm:earlier@1",
                host,
            )
            if owner
        ]
        if len(owners) != 1:
            raise TypeError(f"message `{cls.__name__}` needs one of: of, starts, starts_child, verb, earlier")
        name = starts or starts_child or verb or name or snake_case(cls.__name__)
        cls._signature = wit.Signature(owners[0], name, doc_of(cls), fields_of(cls), optional)
        cls._names = frozenset(parameter.name for parameter in cls._signature.parameters)
        if of:
            of._protocol.commands.append(cls._signature)

    def __init__(self, **values: object) -> None:
        if values.keys() != self._names:
            name: str = min(values.keys() - self._names or self._names - values.keys())
            fault: str = "has no field" if name in values else "needs a value for"
            raise TypeError(f"`{type(self).__name__}` {fault} `{name}`")
        vars(self).update(values)
