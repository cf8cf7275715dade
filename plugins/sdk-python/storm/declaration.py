"""What a capacity, a relation or a node tells the host, beyond its fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from wit_world.imports import declarations as wit

from .records import as_list

# An expression, and the code and the text of the refusal for when it does not hold.
Condition = tuple[str, str, str]
Placement = Literal["keep", "socket", "top"]


@dataclass(frozen=True)
class Parameter:
    """A field of the relation that a request may set, and must if there is no `default`.

    `default`, `min` and `max` are expressions over the roles. `drives` is the `interface.field` that ends
    up at this value.
    """

    field: str
    default: str | None = None
    min: str | None = None
    max: str | None = None
    drives: str | None = None


class Declaration:
    """Expressions, and each `{expression}` in a text, see `self`, the roles and the kind's own fields."""

    def __init__(self, kind: wit.Kind) -> None:
        self._kind: wit.Kind = kind

    def default(self, field: str, value: str) -> None:
        """Another default, as an expression, for a field of an implemented interface."""
        self._find("field", self._kind.fields, field).default = value

    def wording(self, code: str, text: str) -> None:
        """The words for a notice, a failure, or a refusal by `check`."""
        self._kind.wordings.append(wit.Wording(code, text))

    def guard(self, verb: str, expression: str, code: str, text: str, *, role: str | None = None) -> None:
        """Refuses any plugin's verb, or with `*` every verb, on this object unless `expression` holds.

        With `role` it applies only in that role, and also sees the verb's roles and parameters.
        """
        self._kind.guards.append(wit.Guard(verb, role, _condition(expression, code, text)))

    def gesture(
        self,
        name: str,
        *,
        by: str | None = None,
        at: str | None = None,
        using: str | None = None,
        when: str | None = None,
        beat: str | None = None,
    ) -> None:
        """What a figure is seen to do while this lasts. Each option is an expression."""
        self._kind.gestures.append(wit.Gesture(name, by, at, using, when, beat, []))

    def verb(
        self,
        name: str,
        targets: Sequence[str] = (),
        *,
        reach: str | None = None,
        within: str | None = None,
        when: Sequence[Condition] = (),
        parameters: Sequence[Parameter] = (),
        sets: Mapping[str, str] | None = None,
        changes: Sequence[str] = (),
        checked: bool = False,
        approaches: bool = False,
        unlisted: bool = False,
    ) -> None:
        """A way to request the relation. The actor first comes `within` a distance of the role `reach`."""
        if within is not None and reach is None:
            raise TypeError(f"verb `{name}`: `within` needs `reach`")
        if any(isinstance(condition, str) or len(condition) != 3 for condition in when):
            raise TypeError(f"verb `{name}`: `when` must be a list of (expression, code, text)")
        verb: wit.Verb = wit.Verb(
            name=name,
            doc=self._kind.doc,
            targets=as_list(targets),
            reach=None if reach is None else (reach, within or "actor.reach"),
            parameters=[wit.Parameter(p.field, p.default, p.min, p.max, p.drives) for p in parameters],
            sets=list((sets or {}).items()),
            conditions=[_condition(*condition) for condition in when],
            changes=as_list(changes),
            checked=checked,
            approaches=approaches,
            extras=[("unlisted", "true")] if unlisted else [],
        )
        self._relation.verbs.append(verb)

    def requires(self, expression: str, code: str, text: str) -> None:
        """Must hold for the relation to start, whoever starts it."""
        self._relation.requires.append(_condition(expression, code, text))

    def lasts_while(self, expression: str, code: str, text: str) -> None:
        """The host ends the relation when this stops holding."""
        self._relation.lasts_while.append(_condition(expression, code, text))

    def lacking(self, role: str, code: str, text: str) -> None:
        """The refusal when nothing fits a role."""
        self._find("role", self._relation.roles, role).lacking = wit.Wording(code, text)

    def occupied(self, role: str, code: str, text: str) -> None:
        """The refusal when all that fits a role is in use. `{blockers}` is the relations in the way."""
        self._find("role", self._relation.roles, role).occupied = wit.Wording(code, text)

    def needs_free_hand(self, owner: str) -> None:
        """Gives the role `hand`, a resource of `owner`, the standard refusal for having none free."""
        self.occupied("hand", "hands_full", f"{{{owner}}}'s hands are full: {{blockers}}")

    def carries(self, carried: str, carrier: str, placement: Placement) -> None:
        """While the relation lasts, `carried` moves with `carrier`, and can be picked up from it."""
        self._attach(carried, carrier, placement, is_rigid=False)

    def fastens(self, carried: str, carrier: str, placement: Placement) -> None:
        """The same, rigidly: the relation is `carried`'s `fastening`."""
        self._attach(carried, carrier, placement, is_rigid=True)

    def lends(self) -> None:
        """The carrier is a resource, and what it carries lends its capacities to the humanoid."""
        self._relation.lends = True

    def symmetric(self) -> None:
        """Its first two roles mean the same either way round."""
        self._relation.symmetric = True

    def composite(self) -> None:
        """Content gives it to an object, which becomes an unbreakable relation over its own parts."""
        self._relation.formation = wit.Formation_Composite()

    def humanoid(self) -> None:
        """A composite whose parts are resources, and which can make requests."""
        self._relation.formation = wit.Formation_Humanoid()

    def spans(self, relation: str) -> None:
        """The host keeps one for each connected component of `relation`. Its first role is the members."""
        self._relation.formation = wit.Formation_Spans(relation)

    def _attach(self, carried: str, carrier: str, placement: Placement, is_rigid: bool) -> None:
        if placement not in ("keep", "socket", "top"):
            raise TypeError(f"`{self._kind.name}`: a placement is keep, socket or top, not `{placement}`")
        place: wit.Placement = wit.Placement[placement.upper()]
        self._relation.attachment = wit.Attachment(carried, carrier, place, is_rigid)

    @property
    def _relation(self) -> wit.Relation:
        if self._kind.relation is None:
            raise TypeError(f"`{self._kind.name}` is no relation, and declares what only a relation can")
        return self._kind.relation

    def _find[Named: (wit.Field, wit.Role)](self, noun: str, among: list[Named], name: str) -> Named:
        for item in among:
            if item.name == name:
                return item
        raise TypeError(f"`{self._kind.name}` has no {noun} `{name}`")


def _condition(expression: str, code: str, text: str) -> wit.Condition:
    return wit.Condition(expression, wit.Wording(code, text))
