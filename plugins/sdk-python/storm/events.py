"""What the host tells the methods that are marked with `@handles`."""

from .records import Id, Message

EVENTS: str = "storm:events@1"


class Ended(Message, host=EVENTS):
    """This relation has ended, for whatever reason. It can still send commands, this once."""


class RelationStarted(Message, host=EVENTS):
    """A relation has begun that has this object in a role. `cx.sender` is the relation."""

    name: str
    participants: list[Id]


class RelationEnded(Message, host=EVENTS):
    """The counterpart of `RelationStarted`."""

    name: str
    participants: list[Id]


class ChildEnded(Message, host=EVENTS):
    """A sub-relation of this one has ended. It is `ok` if it finished."""

    ok: bool


class Arrived(Message, host=EVENTS):
    """What this relation made travel has got there."""


class Blocked(Message, host=EVENTS):
    """What this relation made travel has no way to get there."""
