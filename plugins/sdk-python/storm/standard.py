"""The standard interfaces that most verbs need."""

from .records import Id, Interface, Message, Vector, field


class Anything(Interface, id="storm:object@1"):
    """The interface that every object has."""


class Body(Interface, id="storm:object@1"):
    """Where an object is, and what it is attached to."""

    position: Vector = field("The middle of its base.", unit="m")
    carrier: Id = field("The object that it moves with.")
    fastening: Id = field("The relation that fixes it rigidly to its carrier.")


class Humanoid(Interface, id="standard:humanoid@1"):
    """Someone who can act."""

    reach: float = field(
        "How far from where it stands it can work.", unit="m", default="0.9 m", min="0.1 m", max="100 m"
    )


class Hand(Interface, id="standard:hand@1"):
    """Holds one thing, or works a control."""

    strength: float = field("The most that it can lift.", unit="kg", default="30 kg", min="0")


class Switch(Interface, id="standard:switch@1"):
    """Is on or off."""

    on: bool = field("Its position.")


class SetSwitch(Message, of=Switch, name="set"):
    """Throws the switch."""

    on: bool
