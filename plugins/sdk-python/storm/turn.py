"""Why a tree node is called, what it can ask, and what it can answer."""

from dataclasses import dataclass
from enum import Enum, auto

from wit_world.imports import declarations as wit

from .chance import draw
from .context import Queries
from .outbox import Outbox
from .records import Id, Message


class Status(Enum):
    # The values are those of `storm.wit`.
    SUCCESS = 1
    FAILURE = 2
    RUNNING = 3
    SKIPPED = 4


class Cue(Enum):
    # It was not running. Memory outlasts a node's end, so this is when to reset what should not.
    START = auto()
    # It was running.
    TICK = auto()
    HALT = auto()
    # It was halted in an earlier tick, and has yet to stop.
    STOPPING = auto()
    # The child that it ticked, or its request, came to `cx.heard`.
    HEARD = auto()
    CHILD_HALTED = auto()


@dataclass(frozen=True)
class DetailedAnswer:
    """One that names a wording or a child."""

    value: int


# True is success, and False is failure.
Answer = Status | DetailedAnswer | bool

_TICK_CHILD: int = 5
_HALT_CHILD: int = 6
# The keys are a batch's `reasons`.
_CUES: dict[int, tuple[Cue, Status | None]] = {
    1: (Cue.START, None),
    2: (Cue.TICK, None),
    3: (Cue.HALT, None),
    4: (Cue.STOPPING, None),
    5: (Cue.HEARD, Status.SUCCESS),
    6: (Cue.HEARD, Status.FAILURE),
    7: (Cue.HEARD, Status.RUNNING),
    8: (Cue.HEARD, Status.SKIPPED),
    9: (Cue.CHILD_HALTED, None),
}


class Turn(Queries):
    """What a node can ask and do for one agent. It sees the world as the trees found it in this tick."""

    __slots__ = ("_kind", "_outbox", "_random", "_row", "agent", "child", "children", "cue", "heard")

    # `self` in the tree.
    agent: Id
    cue: Cue
    # What its child or its request came to, if the cue is `HEARD`.
    heard: Status | None
    # How many a decorator or a control node has.
    children: int
    # The one that it last ticked or halted.
    child: int

    def __init__(self, tick: int, kind: wit.Kind, outbox: Outbox) -> None:
        super().__init__(tick)
        self._kind: wit.Kind = kind
        self._outbox: Outbox = outbox
        self.children = self.child = 0

    def _begin_row(self, row: int, agent: Id, reason: int) -> None:
        self._row: int = row
        self._random: int | None = None
        self.agent = agent
        self.cue, self.heard = _CUES[reason]

    def refuse(self, code: str) -> Answer:
        """Return this to fail, with the wording of this code as the reason."""
        codes: list[str] = [wording.code for wording in self._kind.wordings]
        if code not in codes:
            raise ValueError(f"`{self._kind.name}` has no wording `{code}`")
        return DetailedAnswer(Status.FAILURE.value | (codes.index(code) + 1) << 8)

    def tick_child(self, child: int) -> Answer:
        """Return this to have a child ticked. The node is called again in the same tick, with `heard`."""
        return self._steer(_TICK_CHILD, child)

    def halt_child(self, child: int) -> Answer:
        """Return this to have a child halted. `CHILD_HALTED` follows."""
        return self._steer(_HALT_CHILD, child)

    def request(self, actor: Id, verb: Message) -> Answer:
        """Requests a verb that is in `sends`, for an actor or with `NONE` for the agent.

        Return what this gives: the node is next called when the request has ended, with `heard`.
        A halt withdraws it.
        """
        self._outbox.add(self._row, actor, verb)
        return Status.RUNNING

    def random(self) -> float:
        """A number from 0 up to 1, from this agent's own seeded stream."""
        self._random, fraction = draw(self.agent, self._random)
        return fraction

    def _steer(self, code: int, child: int) -> Answer:
        if type(child) is not int or not 0 <= child < self.children:
            raise IndexError(f"`{self._kind.name}` asked for child {child!r}, and has {self.children}")
        return DetailedAnswer(code | child << 8)
