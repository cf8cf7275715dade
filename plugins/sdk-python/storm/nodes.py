"""The classes that a tree node derives from."""

from typing import Any, ClassVar

from .kinds import Declared
from .turn import Answer, Turn


class Node(Declared):
    """Its class options are `name` and `sends`. A field with no `port` is memory, kept for each agent."""

    _shape: ClassVar[str | None] = None

    def __init_subclass__(cls, *, name: str | None = None, **options: Any) -> None:
        super().__init_subclass__(name=name or cls.__name__, **options)

    def tick(self, cx: Turn) -> Answer:
        raise NotImplementedError

    def halt(self, cx: Turn) -> Answer | None:
        """It was running, and is no longer wanted. Its children and its request have been halted already.

        With `Status.RUNNING` it is called on each tick until it gives anything else, up to a deadline.
        """
        return None


class Action(Node):
    """A leaf that may run for many ticks, and request verbs."""

    _shape = "action"


class Condition(Node):
    """A leaf that answers at once."""

    _shape = "condition"


class Decorator(Node):
    """Has one child."""

    _shape = "decorator"


class Control(Node):
    """Has one child or more."""

    _shape = "control"
