"""Turns a plugin's classes into the records of `storm.wit`, and notes where each column belongs."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from types import NoneType
from typing import Any, get_args, get_origin

from wit_world.imports import declarations as wit

from . import operations
from .declaration import Declaration
from .kinds import Behavior, Capacity, Declared, Relation, RoleOptions, ViewOptions
from .records import FieldOptions, Interface, Message, declare_field, doc_of, members_of

Handler = tuple[type[Message], Callable[..., None]]


@dataclass(frozen=True)
class View:
    name: str
    seen: type[Interface]
    is_optional: bool
    is_list: bool


class Linked(ABC):
    """A capacity's, a relation's or a node's class, with its `kind` record."""

    def __init__(self, cls: type[Declared], sends: list[type[Message]]) -> None:
        if cls.__init__ is not object.__init__:
            raise TypeError(f"`{cls.__name__}.__init__` would never run: give its fields defaults")
        self.cls: type[Declared] = cls
        self.views: list[View] = []
        self.sends: list[type[Message]] = sends
        self.protocol: wit.Protocol | None = None
        self.record: wit.Kind = wit.Kind(
            name=cls._name,
            doc=doc_of(cls),
            sends=[message._signature for message in sends],
            relation=None,
            fields=[], implements=[], handles=[], views=[], wordings=[], guards=[], gestures=[], extras=[],
        )

    @abstractmethod
    def _add_member(self, name: str, hint: Any, options: Any) -> None: ...

    def _add_members(self) -> None:
        for base in reversed(self.cls.__mro__):
            if issubclass(base, Declared) and base is not Declared:
                for name, (hint, options) in members_of(base).items():
                    self._add_member(name, hint, options)

    def _add_view(self, name: str, hint: Any, options: RoleOptions | ViewOptions) -> View:
        label: str = f"`{name}` of `{self.cls.__name__}`"
        seen, *others = [part for part in get_args(hint) or [hint] if part is not NoneType]
        if others or Interface not in getattr(seen, "__bases__", ()):
            raise TypeError(f"{label} must be annotated as an interface, perhaps `| None` or in a list")
        view: View = View(name, seen, NoneType in get_args(hint), get_origin(hint) is list)
        role: str | None = options.of if isinstance(options, ViewOptions) else name
        self.views.append(view)
        self.record.views.append(wit.View(role, seen._id, seen._protocol.fields, options.is_watched))
        return view

    def _require_free_names(self, members: list[wit.Field | View]) -> None:
        taken: set[str] = {"id"}
        for member in members:
            hides_method: bool = any(callable(vars(base).get(member.name)) for base in self.cls.__mro__)
            if member.name in taken or hides_method:
                raise TypeError(f"`{self.cls.__name__}` has two things named `{member.name}`")
            taken.add(member.name)

    def _declare(self) -> None:
        if not isinstance(inspect.getattr_static(self.cls, "declare"), classmethod | staticmethod):
            raise TypeError(f"`{self.cls.__name__}.declare` must be a @classmethod")
        self.cls.declare(Declaration(self.record))


class Kind(Linked):
    def __init__(self, cls: type[Behavior]) -> None:
        if not (isinstance(cls, type) and issubclass(cls, Capacity | Relation)):
            raise TypeError(f"{cls!r} is in `kinds`, but is neither a Capacity nor a Relation")
        super().__init__(cls, [*cls._sends, *operations.ALL])
        self.handlers: list[Handler] = handlers_of(cls, ("start", "step", "check"))
        self.record.handles = [message._signature for message, _ in self.handlers]
        self.record.relation = _relation_of(cls)
        self._public: list[wit.Field] = []
        for base in cls.__mro__:
            if Interface in base.__bases__:
                self.record.implements.append(base._id)
                self.record.fields.extend(map(copy, base._protocol.fields))
        self._add_members()
        self._require_free_names([*self.record.fields, *self.views])
        cls._writable = frozenset(field.name for field in self.record.fields)
        self._declare()
        self.protocol = self._imply_protocol()

    def _add_member(self, name: str, hint: Any, options: Any) -> None:
        if isinstance(options, ViewOptions):
            self._add_view(name, hint, options)
        elif isinstance(options, RoleOptions):
            self._add_role(self._add_view(name, hint, options), options)
        else:
            self.record.fields.append(declare_field(self.cls, name, hint, options))
            if isinstance(options, FieldOptions) and options.is_public:
                self._public.append(self.record.fields[-1])

    def _add_role(self, view: View, options: RoleOptions) -> None:
        label: str = f"`{view.name}` of `{self.cls.__name__}`"
        if self.record.relation is None:
            raise TypeError(f"{label}: a capacity has no roles, so use view()")
        if options.port is not None or options.doc:
            raise TypeError(f"{label}: only a node's role has a `port` or a `doc`")
        if len(options.sources) > 1:
            raise TypeError(f"{label} can have only one source")
        source: wit.Source = options.sources[0] if options.sources else wit.Source_Named()
        role: wit.Role = wit.Role(
            view.name, view.seen._id, source, options.access, view.is_optional, view.is_list, None, None, []
        )
        self.record.relation.roles.append(role)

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


def handlers_of(cls: type[Declared], called: tuple[str, ...]) -> list[Handler]:
    """They must be plain methods, as must the others that are `called`."""
    handlers: list[Handler] = []
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        handled: list[type[Message]] = vars(method).get("handled", [])
        is_deferred: bool = inspect.iscoroutinefunction(method) or inspect.isgeneratorfunction(method)
        if is_deferred and (handled or name in called):
            raise TypeError(f"`{name}` of `{cls.__name__}` must be a plain method: nothing resumes it")
        handlers.extend((message, method) for message in handled)
    return handlers


def _relation_of(cls: type[Behavior]) -> wit.Relation | None:
    if not issubclass(cls, Relation):
        return None
    if cls._phrase is None:
        raise TypeError(f'`{cls.__name__}` needs the class option phrase="{{a}} does this to {{b}}"')
    return wit.Relation(wit.Formation_Started(), [], cls._phrase, False, None, False, [], [], [])
