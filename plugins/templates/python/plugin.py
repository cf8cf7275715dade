"""A capacity, a relation through which people act on it, and a node for behavior trees. Make them your own.

Storm keeps the annotated fields of these classes between calls, and nothing else. Numbers are in SI units.
"""

from sdk.storm import TICK, Capacity, Condition, Context, Declaration, Hand, Humanoid, Interface, Message
from sdk.storm import Plugin, Relation, Switch, Turn, field, handles, role, view


class Greased(Interface, id="bearing@1"):
    """Uses up its grease while its object is switched on."""

    grease: float = field("What is left.", unit="%", default="100 %", min="0", max="100 %")
    lasts: float = field("How long a filling lasts.", unit="s", default="10 s", min="1 s")


class Refill(Message, of=Greased):
    """Fills it up."""


class Bearing(Capacity, Greased):
    """Uses up its grease while its object is switched on."""

    # The standard switch of the same object. `watch` wakes the bearing when it is thrown.
    switch: Switch | None = view(watch=True)

    @classmethod
    def declare(cls, kind: Declaration) -> None:
        kind.guard("switch_on", "self.grease > 0", "dry", "the bearing of {self} is dry")
        kind.wording("squeals", "{self} squeals: its bearing has run dry")

    def step(self, cx: Context) -> None:
        is_turning: bool = self.switch is not None and self.switch.on
        if not is_turning or self.grease == 0:
            return
        if cx.timer_rang:
            self.grease = max(self.grease - TICK / self.lasts, 0.0)
        if self.grease > 0:
            cx.wake_next_tick()
        else:
            cx.notice("squeals")

    @handles(Refill)
    def on_refill(self, _command: Refill, cx: Context) -> None:
        self.grease = 1.0
        cx.wake_next_tick()


class Greasing(Relation, phrase="{actor} greases {part}", sends=[Refill]):
    """Greases a bearing, with a free hand."""

    actor: Humanoid = role(actor=True)
    part: Greased = role(exclusive=True)
    hand: Hand = role(resource_of="actor", exclusive=True)

    @classmethod
    def declare(cls, kind: Declaration) -> None:
        kind.verb(
            "grease",
            ["part"],
            reach="part",
            when=[("part.grease < 100 %", "full", "the bearing of {part} is full")],
            changes=["bearing.grease"],
        )
        kind.needs_free_hand("actor")

    def step(self, cx: Context) -> None:
        if cx.after(2.0):
            cx.send(self.part.id, Refill())
            cx.finish()


class RunsLow(Condition):
    """Succeeds if a bearing has less grease than this."""

    part: Greased = role(port="required")
    below: float = field(port="input", unit="%", default="20 %")

    def tick(self, cx: Turn) -> bool:
        return self.part.grease < self.below


PLUGIN: Plugin = Plugin(
    name="my_plugin", version="0.1.0", interfaces=[Greased], kinds=[Bearing, Greasing], nodes=[RunsLow]
)
