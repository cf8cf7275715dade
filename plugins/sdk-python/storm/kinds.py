"""The classes that a plugin derives from, and the options of their members."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from wit_world.imports import declarations as wit

from .context import Context, Queries
from .declaration import Declaration
from .records import Id, Message, Options, Port, Record, snake_case


@dataclass
class ViewOptions(Options):
    of: str | None
    is_watched: bool


@dataclass
class RoleOptions(Options):
    sources: list[wit.Source]
    access: wit.Access
    is_watched: bool
    port: Port | None
    doc: str


def view(*, of: str | None = None, watch: bool = False) -> Any:
    """Another interface of the own object, or of the objects in the role `of`.

    Objects that lack it are left out, so its annotation is usually `Seen | None` or `list[Seen]`.
    """
    return ViewOptions(None if of == "self" else of, watch)


def role(
    *,
    actor: bool = False,
    resource_of: str | None = None,
    held_by: str | None = None,
    relation_of: str | None = None,
    from_: str | None = None,
    parts_of: str | None = None,
    members: bool = False,
    links: bool = False,
    exclusive: bool = False,
    takeover: bool = False,
    watch: bool = False,
    port: Port | None = None,
    doc: str = "",
) -> Any:
    """An object in a relation, or with `port` and perhaps `doc`, in a node's port.

    Its annotation is the interface that it needs, perhaps `| None` or listed.
    """
    sources: list[Any] = [
        actor and wit.Source_Actor(),
        resource_of and wit.Source_Resource(resource_of),
        held_by and wit.Source_Held(held_by),
        relation_of and wit.Source_RelationOf(relation_of),
        from_ and wit.Source_Expression(from_),
        parts_of and wit.Source_PartsOf(parts_of),
        members and wit.Source_Members(),
        links and wit.Source_Links(),
    ]
    access: wit.Access = wit.Access["TAKEOVER" if takeover else "EXCLUSIVE" if exclusive else "SHARED"]
    return RoleOptions([source for source in sources if source], access, watch, port, doc)


def handles[Method](message: type[Message]) -> Callable[[Method], Method]:
    """Marks `def method(self, message, cx)` as receiving a command or an event."""
    if not (isinstance(message, type) and issubclass(message, Message)):
        raise TypeError("write @handles(Class), with the class of a message")

    def mark(method: Method) -> Method:
        vars(method).setdefault("handled", []).append(message)
        return method

    return mark


class Declared(Record):
    """What capacities, relations and nodes have in common."""

    # The object that has this capacity, the relation itself, or a node's agent.
    id: Id
    _name: ClassVar[str]
    _sends: ClassVar[Sequence[type[Message]]] = ()
    _writable: ClassVar[frozenset[str]]

    def __init_subclass__(cls, *, name: str | None = None, sends: Sequence[type[Message]] = ()) -> None:
        cls._name = name or snake_case(cls.__name__)
        cls._sends = (*cls._sends, *sends)

    def __setattr__(self, name: str, value: object) -> None:
        if name not in self._writable:
            known: str = ", ".join(sorted(self._writable)) or "none"
            raise AttributeError(f"`{type(self).__name__}` has no field `{name}` to set (it has: {known})")
        self.__dict__[name] = value

    @classmethod
    def declare(cls, kind: Declaration) -> None:
        """Adds verbs, conditions, guards and wordings to what the class itself declares."""


class Behavior(Declared):
    """What capacities and relations have in common. Every method may be left out."""

    def start(self, cx: Context) -> None:
        """Runs once, just before the first `step`."""

    def step(self, cx: Context) -> None:
        """Runs when the instance is created, when its timer rings, and when a watched field changes."""

    def check(self, cx: Queries) -> str | None:
        """The last word on a request for a `checked` verb: the code of the wording that refuses it."""
        return None


class Capacity(Behavior):
    """Something that an object has. Its class options are `name` and `sends`."""


class Relation(Behavior):
    """Links objects, and is one itself. It has the options of a capacity, a `phrase`, and roles."""

    _phrase: ClassVar[str | None] = None

    def __init_subclass__(cls, *, phrase: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._phrase = phrase or cls._phrase
