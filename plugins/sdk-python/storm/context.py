"""What an instance can ask and do."""

import math

from wit_world.imports import host
from wit_world.imports.declarations import Scalar
from wit_world.imports.host import Hit

from . import operations
from .chance import draw
from .columns import require
from .outbox import Outbox
from .records import NONE, Id, Interface, Message, Vector

# The length of a tick, in seconds.
TICK: float = 1 / 30

_LONGEST_TIMER: int = (1 << 32) - 1


def _point(name: str, value: Vector) -> Vector:
    require(f"`{name}`", Scalar.VECTOR, [value])
    return (float(value[0]), float(value[1]), float(value[2]))


def _id(name: str, value: Id) -> Id:
    require(f"`{name}`", Scalar.OBJECT, [value])
    return value


class Queries:
    """Questions about the world as it was when the batch was made. In a `Hit`, the ground is `NONE`."""

    __slots__ = ("tick",)

    def __init__(self, tick: int) -> None:
        # The world is set up in tick 0, during which no time passes.
        self.tick: int = tick

    def nearby(self, centre: Vector, radius: float, wanted: type[Interface]) -> list[Id]:
        """Nearest first."""
        return host.nearby(_point("centre", centre), float(radius), wanted._id)

    def below(self, object: Id, bearing: type[Interface]) -> Hit:
        """What it would land on: something solid, broader than it or with the interface, or the ground."""
        return host.below(_id("object", object), bearing._id)

    def cast_ray(self, start: Vector, end: Vector) -> Hit | None:
        """The first solid thing between two points."""
        return host.cast_ray(_point("start", start), _point("end", end))

    def path_length(self, walker: Id, goal: Id, place: Vector, within: float) -> float | None:
        """The length of the way that `travel` would take."""
        point: Vector = _point("place", place)
        return host.path_length(_id("walker", walker), _id("goal", goal), point, float(within))

    def log(self, line: object) -> None:
        """Writes a line to the host's log, under this plugin's name."""
        print(line)


class Context(Queries):
    """Nothing takes effect unless the whole step, and every command that it causes, succeeds."""

    __slots__ = ("_outbox", "_random", "_row", "_timer", "id", "is_new", "sender", "timer_rang")

    # The object that has this capacity, or the relation itself.
    id: Id
    # Who sent the message that is being handled.
    sender: Id
    # This is the instance's first step.
    is_new: bool
    timer_rang: bool

    def __init__(self, tick: int, outbox: Outbox) -> None:
        super().__init__(tick)
        self._outbox: Outbox = outbox

    def _begin_row(self, row: int, id: Id, reasons: int) -> None:
        self._row: int = row
        self._timer: int = 0
        self._random: int | None = None
        self.id, self.sender = id, NONE
        self.is_new, self.timer_rang = reasons & 1 != 0, reasons & 2 != 0

    def after(self, seconds: float) -> bool:
        """For work that takes a fixed time: sets the timer in the first step, and is true when it rings."""
        if self.is_new:
            self.wake_in(seconds)
        return self.timer_rang

    def wake_in(self, seconds: float) -> None:
        """Sets the timer, in place of any earlier setting. It rings once."""
        self._timer = math.ceil(min(max(seconds / TICK - 1e-9, 1), _LONGEST_TIMER))

    def wake_next_tick(self) -> None:
        self._timer = 1

    def send(self, target: Id, command: Message) -> None:
        """Sends a command to a participant. Only relations can. One to `NONE` is dropped."""
        self._outbox.add(self._row, target, command)

    def start(self, relation: Message) -> None:
        """Starts a relation. The engine fills the roles that are `NONE`."""
        self.send(NONE, relation)

    def finish(self) -> None:
        """Ends this relation: it has done what it was for."""
        self.send(NONE, operations.Finish())

    def fail(self, code: str) -> None:
        """Ends this relation with the wording of this code as the reason."""
        self.send(NONE, operations.Fail(code=code))

    def establish(self) -> None:
        """Lets whoever asked for this relation move on while it lasts."""
        self.send(NONE, operations.Establish())

    def notice(self, code: str) -> None:
        """Puts the wording of this code on the timeline."""
        self.send(NONE, operations.Notice(code=code))

    def end(self, relation: Id) -> None:
        """Ends a sub-relation, or a relation in one of this one's roles."""
        self.send(relation, operations.End())

    def detach(self, object: Id) -> None:
        """Ends the relation that attaches an object to its carrier."""
        self.send(object, operations.Detach())

    def remove(self, object: Id) -> None:
        """Takes an object and its parts out of the world for good."""
        self.send(object, operations.Remove())

    def place(self, object: Id, position: Vector) -> None:
        """Moves an object that nothing carries."""
        self.send(object, operations.Place(position=position))

    def shift(self, object: Id, offset: Vector, spin: float) -> None:
        """Moves a carried object from where it was attached, and spins it about its own Y axis."""
        self.send(object, operations.Shift(offset=offset, spin=spin))

    def travel(self, walker: Id, goal: Id, place: Vector, within: float, speed: float) -> None:
        """Takes a participant to within reach of `goal`, or of `place` if that is `NONE`.

        `Arrived` or `Blocked` follows.
        """
        self.send(walker, operations.Travel(goal=goal, place=place, within=within, speed=speed))

    def face(self, walker: Id, goal: Id) -> None:
        """Turns a participant on the spot. `Arrived` follows once it faces `goal`."""
        self.send(walker, operations.Face(goal=goal))

    def random(self) -> float:
        """A number from 0 up to 1, from this object's own seeded stream."""
        self._random, fraction = draw(self.id, self._random)
        return fraction
