"""The host's operations. `Context` offers each as a method."""

from .records import Id, Message, Vector, field

HOST: str = "storm:host@1"


class Finish(Message, host=HOST):
    pass


class Fail(Message, host=HOST):
    code: str


class Establish(Message, host=HOST):
    pass


class Notice(Message, host=HOST):
    code: str


class End(Message, host=HOST):
    pass


class Detach(Message, host=HOST):
    pass


class Remove(Message, host=HOST):
    pass


class Place(Message, host=HOST):
    position: Vector = field(unit="m")


class Shift(Message, host=HOST):
    offset: Vector = field(unit="m")
    spin: float = field(unit="rad")


class Face(Message, host=HOST):
    goal: Id


class Travel(Message, host=HOST):
    goal: Id
    place: Vector = field(unit="m")
    within: float = field(unit="m")
    speed: float = field(unit="m/s")


# Every kind may send these.
ALL: list[type[Message]] = [Finish, Fail, Establish, Notice, End, Detach, Remove, Place, Shift, Face, Travel]
