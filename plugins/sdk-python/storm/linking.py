"""Turns a plugin's classes into the records of `storm.wit`, and notes where each column belongs."""

import inspect
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, is_dataclass
from functools import cache
from types import NoneType
from typing import Any, Union, get_args, get_origin, get_type_hints

from wit_world.imports import declarations as wit

from . import operations
from .declaration import Declaration
from .kinds import Behavior, Capacity, Plugin, Relation, RoleOptions, ViewOptions
from .records import FieldOptions, Interface, Message, declare_field, doc_of, members_of

_hints_of: Callable[[type], dict[str, Any]] = cache(get_type_hints)


@dataclass(frozen=True)
class View:
    name: str
    seen: type[Interface]
    is_optional: bool
    is_list: bool


class Kind:
    def __init__(self, cls: type[Behavior]) -> None:
        if not (isinstance(cls, type) and issubclass(cls, Capacity | Relation)):
            raise TypeError(f"{cls!r} is in `kinds`, but is neither a Capacity nor a Relation")
        if cls.__init__ is not object.__init__:
            raise TypeError(f"`{cls.__name__}.__init__` would never run: use defaults, or `start`")
        self.cls: type[Behavior] = cls
        self.views: list[View] = []
        self.handlers: list[tuple[type[Message], Callable[..., None]]] = _handlers_of(cls)
        self.sends: list[type[Message]] = [*cls._sends, *operations.ALL]
        self.record: wit.Kind = wit.Kind(
            name=cls._name,
            doc=doc_of(cls),
            handles=[message._signature for message, _ in self.handlers],
            sends=[message._signature for message in self.sends],
            relation=_relation_of(cls),
            fields=[], implements=[], views=[], wordings=[], guards=[], gestures=[], extras=[],
        )
        self._public: list[wit.Field] = []
        for base in cls.__mro__:
            if Interface in base.__bases__:
                self.record.implements.append(base._id)
                self.record.fields.extend(map(copy, base._protocol.fields))
        for base in reversed(cls.__mro__):
            if issubclass(base, Capacity | Relation):
                for name, (hint, options) in members_of(base).items():
                    self._add_member(name, hint, options)
        self._require_free_names()
        cls._writable = frozenset(field.name for field in self.record.fields)
        if not isinstance(inspect.getattr_static(cls, "declare"), classmethod | staticmethod):
            raise TypeError(f"`{cls.__name__}.declare` must be a @classmethod")
        cls.declare(Declaration(self.record))
        self.protocol: wit.Protocol | None = self._imply_protocol()

    def _add_member(self, name: str, hint: Any, options: Any) -> None:
        if isinstance(options, RoleOptions | ViewOptions):
            return self._add_view(name, hint, options)
        self.record.fields.append(declare_field(self.cls, name, hint, options))
        if isinstance(options, FieldOptions) and options.is_public:
            self._public.append(self.record.fields[-1])

    def _add_view(self, name: str, hint: Any, options: RoleOptions | ViewOptions) -> None:
        label: str = f"`{name}` of `{self.cls.__name__}`"
        seen, *others = [part for part in get_args(hint) or [hint] if part is not NoneType]
        if others or Interface not in getattr(seen, "__bases__", ()):
            raise TypeError(f"{label} must be annotated as an interface, perhaps `| None` or in a list")
        view: View = View(name, seen, NoneType in get_args(hint), get_origin(hint) is list)
        role: str | None = options.of if isinstance(options, ViewOptions) else name
        self.views.append(view)
        self.record.views.append(wit.View(role, seen._id, seen._protocol.fields, options.is_watched))
        if isinstance(options, ViewOptions):
            return
        if self.record.relation is None:
            raise TypeError(f"{label}: only a relation has roles, so use view()")
        if len(options.sources) > 1:
            raise TypeError(f"{label} can have only one source")
        source: wit.Source = options.sources[0] if options.sources else wit.Source_Named()
        self.record.relation.roles.append(
            wit.Role(name, seen._id, source, options.access, view.is_optional, view.is_list, None, None, [])
        )

    def _require_free_names(self) -> None:
        taken: set[str] = {"id"}
        for member in (*self.record.fields, *self.views):
            hides_method: bool = any(callable(vars(base).get(member.name)) for base in self.cls.__mro__)
            if member.name in taken or hides_method:
                raise TypeError(f"`{self.cls.__name__}` has two things named `{member.name}`")
            taken.add(member.name)

    def _imply_protocol(self) -> wit.Protocol | None:
        """The interface that its public fields form. A relation always has one, for roles to ask for."""
        name: str = self.record.name
        is_named: bool = any(id.split("@")[0].split(":")[-1] == name for id in self.record.implements)
        if not self._public and (is_named or self.record.relation is None):
            return None
        if is_named:
            field: str = self._public[0].name
            raise TypeError(f"`{name}` implements an interface of its name: `{field}` cannot be public")
        self.record.implements.append(name)
        return wit.Protocol(name, 1, self.record.doc, self._public, [], [])


def _handlers_of(cls: type[Behavior]) -> list[tuple[type[Message], Callable[..., None]]]:
    handlers: list[tuple[type[Message], Callable[..., None]]] = []
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        handled: list[type[Message]] = vars(method).get("handled", [])
        is_deferred: bool = inspect.iscoroutinefunction(method) or inspect.isgeneratorfunction(method)
        if is_deferred and (handled or name in ("start", "step", "check")):
            raise TypeError(f"`{name}` of `{cls.__name__}` must be a plain method: nothing resumes it")
        handlers.extend((message, method) for message in handled)
    return handlers


def _relation_of(cls: type[Behavior]) -> wit.Relation | None:
    if not issubclass(cls, Relation):
        return None
    if cls._phrase is None:
        raise TypeError(f'`{cls.__name__}` needs the class option phrase="{{a}} does this to {{b}}"')
    return wit.Relation(wit.Formation_Started(), [], cls._phrase, False, None, False, [], [], [])


def describe(plugin: Plugin, kinds: list[Kind]) -> wit.Description:
    protocols: list[wit.Protocol] = [interface._protocol for interface in plugin.interfaces]
    protocols += [kind.protocol for kind in kinds if kind.protocol]
    records: list[wit.Kind] = [kind.record for kind in kinds]
    description: wit.Description = wit.Description(
        plugin.name, plugin.version, plugin.doc, protocols, records, []
    )
    _require_type(description, wit.Description, "", "the plugin")
    return description


def _require_type(value: Any, hint: Any, owner: str, name: str) -> None:
    """The bindings trap without a word on a value of the wrong type, so all are checked in the build."""
    choices: tuple[Any, ...] = get_args(hint) if get_origin(hint) is Union else (hint,)
    found: Any = next((one for one in choices if isinstance(value, get_origin(one) or one)), None)
    if found is None:
        raise TypeError(f"{owner}`{name}` must be of type {choices[0].__name__}, not {value!r}")
    if is_dataclass(value):
        if hasattr(value, "name") and found is not wit.Description:
            owner += f"{found.__name__.lower()} `{value.name}`: "
        for part, part_hint in _hints_of(found).items():
            _require_type(getattr(value, part), part_hint, owner, part)
    elif isinstance(value, list | tuple):
        for item in value:
            _require_type(item, get_args(found)[0], owner, name)
